/*
 * PoCL generates and links a kernel's code at its first launch in each shape, and aborts if that
 * fails, unless the binary has the code already. So each launch gets a binary that has: the
 * kernel's own for its likely shape, and another from a compile server for any other.
 */
#include <stdlib.h>
#include <string.h>

#include "backend/opencl/driver.h"
#include "base/numbers.h"

enum { WIDE_THREADS = 65535 /* PoCL's grid_width_specialization_limit */ };

typedef struct Specialised Specialised;

struct Specialised {
    LaunchShape shape;
    OpenclProgram program; /* empty if there was no server */
    Specialised *next;
};

struct Specialisations {
    LaunchShape own_shape;
    size_t required_group[GRID_AXES]; /* or zeros */
    pthread_mutex_t lock;
    Specialised *others;
    CompileJob job;
    char strings[]; /* the job's */
};

static bool specialises(const OpenclDriver *opencl) {
    const char *setting = getenv("POCL_WORK_GROUP_SPECIALIZATION");
    return strcmp(opencl->info.platform, "POCL") == 0 && (!setting || setting[0] == '1');
}

/* Beck's own kernels name the one size of group that they take. */
LaunchShape likely_shape(const OpenclDriver *opencl, const CompileJob *job) {
    static const char definition[] = "#define GROUP_SIZE ";
    const char *found =
        specialises(opencl) && !job->is_users ? strstr(job->source, definition) : NULL;
    int64_t size = found ? strtol(found + strlen(definition), NULL, 10) : 0;
    return size > 0 ? (LaunchShape){.group = {size, 1, 1}} : (LaunchShape){0};
}

bool specialisations_open(OpenclDriver *opencl, OpenclProgram *program, const CompileJob *job,
                          LaunchShape shape, bk_error *error) {
    if (!specialises(opencl))
        return true;
    size_t source_bytes = strlen(job->source) + 1, entry_bytes = strlen(job->entry) + 1;
    Specialisations *all = malloc(sizeof *all + source_bytes + entry_bytes);
    if (!all)
        return FAIL_NO_MEMORY(error);
    *all = (Specialisations){.own_shape = shape, .lock = PTHREAD_MUTEX_INITIALIZER, .job = *job};
    all->job.source = memcpy(all->strings, job->source, source_bytes);
    all->job.entry = memcpy(all->strings + source_bytes, job->entry, entry_bytes);
    cl.GetKernelWorkGroupInfo(program->kernel, opencl->device.id, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                              sizeof all->required_group, all->required_group, NULL);
    program->specialisations = all;
    return true;
}

void specialisations_close(OpenclDriver *opencl, OpenclProgram *program) {
    Specialisations *all = program->specialisations;
    for (Specialised *other = all ? all->others : NULL, *next; other; other = next) {
        next = other->next;
        opencl_release_binary(opencl, &other->program);
        free(other);
    }
    free(all);
}

/* The driver's own choice could not be foreseen. This one leaves a group for each unit. */
static void choose_group(const Target *target, const Specialisations *all, Grid *grid) {
    int64_t threads = grid->threads[0] * grid->threads[1] * grid->threads[2];
    int64_t room = max_i64(min_i64(threads / target->compute_units, target->max_group_size), 1);
    for (int axis = 0; axis < GRID_AXES; axis++) {
        int64_t size = room;
        while (grid->threads[axis] % size != 0)
            size--;
        room /= size;
        grid->group[axis] = all->required_group[0] ? (int64_t)all->required_group[axis] : size;
    }
}

static LaunchShape shape_of(const Dispatch *dispatch) {
    const Grid *grid = dispatch->grid;
    if (!grid)
        return (LaunchShape){{dispatch->group_size, 1, 1},
                             dispatch->groups * dispatch->group_size >= WIDE_THREADS};
    /* PoCL does not count the third axis. */
    return (LaunchShape){{grid->group[0], grid->group[1], grid->group[2]},
                         max_i64(grid->threads[0], grid->threads[1]) >= WIDE_THREADS};
}

static bool is_same_shape(const LaunchShape *a, const LaunchShape *b) {
    return memcmp(a, b, sizeof *a) == 0;
}

static bool would_be_refused(const OpenclDriver *opencl, const Specialisations *all,
                             const LaunchShape *shape) {
    for (int axis = 0; axis < GRID_AXES && all->required_group[0]; axis++)
        if (shape->group[axis] != (int64_t)all->required_group[axis])
            return true;
    size_t most = 0;
    cl.GetDeviceInfo(opencl->device.id, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof most, &most, NULL);
    return shape->group[0] * shape->group[1] * shape->group[2] > (int64_t)most;
}

static bool load(OpenclDriver *opencl, const CompileJob *job, Specialised *made, bk_error *error) {
    const bool options[] = {job->fast_math, job->is_cautious};
    Hash key =
        hash_extend(hash_extend_string(opencl->identity, job->source), options, sizeof options);
    key = hash_extend(key, &made->shape, sizeof made->shape);
    Binary binary;
    if (!job->cache || !job->cache->get(key, &binary)) {
        Served served = opencl_compile_on_server(opencl, job, made->shape, &binary, error);
        if (served != SERVED_WELL)
            return served == SERVED_NOT;
        if (job->cache)
            job->cache->put(key, &binary);
    }
    bool is_loaded = opencl_load_binary(opencl, job, &binary, &made->program, error);
    free(binary.data);
    return is_loaded;
}

/* Under the lock. */
static bool find_other(OpenclDriver *opencl, Specialisations *all, const LaunchShape *shape,
                       cl_kernel *kernel, bk_error *error) {
    Specialised *other = all->others;
    while (other && !is_same_shape(&other->shape, shape))
        other = other->next;
    if (!other && !would_be_refused(opencl, all, shape)) {
        other = malloc(sizeof *other);
        if (!other)
            return FAIL_NO_MEMORY(error);
        *other = (Specialised){.shape = *shape, .next = all->others};
        if (!load(opencl, &all->job, other, error)) {
            opencl_release_binary(opencl, &other->program);
            free(other);
            return false;
        }
        all->others = other;
    }
    if (other && other->program.kernel)
        *kernel = other->program.kernel;
    return true;
}

bool specialised_launch(Driver *driver, Program *program, const Dispatch *dispatch,
                        bk_error *error) {
    OpenclDriver *opencl = (OpenclDriver *)driver;
    OpenclProgram chosen = *(OpenclProgram *)program;
    Specialisations *all = chosen.specialisations;
    if (!all || !queue_is_ours(&opencl->queue, NULL))
        return opencl_launch(driver, program, dispatch, error);
    Dispatch settled = *dispatch;
    Grid grid;
    if (dispatch->grid && !dispatch->grid->group[0]) {
        grid = *dispatch->grid;
        choose_group(&opencl->info.target, all, &grid);
        settled.grid = &grid;
    }
    LaunchShape shape = shape_of(&settled);
    if (!is_same_shape(&shape, &all->own_shape)) {
        pthread_mutex_lock(&all->lock);
        bool is_found = find_other(opencl, all, &shape, &chosen.kernel, error);
        pthread_mutex_unlock(&all->lock);
        if (!is_found)
            return false;
    }
    return opencl_launch(driver, (Program *)&chosen, &settled, error);
}
