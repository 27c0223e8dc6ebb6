/* Running a random program in a context. */
#pragma once

#include "programs/program.h"
#include "support/host_array.h"

enum { MAX_READS = 512, LISTING_SIZE = 65536, READ_NAME_SIZE = 24 };

/* The program as C, cut short if it does not fit. */
typedef struct {
    size_t length;
    char text[LISTING_SIZE];
} Listing;

/* All that a run read, in order. */
typedef struct {
    bk_error error; /* that ended the run */
    int count;
    char names[MAX_READS][READ_NAME_SIZE];
    HostArray arrays[MAX_READS];
} Trace;

/*
 * Notes the operands, types and shapes of the steps in `program`. Each pass has other data and
 * scalars in the same structure. `listing` may be NULL. The trace is to be freed.
 */
void program_run(Program *program, bk_context cx, int pass, Listing *listing, Trace *trace);
void trace_free(Trace *trace);
/* Whether `actual` has an error or differs, and if so how. */
bool traces_differ(const Trace *actual, const Trace *expected, char *how, size_t size);
