/* The driver's calls that build and load kernels, made in this process. */
#include <stdlib.h>
#include <string.h>

#include "backend/common.h"
#include "backend/opencl/driver.h"

/* Contraction is turned off by a pragma in the source, as there is no option for it. Without -w,
 * some drivers count warnings on standard error. */
#define COMMON_OPTIONS "-cl-std=CL1.2 -w"
#define EXACT_OPTIONS COMMON_OPTIONS " -cl-fp32-correctly-rounded-divide-sqrt"

/* By CompileJob.is_cautious. */
static const char *const plain_options[] = {COMMON_OPTIONS, COMMON_OPTIONS " -cl-opt-disable"};
static const char *const exact_options[] = {EXACT_OPTIONS, EXACT_OPTIONS " -cl-opt-disable"};
/* No reassociation: the math library's range reductions would not survive it. */
static const char fast_options[] = COMMON_OPTIONS " -cl-mad-enable";

Hash opencl_options_identity(Hash hash) {
    return hash_extend_strings(
        hash, (const char *[]){plain_options[0], exact_options[0], fast_options, NULL});
}

static cl_int build_with(OpenclDriver *opencl, cl_program program, const char *options) {
    return cl.BuildProgram(program, 1, &opencl->device.id, options, NULL, NULL);
}

static const char *best_options(const OpenclDriver *opencl, const CompileJob *job) {
    if (job->fast_math)
        return fast_options;
    return (opencl->refuses_exact_option ? plain_options : exact_options)[job->is_cautious];
}

void opencl_describe_build(Driver *driver, const CompileJob *job, Text *lines) {
    text_format(lines, "%s\n", best_options((OpenclDriver *)driver, job));
}

static cl_int build_with_best_options(OpenclDriver *opencl, cl_program program,
                                      const CompileJob *job) {
    const char *options = best_options(opencl, job);
    cl_int code = build_with(opencl, program, options);
    if (code == CL_SUCCESS || options != exact_options[job->is_cautious] ||
        opencl->device.claims_exact_division)
        return code;
    /* A device that makes no such claim may refuse the option, and be exact without it. */
    bool blames_option = code == CL_INVALID_BUILD_OPTIONS;
    code = build_with(opencl, program, plain_options[job->is_cautious]);
    if (code == CL_SUCCESS && blames_option)
        opencl->refuses_exact_option = true;
    return code;
}

static char *build_log(OpenclDriver *opencl, cl_program program) {
    size_t bytes = 0;
    cl.GetProgramBuildInfo(program, opencl->device.id, CL_PROGRAM_BUILD_LOG, 0, NULL, &bytes);
    char *log = calloc(bytes + 1, 1);
    if (log && bytes)
        cl.GetProgramBuildInfo(program, opencl->device.id, CL_PROGRAM_BUILD_LOG, bytes, log, NULL);
    return log;
}

/* Whatever keeps a kernel from being built leaves the device fit for other kernels. */
static bool check_build(cl_int code, const char *action, bk_error *error) {
    if (opencl_check(code, action, error))
        return true;
    error->status = BK_ERROR_COMPILE;
    return false;
}

static bool build(OpenclDriver *opencl, cl_program program, const CompileJob *job,
                  bk_error *error) {
    bk_error summary;
    if (opencl_check(build_with_best_options(opencl, program, job), "build a kernel", &summary))
        return true;
    char *log = build_log(opencl, program);
    report_compile_error(error, summary.message, log);
    free(log);
    return false;
}

static bool extract_binary(cl_program program, Binary *binary, bk_error *error) {
    const char *action = "hand over a kernel's binary";
    size_t bytes = 0;
    if (!check_build(
            cl.GetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof bytes, &bytes, NULL), action,
            error))
        return false;
    if (!bytes)
        return check_build(CL_INVALID_BINARY, action, error);
    void *data = malloc(bytes);
    if (!data)
        return FAIL_NO_MEMORY(error);
    if (!check_build(cl.GetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof data, &data, NULL),
                     action, error)) {
        free(data);
        return false;
    }
    *binary = (Binary){data, bytes};
    return true;
}

bool opencl_build_binary(OpenclDriver *opencl, const CompileJob *job, Binary *binary,
                         bk_error *error) {
    cl_int code;
    const char *source = job->source;
    cl_program program = cl.CreateProgramWithSource(opencl->context, 1, &source, NULL, &code);
    if (!check_build(code, "take a kernel's source", error))
        return false;
    bool compiled = build(opencl, program, job, error) && extract_binary(program, binary, error);
    cl.ReleaseProgram(program);
    return compiled;
}

bool opencl_load_binary(OpenclDriver *opencl, const CompileJob *job, const Binary *binary,
                        OpenclProgram *loaded, bk_error *error) {
    cl_int code;
    const unsigned char *data = binary->data;
    loaded->program = cl.CreateProgramWithBinary(opencl->context, 1, &opencl->device.id,
                                                 &binary->bytes, &data, NULL, &code);
    if (!check_build(code, "load a kernel", error) || !build(opencl, loaded->program, job, error))
        return false;
    loaded->kernel = cl.CreateKernel(loaded->program, job->entry, &code);
    return check_build(code, "find a kernel's entry point", error);
}

void opencl_release_binary(OpenclDriver *opencl, OpenclProgram *loaded) {
    if (!queue_is_ours(&opencl->queue, NULL))
        return;
    if (loaded->kernel)
        cl.ReleaseKernel(loaded->kernel);
    if (loaded->program)
        cl.ReleaseProgram(loaded->program);
}
