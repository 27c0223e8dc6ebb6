#!/bin/sh
# Regenerates src/math/elementary/coefficients/NAME.h from NAME.sollya, for each NAME given or for
# all. Needs Sollya 8.
set -eu
cd "$(dirname "$0")"
[ $# -gt 0 ] || set -- exp log trig inverse_trig hyperbolic cbrt erf gamma
for name in "$@"; do
    body=$(sollya --warnonstderr "$name.sollya" </dev/null)
    cat >"../../src/math/elementary/coefficients/$name.h" <<END
/* Generated from scripts/sollya/$name.sollya, which says what each of these approximates. */
#pragma once
/* clang-format off */
$body
END
done
