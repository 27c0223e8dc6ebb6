/* Includes GENERIC_FILE once for each integer type T, and then forgets it. */
#define T u8
#include GENERIC_FILE
#undef T
#define T i32
#include GENERIC_FILE
#undef T
#define T u32
#include GENERIC_FILE
#undef T
#define T i64
#include GENERIC_FILE
#undef T
#define T u64
#include GENERIC_FILE
#undef T
#undef GENERIC_FILE
