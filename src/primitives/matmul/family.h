/* The families of matrix kernels. Every variant of each gives the same bits. */
#pragma once

#include "codegen/family.h"
#include "codegen/print/printer.h"
#include "primitives/matmul/product.h"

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
    Family family;
    /* Good values without a search. False if another family would do better, or none is valid. */
    bool (*suggest)(const Target *target, const ProductShape *shape, int16_t *values);

    void (*choose_tiles)(Tiling *tiling);
    /* Adds the templates, and whatever they need beyond matmul_common.inc and the parameters. */
    void (*print)(Printer *printer, const Tiling *tiling);
} ProductFamily;

extern const ProductFamily packed_family, tiled_family, tensor_family;

/* The variant is of one of those. */
static inline const ProductFamily *product_family_of(const Variant *variant) {
    return (const ProductFamily *)family_of(variant);
}

/* Of NO_FAMILY if the device is too small for any. */
Variant variant_default(const Target *target, const ProductShape *shape);
/* The one that the schedule is to use: forced, tuned or the default. */
Variant variant_for(Schedule *schedule, const ProductShape *shape);
