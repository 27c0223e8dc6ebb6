#include "verify/trial.h"

#include <stdlib.h>

#include "base/dtype.h"
#include "base/numbers.h"
#include "runtime/memory/image.h"

int array_number(const Step *step, ArgumentKind kind, int index) {
    const int counts[] = {[ARGUMENT_INPUT] = step->inputs.count,
                          [ARGUMENT_OUTPUT] = step->outputs.count,
                          [ARGUMENT_SCRATCH] = step->schedule.scratch_bytes.count,
                          [ARGUMENT_TICKETS] = 1,
                          [ARGUMENT_BARRIER] = 1};
    for (int before = 0; before < (int)kind && before < COUNT_OF(counts); before++)
        index += counts[before];
    return index;
}

Trial trial_of_solved(Problem *problem, const Step *step) {
    Trial trial = {.problem = problem, .step = step};
    for (int i = 0; i < step->outputs.count; i++) {
        const Node *node = problem->by_number[step->outputs.items[i].node];
        size_t size = dtype_size(node->dtype);
        LIST_PUSH(problem->arena, trial.expectations,
                  (Expectation){.node = node,
                                .array = array_number(step, ARGUMENT_OUTPUT, i),
                                .layout = {size, size, 0},
                                .at = {node->count, NULL},
                                .values = problem->elements[node->number]});
    }
    return trial;
}

Contents trial_contents(const Trial *trial, int array) {
    const Step *step = trial->step;
    const Problem *problem = trial->problem;
    int output = array - array_number(step, ARGUMENT_OUTPUT, 0);
    int scratch = array - array_number(step, ARGUMENT_SCRATCH, 0);
    int input = output < 0 ? array : scratch < 0 ? step_base(step, output) : -1;
    if (input >= 0) {
        int number = step->inputs.items[input].node;
        return (Contents){node_bytes(problem->by_number[number]), problem->elements[number], 0};
    }
    if (scratch < 0)
        return (Contents){node_bytes(problem->by_number[step->outputs.items[output].node]), NULL,
                          POISON};
    if (scratch < step->schedule.scratch_bytes.count)
        return (Contents){step->schedule.scratch_bytes.items[scratch], NULL, POISON};
    int64_t words =
        array == array_number(step, ARGUMENT_TICKETS, 0) ? step->schedule.ticket_count : 1;
    return (Contents){(size_t)words * sizeof(uint32_t), NULL, 0};
}

int trial_argument(const Trial *trial, const Argument *argument, uint64_t *bits) {
    if (argument->kind == ARGUMENT_NUMBER)
        *bits = argument->bits;
    else if (argument->kind == ARGUMENT_START)
        *bits = start_argument(argument, trial->problem->by_number[argument->index]);
    else if (argument->kind == ARGUMENT_CONSTANT)
        *bits = trial->problem->by_number[trial->step->inputs.items[argument->index].node]->bits;
    else if (argument->kind == ARGUMENT_IMAGE)
        return array_number(trial->step, ARGUMENT_INPUT, argument->index);
    else
        return trial_home(trial, array_number(trial->step, argument->kind, argument->index));
    return -1;
}

static bool are_alike(const Expectation *expectation, uint64_t a, uint64_t b) {
    bk_dtype dtype = expectation->node->dtype;
    if (a == b || !dtype_is_float(dtype))
        return a == b;
    uint64_t magnitude = dtype_sign_bit(dtype) - 1, infinity = dtype_greatest_bits(dtype);
    return ((a & magnitude) > infinity && (b & magnitude) > infinity) ||
           (expectation->is_of_blocks && ((a | b) & magnitude) == 0);
}

static const void *read_expected(Reader *reader, const Expectation *expectation,
                                 const Region *region, bk_error *error) {
    size_t bytes = (size_t)expectation->at.count * expectation->layout.size;
    if (!expectation->at.items)
        return region_read(reader->arena, region, 0, bytes, error);
    void *values = arena_allocate(reader->arena, bytes);
    return reader_gather(reader, region, expectation->layout, expectation->at, values, error)
               ? values
               : NULL;
}

bool trial_compare(const Trial *trial, const Region *arrays, Mismatch *mismatch, bk_error *error) {
    Reader reader = {.arena = trial->problem->arena};
    *mismatch = (Mismatch){0};
    for (int e = 0; e < trial->expectations.count; e++) {
        const Expectation *expectation = &trial->expectations.items[e];
        const void *values =
            read_expected(&reader, expectation, &arrays[expectation->array], error);
        for (int64_t i = 0; values && i < expectation->at.count; i++) {
            uint64_t found = 0, expected = 0;
            copy_element(&found, 0, values, i, expectation->layout.size);
            copy_element(&expected, 0, expectation->values, i, expectation->layout.size);
            if (are_alike(expectation, found, expected))
                continue;
            int64_t index = expectation->at.items ? expectation->at.items[i] : i;
            *mismatch = (Mismatch){expectation, index, found, expected};
            return true;
        }
        if (!values)
            return false;
    }
    return true;
}

bool region_fill(const Region *region, Contents contents, bk_error *error) {
    const Device *device = region->device;
    if (region->bytes == 0)
        return true;
    if (device_is_host(device)) {
        if (contents.data)
            memcpy(region->memory, contents.data, region->bytes);
        else
            memset(region->memory, contents.fill, region->bytes);
        return true;
    }
    void *filled = contents.data ? NULL : malloc(region->bytes);
    if (!contents.data && !filled)
        return FAIL_NO_MEMORY(error);
    const void *data = filled ? memset(filled, contents.fill, region->bytes) : contents.data;
    bool done = device->backend->upload(device->driver, region->memory, data, region->bytes, error);
    free(filled);
    return done;
}

typedef struct {
    const Trial *trial;
    Device *device;
    Program *const *programs;
    int threads;
    Mismatch *mismatch;
    Block **blocks;
} Run;

static bool start_launch(const Run *run, int index, const Region *arrays, bk_error *error) {
    const Launch *launch = run->trial->step->schedule.launches.items[index];
    Word *words = ARENA_NEW(run->trial->problem->arena, Word, launch->arguments.count);
    uint8_t *sizes = ARENA_NEW(run->trial->problem->arena, uint8_t, launch->arguments.count);
    for (int i = 0; i < launch->arguments.count; i++) {
        const Argument *argument = &launch->arguments.items[i];
        int array = trial_argument(run->trial, argument, &words[i].bits);
        if (array < 0) {
            sizes[i] = (uint8_t)dtype_size(argument->dtype);
            continue;
        }
        words[i].memory = argument->kind == ARGUMENT_IMAGE
                              ? block_image(run->blocks[array], arrays[array].bytes, error)
                              : arrays[array].memory;
        if (!words[i].memory)
            return false;
    }
    Dispatch dispatch = {.argument_count = launch->arguments.count,
                         .arguments = words,
                         .sizes = sizes,
                         .groups = launch->groups,
                         .group_size = launch->group_size,
                         .asked_bytes = launch->asked_bytes,
                         .is_cooperative = launch->is_cooperative,
                         .threads = (int)min_i64(run->threads, 1 + launch->work / WORK_PER_THREAD)};
    return launch->groups == 0 || run->device->backend->launch(
                                      run->device->driver, run->programs[index], &dispatch, error);
}

static bool run_in_blocks(void *state, bk_error *error) {
    const Run *run = state;
    const Step *step = run->trial->step;
    Region *arrays = ARENA_NEW(run->trial->problem->arena, Region, array_count(step));
    for (int i = 0; i < array_count(step); i++) {
        Contents contents = trial_contents(run->trial, i);
        run->blocks[i] =
            pool_take(device_is_host(run->device) ? NULL : run->device, contents.bytes, error);
        if (!run->blocks[i])
            return false;
        arrays[i] = (Region){run->blocks[i]->memory, contents.bytes, run->device};
        if (!region_fill(&arrays[i], contents, error))
            return false;
        arrays[i] = arrays[trial_home(run->trial, i)];
    }
    for (int i = 0; i < step->schedule.launches.count; i++)
        if (!start_launch(run, i, arrays, error))
            return false;
    return trial_compare(run->trial, arrays, run->mismatch, error);
}

bool trial_run(const Trial *trial, Device *device, Program *const *programs, int threads,
               Mismatch *mismatch, bk_error *error) {
    Arena *arena = trial->problem->arena;
    int count = array_count(trial->step);
    Run run = {trial, device, programs, threads, mismatch, ARENA_NEW(arena, Block *, count)};
    bool done = arena_run(arena, run_in_blocks, &run, error);
    for (int i = 0; i < count && run.blocks[i]; i++)
        pool_return(run.blocks[i]);
    return done;
}
