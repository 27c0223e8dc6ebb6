#!/usr/bin/env bash
# A BECK_CC that misbehaves on the orders of FAULT_ variables, which docs/internals/testing.md lists.
set -euo pipefail

if [[ -n ${FAULT_CURE:-} && $* == *"$FAULT_CURE"* ]]; then
    miscompile=0 FAULT_BUILD='' FAULT_OPTIONS=''
fi
for argument; do
    if [[ $argument == *.c && $(<"$argument") != *"${FAULT_ONLY:-}"* ]]; then
        miscompile=0 FAULT_BUILD='' FAULT_OPTIONS='' FAULT_REPLACE=''
    fi
done
case ${FAULT_BUILD:-} in
fail)
    echo "error: the compiler was told to fail" >&2
    exit 1
    ;;
abort) kill -ABRT $$ ;;
exit) exit 0 ;;
crash) kill -SEGV $$ ;;
hang) exec sleep 3600 ;;
esac

for argument; do
    if [[ $argument == *.c && -n ${FAULT_REPLACE:-} ]]; then
        source=$(<"$argument")
        printf '%s\n' "${source//"$FAULT_REPLACE"/"${FAULT_WITH:-}"}" >"$argument"
    fi
done
read -ra options <<<"${FAULT_OPTIONS:-}"
exec cc "$@" -DMISCOMPILE="${miscompile:-1}" "${options[@]}"
