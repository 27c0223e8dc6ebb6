#include "doctor/exam.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/dtype.h"
#include "base/numbers.h"
#include "codegen/embedded.h"
#include "codegen/source.h"

void exam_end(Exam *exam) {
    const Device *device = exam->device;
    bk_error reported_by_the_check;
    bool is_idle = device_is_host(device) || !device->driver ||
                   device->backend->finish(device->driver, &reported_by_the_check);
    for (int i = 0; i < exam->kernels.count && is_idle; i++)
        if (exam->kernels.items[i].program)
            device->backend->unload(device->driver, exam->kernels.items[i].program);
    for (int i = 0; i < exam->memory_count && !device_is_host(device); i++)
        device->backend->release(device->driver, exam->memories[i]);
    arena_free(&exam->arena);
}

uint64_t exam_random(Exam *exam) {
    exam->dice++;
    return hash_bytes(&exam->dice, sizeof exam->dice).low;
}

uint32_t *exam_random_words(Exam *exam, size_t count) {
    uint32_t *words = ARENA_NEW(&exam->arena, uint32_t, count);
    for (size_t i = 0; i < count; i++)
        words[i] = (uint32_t)exam_random(exam);
    return words;
}

Launch *exam_add_kernel(Exam *exam, const char *template, int group_size) {
    Schedule schedule = {.arena = &exam->arena, .target = &exam->target};
    Launch *kernel = schedule_launch(&schedule, "doctor", 1, group_size, 0);
    launch_template(kernel, doctor_common_text);
    launch_template(kernel, template);
    launch_memory(kernel, ARGUMENT_INPUT, 0);
    launch_memory(kernel, ARGUMENT_OUTPUT, 0);
    launch_number(kernel, BK_U32, 0);
    launch_number(kernel, BK_U32, 0);
    LIST_PUSH(&exam->arena, exam->kernels, (ExamKernel){.source = kernel});
    return kernel;
}

void exam_seal_kernels(Exam *exam) {
    for (int i = 0; i < exam->kernels.count; i++) {
        ExamKernel *kernel = &exam->kernels.items[i];
        kernel->job =
            (CompileJob){.source = source_text(&exam->arena, kernel->source, &exam->target),
                         .entry = source_entry(&exam->arena, kernel->source),
                         .watchdog_seconds = device_settings(exam->device)->watchdog_seconds};
        log_line(LOG_SOURCE, "source for %s:\n%s", exam->device->info.id, kernel->job.source);
    }
}

bool exam_compile(const Exam *exam, ExamKernel *kernel, bk_error *error) {
    const Device *device = exam->device;
    Binary binary;
    exam_step(exam);
    if (!device->backend->compile(device->driver, &kernel->job, &binary, error))
        return false;
    kernel->program = device->backend->load(device->driver, &kernel->job, &binary, error);
    free(binary.data);
    return kernel->program != NULL;
}

void exam_step(const Exam *exam) {
    __atomic_fetch_add(&exam->examination->steps, 1, __ATOMIC_RELAXED);
}

int exam_usual_group(const Exam *exam) {
    return exam->target.shape == SHAPE_GPU ? exam->target.group_size : 1;
}

bool exam_allocate(Exam *exam, size_t bytes) {
    const Device *device = exam->device;
    while (exam->memory_count < MAX_EXAM_MEMORIES) {
        Memory *memory = device_is_host(device)
                             ? arena_allocate(&exam->arena, bytes)
                             : device->backend->allocate(device->driver, bytes, exam->error);
        if (!memory)
            return false;
        exam->memories[exam->memory_count++] = memory;
    }
    return true;
}

bool exam_upload(Exam *exam, Memory *to, const void *from, size_t bytes) {
    const Device *device = exam->device;
    if (!device_is_host(device))
        return device->backend->upload(device->driver, to, from, bytes, exam->error);
    memcpy(to, from, bytes);
    return true;
}

bool exam_download(Exam *exam, void *to, Memory *from, size_t bytes) {
    const Device *device = exam->device;
    exam_step(exam);
    if (device_is_host(device)) {
        memcpy(to, from, bytes);
        return true;
    }
    Download *download = device->backend->download(device->driver, to, from, bytes, exam->error);
    return download && device->backend->await(device->driver, download, exam->error);
}

bool exam_launch(Exam *exam, int kernel, int64_t items, ExamArguments arguments) {
    const ExamKernel *chosen = &exam->kernels.items[kernel];
    const Word words[] = {{.memory = arguments.in},
                          {.memory = arguments.out},
                          {.bits = arguments.count},
                          {.bits = arguments.step}};
    const uint8_t sizes[] = {0, 0, sizeof arguments.count, sizeof arguments.step};
    Dispatch dispatch = {.argument_count = COUNT_OF(words),
                         .arguments = words,
                         .sizes = sizes,
                         .groups = divide_up(items, chosen->source->group_size),
                         .group_size = chosen->source->group_size,
                         .threads = exam->threads};
    return exam->device->backend->launch(exam->device->driver, chosen->program, &dispatch,
                                         exam->error);
}

void exam_fault(Exam *exam, const char *format, ...) {
    bk_finding *finding = exam->finding;
    if (finding->verdict == BK_VERDICT_FAULT)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(finding->detail, sizeof finding->detail, format, arguments);
    va_end(arguments);
    finding->verdict = BK_VERDICT_FAULT;
}

bool exam_skip(Exam *exam, const char *reason) {
    snprintf(exam->finding->detail, sizeof exam->finding->detail, "%s", reason);
    exam->finding->verdict = BK_VERDICT_SKIPPED;
    return true;
}

static bool is_nan(bk_dtype type, const void *values, int64_t index) {
    return type == BK_F32 ? isnan(((const float *)values)[index])
                          : type == BK_F64 && isnan(((const double *)values)[index]);
}

int64_t exam_compare(Exam *exam, bk_dtype type, const void *found, const void *expected,
                     int64_t count) {
    int64_t size = (int64_t)dtype_size(type), first = -1;
    exam->finding->compared += (uint64_t)count;
    if (memcmp(found, expected, (size_t)(count * size)) == 0)
        return first;
    for (int64_t i = count - 1; i >= 0; i--) {
        const char *one = (const char *)found + i * size,
                   *other = (const char *)expected + i * size;
        if (memcmp(one, other, (size_t)size) != 0 &&
            !(is_nan(type, found, i) && is_nan(type, expected, i))) {
            exam->finding->wrong++;
            first = i;
        }
    }
    return first;
}

bool exam_expect_words(Exam *exam, Memory *memory, const uint32_t *expected, int64_t count,
                       const char *what) {
    uint32_t *found = ARENA_NEW(&exam->arena, uint32_t, count);
    if (!exam_download(exam, found, memory, (size_t)count * sizeof *found))
        return false;
    int64_t at = exam_compare(exam, BK_U32, found, expected, count);
    if (at >= 0)
        exam_fault(exam, "%s, word %" PRId64 " is 0x%08" PRIx32 ", not 0x%08" PRIx32, what, at,
                   found[at], expected[at]);
    return true;
}
