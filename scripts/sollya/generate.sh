#!/bin/sh
# Regenerates the coefficients in src/math from NAME.sollya, for each NAME given or for all. Needs
# Sollya 8.
set -eu
cd "$(dirname "$0")"
[ $# -gt 0 ] || set -- exp log trig inverse_trig hyperbolic cbrt erf gamma box_muller
for name in "$@"; do
    body=$(sollya --warnonstderr "$name.sollya" </dev/null)
    header=elementary/coefficients/$name.h
    [ "$name" != box_muller ] || header=random/coefficients.h
    # Sollya carries on after a failure, and prints this word in place of each spoilt value.
    if echo "$body" | grep -v 'Approximation error 2^-[0-9]' | grep -q error; then
        echo "$name.sollya failed, so its header is unchanged" >&2
        exit 1
    fi
    cat >"../../src/math/$header" <<END
/* Generated from scripts/sollya/$name.sollya, which says what each of these approximates. */
#pragma once
/* clang-format off */
$body
END
done
