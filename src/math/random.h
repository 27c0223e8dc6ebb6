/*
 * Counter-based random numbers, as docs/random.md defines them. Their bits are frozen.
 *
 * For G in philox and threefry, and D_T in bits_u32, bits_u64, uniform_f32, uniform_f64, normal_f32
 * and normal_f64, random/draws.inc defines random_group_G_D_T, random_element_G_D_T and
 * random_strip_G_D_T.
 */
#pragma once

#include "math/casts.h"
#include "math/random/coefficients.h"
#include "math/random/generators.h"

#define GENERIC_FILE "math/random/distributions.inc"
#include "math/each_float.h"

#define GENERATOR philox
#include "math/random/each_draw.h"
#define GENERATOR threefry
#include "math/random/each_draw.h"
