#include "backend/cpu/compiler.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend/common.h"
#include "base/numbers.h"
#include "os/process.h"

enum { MAX_ARGUMENTS = 48, MAX_BINARY_BYTES = 1 << 30, LOG_SIZE = 1 << 16 };

static const char *const usual_names[] = {"cc", "gcc", "clang"};

/* gcc and clang both take every option here. */
static const char *const code_options[] = {
    "-std=gnu11", "-O3", "-fPIC", "-fno-math-errno", "-fno-strict-aliasing", "-fno-stack-protector",
    /* A loop that clears or copies a few vectors is not to become memset or memcpy. */
    "-fno-builtin",
    /* gcc 12 otherwise deletes a pair of conversions from f64 to f32 and back. */
    "-fno-tree-slp-vectorize", "-Werror=implicit-function-declaration", "-Wno-psabi", NULL};
/* Start files, libraries and the linker's plug-in would take longer than a small kernel does. */
static const char *const link_options[] = {"-shared", "-nostdlib", "-fno-lto",
                                           "-fno-asynchronous-unwind-tables", NULL};
static const char *const exact_options[] = {"-ffp-contract=off", NULL};
/* No reassociation: the math library's range reductions would not survive it. */
static const char *const fast_options[] = {"-ffp-contract=fast", "-freciprocal-math",
                                           "-fno-trapping-math", NULL};
static const char *const cautious_options[] = {"-O1", "-fno-tree-vectorize", NULL};
/* Older processors leave fma, rounding and bit counts to these. */
static const char *const library_options[] = {"-lm", "-lgcc", NULL};

typedef struct {
    const char *items[MAX_ARGUMENTS]; /* ends with a NULL */
    int count;
} Arguments;

static void add(Arguments *arguments, const char *item) {
    arguments->items[arguments->count++] = item;
}

static void add_all(Arguments *arguments, const char *const *items) {
    for (; *items; items++)
        add(arguments, *items);
}

static void add_processor_options(Arguments *arguments, const Processor *processor) {
#if defined(__x86_64__)
    /* A compiler older than the processor tunes for a distant relative, down to using half of each
     * register. */
    add(arguments, "-march=native");
    add(arguments, "-mtune=generic");
    add(arguments,
        processor->vector_bytes == 64 ? "-mprefer-vector-width=512" : "-mprefer-vector-width=256");
#else
    (void)processor;
    add(arguments, "-mcpu=native");
    add(arguments, "-mno-outline-atomics");
#endif
}

static Arguments command_line(const Compiler *compiler, const CompileJob *job, const char *source,
                              const char *output) {
    Arguments arguments = {0};
    add(&arguments, compiler->path);
    add_all(&arguments, code_options);
    add_all(&arguments, job->fast_math ? fast_options : exact_options);
    if (job->is_cautious)
        add_all(&arguments, cautious_options);
    add_processor_options(&arguments, &compiler->processor);
    add_all(&arguments, link_options);
    add_all(&arguments, (const char *[]){"-o", output, source, NULL});
    if (!compiler->processor.has_fma)
        add_all(&arguments, library_options);
    return arguments;
}

bool compiler_find(Compiler *compiler, bk_error *error) {
    compiler->processor = host_processor();
    Settings settings;
    settings_get(&settings, error); /* bk_open reports bad values */
    if (settings.cc[0])
        return program_find(settings.cc, NULL, compiler->path) ||
               FAIL(error, BK_ERROR_DEVICE,
                    "the C compiler '%.200s' cannot be run (%s): BECK_CC, the cc setting, takes "
                    "one program's name or path, without options",
                    settings.cc, strerror(errno));
    for (int i = 0; i < COUNT_OF(usual_names); i++)
        if (program_find(usual_names[i], NULL, compiler->path))
            return true;
    return FAIL(error, BK_ERROR_DEVICE,
                "no C compiler: none of cc, gcc and clang is on PATH; install one, or set BECK_CC "
                "to its path");
}

/* A compiler's command only starts the real one, which is installed under the same prefix. */
static Hash installation_identity(Hash hash, const char *program) {
    char folder[PATH_SIZE];
    if (!realpath(program, folder))
        return hash;
    hash = file_identity(hash, folder);
    bool is_clang = strstr(basename(folder), "clang");
    *strrchr(folder, '/') = '\0';
    return files_identity(hash, folder,
                          is_clang ? "../{lib,lib64}/lib{clang-cpp,LLVM}*.so*"
                                   : "../{lib,lib64,libexec}/gcc/*/*/cc1");
}

Hash compiler_identity(const Compiler *compiler) {
    Hash hash = installation_identity(compiler->processor.identity, compiler->path);
    /* It may be a wrapper, like ccache or a script, around one of the usual compilers. */
    char path[PATH_SIZE];
    for (int i = 0; i < COUNT_OF(usual_names); i++)
        if (program_find(usual_names[i], compiler->path, path))
            hash = installation_identity(hash, path);
    static const char *const tools[] = {"as", "ld"};
    for (int i = 0; i < COUNT_OF(tools); i++)
        if (program_find(tools[i], NULL, path))
            hash = file_identity(hash, path);
    static const char *const variables[] = {"GCC_EXEC_PREFIX", "COMPILER_PATH",
                                            "CCC_OVERRIDE_OPTIONS", NULL};
    hash = hash_extend_variables(hash, variables);
    for (int fast_math = 0; fast_math < 2; fast_math++) {
        Arguments arguments = command_line(compiler, &(CompileJob){.fast_math = fast_math}, "", "");
        hash = hash_extend_strings(hash, arguments.items);
    }
    return hash;
}

void compiler_describe(const Compiler *compiler, const CompileJob *job, Text *lines) {
    Arguments arguments = command_line(compiler, job, "kernel.c", "kernel.so");
    for (int i = 0; i < arguments.count; i++)
        text_format(lines, "%s\n", arguments.items[i]);
}

static void describe_end(ProcessResult result, const Command *command, bk_error *summary) {
    switch (result.end) {
    case PROCESS_NOT_STARTED:
        error_set(summary, BK_ERROR_COMPILE, "cannot be started (%s)", strerror(result.code));
        break;
    case PROCESS_TIMED_OUT:
        error_set(summary, BK_ERROR_COMPILE, "was stopped by the watchdog after %d s",
                  command->watchdog_seconds);
        break;
    case PROCESS_SIGNALLED:
        error_set(summary, BK_ERROR_COMPILE, "was killed by signal %d", result.code);
        break;
    case PROCESS_EXITED:
    case PROCESS_VANISHED:
        if (result.code)
            error_set(summary, BK_ERROR_COMPILE, "failed with status %d", result.code);
        else
            error_set(summary, BK_ERROR_COMPILE, "wrote no shared object");
        break;
    }
    error_prefix(summary, "the C compiler %s ", command->arguments[0]);
}

static void report_failure(ProcessResult result, const Command *command, bk_error *error) {
    bk_error summary;
    describe_end(result, command, &summary);
    char *log = malloc(LOG_SIZE);
    bool has_log = log && file_read_start(command->log_path, log, LOG_SIZE);
    report_compile_error(error, summary.message, has_log ? log : NULL);
    free(log);
}

static bool compile_in(const char *folder, const Compiler *compiler, const CompileJob *job,
                       Binary *binary, bk_error *error) {
    char source[PATH_SIZE], output[PATH_SIZE], log[PATH_SIZE];
    if (!path_format(source, "%s/kernel.c", folder) ||
        !path_format(output, "%s/kernel.so", folder) || !path_format(log, "%s/log", folder) ||
        !file_create(source, job->source, strlen(job->source)))
        return FAIL(error, BK_ERROR_COMPILE, "cannot write a kernel's source to %s: %s", folder,
                    strerror(errno));
    Arguments arguments = command_line(compiler, job, source, output);
    Command command = {arguments.items, folder, log, job->watchdog_seconds};
    ProcessResult result = process_run(&command);

    /* Without a status the output decides: a linker that fails removes it. */
    *binary = (Binary){0};
    if (result.end == PROCESS_VANISHED || (result.end == PROCESS_EXITED && result.code == 0))
        binary->data = file_read(output, MAX_BINARY_BYTES, &binary->bytes);
    if (!binary->data)
        report_failure(result, &command, error);
    return binary->data != NULL;
}

bool compiler_run(const Compiler *compiler, const CompileJob *job, Binary *binary,
                  bk_error *error) {
    char folder[PATH_SIZE];
    if (!scratch_folder_make(folder, error)) {
        error->status = BK_ERROR_COMPILE;
        return false;
    }
    bool compiled = compile_in(folder, compiler, job, binary, error);
    scratch_folder_remove(folder);
    return compiled;
}
