#include "backend/watchdog.h"

#include <stdlib.h>
#include <string.h>

/* It has copies of all that the call reads, since it may outlive the caller's. */
typedef struct {
    const CompilerCalls *calls;
    Driver *driver;
    CompileJob job;
    Binary input;

    Binary output;
    Program *program;
    bool succeeded;
    bk_error error;
    _Alignas(max_align_t) char copies[];
} Task;

static void *append(char **end, const void *data, size_t bytes) {
    char *copy = *end;
    if (bytes > 0)
        memcpy(copy, data, bytes);
    *end += bytes;
    return copy;
}

static Task *task_new(const CompilerCalls *calls, Driver *driver, const CompileJob *job,
                      const Binary *input) {
    size_t source_bytes = strlen(job->source) + 1, entry_bytes = strlen(job->entry) + 1;
    Task *task = malloc(sizeof *task + input->bytes + source_bytes + entry_bytes);
    if (!task)
        return NULL;
    *task = (Task){.calls = calls, .driver = driver, .job = *job, .input = *input};
    char *end = task->copies;
    task->input.data = append(&end, input->data, input->bytes);
    task->job.source = append(&end, job->source, source_bytes);
    task->job.entry = append(&end, job->entry, entry_bytes);
    return task;
}

static void compile(void *state) {
    Task *task = state;
    task->succeeded = task->calls->compile(task->driver, &task->job, &task->output, &task->error);
}

static void load(void *state) {
    Task *task = state;
    task->program = task->calls->load(task->driver, &task->job, &task->input, &task->error);
    task->succeeded = task->program != NULL;
}

static void discard(void *state) {
    Task *task = state;
    if (task->program)
        task->calls->unload(task->driver, task->program);
    free(task->output.data);
    free(task);
}

/* The task stays the caller's only if it succeeds. */
static bool run(Task *task, void (*work)(void *), bk_error *error) {
    if (!task)
        return FAIL_NO_MEMORY(error);
    const char *name = task->calls->name;
    int seconds = task->job.watchdog_seconds;
    if (!errand_run(&(Errand){work, discard, task}, seconds))
        return FAIL(error, BK_ERROR_COMPILE, "%s was abandoned by the watchdog after %d s", name,
                    seconds);
    if (task->succeeded)
        return true;
    *error = task->error;
    free(task);
    return false;
}

bool watched_compile(const CompilerCalls *calls, Driver *driver, const CompileJob *job,
                     Binary *binary, bk_error *error) {
    Task *task = task_new(calls, driver, job, &(Binary){0});
    if (!run(task, compile, error))
        return false;
    *binary = task->output;
    free(task);
    return true;
}

Program *watched_load(const CompilerCalls *calls, Driver *driver, const CompileJob *job,
                      const Binary *binary, bk_error *error) {
    Task *task = task_new(calls, driver, job, binary);
    if (!run(task, load, error))
        return NULL;
    Program *program = task->program;
    free(task);
    return program;
}
