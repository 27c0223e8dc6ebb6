/* The families of matrix kernels. Every variant of each gives the same bits. */
#pragma once

#include "kernel/fused/printer.h"
#include "kernel/matmul/product.h"

typedef enum { FAMILY_PACKED = NO_FAMILY + 1, FAMILY_TILED, FAMILY_TENSOR, FAMILY_END } FamilyId;

enum { MAX_CANDIDATES = 8, VARIANT_TEXT_SIZE = 256 };

typedef struct {
    const char *name; /* as its templates know it */
    int count;
    int16_t candidates[MAX_CANDIDATES];
} FamilyParameter;

#define PARAMETER(name, ...)                                        \
    {                                                               \
        name, sizeof((int16_t[]){__VA_ARGS__}) / sizeof(int16_t), { \
            __VA_ARGS__                                             \
        }                                                           \
    }

/* A product on its way to a launch. */
typedef struct {
    Product product;
    Variant variant;
    const Target *target;

    /* The family's to set. */
    int64_t tile_rows, tile_columns;
    int group_size;
    int64_t most_groups;  /* if there are more items, groups take several */
    int64_t enough_tiles; /* to keep the device busy */
    int finish_width;     /* the neighbours that a GPU's thread could finish at once */

    int64_t tiles, runs;
    bool is_split; /* an item is one run of a tile, rather than all of them */
} Tiling;

typedef struct {
    const char *name;
    const FamilyParameter *parameters;
    int parameter_count;

    /* Whether these candidates go together, and fit the device. */
    bool (*is_valid)(const int16_t *values, const Target *target, bk_dtype dtype);
    /* Good values without a search. False if another family would do better, or none is valid. */
    bool (*suggest)(const Target *target, const ProductShape *shape, int16_t *values);

    void (*choose_tiles)(Tiling *tiling);
    /* Adds the templates, and whatever they need beyond matmul_common.inc and the parameters. */
    void (*print)(Printer *printer, const Tiling *tiling);
} Family;

extern const Family packed_family, tiled_family, tensor_family;

const Family *family_of(const Variant *variant);

/* Each valid variant has one number below this, but most numbers give an invalid one. */
int64_t family_size(FamilyId id);
Variant family_member(FamilyId id, int64_t number);
/* Safe for any bytes. */
bool variant_is_valid(const Variant *variant, const Target *target, bk_dtype dtype);
/* Of NO_FAMILY if the device is too small for any. */
Variant variant_default(const Target *target, const ProductShape *shape);
/* The one that the generator uses. */
Variant variant_for(const Target *target, const ProductShape *shape);
/* "family NAME=value ...", written in `text`, or "none". */
const char *variant_text(const Variant *variant, char text[VARIANT_TEXT_SIZE]);
