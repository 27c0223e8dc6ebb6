#include "shard/machine.h"

#include <stdlib.h>

#include "os/host.h"

typedef struct {
    Allowance *all;
    int32_t *offsets, *bytes;
} Census;

static bool is_due(bk_transport *transport, bool has_memory) {
    int64_t ballot[] = {has_memory, transport->local_ranks <= 1};
    bk_message vote = {.kind = BK_MESSAGE_MINIMUM, .data = ballot, .bytes = sizeof ballot};
    return transport->start(transport, &vote) && transport->finish(transport, &vote) && ballot[0] &&
           !ballot[1];
}

static bool take_census(bk_transport *transport, const Census *census) {
    for (int rank = 0; rank < transport->ranks; rank++) {
        census->offsets[rank] = rank * (int32_t)sizeof(Allowance);
        census->bytes[rank] = sizeof(Allowance);
    }
    census->all[transport->rank] = host_allowance();
    return transport->gather(transport, census->all, census->offsets, census->bytes);
}

int share_processors(bk_transport *transport) {
    size_t ranks = (size_t)transport->ranks;
    if (ranks == 1 || ranks > INT32_MAX / sizeof(Allowance))
        return 0;
    Census census = {calloc(ranks, sizeof(Allowance)), calloc(ranks, sizeof(int32_t)),
                     calloc(ranks, sizeof(int32_t))};
    bool has_memory = census.all && census.offsets && census.bytes;
    int processors =
        is_due(transport, has_memory) && has_memory && take_census(transport, &census)
            ? allowance_share(&census.all[transport->rank], transport->ranks, census.all)
            : 0;
    free(census.all);
    free(census.offsets);
    free(census.bytes);
    return processors;
}
