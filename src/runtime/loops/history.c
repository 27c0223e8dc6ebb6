#include "runtime/loops/history.h"

/* Once the body's own kernels are compiled, it takes about this many trips to repay another. */
enum { REPAYING_TRIPS = 2048 };

LoopHistory *loop_history(LoopHistories *histories, const Subgraph *subgraph) {
    const Node *loop = subgraph->loop;
    const uint64_t words[] = {(uintptr_t)loop->site, (uint64_t)loop_width(loop),
                              (uint64_t)subgraph->trip_work};
    uint64_t key = hash_bytes(words, sizeof words).low;
    LoopHistory *history = &histories->histories[key % HISTORY_COUNT];
    if (history->key != key)
        *history = (LoopHistory){.key = key};
    return history;
}

/* A GPU gains most where the host would otherwise wait for it on each trip. */
bool loop_repays_residence(LoopHistories *histories, const Subgraph *subgraph,
                           const Target *target) {
    const Node *loop = subgraph->loop;
    LoopHistory *history = loop_history(histories, subgraph);
    if (loop_is_conditional(loop) && target->shape == SHAPE_GPU)
        return target_joins_early(target) || history->trips > 0;
    history->is_long |= !loop_is_conditional(loop) &&
                        loop->inputs[LOOP_COUNT]->kind == NODE_CONSTANT &&
                        loop_count(loop) >= LONG_LOOP;
    return (history->is_long || history->trips >= REPAYING_TRIPS) && !history->fuses;
}
