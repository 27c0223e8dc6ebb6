/* What fast math puts in place of f32 functions, where the hardware has estimates. */
#pragma once

#include "math/basics.h"

FN f32 estimate_exp(f32 x) {
    return hw_estimate_exp2_f32(x * 1.44269504F);
}

FN f32 estimate_exp10(f32 x) {
    return hw_estimate_exp2_f32(x * 3.32192809F);
}

FN f32 estimate_log(f32 x) {
    return hw_estimate_log2_f32(x) * 0.693147181F;
}

FN f32 estimate_log10(f32 x) {
    return hw_estimate_log2_f32(x) * 0.301029996F;
}

FN f32 estimate_powr(f32 x, f32 y) {
    return hw_estimate_exp2_f32(y * hw_estimate_log2_f32(x));
}

FN f32 estimate_tan(f32 x) {
    return hw_estimate_sin_f32(x) * hw_estimate_reciprocal_f32(hw_estimate_cos_f32(x));
}

FN f32 estimate_tanh(f32 x) {
    return 1 - 2 * hw_estimate_reciprocal_f32(hw_estimate_exp2_f32(x * 2.88539008F) + 1);
}
