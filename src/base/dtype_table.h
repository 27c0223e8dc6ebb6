/*
 * The element types, one row each:
 * DTYPE(id, class, size, digits, bits, name, numpy, value, memory, c, opencl, npy, dlpack).
 * The includer defines DTYPE. dtype.h explains the columns. The order of the rows means nothing.
 */
/* clang-format off */
DTYPE(BK_BOOL, BOOL,     1,  1, BK_U8,  "bool", "bool",    flag, u8,  "bool",     "bool",   'b', 6)
DTYPE(BK_U8,   UNSIGNED, 1,  8, BK_U8,  "u8",   "uint8",   u8,   u8,  "uint8_t",  "uchar",  'u', 1)
DTYPE(BK_I32,  SIGNED,   4, 31, BK_U32, "i32",  "int32",   i32,  i32, "int32_t",  "int",    'i', 0)
DTYPE(BK_U32,  UNSIGNED, 4, 32, BK_U32, "u32",  "uint32",  u32,  u32, "uint32_t", "uint",   'u', 1)
DTYPE(BK_I64,  SIGNED,   8, 63, BK_U64, "i64",  "int64",   i64,  i64, "int64_t",  "long",   'i', 0)
DTYPE(BK_U64,  UNSIGNED, 8, 64, BK_U64, "u64",  "uint64",  u64,  u64, "uint64_t", "ulong",  'u', 1)
DTYPE(BK_F32,  FLOAT,    4, 24, BK_U32, "f32",  "float32", f32,  f32, "float",    "float",  'f', 2)
DTYPE(BK_F64,  FLOAT,    8, 53, BK_U64, "f64",  "float64", f64,  f64, "double",   "double", 'f', 2)
/* clang-format on */
