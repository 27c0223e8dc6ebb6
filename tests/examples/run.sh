#!/usr/bin/env bash
# Usage: run.sh [--quick] BUILD_FOLDER [EXAMPLE[=SIZE]...]
#
# Runs examples, by default all, on every configuration of every device. Each must pass its own
# check, and give one hash and one picture everywhere. Needs only BUILD_FOLDER/beck and
# BUILD_FOLDER/examples. BECK_TEST_DEVICES narrows the configurations, as in "ref,cpu/2,cuda".
# --quick leaves out OpenCL's CPU shape, whose code cpu runs too, unless BECK_TEST_LARGE=1.
set -euo pipefail
shopt -s nullglob

opencl_shapes=(/cpu /gpu)
if [[ ${1:-} == --quick ]]; then
    [[ ${BECK_TEST_LARGE:-} == 1 ]] || opencl_shapes=(/gpu)
    shift
fi
if (($# == 0)) || [[ ! -x $1/beck ]]; then
    echo "Usage: $0 [--quick] BUILD_FOLDER [EXAMPLE[=SIZE]...]" >&2
    exit 2
fi
build=$(cd "$1" && pwd)
shift
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

enabled_devices() {
    "$build/beck" devices --json | tr '{' '\n' |
        sed -n 's/.*"id": "\([^"]*\)".*"enabled": true.*/\1/p'
}

is_wanted() {
    local part parts
    IFS=, read -ra parts <<<"${BECK_TEST_DEVICES:-$1}"
    for part in "${parts[@]}"; do
        [[ $1 == "$part" || $1 == "$part"[:/]* ]] && return
    done
    return 1
}

# run_once CONFIGURATION EXAMPLE [SIZE], in the current folder.
run_once() {
    local settings=("BECK_DEVICE=${1%/*}")
    case $1 in
    cpu/*) settings+=("BECK_THREADS=${1#*/}") ;;
    opencl*/*) settings+=("BECK_OPENCL_SHAPE=${1#*/}") ;;
    esac
    env "${settings[@]}" "$build/examples/$2" "${@:3}" >output 2>&1
}

# Prints nothing if the example printed no hash.
fingerprint() {
    local hash picture
    hash=$(sed -n 's/^hash //p' output)
    for picture in *.pgm; do
        hash=${hash:+$hash $picture $(cksum <"$picture")}
    done
    echo "$hash"
}

# compare EXAMPLE [SIZE]
compare() {
    local configuration first='' found verdict
    for configuration in "${configurations[@]}"; do
        cd "$(mktemp -d "$scratch/XXXXXX")"
        verdict=ok
        run_once "$configuration" "$@" || verdict=FAILED
        found=$(fingerprint)
        [[ -n $found ]] || verdict=FAILED
        [[ $verdict == ok && $found != "${first:=$found}" ]] && verdict=DIFFERS
        printf '%-8s %-14s %-13s %s\n' $verdict "$1" "$configuration" "$found"
        if [[ $verdict != ok ]]; then
            sed 's/^/    /' output
            failures=$((failures + 1))
        fi
    done
}

configurations=()
devices=$(enabled_devices)
for device in $devices; do
    case $device in
    cpu) variants=(/1 /2 /7) ;;
    opencl:*) variants=("${opencl_shapes[@]}") ;;
    *) variants=('') ;;
    esac
    for variant in "${variants[@]}"; do
        if is_wanted "$device$variant"; then
            configurations+=("$device$variant")
        fi
    done
done
if ((${#configurations[@]} == 0)); then
    echo "skipped: no device matches '${BECK_TEST_DEVICES:-}'"
    exit 77
fi

examples=("$@")
if (($# == 0)); then
    for program in "$build"/examples/*; do
        if [[ -f $program && -x $program ]]; then
            examples+=("${program##*/}")
        fi
    done
fi
if ((${#examples[@]} == 0)); then
    echo "there are no examples in $build/examples" >&2
    exit 2
fi

failures=0
for example in "${examples[@]}"; do
    IFS='=' read -ra words <<<"$example"
    compare "${words[@]}"
done
echo "examples: ${#examples[@]}; configurations: ${#configurations[@]}; failures: $failures"
((failures == 0))
