/* How arrays enter a session, and where they are. */
#include <string.h>

#include "runtime/devices/exit_guard.h"
#include "runtime/state.h"

Node *session_data_of(Session *session, bk_dtype dtype, const bk_shape *shape, Buffer *buffer,
                      bk_error *error) {
    if (!buffer)
        return NULL;
    Node *node = node_new(&session->graph, NODE_DATA, dtype, shape, 0, NULL);
    if (node) {
        node->buffer = buffer;
    } else {
        buffer_release(buffer);
        (void)FAIL_NO_MEMORY(error);
    }
    return node;
}

static size_t bytes_of(bk_dtype dtype, const bk_shape *shape) {
    return (size_t)shape_count(shape) * bk_dtype_size(dtype);
}

/* Computing the kept nodes frees the released arrays that they were waiting to use. */
static Buffer *new_on_host(Session *session, size_t bytes, bk_error *error) {
    Buffer *buffer = buffer_new(&session->store, bytes, device_interpreter(), error);
    if (buffer || session->graph.kept_count == 0)
        return buffer;
    error->status = BK_OK;
    return session_submit(session, 0, NULL, error)
               ? buffer_new(&session->store, bytes, device_interpreter(), error)
               : NULL;
}

Node *session_new_data(Session *session, bk_dtype dtype, const bk_shape *shape, void **elements,
                       bk_error *error) {
    Buffer *buffer = new_on_host(session, bytes_of(dtype, shape), error);
    if (buffer) {
        buffer->is_fresh = true;
        *elements = buffer->host->memory;
    }
    return session_data_of(session, dtype, shape, buffer, error);
}

/* NULL if the host is the better place, or the device has trouble that its next step
 * will report. */
static Buffer *upload_directly(Session *session, const void *elements, size_t bytes) {
    Device *device = session_fixed_device(session);
    if (bytes < DIRECT_BYTES || !device || device_is_host(device) || device_obstacle(device))
        return NULL;
    FpMode mode = runtime_enter();
    store_begin_step(&session->store);
    Buffer *buffer = buffer_from(&session->store, elements, bytes, device, &(bk_error){0});
    runtime_leave(mode);
    return buffer;
}

Node *session_import(Session *session, bk_dtype dtype, const bk_shape *shape, const void *elements,
                     bk_error *error) {
    size_t bytes = bytes_of(dtype, shape);
    Buffer *uploaded = upload_directly(session, elements, bytes);
    if (uploaded)
        return session_data_of(session, dtype, shape, uploaded, error);
    void *copy = NULL;
    Node *node = session_new_data(session, dtype, shape, &copy, error);
    if (node && bytes > 0)
        memcpy(copy, elements, bytes);
    return node;
}

Node *session_alias_data(Session *session, Node *data, const bk_shape *shape, bk_error *error) {
    data->buffer->references++;
    return session_data_of(session, data->dtype, shape, data->buffer, error);
}

Node *session_share(Session *session, const Node *node, bk_error *error) {
    if (node->kind == NODE_DATA) {
        FpMode mode = runtime_enter();
        Buffer *shared = buffer_share(node->buffer, &session->store, error);
        runtime_leave(mode);
        return session_data_of(session, node->dtype, &node->shape, shared, error);
    }
    Node *constant = node_new(&session->graph, NODE_CONSTANT, node->dtype, &node->shape, 0, NULL);
    if (constant)
        constant->bits = node->bits;
    else
        (void)FAIL_NO_MEMORY(error);
    return constant;
}

static bool is_gone(const Node *node) {
    bk_error loss;
    return node->kind == NODE_FAILED ||
           (node->kind == NODE_DATA && !buffer_check(node->buffer, &loss));
}

const char *session_location(const Node *node) {
    if (is_gone(node))
        return "nowhere";
    if (node_is_pending(node))
        return "pending";
    for (int i = 0; node->kind == NODE_DATA && i < MAX_REMOTE_COPIES; i++) {
        const Block *block = node->buffer->remote[i];
        if (block && !(devices_lost() & device_bit(block->device)))
            return block->device->info.id;
    }
    return "host";
}

bool session_is_on(const Node *node, const char *device) {
    if (is_gone(node) || node_is_pending(node))
        return false;
    if (strcmp(device, "host") == 0 || strcmp(device, "cpu") == 0 || strcmp(device, "ref") == 0)
        return node->kind == NODE_CONSTANT || node->buffer->host;
    for (int i = 0; node->kind == NODE_DATA && i < MAX_REMOTE_COPIES; i++) {
        const Block *block = node->buffer->remote[i];
        if (block && strcmp(block->device->info.id, device) == 0)
            return !(devices_lost() & device_bit(block->device));
    }
    return false;
}
