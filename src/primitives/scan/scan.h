/* Scans, as a part of any schedule. */
#pragma once

#include "primitives/launches.h"

/* Along the middle axis of (outer, length, inner). The result may replace a source of its type. */
typedef struct {
    Fold fold;
    bool exclusive;
    bk_dtype source_type, type;
    int64_t outer, length, inner;
    Place source, result;
} Scan;

void add_scan(Schedule *schedule, const Scan *scan);
