/* From a fusion's nodes to the bodies of its kernel. */
#pragma once

#include "codegen/fusion.h"
#include "codegen/ir/kernel.h"

Kernel *lower_fusion(const Fusion *fusion, Arena *arena);
