/* Sharing cl_mem objects with a program that has a queue of its own. */
#include <dlfcn.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "backend/opencl/loader.h"
#include "interop/releases.h"

enum { COUNT = 4096, BYTES = COUNT * sizeof(int32_t), GATE_MICROSECONDS = 200000 };

/* Functions that Beck itself has no use for. */
#define OTHER(name) \
    (__extension__(__typeof__(name) *) dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), #name))

typedef struct {
    const char *id;
    bk_native beck;
    cl_command_queue queue;
} Program;

static Program start(bk_context cx) {
    Program program = {.id = current_config()->device};
    if (strncmp(program.id, "opencl", 6) != 0)
        skip_because("%s is not an OpenCL device", program.id);
    assert_int_equal(bk_get_native(cx, program.id, &program.beck), BK_OK);
    program.queue = cl.CreateCommandQueue(program.beck.context, program.beck.device, 0, NULL);
    assert_non_null(program.queue);
    return program;
}

static void *open_later(void *gate) {
    usleep(GATE_MICROSECONDS);
    OTHER(clSetUserEventStatus)(gate, CL_COMPLETE);
    cl.ReleaseEvent(gate);
    return NULL;
}

/* Holds a queue up, so that whatever fails to wait for it runs too soon. */
static pthread_t hold_up(const Program *program, cl_command_queue queue) {
    cl_event gate = OTHER(clCreateUserEvent)(program->beck.context, NULL);
    assert_int_equal(cl.EnqueueBarrierWithWaitList(queue, 1, &gate, NULL), CL_SUCCESS);
    pthread_t opener;
    assert_int_equal(pthread_create(&opener, NULL, open_later, gate), 0);
    return opener;
}

static cl_mem filled(const Program *program, int32_t value) {
    cl_mem buffer = cl.CreateBuffer(program->beck.context, CL_MEM_READ_WRITE, BYTES, NULL, NULL);
    OTHER(clEnqueueFillBuffer)
    (program->queue, buffer, &value, sizeof value, 0, BYTES, 0, NULL, NULL);
    cl.Finish(program->queue);
    return buffer;
}

static int32_t last_of(const Program *program, cl_mem buffer) {
    int32_t last = -1;
    cl.EnqueueReadBuffer(program->queue, buffer, CL_TRUE, BYTES - sizeof last, sizeof last, &last,
                         0, NULL, NULL);
    return last;
}

/* Its kernel is compiled by the first call, so that later ones are quick. */
static bk_array plus_one(bk_array dying) {
    bk_array y = bk_add(dying, 1);
    bk_release(dying);
    bk_eval(y);
    return y;
}

static bk_array full(bk_context cx, int32_t value) {
    bk_array x = bk_full(cx, BK_I32, BK_SHAPE(COUNT), value);
    bk_eval(x);
    return x;
}

static void a_wrapped_buffer_is_read_after_its_queue(bk_context cx) {
    Program program = start(cx);
    cl_mem buffer = filled(&program, 0), sevens = filled(&program, 7);
    plus_one(full(cx, 0));
    pthread_t opener = hold_up(&program, program.queue);
    cl.EnqueueCopyBuffer(program.queue, sevens, buffer, 0, 0, BYTES, 0, NULL, NULL);
    int releases = 0;
    bk_array y =
        plus_one(wrap_counted(cx, BK_I32, COUNT, program.id, buffer, program.queue, &releases));
    pthread_join(opener, NULL);
    assert_int_equal(releases, 1);
    assert_int_equal(last_of(&program, buffer), 7);
    assert_int_equal(stats_of(cx).bytes_to_device + stats_of(cx).bytes_from_device, 0);
    assert_same_array(y, full(cx, 8));
    cl.ReleaseMemObject(buffer);
    cl.ReleaseMemObject(sevens);
    cl.ReleaseCommandQueue(program.queue);
}

static void an_exposed_buffer_is_ordered_at_both_ends(bk_context cx) {
    Program program = start(cx);
    cl_mem copy = filled(&program, 0);
    bk_array x = plus_one(full(cx, 40));
    pthread_t opener = hold_up(&program, program.beck.queue);
    x = plus_one(x);
    bk_memory memory;
    assert_int_equal(bk_expose(x, NULL, program.queue, &memory), BK_OK);
    assert_string_equal(memory.device, program.id);
    assert_int_equal(last_of(&program, memory.data), 42);
    pthread_join(opener, NULL);

    opener = hold_up(&program, program.queue);
    cl.EnqueueCopyBuffer(program.queue, memory.data, copy, 0, 0, BYTES, 0, NULL, NULL);
    memory.release(memory.owner);
    x = plus_one(x);
    assert_int_equal(last_of(&program, copy), 42);
    pthread_join(opener, NULL);

    bk_expose(x, program.id, BK_NO_QUEUE, &memory);
    plus_one(x);
    bk_sync(cx);
    assert_int_equal(last_of(&program, memory.data), 43);
    memory.release(memory.owner);
    assert_int_equal(stats_of(cx).bytes_to_device + stats_of(cx).bytes_from_device, 0);
    cl.ReleaseMemObject(copy);
    cl.ReleaseCommandQueue(program.queue);
}

static void copies_take_their_turn_in_the_queue(bk_context cx) {
    Program program = start(cx);
    cl_mem sevens = filled(&program, 7);
    bk_memory memory;
    assert_int_equal(bk_allocate(cx, program.id, BYTES, &memory), BK_OK);
    bk_array x = plus_one(full(cx, 1));

    pthread_t opener = hold_up(&program, program.beck.queue);
    assert_int_equal(bk_copy_to(x, &memory, program.queue), BK_OK);
    bk_array before = bk_copy_from(cx, BK_I32, BK_SHAPE(COUNT), &memory, program.queue);
    cl.EnqueueCopyBuffer(program.queue, sevens, memory.data, 0, 0, BYTES, 0, NULL, NULL);
    assert_int_equal(last_of(&program, memory.data), 7);
    pthread_join(opener, NULL);

    opener = hold_up(&program, program.queue);
    bk_copy_to(x, &memory, program.beck.queue);
    cl.Finish(program.beck.queue);
    cl.EnqueueCopyBuffer(program.queue, sevens, memory.data, 0, 0, BYTES, 0, NULL, NULL);
    bk_array after = bk_copy_from(cx, BK_I32, BK_SHAPE(COUNT), &memory, program.queue);
    assert_int_equal(stats_of(cx).bytes_to_device + stats_of(cx).bytes_from_device, 0);
    assert_same_array(after, full(cx, 7));
    assert_same_array(before, x);
    pthread_join(opener, NULL);

    bk_copy_to(bk_iota(cx, BK_I32, COUNT + 1), &memory, BK_NO_QUEUE);
    assert_error(cx, BK_ERROR_ARGUMENT, "16384 bytes and needs");
    bk_copy_from(cx, BK_F64, BK_SHAPE(COUNT), &memory, BK_NO_QUEUE);
    assert_error(cx, BK_ERROR_ARGUMENT, "16384 bytes and needs");
    memory.release(memory.owner);
    bk_allocate(cx, "host", 4, &memory);
    assert_error(cx, BK_ERROR_ARGUMENT, "no driver");
    bk_allocate(cx, program.id, SIZE_MAX, &memory);
    assert_error(cx, BK_ERROR_MEMORY, "no room");
    assert_null(memory.release);
    cl.ReleaseMemObject(sevens);
    cl.ReleaseCommandQueue(program.queue);
}

static void assert_refused(bk_context cx, cl_mem buffer, void *queue, const char *words) {
    int releases = 0;
    assert_non_null(buffer);
    wrap_counted(cx, BK_I32, 5, current_config()->device, buffer, queue, &releases);
    assert_error(cx, BK_ERROR_ARGUMENT, words);
    assert_int_equal(releases, 1);
    cl.ReleaseMemObject(buffer);
}

static void unfit_buffers_and_queues_are_refused(bk_context cx) {
    Program program = start(cx);
    cl_device_id device = program.beck.device;
    cl_context own = program.beck.context,
               other = cl.CreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue stranger = cl.CreateCommandQueue(other, device, 0, NULL);
    assert_refused(cx, cl.CreateBuffer(own, 0, 20, NULL, NULL), BK_NO_QUEUE,
                   "20 bytes and needs 32");
    assert_refused(cx, cl.CreateBuffer(other, 0, 32, NULL, NULL), BK_NO_QUEUE, "cl_mem is not of");
    assert_refused(cx, cl.CreateBuffer(own, CL_MEM_HOST_NO_ACCESS, 32, NULL, NULL), BK_NO_QUEUE,
                   "able to read");
    assert_refused(cx, cl.CreateBuffer(own, 0, 32, NULL, NULL), stranger, "queue is not of");
    assert_refused(cx, cl.CreateBuffer(own, 0, 32, NULL, NULL), NULL, "no default queue");
    cl.ReleaseCommandQueue(stranger);
    cl.ReleaseContext(other);
    cl.ReleaseCommandQueue(program.queue);
}

int main(void) {
    const DeviceTest tests[] = {
        ON_CONFIGS(a_wrapped_buffer_is_read_after_its_queue, CONFIGS_DRIVERS),
        ON_CONFIGS(an_exposed_buffer_is_ordered_at_both_ends, CONFIGS_DRIVERS),
        ON_CONFIGS(copies_take_their_turn_in_the_queue, CONFIGS_DRIVERS),
        ON_CONFIGS(unfit_buffers_and_queues_are_refused, CONFIGS_DRIVERS),
    };
    return run_device_tests(tests);
}
