/* Compiles only if Beck's declarations of CUDA and NVRTC agree with the toolkit's. */
#include <cuda.h>
#include <nvrtc.h>
#include <stddef.h>

#include "backend/cuda/compiler.h"
#include "backend/cuda/loader.h"

#define SAME_VALUE(ours, theirs, value) _Static_assert((int)(ours) == (int)(theirs), #theirs);
CUDA_CONSTANTS(SAME_VALUE)

#define SAME_PLACE(ours, our_field, theirs, their_field)                           \
    _Static_assert(sizeof(ours) == sizeof(theirs) &&                               \
                       offsetof(ours, our_field) == offsetof(theirs, their_field), \
                   #their_field)
SAME_PLACE(CudaLinearResource, address, CUDA_RESOURCE_DESC, res.linear.devPtr);
SAME_PLACE(CudaLinearResource, format, CUDA_RESOURCE_DESC, res.linear.format);
SAME_PLACE(CudaLinearResource, channels, CUDA_RESOURCE_DESC, res.linear.numChannels);
SAME_PLACE(CudaLinearResource, bytes, CUDA_RESOURCE_DESC, res.linear.sizeInBytes);
SAME_PLACE(CudaSampling, flags, CUDA_TEXTURE_DESC, flags);

/* Drivers before CUDA 12.8 have only the first version of this one, and all later ones keep it. */
#ifdef cuEventElapsedTime
#undef cuEventElapsedTime
__typeof__(cuEventElapsedTime_v2) cuEventElapsedTime;
#endif

/* The header defines each plain name as the current symbol, which must have the length of ours. */
#define SPELLED(name) #name
#define SYMBOL_OF(name) SPELLED(name)
#define SAME_DRIVER_FUNCTION(name, suffix, ...)                                              \
    _Static_assert(sizeof SYMBOL_OF(cu##name) == sizeof("cu" #name #suffix), #name);         \
    _Static_assert(                                                                          \
        __builtin_types_compatible_p(__typeof__(cu##name##suffix), CudaResult(__VA_ARGS__)), \
        #name);
CUDA_FUNCTIONS(SAME_DRIVER_FUNCTION)

#define SAME_NVRTC_FUNCTION(result, name, ...)                                                 \
    _Static_assert(__builtin_types_compatible_p(__typeof__(nvrtc##name), result(__VA_ARGS__)), \
                   #name);
NVRTC_FUNCTIONS(SAME_NVRTC_FUNCTION)
