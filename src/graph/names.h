/* What people call a node. */
#pragma once

#include "graph/node.h"

/* Its operation, as a word that lasts as long as the node. */
const char *node_name(const Node *node);
