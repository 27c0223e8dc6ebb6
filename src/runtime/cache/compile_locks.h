/* Of threads that need the same kernels, one compiles them and the others then find them. */
#pragma once

#include "base/hash.h"

/* Waits while another thread holds this key, or one of a few unrelated ones. Not to be nested. */
void compile_lock(Hash key);
void compile_unlock(Hash key);
