/* Putting the faulty compiler and the faulty OpenCL layer under Beck. */
#pragma once

#include "faults/faulty_opencl.h"

/* For BECK_CC and OPENCL_LAYERS. The cache's keys ignore FAULT_ variables: use a fresh folder. */
extern const char faulty_cc_path[], faulty_opencl_path[];

/*
 * Loads the layer, which must precede the process's first use of OpenCL. NULL if there is no
 * OpenCL platform, or the loader knows no layers.
 */
FaultyOpencl *faulty_opencl_install(void);
