/* Includes draws.inc for each DISTRIBUTION and type T, and then forgets GENERATOR. */
#define DISTRIBUTION bits
#define T u32
#include "math/random/draws.inc"
#undef T
#define T u64
#include "math/random/draws.inc"
#undef T
#undef DISTRIBUTION

#define DISTRIBUTION uniform
#define GENERIC_FILE "math/random/draws.inc"
#include "math/each_float.h"
#undef DISTRIBUTION

#define DISTRIBUTION normal
#define GENERIC_FILE "math/random/draws.inc"
#include "math/each_float.h"
#undef DISTRIBUTION

#undef GENERATOR
