/* Sharded arrays over MPI. Link with libbeck-mpi and libbeck, and see beck/shards.h. */
#ifndef BECK_MPI_H
#define BECK_MPI_H

#include <mpi.h>

#include "beck/beck.h"

/*
 * A transport over a duplicate of the communicator, or NULL if MPI is not running or fails. It has
 * no ranks but a refusal if another MPI's launcher started the job, or this thread may not call
 * MPI.
 */
BK_API bk_transport *bk_mpi_transport(MPI_Comm communicator);
/* The same for MPI_COMM_WORLD. If MPI is not running, this starts it and closing ends it. */
BK_API bk_transport *bk_mpi_world(void);

/* Like bk_open. Every rank of the communicator calls it, and bk_close before MPI_Finalize. */
static inline bk_context bk_mpi_open(MPI_Comm communicator, const char *device) {
    return bk_open_sharded(bk_mpi_transport(communicator), device);
}

#endif
