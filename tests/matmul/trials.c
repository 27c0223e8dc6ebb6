#include "matmul/trials.h"

#include "api/context.h"
#include "base/dtype.h"
#include "runtime/devices/device.h"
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
    settings.forced_variant = *variant;
    bk_error error;
    if (!session_configure(session, &settings, &error))
        fail_with("%s", error.message);
}

int64_t valid_variants(FamilyId id, const Target *target, bk_dtype dtype, int64_t place,
                       Variant *found) {
    int64_t count = 0;
    for (int64_t number = 0; number < family_size(id); number++) {
        Variant variant = family_member(id, number);
        if (variant_is_valid(&variant, target, dtype) && count++ == place)
            *found = variant;
    }
    return count;
}

bk_shape trial_stored_shape(const ProductShape *trial, int which) {
    int64_t first = which ? trial->depth : trial->rows,
            second = which ? trial->columns : trial->depth;
    return (trial->transposed >> which) & 1 ? BK_SHAPE(trial->batches, second, first)
                                            : BK_SHAPE(trial->batches, first, second);
}

bk_array trial_orient(const ProductShape *trial, int which, bk_array stored) {
    return (trial->transposed >> which) & 1 ? bk_matrix_transpose(stored) : stored;
}

static bk_array trial_operand(bk_context cx, const ProductShape *trial, int which) {
    bk_dtype dtype = trial->dtype;
    SampleKind kind = dtype_is_float(dtype) ? SAMPLE_MODERATE : SAMPLE_BITS;
    return trial_orient(
        trial, which,
        sample_array(cx, dtype, trial_stored_shape(trial, which), kind, (uint64_t)which + 1));
}

bk_array trial_product(bk_context cx, const ProductShape *trial) {
    return bk_matmul(trial_operand(cx, trial, 0), trial_operand(cx, trial, 1));
}

bool trial_differs(bk_context cx, const ProductShape *trial, bk_error *how) {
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

void assert_trial(bk_context cx, const ProductShape *trial) {
    bk_error how;
    if (!trial_differs(cx, trial, &how))
        return;
    Target target = target_of(cx);
    Variant variant = variant_for(&(Schedule){.target = &target}, trial);
    char text[VARIANT_TEXT_SIZE];
    fail_with("%s, on %d of %d x %d x %d with transposes %u: %s", variant_text(&variant, text),
              (int)trial->batches, (int)trial->rows, (int)trial->depth, (int)trial->columns,
              trial->transposed, how.message);
}
