/*
 * Runs one node's schedule straight on a back end, for a target that the test may change at will,
 * and compares the result with the interpreter's. No fused kernel is compiled on the way.
 */
#pragma once

#include "graph/node.h"
#include "runtime/devices/device.h"
#include "support/support.h"

typedef struct {
    Target target;
    Device *device; /* without one, kernels are only compiled, by NVRTC */
} Fixture;

/* The device and kernel shape of the running test. */
Fixture current_fixture(void);
/* An H200, on paper. Skips the test if NVRTC is missing. */
Fixture nvrtc_fixture(void);

/* `inputs` are as for ref_compute. */
void check_node(const Fixture *fixture, const Node *node, const void *const *inputs);
