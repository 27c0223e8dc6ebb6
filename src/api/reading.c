/* Computing arrays and bringing their values to the caller. */
#include <math.h>

#include "api/call.h"
#include "api/context.h"
#include "base/dtype.h"
#include "base/fp_mode.h"
#include "base/hash.h"
#include "base/numbers.h"
#include "ref/elementwise.h"

#include "beck/array.h"

bk_status bk_eval_at(const char *site, int count, const bk_array *arrays) {
    Call call;
    call_begin(&call, site, "eval");
    call_check_list(&call, count, arrays, "arrays");
    Node **nodes = (Node **)call_allocate(&call, count, sizeof(Node *));
    int dense_count = 0;
    for (int i = 0; nodes && i < count; i++) {
        Node *node = call_array_or_sparse(&call, arrays[i]);
        if (node && node->kind != NODE_SPARSE_MATRIX)
            nodes[dense_count++] = node;
    }
    if (!call_failed(&call) && count > 0)
        session_submit(call.context->session, dense_count, nodes, &call.error);
    return call_end(&call);
}

static void check_destination(Call *call, const Node *node, bk_destination destination) {
    if (destination.bytes != node_bytes(node))
        call_fail(call, BK_ERROR_ARGUMENT, "the array has %zu bytes, but its destination has %zu",
                  node_bytes(node), destination.bytes);
    else if (destination.bytes > 0)
        call_check_pointer(call, destination.data, "the destination");
}

bk_status bk_read_at(const char *site, int count, const bk_array *arrays,
                     const bk_destination *destinations) {
    Call call;
    call_begin(&call, site, "read");
    Node **nodes = call_arrays(&call, count, arrays);
    call_check_list(&call, count, destinations, "destinations");
    for (int i = 0; !call_failed(&call) && i < count; i++)
        check_destination(&call, nodes[i], destinations[i]);
    if (count > 0 && !call_failed(&call))
        session_read(call.context->session, count, nodes, destinations, &call.error);
    return call_end(&call);
}

/* Leaves `value` alone after an error. */
static void read_scalar(const char *site, const char *name, bk_array array, bk_dtype dtype,
                        void *value) {
    Call call;
    call_begin(&call, site, name);
    Node *x = call_array(&call, array);
    if (x && x->count != 1)
        call_fail(&call, BK_ERROR_SHAPE, "the array must have exactly one element");
    const void *element = call_fetch(&call, x);
    if (x && element) {
        FpMode mode = fp_mode_enter();
        ref_cast(x->dtype, dtype, element, value, 1);
        fp_mode_leave(mode);
    }
    call_end(&call);
}

double bk_value_at(const char *site, bk_array x) {
    double value = NAN;
    read_scalar(site, "value", x, BK_F64, &value);
    return value;
}

int64_t bk_integer_at(const char *site, bk_array x) {
    int64_t value = 0;
    read_scalar(site, "integer", x, BK_I64, &value);
    return value;
}

bool bk_true_at(const char *site, bk_array x) {
    uint8_t value = 0;
    read_scalar(site, "true", x, BK_BOOL, &value);
    return value;
}

static uint64_t hash_elements(const Node *x, const char *elements) {
    enum { CHUNK = 1024 };
    int64_t type = x->dtype;
    Hash hash = hash_bytes(&type, sizeof type);
    hash = hash_extend(hash, x->shape.dims, (size_t)x->shape.rank * sizeof(int64_t));
    size_t size = dtype_size(x->dtype);
    if (!dtype_is_float(x->dtype))
        return hash_extend(hash, elements, node_bytes(x)).low;

    FpMode mode = fp_mode_enter();
    for (int64_t first = 0; first < x->count; first += CHUNK) {
        uint64_t canonical[CHUNK];
        int64_t count = min_i64(CHUNK, x->count - first);
        ref_bitcast(x->dtype, dtype_bits_type(x->dtype), elements + (size_t)first * size, canonical,
                    count);
        hash = hash_extend(hash, canonical, (size_t)count * size);
    }
    fp_mode_leave(mode);
    return hash.low;
}

uint64_t bk_hash_at(const char *site, bk_array x) {
    Call call;
    call_begin(&call, site, "hash");
    Node *node = call_array(&call, x);
    const void *elements = call_fetch(&call, node);
    uint64_t hash = node && elements ? hash_elements(node, elements) : 0;
    call_end(&call);
    return hash;
}
