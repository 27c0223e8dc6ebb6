#include "kernel/matmul/family.h"

#include <stdio.h>

static const Family *const families[FAMILY_END] = {
    [FAMILY_PACKED] = &packed_family,
    [FAMILY_TILED] = &tiled_family,
    [FAMILY_TENSOR] = &tensor_family,
};

const Family *family_of(const Variant *variant) {
    return families[variant->family];
}

int64_t family_size(FamilyId id) {
    int64_t size = 1;
    for (int i = 0; i < families[id]->parameter_count; i++)
        size *= families[id]->parameters[i].count;
    return size;
}

Variant family_member(FamilyId id, int64_t number) {
    Variant variant = {.family = (int16_t)id};
    for (int i = 0; i < families[id]->parameter_count; i++) {
        const FamilyParameter *parameter = &families[id]->parameters[i];
        variant.values[i] = parameter->candidates[number % parameter->count];
        number /= parameter->count;
    }
    return variant;
}

static bool is_candidate(const FamilyParameter *parameter, int value) {
    for (int i = 0; i < parameter->count; i++)
        if (parameter->candidates[i] == value)
            return true;
    return false;
}

bool variant_is_valid(const Variant *variant, const Target *target, bk_dtype dtype) {
    if (variant->family <= NO_FAMILY || variant->family >= FAMILY_END)
        return false;
    const Family *family = family_of(variant);
    for (int i = 0; i < family->parameter_count; i++)
        if (!is_candidate(&family->parameters[i], variant->values[i]))
            return false;
    return family->is_valid(variant->values, target, dtype);
}

/* The most specialised family has the first say. */
Variant variant_default(const Target *target, const ProductShape *shape) {
    for (int id = FAMILY_END - 1; id > NO_FAMILY; id--) {
        Variant variant = {.family = (int16_t)id};
        if (families[id]->suggest(target, shape, variant.values))
            return variant;
    }
    return (Variant){.family = NO_FAMILY};
}

Variant variant_for(const Target *target, const ProductShape *shape) {
    if (variant_is_valid(&target->matmul_variant, target, shape->dtype))
        return target->matmul_variant;
    return variant_default(target, shape);
}

const char *variant_text(const Variant *variant, char text[VARIANT_TEXT_SIZE]) {
    if (variant->family == NO_FAMILY)
        return "none";
    const Family *family = family_of(variant);
    int length = snprintf(text, VARIANT_TEXT_SIZE, "%s", family->name);
    for (int i = 0; i < family->parameter_count && length < VARIANT_TEXT_SIZE; i++)
        length += snprintf(text + length, (size_t)(VARIANT_TEXT_SIZE - length), " %s=%d",
                           family->parameters[i].name, variant->values[i]);
    return text;
}
