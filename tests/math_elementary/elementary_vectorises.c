/* gcc vectorises a loop over every elementary function, given the options of the cpu back end. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "backend/cpu/compiler.h"
#include "math_elementary/loops.h"
#include "os/process.h"
#include "support/folders.h"
#include "support/framework.h"

/* AVX2 is the harder case on x86-64: it lacks masks, and most operations on 64-bit integers. */
#ifdef __x86_64__
#define PROCESSOR_OPTION "-march=haswell"
#else
#define PROCESSOR_OPTION ""
#endif

static const char wrapper_text[] =
    "#!/bin/sh\n"
    "exec gcc \"$@\" " PROCESSOR_OPTION " -S -fopt-info-vec-optimized=\"$0.report\"\n";

/* The compiler's report on one loop, for which a strip form stands in if there is one. */
static void report_on(Arena *arena, Op op, bk_dtype type, char *report, size_t size) {
    Text loop = text_new(arena);
    if (has_strip(op))
        text_format(&loop, "m_%s_strip_%s(a, %sout, (int)count);\n", op_infos[op].name,
                    bk_dtype_name(type), op_infos[op].arity == 2 ? "b, " : "");
    else
        print_loop(&loop, op, type, false);

    TestPath folder = temporary_folder();
    TestPath wrapper = write_test_file(&folder, "cc", wrapper_text, strlen(wrapper_text));
    assert_int_equal(chmod(wrapper.text, S_IRWXU), 0);
    Compiler compiler = {.processor = host_processor()};
    assert_true(path_format(compiler.path, "%s", wrapper.text));
    CompileJob job = {.source = program_around(&loop, DIALECT_C, false), .entry = "apply"};
    Binary binary;
    bk_error error;
    if (!compiler_run(&compiler, &job, &binary, &error))
        fail_with("%s", error.message);
    free(binary.data);
    if (!file_read_start(path_in(&folder, "cc.report").text, report, size))
        report[0] = '\0';
    remove_folder(&folder);
}

static void check_both_types(Arena *arena, const void *state) {
    const Function *function = state;
    for (bk_dtype type = BK_F32; type <= BK_F64; type++) {
        char report[4096];
        report_on(arena, function->op, type, report, sizeof report);
        if (!strstr(report, "loop vectorized"))
            fail_with("it is not vectorised in %s", bk_dtype_name(type));
    }
}

static void vectorises(void **state) {
    char path[PATH_SIZE];
    if (!program_find("gcc", NULL, path))
        skip_because("gcc is not installed");
    with_arena(check_both_types, *state);
}

int main(void) {
    return test_each_function(__FILE__, vectorises, 2);
}
