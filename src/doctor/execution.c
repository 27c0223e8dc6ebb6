/* The checks of how a device runs kernels and moves memory. The host repeats each template. */
#include "backend/queue.h"
#include "base/dtype.h"
#include "base/numbers.h"
#include "codegen/embedded.h"
#include "doctor/checks.h"

enum { WORD = sizeof(uint32_t) };

static uint32_t stir(uint32_t x) {
    return (x ^ (x >> 15)) * 0x9e3779b1U + 1U;
}

/* Uploads random words as the input, and returns them; or NULL. */
static uint32_t *prepare(Exam *exam, uint32_t words) {
    uint32_t *in = exam_random_words(exam, words);
    bool is_ready = exam_allocate(exam, (size_t)words * WORD) &&
                    exam_upload(exam, exam->memories[0], in, (size_t)words * WORD);
    return is_ready ? in : NULL;
}

static bool launch(Exam *exam, uint32_t items, uint32_t count, uint32_t step) {
    return exam_launch(exam, 0, items,
                       (ExamArguments){exam->memories[0], exam->memories[1], count, step});
}

enum { MOST_TRIPS = 75 };

static uint32_t loop_total(uint32_t state, uint32_t trips) {
    uint32_t values[MOST_TRIPS], total = 0;
    for (uint32_t trip = 0; trip < trips; trip++)
        values[trip] = state = stir(state);
    for (uint32_t trip = 0; trip < trips; trip++)
        total = total * 31U + values[(trip + (state >> 8)) % trips];
    return total;
}

void write_loops(Exam *exam) {
    Launch *kernel = exam_add_kernel(exam, doctor_loops_text, exam_usual_group(exam));
    launch_define(kernel, "MOST_TRIPS", "%d", MOST_TRIPS);
}

bool run_loops(Exam *exam) {
    uint32_t items = (uint32_t)round_up(512, exam_usual_group(exam));
    uint32_t *in = prepare(exam, items);
    uint32_t *expected = ARENA_NEW(&exam->arena, uint32_t, items);
    for (uint32_t trips = 1; in && trips <= MOST_TRIPS; trips++) {
        for (uint32_t i = 0; i < items; i++)
            expected[i] = loop_total(in[i], trips);
        const char *what = arena_format(&exam->arena, "with a trip count of %u", trips);
        if (!launch(exam, items, trips, 0) ||
            !exam_expect_words(exam, exam->memories[1], expected, items, what))
            return false;
    }
    return in != NULL;
}

void write_barriers(Exam *exam) {
    if (exam->target.max_group_size > 1)
        exam_add_kernel(exam, doctor_barriers_text, exam->target.group_size);
}

bool run_barriers(Exam *exam) {
    enum { GROUPS = 64, ROUNDS = 40, REACH = 37 /* past a warp at each round */ };
    if (exam->kernels.count == 0)
        return exam_skip(exam, "its groups have one thread");
    uint32_t size = (uint32_t)exam->target.group_size, items = GROUPS * size;
    uint32_t *values = prepare(exam, items);
    if (!values)
        return false;
    uint32_t *rings = ARENA_NEW(&exam->arena, uint32_t, items);
    for (uint32_t round = 0; round < ROUNDS; round++) {
        memcpy(rings, values, (size_t)items * WORD);
        for (uint32_t i = 0; i < items; i++)
            values[i] = stir(values[i]) + rings[i - i % size + (i + 1 + round * REACH) % size];
    }
    return launch(exam, items, ROUNDS, REACH) &&
           exam_expect_words(exam, exam->memories[1], values, items, "after the exchanges");
}

void write_atomics(Exam *exam) {
    exam_add_kernel(exam, doctor_tickets_text, 1);
}

bool run_atomics(Exam *exam) {
    enum { GROUPS = 4096, WORDS = 2 + GROUPS };
    uint32_t *in = prepare(exam, WORDS);
    uint32_t *expected = ARENA_NEW(&exam->arena, uint32_t, WORDS);
    for (uint32_t step = 0; in && step < (exam->quick ? 8 : 128); step++) {
        memset(expected, 0, (size_t)WORDS * WORD);
        if (!exam_upload(exam, exam->memories[1], expected, (size_t)WORDS * WORD))
            return false;
        expected[0] = GROUPS;
        for (uint32_t group = 0; group < GROUPS; group++)
            expected[1] += expected[2 + group] = stir(in[group] + step);
        if (!launch(exam, GROUPS, GROUPS, step) ||
            !exam_expect_words(exam, exam->memories[1], expected, WORDS, "after taking tickets"))
            return false;
    }
    return in != NULL;
}

void write_ordering(Exam *exam) {
    exam_add_kernel(exam, doctor_ordering_text, exam_usual_group(exam));
}

/* Launches and small uploads follow one another with no wait, each depending on all before it. */
bool run_ordering(Exam *exam) {
    enum { UPLOAD_EVERY = 7 };
    uint32_t items = (uint32_t)round_up(16384, exam_usual_group(exam));
    uint32_t steps = exam->quick ? 100 : 1000, *sides[] = {prepare(exam, items), NULL};
    if (!sides[0])
        return false;
    sides[1] = ARENA_NEW(&exam->arena, uint32_t, items);
    for (uint32_t step = 0; step < steps; step++) {
        ExamArguments arguments = {exam->memories[step % 2], exam->memories[1 - step % 2], items,
                                   step};
        if ((step % UPLOAD_EVERY == 0 && !exam_upload(exam, arguments.in, &step, WORD)) ||
            !exam_launch(exam, 0, items, arguments))
            return false;
    }
    for (uint32_t step = 0; step < steps; step++) {
        uint32_t *in = sides[step % 2], *out = sides[1 - step % 2];
        in[0] = step % UPLOAD_EVERY == 0 ? step : in[0];
        for (uint32_t i = 0; i < items; i++)
            out[i] = stir(in[(items - 1 - i + step) % items]) + step;
    }
    return exam_expect_words(exam, exam->memories[steps % 2], sides[steps % 2], items,
                             arena_format(&exam->arena, "after %u launches", steps));
}

static bool expect_bytes(Exam *exam, Memory *memory, const uint8_t *expected, uint8_t *found,
                         size_t bytes, const char *route) {
    if (!exam_download(exam, found, memory, bytes))
        return false;
    int64_t at = exam_compare(exam, BK_U8, found, expected, (int64_t)bytes);
    if (at >= 0)
        exam_fault(exam, "of %zu bytes copied %s, byte %zu is 0x%02x, not 0x%02x", bytes, route,
                   (size_t)at, found[at], expected[at]);
    return true;
}

static bool copy_around(Exam *exam, uint8_t *data, uint8_t *scratch, size_t bytes) {
    const Device *device = exam->device;
    Memory *first = exam->memories[0], *second = exam->memories[1];
    for (size_t i = 0; i < bytes; i++)
        scratch[i] = ++data[i]; /* so that no byte left over from another size is right */
    if (!exam_upload(exam, first, scratch, bytes))
        return false;
    memset(scratch, 0, bytes); /* the upload has promised to be done with it */
    return expect_bytes(exam, first, data, scratch, bytes, "to the device and back") &&
           device->backend->copy(device->driver, second, first, bytes, exam->error) &&
           expect_bytes(exam, second, data, scratch, bytes, "within the device");
}

/* Sizes on both sides of each change of route in backend/queue.h. */
bool run_copies(Exam *exam) {
    static const size_t sizes[] = {1,
                                   3,
                                   256,
                                   257,
                                   SLOT_BYTES,
                                   SLOT_BYTES + 1,
                                   CHUNK_BYTES + 5,
                                   (QUEUE_CHUNKS + 1) * CHUNK_BYTES + 3};
    if (device_is_host(exam->device))
        return exam_skip(exam, "it works in the host's memory");
    int count = COUNT_OF(sizes) - exam->quick;
    size_t most = sizes[count - 1];
    uint8_t *data = (uint8_t *)exam_random_words(exam, most / WORD + 1);
    uint8_t *scratch = arena_allocate(&exam->arena, most);
    bool is_running = exam_allocate(exam, most);
    for (int i = 0; is_running && i < count; i++)
        is_running = copy_around(exam, data, scratch, sizes[i]);
    return is_running;
}
