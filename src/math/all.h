/*
 * All of src/math: one source in the common subset of C11, OpenCL C 1.2 and CUDA C++.
 *
 * Kernels get it after the preprocessor has run, with the dialect's names left unexpanded (see
 * codegen/library.h). So `#if` may ask about T, but questions about the dialect are plain `if`s. A
 * function on f32 never uses f64, which a device may lack.
 */
#pragma once

#include "math/basics.h"
#include "math/casts.h"
#include "math/elementary.h"
#include "math/random.h"
