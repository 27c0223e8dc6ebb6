/* A user's kernel, which only one back end can run. */
#pragma once

#include "runtime/state.h"

/* Computes the inputs of a NODE_KERNEL, which need no other call, and then its results. */
bool run_user_kernel(Session *session, Node *node, bk_error *error);

/* Fails, with the reason, if the device cannot run this NODE_KERNEL. */
bool user_kernel_suits(const Device *device, const Node *node, bk_error *error);
/* Says why `auto` found no device for the subgraph's kernel. Returns NULL. */
Device *user_kernel_refuse(const Subgraph *subgraph, const Settings *settings, bk_error *error);
/* Whether a device outside `excluded` is worth trying after the kernel has failed so. */
bool user_kernel_may_move(const Subgraph *subgraph, const Settings *settings, DeviceSet excluded,
                          const bk_error *failure);
/* If the device that refused a launch still works, the launch was at fault. Returns false. */
bool blame_user_launch(Device *device, bk_error *error);
