/* Each of these uses only those before it. */
/* clang-format off */
#include "math/elementary/pair.inc"
#include "math/elementary/division.inc"
#include "math/elementary/exp.inc"
#include "math/elementary/log.inc"
#include "math/elementary/power.inc"
#include "math/elementary/trig_reduction.inc"
#include "math/elementary/trig.inc"
#include "math/elementary/inverse_trig.inc"
#include "math/elementary/hyperbolic.inc"
#include "math/elementary/erf.inc"
#include "math/elementary/gamma.inc"
#include "math/elementary/remainder.inc"
#include "math/elementary/usual.inc"
/* clang-format on */
