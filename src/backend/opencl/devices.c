#include "backend/opencl/devices.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend/common.h"
#include "base/fp_mode.h"
#include "base/numbers.h"
#include "os/host.h"
#include "os/shared_library.h"

#include <CL/cl_ext.h>

enum {
    MAX_PLATFORMS = 16,
    LONG_TEXT_SIZE = 1 << 14,
    USUAL_GROUP_SIZE = 256,
    MAX_GROUP_SIZE = 1024
};

typedef struct {
    const char *word; /* in the platform's vendor */
    const char *platform;
    const char *compiler_files; /* relative to the driver's own file */
} Maker;

static const Maker makers[] = {
    {"NVIDIA", "NVIDIA", "libnvidia-{nvvm,compiler,ptxjitcompiler}.so*"},
    {"Advanced Micro", "AMD", "libamd_comgr.so*"},
    {"Intel", "INTEL", "{.,..}/lib{common_clang,opencl-clang,igc,igdfcl}.so*"},
    {"pocl", "POCL", "{lib{LLVM,clang-cpp}*.so*,pocl/*.so}"},
    {"", "", "lib{LLVM,clang-cpp}*.so*"},
};

/* A driver's answer is 0 or empty if it has none. */
static uint64_t device_number(cl_device_id device, cl_device_info name) {
    uint64_t value = 0; /* little-endian, so narrower answers fit too */
    size_t bytes = 0;
    if (cl.GetDeviceInfo(device, name, 0, NULL, &bytes) != CL_SUCCESS || bytes > sizeof value ||
        cl.GetDeviceInfo(device, name, bytes, &value, NULL) != CL_SUCCESS)
        return 0;
    return value;
}

typedef struct {
    char text[LONG_TEXT_SIZE];
} Answer;

static const char *trimmed(Answer *answer, cl_int code) {
    size_t length = code == CL_SUCCESS ? strnlen(answer->text, LONG_TEXT_SIZE - 1) : 0;
    while (length > 0 && answer->text[length - 1] == ' ')
        length--;
    answer->text[length] = '\0';
    return answer->text + strspn(answer->text, " ");
}

static const char *device_text(cl_device_id device, cl_device_info name, Answer *answer) {
    return trimmed(answer, cl.GetDeviceInfo(device, name, LONG_TEXT_SIZE, answer->text, NULL));
}

static const char *platform_text(cl_platform_id platform, cl_platform_info name, Answer *answer) {
    return trimmed(answer, cl.GetPlatformInfo(platform, name, LONG_TEXT_SIZE, answer->text, NULL));
}

static const Maker *maker_of(cl_platform_id platform) {
    Answer answer;
    const char *vendor = platform_text(platform, CL_PLATFORM_VENDOR, &answer);
    const Maker *maker = makers;
    while (!strcasestr(vendor, maker->word))
        maker++;
    return maker;
}

static bool is_gpu(cl_device_id device) {
    /* Oclgrind claims every type, and is there to check GPU-shaped kernels. */
    return device_number(device, CL_DEVICE_TYPE) &
           (CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR);
}

static int add_devices(cl_platform_id platform, bool gpus, OpenclDevice *devices, int count) {
    cl_device_id ids[MAX_DEVICES_PER_BACKEND];
    cl_uint found = 0;
    if (cl.GetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, COUNT_OF(ids), ids, &found) != CL_SUCCESS)
        return count;
    for (int i = 0; i < min_i64(found, COUNT_OF(ids)) && count < MAX_DEVICES_PER_BACKEND; i++)
        if (is_gpu(ids[i]) == gpus)
            devices[count++] = (OpenclDevice){
                .platform = platform,
                .id = ids[i],
                .shares_host_memory = device_number(ids[i], CL_DEVICE_HOST_UNIFIED_MEMORY),
                .claims_exact_division = device_number(ids[i], CL_DEVICE_SINGLE_FP_CONFIG) &
                                         CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT,
                .max_buffer_bytes = device_number(ids[i], CL_DEVICE_MAX_MEM_ALLOC_SIZE)};
    return count;
}

/* Khronos's loader splits OCL_ICD_FILENAMES in the environment's own memory, which would leave
 * child processes only its first driver. */
static cl_uint list_platforms(cl_platform_id platforms[MAX_PLATFORMS]) {
    char *drivers = getenv("OCL_ICD_FILENAMES");
    size_t length = drivers ? strlen(drivers) : 0;
    cl_uint found = 0;
    if (cl.GetPlatformIDs(MAX_PLATFORMS, platforms, &found) != CL_SUCCESS)
        found = 0;
    for (size_t i = 0; i < length; i++)
        if (drivers[i] == '\0')
            drivers[i] = ':';
    return found;
}

/* GPUs come first. */
static int list_devices(OpenclDevice devices[MAX_DEVICES_PER_BACKEND]) {
    /* The loader opens the drivers now, and one linked with -ffast-math turns subnormals off. */
    FpMode mode = fp_mode_enter();
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint found = list_platforms(platforms);
    int count = 0;
    for (int gpus = 1; gpus >= 0; gpus--)
        for (int i = 0; i < min_i64(found, MAX_PLATFORMS); i++)
            count = add_devices(platforms[i], gpus, devices, count);
    fp_mode_leave(mode);
    return count;
}

static bool has_word(const char *words, const char *word) {
    size_t length = strlen(word);
    for (const char *at = words; (at = strstr(at, word)); at += length)
        if ((at == words || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
            return true;
    return false;
}

static void read_extensions(cl_device_id device, Target *target) {
    Answer answer;
    const char *extensions = device_text(device, CL_DEVICE_EXTENSIONS, &answer);
    static const char *const f64_extensions[] = {"cl_khr_fp64", "cl_amd_fp64"};
    for (int i = 0; i < COUNT_OF(f64_extensions) && !target->has_f64; i++) {
        target->has_f64 = has_word(extensions, f64_extensions[i]);
        if (target->has_f64)
            snprintf(target->f64_extension, sizeof target->f64_extension, "%s", f64_extensions[i]);
    }
    if (has_word(extensions, "cl_nv_device_attribute_query"))
        target->compute_capability =
            (int32_t)(10 * device_number(device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) +
                      device_number(device, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV));
}

static int32_t device_limit(cl_device_id device, cl_device_info name, int32_t least, int32_t most) {
    uint64_t value = device_number(device, name);
    return value > (uint64_t)most ? most : (int32_t)max_i64((int64_t)value, least);
}

static int32_t max_group_size(cl_device_id device) {
    int32_t most = device_limit(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, 1, MAX_GROUP_SIZE);
    size_t extents[16] = {0};
    cl.GetDeviceInfo(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof extents, extents, NULL);
    return extents[0] && extents[0] < (size_t)most ? (int32_t)extents[0] : most;
}

/* A CPU device is held to a GPU's limits, so that GPU shapes forced on it are those a GPU gets. */
enum { MAX_POLLED_GROUPS = 1023 }; /* see phase_basics.inc */

static void read_target(cl_device_id device, bool gpu, Target *target) {
    const uint64_t exact =
        CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
    target->dialect = DIALECT_OPENCL;
    target->shape = gpu ? SHAPE_GPU : SHAPE_CPU;
    target->compute_units = device_limit(device, CL_DEVICE_MAX_COMPUTE_UNITS, 1, 1 << 16);
    target->max_group_size = max_group_size(device);
    target->group_size =
        (int32_t)min_i64(USUAL_GROUP_SIZE, power_of_two_above(target->max_group_size + 1) / 2);
    target->local_bytes = device_limit(device, CL_DEVICE_LOCAL_MEM_SIZE, 0, 64 << 10);
    target->argument_bytes = device_limit(device, CL_DEVICE_MAX_PARAMETER_SIZE, 256, 4096);
    target->vector_bytes = gpu ? 16 : host_processor().vector_bytes;
    target->has_exact_f32 = (device_number(device, CL_DEVICE_SINGLE_FP_CONFIG) & exact) == exact;
    read_extensions(device, target);
    /* OpenCL promises no order among groups. From this version on, NVIDIA's PTX does. */
    if (gpu && target->compute_capability >= 70)
        target->cooperative_groups = (int32_t)min_i64(target->compute_units, MAX_POLLED_GROUPS);
}

static const char *find_obstacle(cl_device_id device) {
    Answer answer;
    const char *version = device_text(device, CL_DEVICE_VERSION, &answer);
    if (!strncmp(version, "OpenCL 1.0", 10) || !strncmp(version, "OpenCL 1.1", 10))
        return "its driver is older than OpenCL 1.2: install a newer one";
    if (!device_number(device, CL_DEVICE_AVAILABLE))
        return "its driver says that it is not available";
    if (!device_number(device, CL_DEVICE_COMPILER_AVAILABLE))
        return "its driver has no compiler: install the driver's compiler package";
    if (!device_number(device, CL_DEVICE_ENDIAN_LITTLE))
        return "its byte order is not the host's";
    if (strcmp(device_text(device, CL_DEVICE_PROFILE, &answer), "EMBEDDED_PROFILE") == 0 &&
        !has_word(device_text(device, CL_DEVICE_EXTENSIONS, &answer), "cles_khr_int64"))
        return "it has no 64-bit integers";
    return NULL;
}

static void describe(const OpenclDevice *device, int ordinal, DeviceInfo *info) {
    memset(info, 0, sizeof *info);
    Answer first, second;
    snprintf(info->id, sizeof info->id, "opencl:%d", ordinal);
    if (device_number(device->id, CL_DEVICE_IMAGE_SUPPORT))
        info->max_image_words =
            device_limit(device->id, CL_DEVICE_IMAGE_MAX_BUFFER_SIZE, 0, INT32_MAX);
    device_set_text(info->name, device_text(device->id, CL_DEVICE_NAME, &first));
    device_set_text(info->vendor, device_text(device->id, CL_DEVICE_VENDOR, &first));
    snprintf(info->driver, sizeof info->driver, "%.120s %.120s",
             platform_text(device->platform, CL_PLATFORM_NAME, &first),
             device_text(device->id, CL_DRIVER_VERSION, &second));
    snprintf(info->platform, sizeof info->platform, "%s", maker_of(device->platform)->platform);
    info->ordinal = ordinal;
    info->is_gpu = is_gpu(device->id);
    info->memory_bytes = device_number(device->id, CL_DEVICE_GLOBAL_MEM_SIZE);
    info->max_buffer_bytes = device->max_buffer_bytes;
    read_target(device->id, info->is_gpu, &info->target);
    const char *obstacle = find_obstacle(device->id);
    if (obstacle) {
        device_unusable(info, NULL, "%s", obstacle);
        return;
    }
    info->usable = true;
    info->needs_probe = !info->target.has_exact_f32;
    if (info->needs_probe)
        info->probe_key = opencl_identity(info, device);
    device_explain_gaps(info);
}

int opencl_enumerate(DeviceInfo devices[MAX_DEVICES_PER_BACKEND]) {
    devices[0] = (DeviceInfo){0};
    bk_error error;
    if (!opencl_load(&error))
        return device_unusable(devices, "opencl:0", "%s", error.message);
    OpenclDevice found[MAX_DEVICES_PER_BACKEND];
    int count = list_devices(found);
    for (int i = 0; i < count; i++)
        describe(&found[i], i, &devices[i]);
    return count
               ? count
               : device_unusable(devices, "opencl:0",
                                 "no OpenCL driver offers a device: install the GPU maker's, or "
                                 "PoCL for the processor (pocl-opencl-icd on Debian). A container "
                                 "may lack only the .icd file that names the driver, in "
                                 "/etc/OpenCL/vendors or the folder OCL_ICD_VENDORS");
}

bool opencl_find_device(const DeviceInfo *info, OpenclDevice *device, bk_error *error) {
    if (!opencl_load(error))
        return false;
    OpenclDevice found[MAX_DEVICES_PER_BACKEND];
    if (info->ordinal >= list_devices(found))
        return FAIL(error, BK_ERROR_DEVICE, "the OpenCL device %s has gone", info->id);
    *device = found[info->ordinal];
    return true;
}

/* Every object of an installable driver begins with a pointer to its table of functions, of which
 * the second is clGetPlatformInfo. Any other driver is libOpenCL itself. */
static const void *address_in_driver(cl_platform_id platform) {
    Answer answer;
    const void *address;
    if (has_word(platform_text(platform, CL_PLATFORM_EXTENSIONS, &answer), "cl_khr_icd"))
        return (*(const void *const *const *)platform)[1];
    memcpy((void *)&address, (const void *)&cl.GetPlatformInfo, sizeof address);
    return address;
}

static Hash driver_files_identity(Hash hash, cl_platform_id platform) {
    const char *file = shared_library_holding(address_in_driver(platform));
    char folder[PATH_SIZE];
    if (!file || !realpath(file, folder))
        return hash;
    hash = file_identity(hash, folder);
    *strrchr(folder, '/') = '\0';
    return files_identity(hash, folder, maker_of(platform)->compiler_files);
}

Hash opencl_identity(const DeviceInfo *info, const OpenclDevice *device) {
    uint64_t word_sizes[] = {sizeof(void *), device_number(device->id, CL_DEVICE_ADDRESS_BITS)};
    Hash hash = hash_bytes(word_sizes, sizeof word_sizes);
    Answer first, second;
    hash = hash_extend_strings(
        hash, (const char *[]){info->name, info->vendor, info->driver,
                               platform_text(device->platform, CL_PLATFORM_VERSION, &first),
                               device_text(device->id, CL_DEVICE_VERSION, &second), NULL});
    if (!info->is_gpu) {
        Hash processor = host_processor().identity;
        hash = hash_extend(hash, &processor, sizeof processor);
    }
    static const char *const variables[] = {"OPENCL_LAYERS",
                                            "POCL_EXTRA_BUILD_FLAGS",
                                            "POCL_WORK_GROUP_METHOD",
                                            "POCL_LLVM_CPU_NAME",
                                            "AMD_OCL_BUILD_OPTIONS",
                                            "AMD_OCL_BUILD_OPTIONS_APPEND",
                                            "CL_CONFIG_CPU_TARGET_ARCH",
                                            "OCLGRIND_BUILD_OPTIONS",
                                            NULL};
    return driver_files_identity(hash_extend_variables(hash, variables), device->platform);
}
