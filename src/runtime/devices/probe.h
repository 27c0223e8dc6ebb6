/* Finding out what a driver can do but does not claim. */
#pragma once

#include "backend/backend.h"

/* Settles whether the device has exact f32 arithmetic. The verdict is kept in the disk cache. */
void probe_if_needed(const Backend *backend, DeviceInfo *device);
