/*
 * The schedules of the nodes that are algorithms of their own. The node is not empty. Step input i
 * is its input i, stored row-major and never a constant, and output 0 is the node.
 */
#pragma once

#include "codegen/schedule.h"

void scan_schedule(Schedule *schedule, const Node *node);
void sort_schedule(Schedule *schedule, const Node *node);
void compact_schedule(Schedule *schedule, const Node *node);
void scatter_schedule(Schedule *schedule, const Node *node);
