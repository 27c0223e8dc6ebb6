/* A scatter's last values stay where they land, or are added to all others with the same target. */
#include "base/dtype.h"
#include "base/numbers.h"
#include "ref/elementwise.h"
#include "verify/primitives/parts.h"

enum {
    ELEMENT_ALIGNMENT = 8,
    /* A scatter that adds has all its targets read, so many at a time. */
    TARGET_STRETCH = 1 << 16,
    MOST_ADDED_VALUES = 1 << 20
};

/* Of duplicate targets the last wins, so the last values are gone through from the end. */
static bool expect_last_values(Trial *trial, const Region *arrays, const Node *node,
                               bk_error *error) {
    Arena *arena = trial->problem->arena;
    const Node *targets = node->inputs[1];
    int64_t first = max_i64(targets->count - WINDOW, 0) / ELEMENT_ALIGNMENT * ELEMENT_ALIGNMENT;
    int64_t count = targets->count - first, kept = 0;
    bool has_one = node->inputs[2]->count == 1;
    const void *raw = read_run(trial, &arrays[1], targets->dtype, first, count, error);
    const void *values = raw ? read_run(trial, &arrays[2], node->dtype, has_one ? 0 : first,
                                        has_one ? 1 : count, error)
                             : NULL;
    if (!values)
        return false;
    int64_t *all = ARENA_NEW(arena, int64_t, count), *places = ARENA_NEW(arena, int64_t, count);
    void *winners = ARENA_NEW(arena, uint64_t, count);
    ref_cast(targets->dtype, BK_I64, raw, all, count);
    for (int64_t i = count - 1; i >= 0; i--) {
        int64_t seen = 0;
        while (seen < kept && places[seen] != all[i])
            seen++;
        if (all[i] < 0 || seen < kept)
            continue;
        copy_element(winners, kept, values, has_one ? 0 : i, dtype_size(node->dtype));
        places[kept++] = all[i];
    }
    expect_elements(trial, (Indices){kept, places}, winners);
    return true;
}

/* The last target that is not dropped, and its values from the last back. */
typedef struct {
    int64_t target;
    LIST(uint64_t) values;
} Addends;

/* It stops short if they are too many. */
static bool find_addends(const Trial *trial, const Region *arrays, const Node *node,
                         Addends *addends, bk_error *error) {
    Arena *arena = trial->problem->arena;
    const Node *targets = node->inputs[1];
    size_t target_size = dtype_size(targets->dtype), size = dtype_size(node->dtype);
    void *places = arena_allocate(arena, TARGET_STRETCH * target_size);
    void *values = arena_allocate(arena, TARGET_STRETCH * size);
    bool has_one = node->inputs[2]->count == 1;
    for (int64_t end = targets->count, first; end > 0 && addends->values.count <= MOST_ADDED_VALUES;
         end = first) {
        first = (end - 1) / TARGET_STRETCH * TARGET_STRETCH;
        size_t count = (size_t)(end - first);
        if (!region_copy(&arrays[1], (size_t)first * target_size, count * target_size, places,
                         error) ||
            !region_copy(&arrays[2], has_one ? 0 : (size_t)first * size,
                         has_one ? size : count * size, values, error))
            return false;
        for (int64_t i = end - first - 1; i >= 0; i--) {
            int64_t place = targets->dtype == BK_I32 ? ((const int32_t *)places)[i]
                                                     : ((const int64_t *)places)[i];
            addends->target = addends->target < 0 ? place : addends->target;
            if (place < 0 || place != addends->target)
                continue;
            uint64_t value = 0;
            copy_element(&value, 0, values, has_one ? 0 : i, size);
            LIST_PUSH(arena, addends->values, value);
        }
    }
    return true;
}

static bool expect_last_sum(Trial *trial, const Region *arrays, const Node *node, bk_error *error) {
    Addends addends = {.target = -1};
    if (!find_addends(trial, arrays, node, &addends, error))
        return false;
    int64_t count = addends.values.count;
    if (count == 0 || count > MOST_ADDED_VALUES)
        return true;
    void *values = ARENA_NEW(trial->problem->arena, uint64_t, count);
    for (int64_t i = 0; i < count; i++)
        copy_element(values, i, &addends.values.items[count - 1 - i], 0, dtype_size(node->dtype));
    Indices place = spaced_indices(trial->problem->arena, addends.target, 1, 1);
    const void *base = read_at(trial, &arrays[0], node->dtype, place, error);
    const bk_shape shapes[] = {{1, {1}}, {1, {count}}, {1, {count}}};
    const void *elements[] = {base, ARENA_NEW(trial->problem->arena, int64_t, count), values};
    const void *sum =
        base ? interpret_part(trial, reshaped(node, shapes[0]), shapes, elements, error) : NULL;
    if (sum)
        expect_elements(trial, place, sum);
    return sum != NULL;
}

static bool expect_last(Trial *trial, const Region *arrays, const Node *node, bk_error *error) {
    return (node->attributes.scatter.adds ? expect_last_sum : expect_last_values)(trial, arrays,
                                                                                  node, error);
}

static bool is_sound(const Node *node) {
    return node->inputs[2]->count == 1 || node->inputs[2]->count == node->inputs[1]->count;
}

static void invent_targets(const Inventor *inventor, const Node *node, void *elements) {
    const Node *targets = node->inputs[1];
    /* Few targets make long runs of values for each. */
    int64_t spread = inventor->kind == DATA_SIGNED ? min_i64(node->count, 2) : node->count;
    for (int64_t i = 0; i < targets->count; i++) {
        int64_t target = rng_below(inventor->rng, spread + 1) - 1;
        ref_cast(BK_I64, targets->dtype, &target,
                 (char *)elements + (size_t)i * dtype_size(targets->dtype), 1);
    }
}

const PrimitiveChecks scatter_checks = {.expect_before = expect_last,
                                        .is_sound = is_sound,
                                        .invent = invent_targets,
                                        .invented_input = 1,
                                        .places_are_data = true};
