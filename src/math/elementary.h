/*
 * The elementary functions, as m_<name>_<type>. docs/math.md gives their errors.
 *
 * They are free of branches, so that loops over them vectorise: where the range is split, both
 * parts are computed and one is selected. The few with a rare slow path branch to it, and come with
 * m_<name>_strip_<type>, which gives the same bits for a run of elements.
 *
 * A NaN operand is left to flow through the arithmetic, so selects are written to let it pass.
 */
#pragma once

#include "math/basics.h"

#include "math/elementary/coefficients/cbrt.h"
#include "math/elementary/coefficients/erf.h"
#include "math/elementary/coefficients/exp.h"
#include "math/elementary/coefficients/gamma.h"
#include "math/elementary/coefficients/hyperbolic.h"
#include "math/elementary/coefficients/inverse_trig.h"
#include "math/elementary/coefficients/log.h"
#include "math/elementary/coefficients/trig.h"
#include "math/elementary/estimates.h"

/* CONSTANT(PI_HI) is PI_HI_f32 and POLY(exp) is poly_exp_f32, both from the headers above. */
#define CONSTANT(name) PASTE(name##_, T)
#define POLY(name) PASTE(poly_##name##_, T)
#define BY_TYPE(for_f32, for_f64) PASTE(BY_TYPE_, T)(K(for_f32), K(for_f64))
#define BY_TYPE_f32(for_f32, for_f64) (for_f32)
#define BY_TYPE_f64(for_f32, for_f64) (for_f64)

/* Adding this rounds a smaller number to an integer, which the sum holds in its low bits. */
#define ROUNDER BY_TYPE(0x1.8p23, 0x1.8p52)

#define PAIR PASTE(Pair_, T)
#define ANGLE PASTE(Angle_, T)
#define SPLIT PASTE(Split_, T)
#define ARC PASTE(Arc_, T)

/* With FUNCTION defined as sin, VARIANT(_strip_) is m_sin_strip_f32. */
#define VARIANT(infix) PASTE(PASTE(m_, FUNCTION), PASTE(infix, T))

#define GENERIC_FILE "math/elementary/families.inc"
#include "math/each_float.h"

#undef PAIR
#undef ANGLE
#undef SPLIT
#undef ARC
