#include "api/interop/memory.h"

#include <stdlib.h>

#include "api/context.h"
#include "api/ops/build.h"
#include "base/dtype.h"
#include "runtime/memory/external_memory.h"

/* The elements from the lowest address to the highest, and the place among them of the first. */
typedef struct {
    int64_t count, first;
} Span;

static bool find_span(Call *call, const bk_shape *shape, const int64_t *strides, Span *span) {
    const int64_t limit = INT64_C(1) << 56;
    *span = (Span){.count = strides ? 1 : shape_count(shape)};
    for (int axis = 0; strides && axis < shape->rank; axis++) {
        int64_t reach;
        if (__builtin_mul_overflow(shape->dims[axis] - 1, strides[axis], &reach) ||
            reach < -limit || reach > limit - span->count || -reach > limit - span->count) {
            call_fail(call, BK_ERROR_ARGUMENT, "the strides reach past any memory");
            return false;
        }
        span->count += llabs(reach);
        span->first += reach < 0 ? -reach : 0;
    }
    return true;
}

/* Whether the strides are those of a row-major array with its axes in some order. If so, `stored`
 * is that array's shape and `axes` the permutation that gives this one. */
static bool is_permuted(const bk_shape *shape, const int64_t *strides, bk_shape *stored,
                        int *axes) {
    AxisSet placed = 0;
    int64_t stride = 1;
    stored->rank = shape->rank;
    for (int place = shape->rank - 1; place >= 0; place--) {
        int axis = shape->rank - 1;
        while (axis >= 0 &&
               (axis_in(placed, axis) || (strides[axis] != stride && shape->dims[axis] != 1)))
            axis--;
        if (axis < 0)
            return false;
        placed |= 1U << axis;
        axes[axis] = place;
        stored->dims[place] = shape->dims[axis];
        stride *= shape->dims[axis];
    }
    return true;
}

static Node *build_strided(Call *call, Node *flat, const bk_shape *shape, const int64_t *strides,
                           int64_t first) {
    bk_shape stored;
    int axes[BK_MAX_RANK];
    if (is_permuted(shape, strides, &stored, axes))
        return build_permute(call, build_reshape(call, flat, &stored), shape->rank, axes);
    Node *places = build_term(call, TERM(first), BK_I64);
    for (int axis = 0; axis < shape->rank; axis++)
        places = APPLY(call, add, places,
                       APPLY(call, mul, build_positions(call, BK_I64, shape, axis), strides[axis]));
    return build_take(call, flat, places, 0, BK_BOUNDS_CLAMP, TERM(false));
}

static bool check_memory(Call *call, const bk_memory *memory) {
    return call_check_pointer(call, memory, "the memory") &&
           call_check_pointer(call, memory->device, "the memory's device");
}

Node *build_wrapped(Call *call, bk_dtype dtype, const bk_shape *shape, const int64_t *strides,
                    const bk_memory *memory, void *queue) {
    Span span;
    if (!call_check_dtype(call, dtype) || !call_check_shape(call, shape) ||
        !check_memory(call, memory) || shape_count(shape) == 0 ||
        !find_span(call, shape, strides, &span)) {
        memory_release(memory);
        return call_failed(call) ? NULL : build_full(call, dtype, shape, TERM(false));
    }
    bk_memory lowest = *memory;
    if (lowest.data)
        lowest.data = (char *)lowest.data - (size_t)span.first * dtype_size(dtype);
    Node *flat = call_own(call, session_borrow(call->context->session, dtype, span.count, &lowest,
                                               queue, &call->error));
    if (flat && flat->count > span.count)
        flat = build_slice_axis(call, flat, 0, BK_RANGE(flat->count - span.count, BK_END));
    return strides ? build_strided(call, flat, shape, strides, span.first)
                   : build_reshape(call, flat, shape);
}

bk_array bk_wrap_at(const char *site, bk_context cx, bk_dtype dtype, const bk_shape *shape,
                    const bk_memory *memory, void *queue) {
    Call call;
    call_begin(&call, site, "wrap");
    call_context(&call, cx);
    return call_finish(&call, build_wrapped(&call, dtype, shape, NULL, memory, queue));
}

bk_array bk_borrow_at(const char *site, bk_context cx, bk_dtype dtype, const bk_shape *shape,
                      const void *data) {
    Call call;
    call_begin(&call, site, "borrow");
    call_context(&call, cx);
    bk_memory memory = {.device = "host", .data = (void *)data};
    return call_finish(&call, build_wrapped(&call, dtype, shape, NULL, &memory, NULL));
}

static bool compute_whole(Call *call, Node *x) {
    if (!call_failed(call) && x->spread == SPREAD_SHARDED)
        call_fail(call, BK_ERROR_ARGUMENT, "a sharded array has no one memory; see bk_own_shard");
    return !call_failed(call) && session_submit(call->context->session, 1, &x, &call->error);
}

bool call_expose(Call *call, Node *x, const char *device, void *queue, bk_memory *memory) {
    return compute_whole(call, x) &&
           session_lend(call->context->session, x, device, queue, memory, &call->error);
}

bk_status bk_expose_at(const char *site, bk_array x, const char *device, void *queue,
                       bk_memory *memory) {
    Call call;
    call_begin(&call, site, "expose");
    Node *node = call_array(&call, x);
    if (memory)
        *memory = (bk_memory){0};
    if (call_check_pointer(&call, memory, "the destination"))
        call_expose(&call, node, device, queue, memory);
    return call_end(&call);
}

bk_status bk_allocate(bk_context cx, const char *device, size_t bytes, bk_memory *memory) {
    Call call;
    call_begin(&call, NULL, "allocate");
    call_context(&call, cx);
    if (memory)
        *memory = (bk_memory){0};
    if (call_check_pointer(&call, device, "the device") &&
        call_check_pointer(&call, memory, "the destination"))
        device_allocate(device, bytes, memory, &call.error);
    return call_end(&call);
}

bk_status bk_copy_to_at(const char *site, bk_array x, const bk_memory *memory, void *queue) {
    Call call;
    call_begin(&call, site, "copy_to");
    Node *node = call_array(&call, x);
    if (check_memory(&call, memory) && node->count > 0 && compute_whole(&call, node))
        session_copy_out(call.context->session, node, memory, queue, &call.error);
    return call_end(&call);
}

bk_array bk_copy_from_at(const char *site, bk_context cx, bk_dtype dtype, const bk_shape *shape,
                         const bk_memory *memory, void *queue) {
    Call call;
    call_begin(&call, site, "copy_from");
    call_context(&call, cx);
    if (!call_check_dtype(&call, dtype) || !call_check_shape(&call, shape) ||
        !check_memory(&call, memory))
        return call_finish(&call, NULL);
    if (shape_count(shape) == 0)
        return call_finish(&call, build_full(&call, dtype, shape, TERM(false)));
    Node *copy = session_copy_in(call.context->session, dtype, shape, memory, queue, &call.error);
    return call_finish(&call, call_own(&call, copy));
}

const char *bk_device_of(bk_context cx) {
    Call call;
    call_begin(&call, NULL, "device_of");
    const char *id = call_context(&call, cx) ? session_device_id(call.context->session) : "auto";
    call_end(&call);
    return id;
}

bk_status bk_get_native(bk_context cx, const char *device, bk_native *native) {
    Call call;
    call_begin(&call, NULL, "get_native");
    call_context(&call, cx);
    if (native)
        *native = (bk_native){0};
    if (call_check_pointer(&call, device, "the device") &&
        call_check_pointer(&call, native, "the destination"))
        device_native(device, native, &call.error);
    return call_end(&call);
}
