/* All that Beck asks of MPI. It calls nothing in libbeck, so a program can load it on demand. */
#include <stdlib.h>
#include <string.h>

#include "beck/mpi.h"

_Static_assert(sizeof(MPI_Request) <= sizeof(uint64_t), "a request must fit a message's ticket");

typedef struct {
    bk_transport base;
    MPI_Comm communicator;
    bool ends_mpi;
} Transport;

static MPI_Comm communicator_of(bk_transport *self) {
    return ((Transport *)self)->communicator;
}

static int post(const bk_message *message, MPI_Comm communicator, MPI_Request *request) {
    if (message->kind == BK_MESSAGE_MINIMUM)
        return MPI_Iallreduce(MPI_IN_PLACE, message->data, message->bytes / (int)sizeof(int64_t),
                              MPI_INT64_T, MPI_MIN, communicator, request);
    if (message->kind == BK_MESSAGE_SEND)
        return MPI_Isend(message->data, message->bytes, MPI_BYTE, message->peer, 0, communicator,
                         request);
    return MPI_Irecv(message->data, message->bytes, MPI_BYTE, message->peer, 0, communicator,
                     request);
}

/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): the request travels in the ticket. */
static bool start(bk_transport *self, bk_message *message) {
    MPI_Request request = MPI_REQUEST_NULL;
    int outcome = post(message, communicator_of(self), &request);
    memcpy(&message->ticket, (const void *)&request, sizeof(MPI_Request));
    return outcome == MPI_SUCCESS;
}

static bool finish(bk_transport *self, bk_message *message) {
    (void)self;
    MPI_Request request;
    memcpy((void *)&request, &message->ticket, sizeof(MPI_Request));
    return MPI_Wait(&request, MPI_STATUS_IGNORE) == MPI_SUCCESS;
}
/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */

static bool gather(bk_transport *self, void *all, const int32_t *offsets, const int32_t *bytes) {
    return MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, all, bytes, offsets, MPI_BYTE,
                          communicator_of(self)) == MPI_SUCCESS;
}

static void close_transport(bk_transport *self) {
    Transport *transport = (Transport *)self;
    MPI_Comm_free(&transport->communicator);
    if (transport->ends_mpi)
        MPI_Finalize();
    free(transport);
}

static bool find_places(MPI_Comm communicator, bk_transport *places) {
    MPI_Comm machine;
    if (MPI_Comm_split_type(communicator, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine) !=
        MPI_SUCCESS)
        return false;
    MPI_Comm_rank(communicator, &places->rank);
    MPI_Comm_size(communicator, &places->ranks);
    MPI_Comm_rank(machine, &places->local_rank);
    MPI_Comm_size(machine, &places->local_ranks);
    MPI_Comm_free(&machine);
    return true;
}

static bool is_running(void) {
    int has_started = 0, has_ended = 0;
    MPI_Initialized(&has_started);
    MPI_Finalized(&has_ended);
    return has_started && !has_ended;
}

bk_transport *bk_mpi_transport(MPI_Comm communicator) {
    if (!is_running() || communicator == MPI_COMM_NULL)
        return NULL;
    Transport made = {
        .base = {.start = start, .finish = finish, .gather = gather, .close = close_transport}};
    Transport *transport = malloc(sizeof *transport);
    int all_have_one = transport != NULL;
    if (MPI_Allreduce(MPI_IN_PLACE, &all_have_one, 1, MPI_INT, MPI_MIN, communicator) !=
            MPI_SUCCESS ||
        !all_have_one || !transport || !find_places(communicator, &made.base) ||
        MPI_Comm_dup(communicator, &made.communicator) != MPI_SUCCESS) {
        free(transport);
        return NULL;
    }
    *transport = made;
    return &transport->base;
}

bk_transport *bk_mpi_world(void) {
    int has_started = 0, provided;
    MPI_Initialized(&has_started);
    /* The devices' threads never call MPI. */
    if (!has_started && MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided) != MPI_SUCCESS)
        return NULL;
    bk_transport *transport = bk_mpi_transport(MPI_COMM_WORLD);
    if (transport)
        ((Transport *)transport)->ends_mpi = !has_started;
    else if (!has_started)
        MPI_Finalize();
    return transport;
}
