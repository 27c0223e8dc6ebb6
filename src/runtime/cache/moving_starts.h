/*
 * A plan that knows where its views start makes better kernels, but a window that moves would need
 * a new one at each place. So once a subgraph has come with several sets of starts, those that have
 * differed become arguments.
 */
#pragma once

#include "base/map.h"
#include "plan/subgraph.h"

typedef struct SeenStarts SeenStarts;

/* Starts zeroed. */
typedef struct {
    Arena arena;
    Map known;
    LIST(SeenStarts) forms;
} StartHistory;

/* `form` is a plan's key but for the starts. None of them is to move. */
Hash key_with_exact_starts(const Subgraph *subgraph, Hash form);
bool has_moving_starts(const Subgraph *subgraph);
/* For a subgraph that has no plan under that key. It may mark starts as moving, and
 * change `key`. */
bool let_starts_move(StartHistory *history, const Subgraph *subgraph, Hash form, Hash *key,
                     bk_error *error);
