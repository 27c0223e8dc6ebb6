/* Families of kernels. The variants of a family differ in speed, but give the same bits. */
#pragma once

#include "base/hash.h"
#include "codegen/schedule.h"

typedef enum {
    FAMILY_PACKED = NO_FAMILY + 1, /* this and the next two are primitives/matmul's */
    FAMILY_TILED,
    FAMILY_TENSOR,
    FAMILY_CHUNKS, /* this and the next are fused_family.h's */
    FAMILY_TEAMS,
    FAMILY_CPU_SWEEP, /* this and the next are sweep/schedule.h's */
    FAMILY_GPU_SWEEP,
    FAMILY_END
} FamilyId;

enum { MAX_CANDIDATES = 8, VARIANT_TEXT_SIZE = 256 };

typedef struct {
    const char *name; /* as its templates know it */
    int count;
    int16_t candidates[MAX_CANDIDATES];
    WorkKinds ignored_by;
} FamilyParameter;

#define PARAMETER_OF(kinds, name, ...) \
    { name, sizeof((int16_t[]){__VA_ARGS__}) / sizeof(int16_t), {__VA_ARGS__}, ~(kinds) }
#define PARAMETER(name, ...) PARAMETER_OF(~0U, name, __VA_ARGS__)

typedef struct {
    const char *name;
    WorkKinds kinds;
    const FamilyParameter *parameters;
    int parameter_count;
    /* Whether these candidates go together, and fit the device. */
    bool (*is_valid)(const int16_t *values, const Target *target, bk_dtype dtype);
    /* Whether they could do work of this size. NULL if all can. */
    bool (*suits)(const int16_t *values, const Work *work);
} Family;

/* primitives/families.c lists them. */
extern const Family *const families[FAMILY_END];

const Family *family_of(const Variant *variant);

/* Each valid variant has one number below this, but most numbers give an invalid one. */
int64_t family_size(FamilyId id);
Variant family_member(FamilyId id, int64_t number);
/* Stands for the parameters and candidates of all families that do this kind of work. */
Hash families_fingerprint(WorkKind kind);

bool variant_equal(const Variant *a, const Variant *b);
/* Both are safe for any bytes. */
bool variant_is_valid(const Variant *variant, const Target *target, bk_dtype dtype);
bool variant_suits(const Variant *variant, const Target *target, const Work *work);

/* "family NAME=value ...", written in `text`, or "default" for one of NO_FAMILY. */
const char *variant_text(const Variant *variant, char text[VARIANT_TEXT_SIZE]);
/* The reverse. It takes only values that are among the candidates. */
bool variant_parse(const char *text, Variant *variant);

/* What the tuner has found for one device. */
typedef struct {
    Work class;
    Variant variant;
} TunedVariant;

struct Tuning {
    LIST(TunedVariant) choices;
};

/*
 * Notes that the schedule does this work. If the target forces a variant that suits it, or else one
 * has been tuned for it, that becomes the schedule's and the answer is true. Otherwise the caller
 * fills in the schedule's variant.
 */
bool schedule_takes_variant(Schedule *schedule, const Work *work);
