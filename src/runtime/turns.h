/* Threads that need the same kernels take turns, so that one compiles and the others find them. */
#pragma once

#include "base/hash.h"

/* Waits while another thread has the turn for this key, or for a few unrelated ones. Not to be
 * nested. */
void turn_begin(Hash key);
void turn_end(Hash key);
