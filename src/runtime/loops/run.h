/* Running a loop node: as a kernel if the planner has one for it, and otherwise trip by trip. */
#pragma once

#include "runtime/state.h"

/* Gives each of its finals its value. Nothing is kept, and the loop needs no other call. */
bool run_loop(Session *session, Node *loop, bk_error *error);
