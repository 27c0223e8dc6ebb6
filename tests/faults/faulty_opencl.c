#include "faulty_opencl.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fatal_build.h"

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>

FaultyOpencl faulty_opencl;

static cl_icd_dispatch driver, layer;

static const char *order(const char *variable) {
    const char *value = getenv(variable);
    return value ? value : "";
}

static bool ordered(const char *variable, const char *value) {
    return strcmp(order(variable), value) == 0;
}

/* Failing calls */

static bool note_failure(bool fails, const char *function) {
    const char *none = NULL;
    if (fails)
        atomic_compare_exchange_strong(&faulty_opencl.first_failed, &none, function);
    return fails;
}

static bool query_fails(const char *function) {
    return note_failure(++faulty_opencl.calls == faulty_opencl.failing_call, function);
}

static bool call_fails(const char *function) {
    long number = ++faulty_opencl.calls, losing = faulty_opencl.losing_call;
    return note_failure(number == faulty_opencl.failing_call || (losing && number >= losing),
                        function);
}

static void *refuse(cl_int *code, cl_int reason) {
    if (code)
        *code = reason;
    return NULL;
}

static void *made(void *object) {
    faulty_opencl.live_objects += object != NULL;
    return object;
}

static cl_int enqueued(cl_int code, const cl_event *event) {
    faulty_opencl.live_events += code == CL_SUCCESS && event;
    return code;
}

/* The body of a stand-in, by the kind of function that it stands for. */
#define QUERY(name, ...) (query_fails(#name) ? CL_OUT_OF_HOST_MEMORY : driver.name(__VA_ARGS__))
#define CALL(name, ...) (call_fails(#name) ? CL_OUT_OF_RESOURCES : driver.name(__VA_ARGS__))
#define ENQUEUE(name, ...) enqueued(CALL(name, __VA_ARGS__, count, waits, event), event)
#define CREATE(name, ...) \
    (call_fails(#name) ? refuse(code, CL_OUT_OF_RESOURCES) : made(driver.name(__VA_ARGS__, code)))

#define ANSWER size_t size, void *value, size_t *needed
#define EVENTS cl_uint count, const cl_event *waits, cl_event *event

static cl_int GetPlatformIDs(cl_uint most, cl_platform_id *platforms, cl_uint *found) {
    return QUERY(clGetPlatformIDs, most, platforms, found);
}

static cl_int GetPlatformInfo(cl_platform_id platform, cl_platform_info name, ANSWER) {
    return QUERY(clGetPlatformInfo, platform, name, size, value, needed);
}

static cl_int GetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint most,
                           cl_device_id *devices, cl_uint *found) {
    return QUERY(clGetDeviceIDs, platform, type, most, devices, found);
}

static cl_int GetDeviceInfo(cl_device_id device, cl_device_info name, ANSWER) {
    cl_int code = QUERY(clGetDeviceInfo, device, name, size, value, needed);
    if (name == CL_DEVICE_HOST_UNIFIED_MEMORY && value && *order("FAULT_DISCRETE"))
        *(cl_bool *)value = CL_FALSE;
    return code;
}

static cl_int GetProgramInfo(cl_program program, cl_program_info name, ANSWER) {
    return QUERY(clGetProgramInfo, program, name, size, value, needed);
}

static cl_context CreateContext(const cl_context_properties *properties, cl_uint count,
                                const cl_device_id *devices,
                                void (*notify)(const char *, const void *, size_t, void *),
                                void *user, cl_int *code) {
    return CREATE(clCreateContext, properties, count, devices, notify, user);
}

static cl_command_queue CreateCommandQueue(cl_context context, cl_device_id device,
                                           cl_command_queue_properties properties, cl_int *code) {
    return CREATE(clCreateCommandQueue, context, device, properties);
}

static cl_mem CreateBuffer(cl_context context, cl_mem_flags flags, size_t bytes, void *host,
                           cl_int *code) {
    if (note_failure(++faulty_opencl.allocations == faulty_opencl.failing_allocation,
                     "clCreateBuffer"))
        return refuse(code, CL_MEM_OBJECT_ALLOCATION_FAILURE);
    return CREATE(clCreateBuffer, context, flags, bytes, host);
}

static cl_program CreateProgramWithBinary(cl_context context, cl_uint count,
                                          const cl_device_id *devices, const size_t *sizes,
                                          const unsigned char **binaries, cl_int *statuses,
                                          cl_int *code) {
    return CREATE(clCreateProgramWithBinary, context, count, devices, sizes, binaries, statuses);
}

static cl_kernel CreateKernel(cl_program program, const char *name, cl_int *code) {
    return CREATE(clCreateKernel, program, name);
}

static cl_int SetKernelArg(cl_kernel kernel, cl_uint index, size_t bytes, const void *value) {
    return CALL(clSetKernelArg, kernel, index, bytes, value);
}

static cl_int EnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint rank,
                                   const size_t *offset, const size_t *global, const size_t *local,
                                   EVENTS) {
    return ENQUEUE(clEnqueueNDRangeKernel, queue, kernel, rank, offset, global, local);
}

static size_t bytes_copied(size_t bytes, const char *kind) {
    return bytes - (bytes > 1 && ordered("FAULT_SHORT", kind));
}

static cl_int EnqueueWriteBuffer(cl_command_queue queue, cl_mem to, cl_bool blocks, size_t offset,
                                 size_t bytes, const void *from, EVENTS) {
    return ENQUEUE(clEnqueueWriteBuffer, queue, to, blocks, offset, bytes_copied(bytes, "write"),
                   from);
}

static cl_int EnqueueReadBuffer(cl_command_queue queue, cl_mem from, cl_bool blocks, size_t offset,
                                size_t bytes, void *to, EVENTS) {
    return ENQUEUE(clEnqueueReadBuffer, queue, from, blocks, offset, bytes_copied(bytes, "read"),
                   to);
}

static cl_int EnqueueCopyBuffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset,
                                size_t to_offset, size_t bytes, EVENTS) {
    return ENQUEUE(clEnqueueCopyBuffer, queue, from, to, from_offset, to_offset,
                   bytes_copied(bytes, "copy"));
}

static cl_int EnqueueMigrateMemObjects(cl_command_queue queue, cl_uint buffer_count,
                                       const cl_mem *buffers, cl_mem_migration_flags flags,
                                       EVENTS) {
    return ENQUEUE(clEnqueueMigrateMemObjects, queue, buffer_count, buffers, flags);
}

static cl_int EnqueueMarkerWithWaitList(cl_command_queue queue, EVENTS) {
    return ENQUEUE(clEnqueueMarkerWithWaitList, queue);
}

static void *EnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks,
                              cl_map_flags flags, size_t offset, size_t bytes, EVENTS,
                              cl_int *code) {
    if (call_fails("clEnqueueMapBuffer"))
        return refuse(code, CL_MAP_FAILURE);
    return driver.clEnqueueMapBuffer(queue, buffer, blocks, flags, offset, bytes, count, waits,
                                     event, code);
}

static cl_int Flush(cl_command_queue queue) {
    return CALL(clFlush, queue);
}

/* A wait fails when the work has been given up, so none may still be running afterwards. */
static cl_int Finish(cl_command_queue queue) {
    driver.clFinish(queue);
    return CALL(clFinish, queue);
}

static cl_int WaitForEvents(cl_uint count, const cl_event *events) {
    driver.clWaitForEvents(count, events);
    return CALL(clWaitForEvents, count, events);
}

#define RELEASED_TYPES(X)                    \
    X(ReleaseContext, cl_context)            \
    X(ReleaseCommandQueue, cl_command_queue) \
    X(ReleaseMemObject, cl_mem) X(ReleaseProgram, cl_program) X(ReleaseKernel, cl_kernel)

#define DEFINE_RELEASE(name, type)      \
    static cl_int name(type object) {   \
        faulty_opencl.live_objects--;   \
        return driver.cl##name(object); \
    }
RELEASED_TYPES(DEFINE_RELEASE)

static cl_int ReleaseEvent(cl_event event) {
    faulty_opencl.live_events--;
    return driver.clReleaseEvent(event);
}

/* Miscompiling */

/* From malloc. */
static char *replace_all(const char *text, size_t length, const char *old, const char *new) {
    char *result = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&result, &size);
    if (!stream)
        abort();
    const char *end = text + length;
    for (const char *at; *old && (at = memmem(text, (size_t)(end - text), old, strlen(old)));
         text = at + strlen(old))
        fprintf(stream, "%.*s%s", (int)(at - text), text, new);
    fprintf(stream, "%.*s", (int)(end - text), text);
    fclose(stream);
    return result;
}

static cl_program CreateProgramWithSource(cl_context context, cl_uint count, const char **texts,
                                          const size_t *lengths, cl_int *code) {
    faulty_opencl.source_builds++;
    if (count != 1)
        return CREATE(clCreateProgramWithSource, context, count, texts, lengths);
    size_t length = lengths && lengths[0] ? lengths[0] : strlen(texts[0]);
    char *changed = replace_all(texts[0], length, order("FAULT_REPLACE"), order("FAULT_WITH"));
    cl_program program =
        CREATE(clCreateProgramWithSource, context, 1, (const char **)&changed, NULL);
    free(changed);
    return program;
}

static cl_int BuildProgram(cl_program program, cl_uint count, const cl_device_id *devices,
                           const char *options, void (*notify)(cl_program, void *), void *user) {
    options = options ? options : "";
    bool is_cured = *order("FAULT_CURE") && strstr(options, order("FAULT_CURE"));
    if (!is_cured && ordered("FAULT_BUILD", "fail"))
        return CL_BUILD_PROGRAM_FAILURE;
    if (!is_cured)
        strike_if_fatal(order("FAULT_BUILD"));
    char changed[1024];
    snprintf(changed, sizeof changed, "%s -DMISCOMPILE=%d %s", options, !is_cured,
             is_cured ? "" : order("FAULT_OPTIONS"));
    return CALL(clBuildProgram, program, count, devices, changed, notify, user);
}

/* Joining the loader */

cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                      size_t *param_value_size_ret) {
    const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    if (param_name != CL_LAYER_API_VERSION || (param_value && param_value_size < sizeof version))
        return CL_INVALID_VALUE;
    if (param_value)
        memcpy(param_value, &version, sizeof version);
    if (param_value_size_ret)
        *param_value_size_ret = sizeof version;
    return CL_SUCCESS;
}

static void take_over(void) {
#define TAKE(name) layer.cl##name = name;
#define TAKE_RELEASE(name, type) TAKE(name)
    // clang-format off
    TAKE(GetPlatformIDs) TAKE(GetPlatformInfo) TAKE(GetDeviceIDs) TAKE(GetDeviceInfo)
    TAKE(CreateContext) TAKE(CreateCommandQueue) TAKE(CreateBuffer) TAKE(CreateKernel)
    TAKE(CreateProgramWithSource) TAKE(CreateProgramWithBinary) TAKE(BuildProgram)
    TAKE(GetProgramInfo) TAKE(SetKernelArg) TAKE(EnqueueNDRangeKernel) TAKE(EnqueueWriteBuffer)
    TAKE(EnqueueReadBuffer) TAKE(EnqueueCopyBuffer) TAKE(EnqueueMigrateMemObjects)
    TAKE(EnqueueMarkerWithWaitList) TAKE(EnqueueMapBuffer) TAKE(Flush) TAKE(Finish)
    TAKE(WaitForEvents) TAKE(ReleaseEvent) RELEASED_TYPES(TAKE_RELEASE)
    // clang-format on
}

cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                   cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret) {
    const cl_uint known = sizeof layer / sizeof(void *);
    *num_entries_ret = num_entries < known ? num_entries : known;
    memcpy(&driver, target_dispatch, *num_entries_ret * sizeof(void *));
    layer = driver;
    take_over();
    *layer_dispatch_ret = &layer;
    faulty_opencl.failing_call = strtol(order("FAULT_CALL"), NULL, 10);
    faulty_opencl.failing_allocation = strtol(order("FAULT_ALLOCATION"), NULL, 10);
    faulty_opencl.losing_call = strtol(order("FAULT_LOSE"), NULL, 10);
    return CL_SUCCESS;
}
