#include "algorithms/fixture.h"

#include <stdlib.h>
#include <string.h>

#include "backend/cuda/compiler.h"
#include "base/dtype.h"
#include "codegen/source.h"
#include "primitives/primitives.h"
#include "ref/ref.h"

enum { MAX_PROGRAMS = 4096, MAX_INPUTS = 3, MAX_SCRATCH = 32, MAX_ARGUMENTS = 16, JUNK = 0xA5 };

typedef struct {
    const Fixture *fixture;
    const Node *node;
    const void *const *inputs;
    void *result;
    Arena arena;
    Memory *input_memory[MAX_INPUTS], *output, *scratch[MAX_SCRATCH];
} Trial;

static struct {
    Hash source;
    const Device *device;
    Program *program;
} programs[MAX_PROGRAMS];
static int program_count;
static Nvrtc nvrtc;

#define MUST(succeeds, error)                  \
    do {                                       \
        if (!(succeeds))                       \
            fail_with("%s", (error)->message); \
    } while (0)

Fixture current_fixture(void) {
    const TestConfig *config = current_config();
    bk_error error;
    Settings settings;
    Device *device = device_named(config->device, &error);
    MUST(device && device_open(device, &error) && settings_get(&settings, &error), &error);
    MUST(!config->setting || settings_change(&settings, config->setting, config->value, &error),
         &error);
    return (Fixture){device_target(device, &settings), device};
}

Fixture nvrtc_fixture(void) {
    bk_error error;
    if (!nvrtc.loaded && !nvrtc_find(&nvrtc, 99000, 90, &error))
        skip_because("%s", error.message);
    return (Fixture){.target = {.dialect = DIALECT_CUDA,
                                .shape = SHAPE_GPU,
                                .compute_units = 132,
                                .max_group_size = 1024,
                                .local_bytes = 48 << 10,
                                .compute_capability = 90,
                                .has_f64 = true}};
}

static Program *compile(const Device *device, const CompileJob *job) {
    bk_error error;
    Binary binary;
    Program *program = NULL;
    if (device) {
        MUST(device->backend->compile(device->driver, job, &binary, &error), &error);
        program = device->backend->load(device->driver, job, &binary, &error);
        MUST(program, &error);
    } else {
        MUST(nvrtc_compile(&nvrtc, job, &binary, &error), &error);
    }
    free(binary.data);
    return program;
}

static Program *program_of(Trial *trial, const Launch *launch) {
    const Device *device = trial->fixture->device;
    Hash source = source_key(launch, &trial->fixture->target);
    for (int i = 0; i < program_count; i++)
        if (programs[i].device == device && hash_equal(programs[i].source, source))
            return programs[i].program;
    assert_true(program_count < MAX_PROGRAMS);
    CompileJob job = {.source = source_text(&trial->arena, launch, &trial->fixture->target),
                      .entry = source_entry(&trial->arena, launch),
                      .watchdog_seconds = 120};
    programs[program_count].program = compile(device, &job);
    programs[program_count].source = source;
    programs[program_count].device = device;
    return programs[program_count++].program;
}

/* Device memory that holds `data`, or else junk. */
static Memory *memory_with(Trial *trial, const void *data, size_t bytes) {
    const Device *device = trial->fixture->device;
    void *copy = must_allocate(bytes, 1);
    if (data)
        memcpy(copy, data, bytes);
    else
        memset(copy, JUNK, bytes);
    if (device->backend->runs_on_host)
        return copy;
    bk_error error;
    Memory *memory = device->backend->allocate(device->driver, bytes, &error);
    MUST(memory && device->backend->upload(device->driver, memory, copy, bytes, &error), &error);
    free(copy);
    return memory;
}

static void release(const Device *device, Memory *memory) {
    if (device->backend->runs_on_host)
        free(memory);
    else
        device->backend->release(device->driver, memory);
}

static void run_launch(Trial *trial, const Launch *launch) {
    Word words[MAX_ARGUMENTS];
    uint8_t sizes[MAX_ARGUMENTS] = {0};
    assert_true(launch->arguments.count <= MAX_ARGUMENTS);
    for (int i = 0; i < launch->arguments.count; i++) {
        const Argument *argument = &launch->arguments.items[i];
        if (argument->kind == ARGUMENT_NUMBER) {
            words[i].bits = argument->bits;
            sizes[i] = (uint8_t)dtype_size(argument->dtype);
        } else if (argument->kind == ARGUMENT_OUTPUT) {
            words[i].memory = trial->output;
        } else {
            bool is_input = argument->kind == ARGUMENT_INPUT;
            words[i].memory = (is_input ? trial->input_memory : trial->scratch)[argument->index];
        }
    }
    const Fixture *fixture = trial->fixture;
    Dispatch dispatch = {.argument_count = launch->arguments.count,
                         .arguments = words,
                         .sizes = sizes,
                         .groups = launch->groups,
                         .group_size = launch->group_size,
                         .threads = fixture->target.compute_units};
    bk_error error;
    MUST(fixture->device->backend->launch(fixture->device->driver, program_of(trial, launch),
                                          &dispatch, &error),
         &error);
}

static void read_result(Trial *trial) {
    const Device *device = trial->fixture->device;
    size_t bytes = node_bytes(trial->node);
    if (device->backend->runs_on_host) {
        memcpy(trial->result, trial->output, bytes);
        return;
    }
    bk_error error;
    Download *download =
        device->backend->download(device->driver, trial->result, trial->output, bytes, &error);
    MUST(download && device->backend->await(device->driver, download, &error), &error);
}

static void run_schedule(Trial *trial, const Schedule *schedule) {
    const Node *node = trial->node;
    assert_true(schedule->scratch_bytes.count <= MAX_SCRATCH);
    for (int i = 0; i < node->input_count; i++)
        trial->input_memory[i] = memory_with(trial, trial->inputs[i], node_bytes(node->inputs[i]));
    for (int i = 0; i < schedule->scratch_bytes.count; i++)
        trial->scratch[i] = memory_with(trial, NULL, schedule->scratch_bytes.items[i]);
    trial->output = memory_with(
        trial, primitive_infos[node->attributes.primitive].updates ? trial->inputs[0] : NULL,
        node_bytes(node));

    for (int i = 0; i < schedule->launches.count; i++)
        run_launch(trial, schedule->launches.items[i]);
    read_result(trial);

    for (int i = 0; i < node->input_count; i++)
        release(trial->fixture->device, trial->input_memory[i]);
    for (int i = 0; i < schedule->scratch_bytes.count; i++)
        release(trial->fixture->device, trial->scratch[i]);
    release(trial->fixture->device, trial->output);
}

static bool run_trial(void *state, bk_error *error) {
    (void)error;
    Trial *trial = state;
    Schedule schedule = {.arena = &trial->arena, .target = &trial->fixture->target};
    schedule_primitive(&schedule, trial->node);
    assert_true(schedule.launches.count > 0);
    for (int i = 0; i < schedule.launches.count; i++)
        program_of(trial, schedule.launches.items[i]);
    if (trial->fixture->device)
        run_schedule(trial, &schedule);
    return true;
}

static void compare_with_interpreter(const Trial *trial) {
    const Node *node = trial->node;
    HostArray actual = {node->dtype, node->shape, node->count, trial->result};
    HostArray expected = actual;
    expected.data = must_allocate(node_bytes(node), 1);
    bk_error error;
    MUST(ref_compute(node, trial->inputs, expected.data, &error), &error);
    char how[DIFFERENCE_TEXT_SIZE];
    if (host_arrays_differ(&actual, &expected, how))
        fail_with("from %s %s: %s", bk_dtype_name(node->inputs[0]->dtype),
                  shape_text(&node->inputs[0]->shape).text, how);
    free(expected.data);
}

void check_node(const Fixture *fixture, const Node *node, const void *const *inputs) {
    if (node->dtype == BK_F64 && !fixture->target.has_f64)
        return;
    Trial trial = {.fixture = fixture,
                   .node = node,
                   .inputs = inputs,
                   .result = must_allocate(node_bytes(node), 1)};
    bk_error error;
    MUST(arena_run(&trial.arena, run_trial, &trial, &error), &error);
    if (fixture->device)
        compare_with_interpreter(&trial);
    arena_free(&trial.arena);
    free(trial.result);
}
