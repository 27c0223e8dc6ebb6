/* What a session with sharded arrays asks of src/shard. Other sessions have no distributor. */
#pragma once

#include "graph/node.h"

typedef struct Distributor Distributor;

struct Distributor {
    /* Decides the spread of the nodes that one call has made, inputs first, or refuses them. */
    bool (*admit)(Distributor *self, int count, Node *const *nodes, bk_error *error);
    /* Stands in for evaluate(). The ranks meet only if a wanted node is not whole, or to `flush`
     * the kept ones. */
    bool (*evaluate)(Distributor *self, int count, Node *const *wanted, bool for_reading,
                     bool flush, bk_error *error);
    /* Tells the other ranks of an error, without waiting for them. */
    void (*announce)(Distributor *self, const bk_error *error);
    /* Takes leave of the other ranks and frees itself. Fails with the error of any of them. */
    bool (*close)(Distributor *self, bk_error *error);

    /* Nodes admitted since the last evaluation. Unlike weights, this is the same on every rank. */
    int64_t backlog;
    bool is_working; /* so that the session is asked for local work alone */
};
