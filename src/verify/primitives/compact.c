/* Either end of a compaction follows from that end of its inputs. */
#include "base/dtype.h"
#include "base/numbers.h"
#include "verify/primitives/parts.h"

static int64_t count_true(const uint8_t *mask, int64_t count) {
    int64_t kept = 0;
    for (int64_t i = 0; i < count; i++)
        kept += mask[i];
    return kept;
}

static bool expect_end(Trial *trial, const Region *arrays, const Node *node, bk_error *error) {
    int64_t count = min_i64(node->inputs[0]->count, SHORT_PART);
    Indices at = spaced_indices(trial->problem->arena, node->inputs[0]->count - count, count, 1);
    const uint8_t *mask = read_at(trial, &arrays[0], BK_BOOL, at, error);
    const void *values = mask && node->input_count > 1
                             ? read_at(trial, &arrays[1], node->dtype, at, error)
                             : at.items;
    if (!mask || !values)
        return false;
    void *kept = ARENA_NEW(trial->problem->arena, uint64_t, count);
    int64_t kept_count = 0;
    for (int64_t i = 0; i < count; i++)
        if (mask[i])
            copy_element(kept, kept_count++, values, i, dtype_size(node->dtype));
    expect_elements(trial,
                    spaced_indices(trial->problem->arena, node->count - kept_count, kept_count, 1),
                    kept);
    return true;
}

static bool expect_both_ends(Trial *trial, const Region *arrays, const Node *node,
                             bk_error *error) {
    Node part = reshaped(node, (bk_shape){1, {min_i64(node->inputs[0]->count, LONG_PART)}});
    const uint8_t *mask = read_run(trial, &arrays[0], BK_BOOL, 0, part.count, error);
    const void *result = mask ? interpret_start(trial, arrays, part, error) : NULL;
    if (result)
        expect_elements(trial, (Indices){count_true(mask, part.count), NULL}, result);
    return result && expect_end(trial, arrays, node, error);
}

static bool is_sound(const Node *node) {
    return node->count <= node->inputs[0]->count &&
           node->inputs[node->input_count - 1]->count == node->inputs[0]->count;
}

static void invent_mask(const Inventor *inventor, const Node *node, void *elements) {
    uint8_t *mask = elements;
    for (int64_t left = node->inputs[0]->count, wanted = node->count; left > 0; left--) {
        *mask = rng_below(inventor->rng, left) < wanted;
        wanted -= *mask++;
    }
}

const PrimitiveChecks compact_checks = {.expect_before = expect_both_ends,
                                        .is_sound = is_sound,
                                        .invent = invent_mask,
                                        .invented_input = 0};
