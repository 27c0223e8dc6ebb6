/* Loop fission: two loops in turn that do the work of one, and are each more likely to fuse. */
#pragma once

#include "transform/builder.h"

/* How often a loop and its parts may be split, one within another. */
enum { MAX_SPLITS = 4 };

typedef struct {
    Node *first, *second;
    Node **finals; /* by place: what equals each final that the whole loop has */
} Split;

/* For a loop with a constant count and this obstacle. False if it cannot be split. */
bool split_loop(Builder *builder, const Node *loop, ObstacleKind obstacle, Split *split);
