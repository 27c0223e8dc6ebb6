#include "codegen/family.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char default_name[] = "default";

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

Hash families_fingerprint(WorkKind kind) {
    Hash hash = hash_bytes(BECK_VERSION, sizeof BECK_VERSION);
    for (int id = NO_FAMILY + 1; id < FAMILY_END; id++) {
        const Family *family = families[id];
        if (!(family->kinds & WORK_BIT(kind)))
            continue;
        hash = hash_extend_string(hash, family->name);
        for (int i = 0; i < family->parameter_count; i++) {
            const FamilyParameter *parameter = &family->parameters[i];
            hash = hash_extend(hash_extend_string(hash, parameter->name), parameter->candidates,
                               sizeof parameter->candidates);
        }
    }
    return hash;
}

bool variant_equal(const Variant *a, const Variant *b) {
    return memcmp(a, b, sizeof *a) == 0;
}

static bool is_candidate(const FamilyParameter *parameter, long value) {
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

bool variant_suits(const Variant *variant, const Target *target, const Work *work) {
    if (!variant_is_valid(variant, target, work->dtype))
        return false;
    const Family *family = family_of(variant);
    return family->kinds & WORK_BIT(work->kind) &&
           (!family->suits || family->suits(variant->values, work));
}

const char *variant_text(const Variant *variant, char text[VARIANT_TEXT_SIZE]) {
    if (variant->family == NO_FAMILY)
        return memcpy(text, default_name, sizeof default_name);
    const Family *family = family_of(variant);
    int length = snprintf(text, VARIANT_TEXT_SIZE, "%s", family->name);
    for (int i = 0; i < family->parameter_count && length < VARIANT_TEXT_SIZE; i++)
        length += snprintf(text + length, (size_t)(VARIANT_TEXT_SIZE - length), " %s=%d",
                           family->parameters[i].name, variant->values[i]);
    return text;
}

static bool parse_values(const char *at, const Family *family, int16_t *values) {
    for (int i = 0; i < family->parameter_count; i++) {
        if (!take_word(&at, family->parameters[i].name, '='))
            return false;
        char *end;
        long value = strtol(at, &end, 10);
        if (end == at || *end != (i + 1 < family->parameter_count ? ' ' : '\0') ||
            !is_candidate(&family->parameters[i], value))
            return false;
        values[i] = (int16_t)value;
        at = end + 1;
    }
    return true;
}

bool variant_parse(const char *text, Variant *variant) {
    *variant = (Variant){.family = NO_FAMILY};
    for (int id = NO_FAMILY + 1; id < FAMILY_END; id++) {
        if (take_word(&text, families[id]->name, ' ')) {
            variant->family = (int16_t)id;
            return parse_values(text, families[id], variant->values);
        }
    }
    return strcmp(text, default_name) == 0;
}

static const Variant *tuned_for(const Tuning *tuning, const Work *work) {
    Work class = work_class(work);
    for (int i = 0; tuning && i < tuning->choices.count; i++)
        if (work_equal(&tuning->choices.items[i].class, &class))
            return &tuning->choices.items[i].variant;
    return NULL;
}

bool schedule_takes_variant(Schedule *schedule, const Work *work) {
    const Target *target = schedule->target;
    const Variant *variant = &target->forced_variant;
    if (!variant_suits(variant, target, work))
        variant = tuned_for(schedule->tuning, work);
    schedule->work = *work;
    schedule->is_tuned = variant && variant_suits(variant, target, work);
    if (schedule->is_tuned)
        schedule->variant = *variant;
    return schedule->is_tuned;
}
