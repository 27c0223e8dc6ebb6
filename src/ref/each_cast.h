/* Expands CAST(to) for every pair of value types, of which T is the other, and then forgets it. */
#define DTYPE(id, type_class, size, digits, bits, name, numpy, value, ...) CAST(value)

#define T flag
#include "base/dtype_table.h"
#undef T
#define GENERIC_FILE "base/dtype_table.h"
#include "math/each_integer.h"
#define GENERIC_FILE "base/dtype_table.h"
#include "math/each_float.h"

#undef DTYPE
#undef CAST
