/* Includes GENERIC_FILE once for each floating-point type T, and then forgets it. */
#define T f32
#include GENERIC_FILE
#undef T
#define T f64
#include GENERIC_FILE
#undef T
#undef GENERIC_FILE
