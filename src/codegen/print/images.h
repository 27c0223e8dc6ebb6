/* Which loads go through an image of their array, on a target that allows images. */
#pragma once

#include "codegen/ir/kernel.h"
#include "codegen/schedule.h"

enum { MAX_IMAGES = 8 }; /* in a kernel: the least that OpenCL promises */

bool suits_image(const Value *load, const Kernel *kernel, const Target *target);
int launch_count_images(const Launch *launch);
