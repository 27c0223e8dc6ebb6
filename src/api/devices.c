#include "beck/devices.h"

#include "api/context.h"
#include "api/ops/build.h"
#include "api/sparse/sparse.h"
#include "os/pages.h"
#include "runtime/devices/device.h"
#include "runtime/devices/exit_guard.h"

static bk_device_settings settings_of(const Device *device) {
    const DeviceSettings *own = device_settings(device);
    bool uses_pragma = device->info.target.dialect == DIALECT_OPENCL && device_runs_f64(device);
    const char *extension =
        own->f64_extension[0] ? own->f64_extension : device->info.target.f64_extension;
    return (bk_device_settings){.evergreen = own->evergreen,
                                .fp64 = device_runs_f64(device),
                                .images = own->images,
                                .shutdown_nop = own->shutdown_nop,
                                .paranoid = own->is_paranoid ? own->paranoid : -1,
                                .search_trials = own->search_trials,
                                .timing_trials = own->timing_trials,
                                .watchdog_seconds = own->watchdog_seconds,
                                .work_group_size =
                                    device_target(device, &(Settings){.threads = 1}).group_size,
                                .priority = own->priority,
                                .memory_limit = own->memory_limit,
                                .pragma_fp64 = uses_pragma ? extension : ""};
}

static bk_device_info describe(const Device *device) {
    const DeviceInfo *info = &device->info;
    const char *obstacle = device_obstacle(device);
    return (bk_device_info){.id = info->id,
                            .backend = device->backend ? device->backend->name : "ref",
                            .name = info->name,
                            .vendor = info->vendor,
                            .driver = info->driver,
                            .platform = info->platform,
                            .reason = obstacle ? obstacle : info->reason,
                            .enabled = !obstacle,
                            .is_gpu = info->is_gpu,
                            .has_f64 = device_runs_f64(device),
                            .compute_units = device->backend ? info->target.compute_units : 1,
                            .memory_bytes =
                                device->backend ? info->memory_bytes : host_memory_bytes(),
                            .settings = settings_of(device)};
}

bool bk_device_at(int index, bk_device_info *info) {
    FpMode mode = runtime_enter();
    Settings settings;
    bk_error reported_by_bk_open;
    settings_get(&settings, &reported_by_bk_open);
    devices_follow_setting(settings.config, &reported_by_bk_open);
    const Device *device = device_at(index);
    runtime_leave(mode);
    if (device && info)
        *info = describe(device);
    return device != NULL;
}

bk_status bk_configure_devices(const char *text, const char *name, bk_error *error) {
    bk_error outcome = {BK_OK, ""};
    bool followed = devices_follow_text(text, name ? name : "the device file", &outcome);
    if (error)
        *error = followed ? (bk_error){BK_OK, ""} : outcome;
    return followed ? BK_OK : outcome.status;
}

/* A sparse matrix is where its entries are. NULL for poison and after an error. */
static const Node *storage_of(bk_array x, const char *question) {
    if (id_is_poison(x.id))
        return NULL;
    Call call;
    call_begin(&call, NULL, question);
    const Node *node = call_resolve(&call, x);
    call_end(&call);
    if (node && node->kind == NODE_SPARSE_MATRIX && node->spread == SPREAD_SHARDED)
        node = node->inputs[SHARDED_INTERIOR];
    if (node && node->kind == NODE_SHARD)
        return node->inputs[0];
    return node && node->kind == NODE_SPARSE_MATRIX ? node->inputs[SPARSE_VALUES] : node;
}

const char *bk_location(bk_array x) {
    const Node *node = storage_of(x, "location");
    return node ? session_location(node) : "nowhere";
}

bool bk_is_on(bk_array x, const char *device) {
    const Node *node = storage_of(x, "is_on");
    return node && device && session_is_on(node, device);
}

static Node *share_stored(Call *call, const Node *node) {
    if (call_failed(call))
        return NULL;
    return call_own(call, session_share(call->context->session, node, &call->error));
}

static Node *share_matrix(Call *call, const Node *matrix) {
    Node **parts = (Node **)call_allocate(call, matrix->input_count, sizeof(Node *));
    for (int i = 0; parts && i < matrix->input_count; i++)
        parts[i] = share_stored(call, matrix->inputs[i]);
    Node *copy = build_node(call, NODE_SPARSE_MATRIX, matrix->dtype, &BK_SHAPE(0, 0),
                            matrix->input_count, parts);
    if (copy) {
        copy->shape = matrix->shape;
        copy->count = matrix->count;
        copy->attributes = matrix->attributes;
    }
    return copy;
}

/* Computes the array in its own context, to which any error sticks. NULL after one. */
static const Node *settle(const char *site, bk_array x) {
    Call call;
    call_begin(&call, site, "share");
    Node *node = call_array_or_sparse(&call, x);
    if (node && node->spread == SPREAD_SHARDED)
        call_fail(&call, BK_ERROR_ARGUMENT, "a sharded array cannot leave its context");
    else if (node && node->kind == NODE_SPARSE_MATRIX)
        session_submit(call.context->session, node->input_count, node->inputs, &call.error);
    else if (node)
        session_submit(call.context->session, 1, &node, &call.error);
    return call_end(&call) == BK_OK ? node : NULL;
}

bk_array bk_share_at(const char *site, bk_context cx, bk_array x) {
    const Node *node = settle(site, x);
    Call call;
    call_begin(&call, site, "share");
    call_context(&call, cx);
    if (!node)
        return call_finish(&call, call_fail(&call, BK_ERROR_HANDLE,
                                            "the array could not be had from its own context"));
    return call_finish(&call, node->kind == NODE_SPARSE_MATRIX ? share_matrix(&call, node)
                                                               : share_stored(&call, node));
}
