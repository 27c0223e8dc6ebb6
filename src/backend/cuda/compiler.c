#include "backend/cuda/compiler.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend/common.h"
#include "base/numbers.h"

enum { OLDEST_MAJOR = 11, MAX_ARCHITECTURES = 128, OPTION_COUNT = 4, NAME_SIZE = 64 };

/* Fast math has no reassociation: the math library's range reductions would not survive it. */
static const char *const options[2][OPTION_COUNT + 1] = {
    {"--fmad=false", "--ftz=false", "--prec-div=true", "--prec-sqrt=true"},
    {"--fmad=true", "--ftz=false", "--prec-div=false", "--prec-sqrt=false"}};

#define TOOLKIT "{lib64,lib}"
#define WHEELS "{lib,lib64}/python3*/{site,dist}-packages/nvidia/{cuda_nvrtc,cu[0-9]*}/lib"

/* Searched in this order, after LD_LIBRARY_PATH. Without a variable, they start at the root. */
static const struct {
    const char *variable, *folders;
} places[] = {
    {"CUDA_HOME", TOOLKIT},
    {"CUDA_PATH", TOOLKIT},
    {"CONDA_PREFIX", TOOLKIT},
    {NULL, "{usr/local/cuda,usr/local/cuda-*,opt/cuda,usr/local,usr}/" TOOLKIT},
    {NULL, "usr/lib/*-linux-gnu"},
    {"VIRTUAL_ENV", WHEELS},
    {"CONDA_PREFIX", WHEELS},
    {"HOME", ".local/" WHEELS},
    {NULL, "{usr/local,usr,opt/*}/" WHEELS},
};

static bool find_major(int major, char path[PATH_SIZE]) {
    char name[NAME_SIZE], pattern[PATH_SIZE];
    snprintf(name, sizeof name, "libnvrtc.so.%d%s", major, major == OLDEST_MAJOR ? ".2" : "");
    if (shared_library_find(name, NULL, 0, path))
        return true;
    for (int i = 0; i < COUNT_OF(places); i++) {
        const char *root = places[i].variable ? secure_getenv(places[i].variable) : "";
        if (root && (root[0] == '/' || !places[i].variable) &&
            path_format(pattern, "%s/%s", places[i].folders, name) &&
            file_find(root, pattern, path))
            return true;
    }
    /* The system's list of libraries may know another folder. */
    bk_error not_there;
    SharedLibrary *library = shared_library_open(name, &not_there);
    return library && path_format(path, "%s", shared_library_path(library));
}

/* A driver loads no code from a later major version, and new versions drop old cards. */
static int newest_major(int driver_version, int capability) {
    int major = driver_version / 1000;
    return capability < 50 ? OLDEST_MAJOR : capability < 75 ? (int)min_i64(major, 12) : major;
}

bool nvrtc_find(Nvrtc *nvrtc, int driver_version, int capability, bk_error *error) {
    *nvrtc = (Nvrtc){.capability = capability, .lock = PTHREAD_MUTEX_INITIALIZER};
    int newest = newest_major(driver_version, capability);
    for (int major = newest; major >= OLDEST_MAJOR; major--)
        if (find_major(major, nvrtc->path))
            return true;
    return FAIL(error, BK_ERROR_DEVICE,
                "no NVRTC (libnvrtc.so) of a CUDA from 11.2 to %d.x, which this driver and card "
                "need: install it from the CUDA toolkit or pip, and name its folder in "
                "LD_LIBRARY_PATH if that is unusual",
                newest);
}

static void find_folder(const Nvrtc *nvrtc, char folder[PATH_SIZE]) {
    if (!realpath(nvrtc->path, folder))
        memcpy(folder, nvrtc->path, PATH_SIZE);
    *strrchr(folder, '/') = '\0';
}

Hash nvrtc_identity(const Nvrtc *nvrtc, Hash hash) {
    char folder[PATH_SIZE];
    find_folder(nvrtc, folder);
    hash = files_identity(file_identity(hash, nvrtc->path), folder, "libnvrtc-builtins.so.*");
    hash = hash_extend(hash, &nvrtc->capability, sizeof nvrtc->capability);
    return hash_extend_strings(hash_extend_strings(hash, options[0]), options[1]);
}

/* NVRTC asks for this by name, which works outside the system's folders only if it is loaded. */
static void load_builtins(const Nvrtc *nvrtc) {
    char folder[PATH_SIZE], path[PATH_SIZE];
    find_folder(nvrtc, folder);
    bk_error reported_by_nvrtc;
    if (path_format(path, "%s/libnvrtc-builtins.so.%d.%d", folder, nvrtc->major, nvrtc->minor))
        shared_library_open(path, &reported_by_nvrtc);
}

static bool choose_architecture(Nvrtc *nvrtc, bk_error *error) {
    int count = 0, known[MAX_ARCHITECTURES];
    if (nvrtc->GetNumSupportedArchs(&count) || count > MAX_ARCHITECTURES ||
        nvrtc->GetSupportedArchs(known))
        count = 0;
    for (int i = 0; i < count; i++)
        if (known[i] <= nvrtc->capability && known[i] > nvrtc->architecture)
            nvrtc->architecture = known[i];
    return nvrtc->architecture ||
           FAIL(error, BK_ERROR_COMPILE, "it is too new for a card of compute capability %d.%d",
                nvrtc->capability / 10, nvrtc->capability % 10);
}

static bool load(Nvrtc *nvrtc, bk_error *error) {
#define SYMBOL(result, name, ...) {"nvrtc" #name, offsetof(Nvrtc, name)},
    static const Symbol symbols[] = {NVRTC_FUNCTIONS(SYMBOL)};
    SharedLibrary *library = shared_library_open(nvrtc->path, error);
    if (library && shared_library_bind(library, symbols, COUNT_OF(symbols), nvrtc, error) &&
        choose_architecture(nvrtc, error)) {
        nvrtc->Version(&nvrtc->major, &nvrtc->minor);
        load_builtins(nvrtc);
        return true;
    }
    error->status = BK_ERROR_COMPILE;
    error_prefix(error, "NVRTC at %s cannot be used: ", nvrtc->path);
    return false;
}

static bool report_failure(const Nvrtc *nvrtc, NvrtcResult result, NvrtcProgram program,
                           bk_error *error) {
    size_t bytes = 0;
    char *log = program && !nvrtc->GetProgramLogSize(program, &bytes) ? calloc(bytes + 1, 1) : NULL;
    if (log)
        nvrtc->GetProgramLog(program, log);
    bk_error summary;
    error_set(&summary, BK_ERROR_COMPILE, "NVRTC cannot compile a kernel (%s)",
              nvrtc->GetErrorString(result));
    report_compile_error(error, summary.message, log);
    free(log);
    return false;
}

typedef struct {
    char architecture[NAME_SIZE];
    const char *items[OPTION_COUNT + 5];
    int count;
} Arguments;

bool nvrtc_makes_cubin(const Nvrtc *nvrtc) {
    return nvrtc->architecture == nvrtc->capability;
}

static void choose_arguments(const Nvrtc *nvrtc, const CompileJob *job, Arguments *arguments) {
    /* Before version 12 it defaults to an older C++. */
    *arguments = (Arguments){.items = {arguments->architecture, "--std=c++17"}, .count = 2};
    snprintf(arguments->architecture, NAME_SIZE, "--gpu-architecture=%s_%d",
             nvrtc_makes_cubin(nvrtc) ? "sm" : "compute", nvrtc->architecture);
    for (int i = 0; i < OPTION_COUNT; i++)
        arguments->items[arguments->count++] = options[job->fast_math][i];
    /* The one way to turn off both of its optimisers. */
    if (job->is_cautious)
        arguments->items[arguments->count++] = "--device-debug";
    int version = 100 * nvrtc->major + nvrtc->minor;
    /* Without textures and the runtime's types, it takes a fifth less time. */
    if (!job->is_users && version >= 1204)
        arguments->items[arguments->count++] = "--minimal";
    /* From 12.9 it keeps binaries itself, which could outlive the files that compiled them. */
    if (version >= 1209)
        arguments->items[arguments->count++] = "--no-cache";
}

static bool build(const Nvrtc *nvrtc, NvrtcProgram program, const CompileJob *job, Binary *binary,
                  bk_error *error) {
    bool cubin = nvrtc_makes_cubin(nvrtc);
    Arguments arguments;
    choose_arguments(nvrtc, job, &arguments);

    size_t bytes = 0;
    NvrtcResult result = nvrtc->CompileProgram(program, arguments.count, arguments.items);
    if (!result)
        result = (cubin ? nvrtc->GetCUBINSize : nvrtc->GetPTXSize)(program, &bytes);
    if (result || !bytes)
        return report_failure(nvrtc, result, program, error);
    char *data = malloc(bytes);
    if (!data)
        return FAIL_NO_MEMORY(error);
    result = (cubin ? nvrtc->GetCUBIN : nvrtc->GetPTX)(program, data);
    if (result) {
        free(data);
        return report_failure(nvrtc, result, program, error);
    }
    *binary = (Binary){data, bytes};
    return true;
}

static bool load_once(Nvrtc *nvrtc, bk_error *error) {
    pthread_mutex_lock(&nvrtc->lock);
    bool loaded = nvrtc->loaded = nvrtc->loaded || load(nvrtc, error);
    pthread_mutex_unlock(&nvrtc->lock);
    return loaded;
}

void nvrtc_describe(Nvrtc *nvrtc, const CompileJob *job, Text *lines) {
    text_format(lines, "%s\n", nvrtc->path);
    bk_error ignored; /* there are no arguments then */
    if (!load_once(nvrtc, &ignored))
        return;
    Arguments arguments;
    choose_arguments(nvrtc, job, &arguments);
    for (int i = 0; i < arguments.count; i++)
        text_format(lines, "%s\n", arguments.items[i]);
}

bool nvrtc_compile(Nvrtc *nvrtc, const CompileJob *job, Binary *binary, bk_error *error) {
    if (!load_once(nvrtc, error))
        return false;
    NvrtcProgram program = NULL;
    NvrtcResult result = nvrtc->CreateProgram(&program, job->source, "kernel.cu", 0, NULL, NULL);
    if (result)
        return report_failure(nvrtc, result, NULL, error);
    bool built = build(nvrtc, program, job, binary, error);
    nvrtc->DestroyProgram(&program);
    return built;
}
