#!/usr/bin/env bash
# Usage: oclgrind.sh PROGRAM [ARGUMENT...]
# Runs a test program with Oclgrind as its only device, in GPU shape. Oclgrind exits with 0 whatever
# it finds, so the verdict comes from its log. Status 77 means that it is not installed.
set -euo pipefail

if ! oclgrind=$(command -v oclgrind); then
    echo "skipped: Oclgrind is not installed"
    exit 77
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Beck opens the ICD loader itself, past the library that `oclgrind` preloads.
mkdir "$work/vendors"
find "$(dirname "$oclgrind")/../lib" -maxdepth 3 -name liboclgrind-rt-icd.so -print -quit \
    >"$work/vendors/oclgrind.icd"

# Oclgrind cannot run some of the intrinsics that LLVM's optimiser and its inliner emit.
export OCLGRIND_BUILD_OPTIONS='-cl-opt-disable -Dalways_inline=__noinline__'

# It crashes if two programs are built at once, and Beck builds as many as it has processors.
this_processor=$(awk '{print $39}' /proc/self/stat)

# Each small problem would take it seconds.
export BECK_VERIFY=off

status=0
OCL_ICD_VENDORS=$work/vendors/ BECK_CACHE_DIR=$work/cache BECK_DEVICE=opencl:0 \
    BECK_OPENCL_SHAPE=gpu BECK_TEST_DEVICES=opencl:0/gpu \
    taskset --cpu-list "$this_processor" \
    "$oclgrind" --data-races --uniform-writes --check-api --inst-counts --max-errors 20 \
    --log "$work/log" "$@" >"$work/output" || status=$?

# The instruction counts serve only to show that kernels ran.
heading='^Instructions executed for kernel'
grep -vE "$heading|^ *[0-9,]+ - |^$" "$work/output" || true
launches=$(grep -cE "$heading" "$work/output") || true
echo "Oclgrind checked $launches launches"

if [[ -s $work/log ]]; then
    cat "$work/log"
    exit 1
fi
if ((launches == 0)); then
    echo "No kernel ran under Oclgrind"
    exit 1
fi
exit $((status != 0))
