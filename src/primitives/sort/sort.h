/* Stable sorts, as a part of any schedule. */
#pragma once

#include "primitives/launches.h"

/* Of each row of (rows, length). It yields the sorted elements, their old positions, or both. */
typedef struct {
    bk_dtype type;
    int key_bits; /* how many of the lowest bits suffice to order the elements */
    bool descending;
    int64_t rows, length;
    Place source;
    bool gives_elements, gives_positions;
    Place elements, positions;
    bool carries; /* `cargo` in place of positions, if sort_can_carry */
    Place cargo;
    bk_dtype position_type; /* at least as wide as counting_type(length) */
} Sort;

bool sort_can_carry(const Schedule *schedule, const Sort *sort, bk_dtype cargo_type);
void add_sort(Schedule *schedule, const Sort *sort);
