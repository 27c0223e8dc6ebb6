#!/usr/bin/env bash
# A BECK_CC for a Beck that runs under qemu-user, where "native" is to mean $ARM_CPU.
# $ARM_OPTIONS go to the compiler last.
set -euo pipefail
read -ra options <<<"${ARM_OPTIONS:-}"
exec aarch64-linux-gnu-gcc --sysroot="$QEMU_LD_PREFIX" "${@/#-mcpu=native/-mcpu=$ARM_CPU}" "${options[@]}"
