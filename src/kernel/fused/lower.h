/* From a fusion's nodes to the bodies of its kernel. */
#pragma once

#include "kernel/fused/kernel.h"
#include "kernel/fusion.h"

Kernel *lower_fusion(const Fusion *fusion, Arena *arena);
