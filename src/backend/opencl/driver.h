/* An open OpenCL device, and the parts of the back end that work on one. */
#pragma once

#include "backend/compile_server.h"
#include "backend/opencl/devices.h"
#include "backend/queue.h"

typedef struct {
    Queue queue;
    OpenclDevice device;
    DeviceInfo info;
    Hash identity;
    cl_context context;
    cl_command_queue commands;
    /* For migrating new buffers, or NULL if the device's memory is the host's. A program may hold
     * `commands` up with a user event, behind which a migration crashes NVIDIA's driver. */
    cl_command_queue allocations;
    pthread_mutex_t enqueue_lock;
    bool is_nvidia, is_amd, is_gpu;
    int64_t piece_threads; /* a launch of more goes in pieces */
    _Atomic cl_int fault;  /* that cut such a launch short, and left its arrays half written */
    atomic_bool refuses_exact_option;
    bool keeps_times; /* which slows a queue, and must be asked for when it is made */
    cl_ulong clock_origin;
} OpenclDriver;

/* What PoCL makes separate code for. Hashed as bytes; all zero for none. */
typedef struct {
    int64_t group[GRID_AXES];
    int64_t is_wide;
} LaunchShape;

typedef struct Specialisations Specialisations;

typedef struct {
    cl_program program;
    cl_kernel kernel;
    Specialisations *specialisations; /* NULL unless the driver makes any */
} OpenclProgram;

static inline cl_int opencl_unlock(OpenclDriver *opencl, cl_int code) {
    pthread_mutex_unlock(&opencl->enqueue_lock);
    return code;
}

/* One thread enqueues at a time: a kernel holds its arguments until it is enqueued, and PoCL's
 * basic device deadlocks otherwise. */
#define ENQUEUE(opencl, call) \
    (pthread_mutex_lock(&(opencl)->enqueue_lock), opencl_unlock(opencl, call))

/* NVIDIA's driver crashes if one thread flushes, maps or finishes while another enqueues. */
static inline cl_int opencl_flush(OpenclDriver *opencl) {
    return ENQUEUE(opencl, cl.Flush(opencl->commands));
}

/* program.c */
Hash opencl_options_identity(Hash hash);
void opencl_describe_build(Driver *driver, const CompileJob *job, Text *lines);
bool opencl_build_binary(OpenclDriver *opencl, const CompileJob *job, Binary *binary,
                         bk_error *error);
/* A release follows even if it fails. */
bool opencl_load_binary(OpenclDriver *opencl, const CompileJob *job, const Binary *binary,
                        OpenclProgram *loaded, bk_error *error);
void opencl_release_binary(OpenclDriver *opencl, OpenclProgram *loaded);

/* compiler.c */
Served opencl_compile_on_server(OpenclDriver *opencl, const CompileJob *job, LaunchShape shape,
                                Binary *binary, bk_error *error);
bool opencl_compile(Driver *driver, const CompileJob *job, Binary *binary, bk_error *error);
Program *opencl_load_program(Driver *driver, const CompileJob *job, const Binary *binary,
                             bk_error *error);
void opencl_unload_program(Driver *driver, Program *program);

/* specialisations.c */
LaunchShape likely_shape(const OpenclDriver *opencl, const CompileJob *job);
/* `shape` is the one that the program has code for. */
bool specialisations_open(OpenclDriver *opencl, OpenclProgram *program, const CompileJob *job,
                          LaunchShape shape, bk_error *error);
void specialisations_close(OpenclDriver *opencl, OpenclProgram *program);
bool specialised_launch(Driver *driver, Program *program, const Dispatch *dispatch,
                        bk_error *error);

/* launch.c */
int opencl_largest_group(Driver *driver, Program *program);
bool opencl_launch(Driver *driver, Program *program, const Dispatch *dispatch, bk_error *error);

/* timing.c */
/* Where the event of the command about to be enqueued belongs, or NULL if no lap is running. */
cl_event *opencl_lap_event(void);
/* The same for a command that has an event anyway. */
void opencl_lap_include(cl_event event);

/* probe.c */
bool opencl_probe(const DeviceInfo *device, bool *exact, bk_error *error);
