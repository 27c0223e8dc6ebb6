/* The kinds and sizes of work that can be tuned, written like "matmul:f32:1x64x64x500:nt". */
#pragma once

#include "base/error.h"

typedef enum {
    WORK_NONE,
    WORK_PRODUCT,    /* batches, rows, columns, depth */
    WORK_ROWS,       /* a light reduction of each row: rows, columns */
    WORK_COLUMNS,    /* likewise of each column */
    WORK_SPARSE,     /* a sparse matrix times a vector: rows, entries in each */
    WORK_SPARSE_SUM, /* the same, inside a reduction */
    WORK_STENCIL,    /* a loop of a light stencil of one field: its extents */
    WORK_SWEEP,      /* any other sweep. It has variants, but is not tuned */
    WORK_END
} WorkKind;

/* Bit n stands for kind n. */
typedef unsigned WorkKinds;
#define WORK_BIT(kind) (1U << (kind))

enum { LEFT_TRANSPOSED = 1, RIGHT_TRANSPOSED = 2 };
enum { WORK_EXTENTS = 4, WORK_TEXT_SIZE = 128 };

typedef struct {
    WorkKind kind;
    bk_dtype dtype;
    unsigned transposed;           /* which operands of a product are not row-major */
    int64_t extents[WORK_EXTENTS]; /* unused ones are 0 */
} Work;

static inline int work_rank(const Work *work) {
    int rank = 0;
    while (rank < WORK_EXTENTS && work->extents[rank])
        rank++;
    return rank;
}

bool work_equal(const Work *a, const Work *b);
/* Work of one class shares a choice. Each extent goes to the nearest power of two. */
Work work_class(const Work *work);

const char *work_text(const Work *work, char text[WORK_TEXT_SIZE]);
/* All but the extents may be left out, and so may some of those: docs/tuning.md. */
bool work_parse(const char *text, Work *work, bk_error *error);
/* Passes over a word and the character after it, if they are these. */
bool take_word(const char **at, const char *word, char after);
