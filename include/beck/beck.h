/* Beck: whole-array arithmetic, fused and compiled, with the same bits on every device. */
#ifndef BECK_BECK_H
#define BECK_BECK_H

#include "beck/array.h"
#include "beck/cache.h"
#include "beck/context.h"
#include "beck/devices.h"
#include "beck/doctor.h"
#include "beck/elementwise.h"
#include "beck/formula.h"
#include "beck/functions.h"
#include "beck/indexing.h"
#include "beck/interop.h"
#include "beck/io.h"
#include "beck/kernels.h"
#include "beck/linalg.h"
#include "beck/loops.h"
#include "beck/ordering.h"
#include "beck/profile.h"
#include "beck/random.h"
#include "beck/reduce.h"
#include "beck/scatter.h"
#include "beck/shards.h"
#include "beck/solve.h"
#include "beck/tuning.h"
#include "beck/types.h"
#include "beck/views.h"

#endif
