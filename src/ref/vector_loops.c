/* The build gives this file the options that vectorise it, with AVX2 and FMA on x86. */
#define FAST_MATH 0 /* defined as in a kernel, so that all of src/math is inlined */
#define LOOPS vector_loops
#define EACH_ELEMENT VECTORIZE
#include "ref/element_loops.inc"
