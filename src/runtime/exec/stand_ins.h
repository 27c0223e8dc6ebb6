/* Under `auto`, what does a subgraph's work while the device chosen for it is not ready. */
#pragma once

#include "runtime/state.h"

bool allows_stand_ins(const Session *session, const Subgraph *subgraph);
/* Whether the interpreter is to spare the process, for now, the start of this device's driver. */
bool spares_driver(Session *session, const Subgraph *subgraph, const Device *device);

/* For more trips of a loop that has been replayed. While the interpreter stands in for its body, it
 * may as well run the loop node, which spares recording each trip. True if it has. */
bool stand_in_for_trips(Session *session, const Node *loop);

/*
 * For a plan that is not ready. Returns the plan to run, on the device that it sets: the
 * interpreter, cpu unless that is excluded, or its own, where it may leave some steps to the
 * interpreter.
 */
LoadedPlan *stand_in_or_wait(Session *session, const Subgraph *subgraph, LoadedPlan *plan,
                             DeviceSet excluded, Device **device, bk_error *error);
