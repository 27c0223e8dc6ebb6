#!/usr/bin/env bash
# run.sh must be able to fail: it is given a made-up build with examples that go wrong.
# shellcheck disable=SC2016 # The examples' variables are theirs to expand.
set -euo pipefail
unset BECK_TEST_DEVICES
runner=$(dirname "$0")/run.sh
build=$(mktemp -d)
trap 'rm -rf "$build"' EXIT
mkdir "$build/examples"

program() {
    printf '#!/bin/sh\n%s\n' "$2" >"$build/$1"
    chmod +x "$build/$1"
}

# expect STATUS WORDS EXAMPLE
expect() {
    local output status=0
    output=$("$runner" "$build" "$3") || status=$?
    if [[ $status != "$1" || $output != *"$2"* ]]; then
        printf '%s: expected status %s and "%s", but got %s:\n%s\n' "$3" "$1" "$2" $status "$output"
        exit 1
    fi
}

program beck "echo '"'[{"id": "ref", "enabled": true}, {"id": "cpu", "enabled": true},
    {"id": "opencl:0", "enabled": true}, {"id": "cuda", "enabled": false}]'"'"
program examples/steady 'echo "hash 1$1"'
program examples/by_threads 'echo "hash 1$BECK_THREADS"'
program examples/by_picture 'echo "hash 1"; echo "$BECK_DEVICE" >picture.pgm'
program examples/wrong_on_gpu 'echo "hash 1"; [ "$BECK_OPENCL_SHAPE" != gpu ]'
program examples/silent ''

expect 0 'configurations: 6; failures: 0' steady
expect 0 '  123' steady=23
expect 1 'failures: 3' by_threads
expect 1 'failures: 5' by_picture
expect 1 'failures: 1' wrong_on_gpu
expect 1 'failures: 6' silent
BECK_TEST_DEVICES=ref,opencl expect 0 'configurations: 3' steady
BECK_TEST_DEVICES=cuda expect 77 skipped steady
