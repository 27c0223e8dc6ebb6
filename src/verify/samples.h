/* What a real launch should give, at as many places as a few milliseconds allow. */
#pragma once

#include "verify/trial.h"

/*
 * Both add to the trial's expectations, perhaps none, and fail only for a fault of the device or of
 * memory. `arrays` are the launch's own.
 */

/* Before the launch, which may overwrite inputs. A small problem is read and solved whole. */
bool expect_before_launch(Trial *trial, const Region *arrays, bk_error *error);
/* After it: what follows from its totals of blocks, or from other parts of its result. */
bool expect_after_launch(Trial *trial, const Region *arrays, bk_error *error);

/* Gives the problem the elements of the launch's inputs. */
bool read_inputs(Trial *trial, const Region *arrays, bk_error *error);
