/* What the lattice Boltzmann workloads share between C and C++. */
#pragma once

#include "bench/workload.h"

#ifdef __cplusplus
extern "C" {
#endif

#define RELAXATION 1.25

enum { D2Q9 = 9, D3Q19 = 19 };

/* The first rests, and each odd one is followed by its opposite. */
typedef struct {
    int z, y, x;
    double weight;
} Direction;

extern const Direction d3q19[D3Q19];

void run_lbm_3d(const Problem *problem, bk_array *out);

#ifdef __cplusplus
}
#endif
