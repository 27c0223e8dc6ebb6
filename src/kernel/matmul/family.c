#include "kernel/matmul/family.h"

/* The most specialised family has the first say. */
Variant variant_default(const Target *target, const ProductShape *shape) {
    for (int id = FAMILY_TENSOR; id >= FAMILY_PACKED; id--) {
        Variant variant = {.family = (int16_t)id};
        if (product_family_of(&variant)->suggest(target, shape, variant.values))
            return variant;
    }
    return (Variant){.family = NO_FAMILY};
}

Variant variant_for(Recipe *recipe, const ProductShape *shape) {
    Work work = {WORK_PRODUCT,
                 shape->dtype,
                 shape->transposed,
                 {shape->batches, shape->rows, shape->columns, shape->depth}};
    if (!recipe_takes_variant(recipe, &work))
        recipe->variant = variant_default(recipe->target, shape);
    return recipe->variant;
}
