#!/bin/sh
# A BECK_CC that compiles with gcc and appends to $VECTOR_REPORT a line for each loop that the source
# marks VECTORIZE: "vector" or "scalar", and its place. Loops of unused functions get none.
# $VECTOR_OPTIONS go to gcc last, to choose another processor.
set -eu
for word; do
    case $word in *.c) source=$word ;; esac
done
# A copy would otherwise become memcpy, and go unreported.
# shellcheck disable=SC2086
gcc "$@" ${VECTOR_OPTIONS:-} -fno-tree-loop-distribute-patterns \
    -fopt-info-vec-optimized-missed="$source.notes"
touch "$source.notes"

awk -F: '
    FILENAME ~ /notes$/ {
        if (/loop vectorized/) verdict[$2] = "vector"
        else if (/t vectorize loop/ && !($2 in verdict)) verdict[$2] = "scalar"
        next
    }
    /^#define KERNEL_NAME/ { kernel = $0; sub(/.* /, "", kernel) }
    /^[A-Za-z].*\(/ { inside = $0; sub(/\(.*/, "", inside); sub(/.* /, "", inside) }
    /VECTORIZE/ && !/^#/ { is_marked = 1 }
    is_marked && /for \(/ {
        is_marked = 0
        if (FNR in verdict) print verdict[FNR], kernel, inside, "line", FNR
        else if (inside ~ /^run_interior/) print "scalar", kernel, inside, "unseen line", FNR
    }
' "$source.notes" "$source" >>"$VECTOR_REPORT"
