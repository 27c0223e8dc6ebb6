#include "matmul/trials.h"

#include "api/context.h"
#include "runtime/device.h"
#include "support/checks.h"
#include "support/configs.h"

Target target_of(bk_context cx) {
    const Settings *settings = session_settings(context_find(cx.id)->session);
    bk_error error;
    const Device *device = device_named(settings->device, &error);
    if (!device)
        fail_with("%s", error.message);
    return device_target(device, settings);
}

void force_variant(bk_context cx, const Variant *variant) {
    Session *session = context_find(cx.id)->session;
    Settings settings = *session_settings(session);
    settings.matmul_variant = *variant;
    bk_error error;
    if (!session_configure(session, &settings, &error))
        fail_with("%s", error.message);
}

bk_array trial_operand(bk_context cx, const Trial *trial, int which) {
    const ProductShape *shape = &trial->shape;
    int64_t extents[] = {shape->rows, shape->depth, shape->columns};
    int flips = (trial->transposed >> which) & 1;
    bk_shape stored = BK_SHAPE(shape->batches, extents[which + flips], extents[which + 1 - flips]);
    bool is_float = shape->dtype == BK_F32 || shape->dtype == BK_F64;
    bk_array x = sample_array(cx, shape->dtype, stored, is_float ? SAMPLE_MODERATE : SAMPLE_BITS,
                              (uint64_t)which + 1);
    return flips ? bk_permute(x, 0, 2, 1) : x;
}

bk_array trial_product(bk_context cx, const Trial *trial) {
    return bk_matmul(trial_operand(cx, trial, 0), trial_operand(cx, trial, 1));
}

bool trial_differs(bk_context cx, const Trial *trial, bk_error *how) {
    bk_context ref = open_ref();
    bk_scope scope = bk_enter(cx);
    HostArray copies[2];
    host_arrays_read(1, (bk_array[]){trial_product(cx, trial)}, &copies[0]);
    host_arrays_read(1, (bk_array[]){trial_product(ref, trial)}, &copies[1]);
    bool differs = bk_take_error(cx, how) != BK_OK || bk_take_error(ref, how) != BK_OK ||
                   host_arrays_differ(&copies[0], &copies[1], how->message);
    host_arrays_free(2, copies);
    bk_discard(scope);
    bk_close(ref);
    return differs;
}
