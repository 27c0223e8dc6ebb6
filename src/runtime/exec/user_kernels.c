#include "runtime/exec/user_kernels.h"

#include <inttypes.h>

#include "graph/kernel_call.h"
#include "runtime/exec/evaluate.h"

static const Backend *backend_for(const UserKernel *kernel) {
    return kernel->dialect == DIALECT_CUDA ? &cuda_backend : &opencl_backend;
}

bool user_kernel_suits(const Device *device, const Node *node, bk_error *error) {
    const UserKernel *kernel = node->call->kernel;
    const Grid *grid = &node->call->grid;
    const Target *target = &device->info.target;
    if (device->backend != backend_for(kernel))
        return FAIL(error, BK_ERROR_DEVICE, "%s cannot run %s; use %s:N or auto", device->info.id,
                    user_kernel_language(kernel), backend_for(kernel)->name);
    int64_t group_size = grid->group[0] * grid->group[1] * grid->group[2];
    if (group_size > target->max_group_size)
        return FAIL(error, BK_ERROR_DEVICE, "%s allows %d threads in a group, not %" PRId64,
                    device->info.id, target->max_group_size, group_size);
    if (grid->local_bytes > target->local_bytes)
        return FAIL(error, BK_ERROR_DEVICE, "%s allows %d bytes of local memory, not %" PRId64,
                    device->info.id, target->local_bytes, grid->local_bytes);
    return true;
}

static Device *candidate(const Subgraph *subgraph, int index) {
    return device_of_backend(backend_for(subgraph->kernel->call->kernel), index);
}

Device *user_kernel_refuse(const Subgraph *subgraph, const Settings *settings, bk_error *error) {
    const Device *first = candidate(subgraph, 0);
    if (device_suits(first, subgraph, settings, error))
        error_set(error, BK_ERROR_DEVICE, "%s has failed at it", first->info.id);
    error_prefix(
        error, "no device can run this %s: ", user_kernel_language(subgraph->kernel->call->kernel));
    return NULL;
}

/* A compile error is most likely in the source, and its author needs the log. */
bool user_kernel_may_move(const Subgraph *subgraph, const Settings *settings, DeviceSet excluded,
                          const bk_error *failure) {
    const Device *device;
    bk_error unfit;
    for (int i = 0; failure->status != BK_ERROR_COMPILE && (device = candidate(subgraph, i)); i++)
        if (!(excluded & device_bit(device)) && device_suits(device, subgraph, settings, &unfit))
            return true;
    return false;
}

bool blame_user_launch(Device *device, bk_error *error) {
    bk_error lost;
    if (error->status == BK_ERROR_DEVICE && device_finish(device, &lost))
        error->status = BK_ERROR_ARGUMENT;
    return false;
}

/* A reference to each result. The kernel writes those that the program has dropped too. */
static bool gather_results(Graph *graph, Node *node, Node **results, int *count, bk_error *error) {
    for (int i = 0; i < node->call->count; i++) {
        const KernelArgument *argument = &node->call->arguments[i];
        if (!argument_has_result(argument))
            continue;
        Node *result = node->call->results[i];
        result = result ? node_retain(result)
                        : node_new_result(graph, node, i, &(bk_shape){1, {argument->count}});
        if (!result)
            return FAIL_NO_MEMORY(error);
        results[(*count)++] = result;
    }
    return true;
}

bool run_user_kernel(Session *session, Node *node, bk_error *error) {
    if (!compute_subgraph(session, node->input_count, node->inputs, error))
        return false;
    const char *site = node->call->site, *name = node->call->kernel->name;
    Node *results[BK_KERNEL_MAX_ARGUMENTS] = {0};
    int count = 0;
    bool done = gather_results(&session->graph, node, results, &count, error) &&
                compute_subgraph(session, count, results, error);
    if (!done)
        error_prefix(error, "kernel %s%s%s: ", name, site ? " launched at " : "", site ? site : "");
    /* It would fail in the same way again, and so must not hold up the other kept arrays. */
    bool is_hopeless =
        !done && (error->status == BK_ERROR_COMPILE || error->status == BK_ERROR_ARGUMENT);
    for (int i = 0; i < count; i++) {
        if (is_hopeless && node_is_pending(results[i]))
            node_become_failed(&session->graph, results[i], error);
        node_release(&session->graph, results[i]);
    }
    return done;
}
