/* Opening and closing sharded contexts. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "os/host.h"
#include "shard/machine.h"
#include "shard/sharding.h"

#include "beck/devices.h"

static void announce(Distributor *self, const bk_error *error) {
    agreement_announce(&((Sharding *)self)->agreement, error);
}

static bool close_sharding(Distributor *self, bk_error *error) {
    bool is_sound = agreement_close(&((Sharding *)self)->agreement, error);
    free(self);
    return is_sound;
}

/* The GPU at a place among those of the first back end that has any, and how many there are. */
static int find_gpu(int place, const char **id) {
    const char *backend = NULL;
    int count = 0;
    bk_device_info info;
    for (int i = 0; bk_device_at(i, &info); i++) {
        if (!info.enabled || !info.is_gpu || (backend && strcmp(info.backend, backend) != 0))
            continue;
        backend = info.backend;
        if (count++ == place)
            *id = info.id;
    }
    return count;
}

/* Left to themselves, the ranks of a machine would all take its first GPU and all its cores. */
static void share_machine(bk_context cx, const Settings *settings, int local_rank, int cores) {
    if (settings->threads == min_i64(host_processors(), MAX_THREADS) && cores > 0 &&
        cores < settings->threads) {
        char text[16];
        snprintf(text, sizeof text, "%d", cores);
        bk_set(cx, "threads", text);
    }
    const char *id = NULL;
    int gpus = strcmp(settings->device, "auto") == 0 ? find_gpu(0, &id) : 0;
    if (gpus > 1 && find_gpu(local_rank % gpus, &id))
        bk_set(cx, "device", id);
}

/* Errors of opening wait for the program to choose a handler. */
static void fail_opening(Context *context, bk_status status, const char *message) {
    if (context && context->error.status == BK_OK) {
        error_set(&context->error, status, "open: %s", message);
        context->owes_report = true;
    }
}

bk_context bk_open_sharded(bk_transport *transport, const char *device) {
    bk_context cx = bk_open(device);
    Context *context = context_find(cx.id);
    if (!transport || transport->ranks == 0) {
        fail_opening(context, BK_ERROR_ARGUMENT,
                     transport ? transport->refusal
                               : "the ranks could not be connected; is MPI running?");
        if (transport)
            transport->close(transport);
        return cx;
    }
    int cores = share_processors(transport);
    Sharding *sharding = context ? malloc(sizeof *sharding) : NULL;
    if (!sharding) {
        Agreement agreement = {.transport = transport};
        bk_error error = {BK_ERROR_MEMORY, "out of host memory"};
        fail_opening(context, error.status, error.message);
        agreement_announce(&agreement, &error);
        agreement_close(&agreement, &error);
        return cx;
    }
    *sharding = (Sharding){{admit_nodes, evaluate_sharded, announce, close_sharding, 0, false},
                           context,
                           transport->rank,
                           transport->ranks,
                           {.transport = transport}};
    context->distributor = &sharding->distributor;
    session_distribute(context->session, context->distributor);
    if (context->error.status != BK_OK)
        agreement_announce(&sharding->agreement, &context->error);
    else if (transport->local_ranks > 1)
        share_machine(cx, session_settings(context->session), transport->local_rank, cores);
    return cx;
}

bk_status bk_agree(bk_context cx) {
    Call call;
    call_begin(&call, NULL, NULL);
    if (call_context(&call, cx) && call.context->distributor)
        agreement_reach(&sharding_of(call.context)->agreement, &call.error);
    return call_end(&call);
}

bk_rank_info bk_rank_info_of(bk_context cx) {
    const Sharding *sharding = sharding_of(context_find(cx.id));
    if (!sharding)
        return (bk_rank_info){.ranks = 1};
    return (bk_rank_info){sharding->rank, sharding->ranks, sharding->agreement.exchanges,
                          sharding->agreement.bytes_received};
}

bk_rows bk_own_rows(bk_context cx, int64_t rows) {
    bk_rank_info info = bk_rank_info_of(cx);
    return rows_of_rank(max_i64(rows, 0), info.rank, info.ranks);
}
