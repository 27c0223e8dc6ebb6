#include "formula/subscripts.h"

#include "base/numbers.h"
#include "formula/origin.h"

#include "beck/array.h"
#include "beck/functions.h"

static int64_t position_from(Evaluation *run, const Value *value) {
    if (!value_is_given(value))
        return BK_END;
    return max_i64(value_to_integer(run, value), BK_END + 1);
}

Value subscripts_range(Evaluation *run, const Value *bounds) {
    int64_t start = position_from(run, &bounds[0]), stop = position_from(run, &bounds[1]);
    int64_t step = value_is_given(&bounds[2]) ? value_to_integer(run, &bounds[2]) : 1;
    return (Value){.kind = VALUE_RANGE, .range = BK_STEP(start, stop, step)};
}

static bk_range range_from(Evaluation *run, const Value *subscript) {
    switch (subscript->kind) {
    case VALUE_NONE:
        return BK_NEW_AXIS;
    case VALUE_ELLIPSIS:
        return BK_ELLIPSIS;
    case VALUE_RANGE:
        return subscript->range;
    case VALUE_ARRAY:
    case VALUE_LIST:
        return BK_BY(value_to_array(run, subscript));
    default:
        return BK_AT(value_to_integer(run, subscript));
    }
}

typedef struct {
    const char *site;
    int count;
    bk_range *ranges;
} Subscripts;

/* x[(i, j)] is x[i, j]. One too many is found here, which knows its column. */
static Subscripts subscripts_from(Evaluation *run, bk_array x, const Value *values, int count) {
    if (count == 1 && values->kind == VALUE_LIST && values->list.is_tuple) {
        count = values->list.count;
        values = values->list.items;
    }
    Subscripts subscripts = {NULL, count, ARENA_NEW(run->arena, bk_range, count)};
    for (int i = 0, named = 0; i < count; i++) {
        bk_range range = subscripts.ranges[i] = range_from(run, &values[i]);
        bool is_alone = count == 1 && range.kind == BK_RANGE_ARRAY; /* a mask may have no axis */
        named += range.kind != BK_RANGE_NEW_AXIS && range.kind != BK_RANGE_ELLIPSIS && !is_alone;
        if (named > bk_rank(x))
            evaluation_fail(run, values[i].at, BK_ERROR_SHAPE,
                            "too many subscripts for an array of rank %d", bk_rank(x));
        if (range.kind == BK_RANGE_ARRAY && !subscripts.site)
            subscripts.site = evaluation_lasting_site(run);
    }
    return subscripts;
}

static Value list_item(Evaluation *run, const Value *list, const Value *subscript) {
    int64_t position = value_to_integer(run, subscript);
    int count = list->list.count;
    if (position < -count || position >= count)
        return evaluation_fail(run, subscript->at, BK_ERROR_INDEX,
                               "position %lld is outside a list of %d", (long long)position, count);
    return list->list.items[position < 0 ? position + count : position];
}

Value subscripts_get(Evaluation *run, const Value *base, const Value *subscripts, int count) {
    if (base->kind == VALUE_LIST && count == 1 && subscripts->kind == VALUE_SCALAR)
        return list_item(run, base, subscripts);
    bk_array x = value_to_array(run, base);
    Subscripts place = subscripts_from(run, x, subscripts, count);
    Value part = value_of_array(bk_subscript_at(place.site, x, place.count, place.ranges));
    part.origin = base->origin;
    return part;
}

Value subscripts_set(Evaluation *run, const Value *base, const Value *subscripts, int count,
                     const Value *values) {
    bk_array x = value_to_array(run, base);
    bk_operand operand = value_to_operand(run, values);
    Subscripts place = subscripts_from(run, x, subscripts, count);
    Value changed =
        value_of_array(bk_set_subscript_at(place.site, x, &operand, place.count, place.ranges));
    origin_pass(run, base, &changed);
    origin_pass(run, values, &changed);
    return changed;
}
