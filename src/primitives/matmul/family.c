#include "primitives/matmul/family.h"

/* The most specialised family has the first say. */
Variant variant_default(const Target *target, const ProductShape *shape) {
    for (int id = FAMILY_TENSOR; id >= FAMILY_PACKED; id--) {
        Variant variant = {.family = (int16_t)id};
        if (product_family_of(&variant)->suggest(target, shape, variant.values))
            return variant;
    }
    return (Variant){.family = NO_FAMILY};
}

Variant variant_for(Schedule *schedule, const ProductShape *shape) {
    Work work = {WORK_PRODUCT,
                 shape->dtype,
                 shape->transposed,
                 {shape->batches, shape->rows, shape->columns, shape->depth}};
    if (!schedule_takes_variant(schedule, &work))
        schedule->variant = variant_default(schedule->target, shape);
    return schedule->variant;
}
