/* NVRTC, in a compile server. */
#pragma once

#include "backend/cuda/compiler.h"

/* As nvrtc_compile, for the device with this ordinal. */
bool nvrtc_compile_on_server(Nvrtc *nvrtc, int ordinal, const CompileJob *job, Binary *binary,
                             bk_error *error);
