/* Choosing the device for an outline. */
#pragma once

#include "runtime/state.h"

/* Fails, with the reason, if the device cannot keep the numerical contract for the outline. */
bool device_suits(const Device *device, const Session *session, bk_error *error);
/* The best device for the session's outline under `auto`, but none of `excluded`. The interpreter
 * comes last, and always suits. */
Device *place_outline(Session *session, DeviceSet excluded);
