/* All that Beck asks of MPI. It calls nothing in libbeck, so a program can load it on demand. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "beck/mpi.h"
#include "launcher.h"

_Static_assert(sizeof(MPI_Request) <= sizeof(uint64_t), "a request must fit a message's ticket");

typedef struct {
    bk_transport base;
    MPI_Comm communicator;
    bool ends_mpi;
    char refusal[BK_MESSAGE_SIZE];
} Transport;

static bool is_running(void) {
    int has_started = 0, has_ended = 0;
    MPI_Initialized(&has_started);
    MPI_Finalized(&has_ended);
    return has_started && !has_ended;
}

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
    if (!is_running()) /* MPI would abort a program that closes its context too late */
        return false;
    MPI_Request request = MPI_REQUEST_NULL;
    int outcome = post(message, communicator_of(self), &request);
    memcpy(&message->ticket, (const void *)&request, sizeof(MPI_Request));
    return outcome == MPI_SUCCESS;
}

static bool finish(bk_transport *self, bk_message *message) {
    (void)self;
    MPI_Request request;
    memcpy((void *)&request, &message->ticket, sizeof(MPI_Request));
    return is_running() && MPI_Wait(&request, MPI_STATUS_IGNORE) == MPI_SUCCESS;
}
/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */

static bool gather(bk_transport *self, void *all, const int32_t *offsets, const int32_t *bytes) {
    return MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, all, bytes, offsets, MPI_BYTE,
                          communicator_of(self)) == MPI_SUCCESS;
}

static void close_transport(bk_transport *self) {
    Transport *transport = (Transport *)self;
    if (is_running() && self->ranks > 0)
        MPI_Comm_free(&transport->communicator);
    if (is_running() && transport->ends_mpi)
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

/* Beck's own threads never call MPI, which is all that MPI_THREAD_FUNNELED asks. A program that
 * called MPI_Init has not asked for that, so its level says nothing about the library. */
static const char *find_thread_obstacle(bool has_asked) {
    int level = MPI_THREAD_SINGLE, is_main = 0;
    MPI_Query_thread(&level);
    MPI_Is_thread_main(&is_main);
    if (has_asked && level < MPI_THREAD_FUNNELED)
        return "this MPI allows no threads in a process, and Beck has some: use a build of it that "
               "grants MPI_THREAD_FUNNELED";
    if (!is_main && level < MPI_THREAD_SERIALIZED)
        return "only the thread that started MPI may call it: open the context there, or ask "
               "MPI_Init_thread for MPI_THREAD_SERIALIZED";
    return NULL;
}

/* An MPI that cannot talk to its launcher takes each process for a job of its own. */
static bool find_refusal(MPI_Comm communicator, Transport *made) {
    int world = 0, joins_two_groups = 0;
    const char *obstacle = find_thread_obstacle(made->ends_mpi), *sign = NULL;
    if (!obstacle) {
        MPI_Comm_size(MPI_COMM_WORLD, &world);
        MPI_Comm_test_inter(communicator, &joins_two_groups);
        obstacle = joins_two_groups ? "arrays cannot be spread over an intercommunicator" : NULL;
        sign = world == 1 && communicator != MPI_COMM_SELF ? sign_of_other_ranks() : NULL;
    }
    if (obstacle)
        snprintf(made->refusal, sizeof made->refusal, "%s", obstacle);
    else if (sign)
        snprintf(made->refusal, sizeof made->refusal,
                 "MPI sees one rank, but %s=%.20s shows that several were started, and each would "
                 "work alone: use the mpirun of the MPI that Beck was built with, or srun's --mpi",
                 sign, getenv(sign));
    return obstacle || sign;
}

static bool join_ranks(MPI_Comm communicator, bool has_memory, Transport *made) {
    int all_have_memory = has_memory;
    return MPI_Allreduce(MPI_IN_PLACE, &all_have_memory, 1, MPI_INT, MPI_MIN, communicator) ==
               MPI_SUCCESS &&
           all_have_memory && find_places(communicator, &made->base) &&
           MPI_Comm_dup(communicator, &made->communicator) == MPI_SUCCESS;
}

static bk_transport *open_transport(MPI_Comm communicator, bool ends_mpi) {
    if (!is_running() || communicator == MPI_COMM_NULL)
        return NULL;
    Transport made = {
        .base = {.start = start, .finish = finish, .gather = gather, .close = close_transport},
        .ends_mpi = ends_mpi};
    Transport *transport = malloc(sizeof *transport);
    bool is_made =
        find_refusal(communicator, &made) || join_ranks(communicator, transport != NULL, &made);
    if (!is_made || !transport) {
        free(transport);
        return NULL;
    }
    *transport = made;
    transport->base.refusal = transport->refusal;
    return &transport->base;
}

bk_transport *bk_mpi_transport(MPI_Comm communicator) {
    return open_transport(communicator, false);
}

bk_transport *bk_mpi_world(void) {
    int has_started = 0, granted;
    MPI_Initialized(&has_started);
    /* At this level the context may pass from thread to thread, as any other may. */
    if (!has_started && MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &granted) != MPI_SUCCESS)
        return NULL;
    bk_transport *transport = open_transport(MPI_COMM_WORLD, !has_started);
    if (!transport && !has_started)
        MPI_Finalize();
    return transport;
}
