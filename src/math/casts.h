/* cast_<from>_<to> for all types, and bitcast_<from>_<to> for those of one size other than flag. */
#pragma once

#include "math/basics.h"

#define CAST_TO(type) PASTE(PASTE(cast_, T), _##type)

#define T flag
#include "math/integer_casts.inc"
#undef T
#define GENERIC_FILE "math/integer_casts.inc"
#include "math/each_integer.h"
#define GENERIC_FILE "math/float_casts.inc"
#include "math/each_float.h"

#undef CAST_TO

#define GENERIC_FILE "math/bitcasts.inc"
#include "math/each_float.h"

FN u8 bitcast_u8_u8(u8 a) {
    return a;
}
