#include "codegen/work.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/dtype.h"
#include "base/numbers.h"

enum { MAX_DIGITS = 18, STENCIL_ENTRIES = 7 };

static const char *const kind_names[WORK_END] = {
    [WORK_NONE] = "none",          [WORK_PRODUCT] = "matmul", [WORK_ROWS] = "sum",
    [WORK_COLUMNS] = "column_sum", [WORK_SPARSE] = "spmv",    [WORK_SPARSE_SUM] = "spmv_dot",
    [WORK_STENCIL] = "stencil",    [WORK_SWEEP] = "sweep"};
static const char *const transposes[] = {"nn", "tn", "nt", "tt"};

bool work_equal(const Work *a, const Work *b) {
    return a->kind == b->kind && a->dtype == b->dtype && a->transposed == b->transposed &&
           memcmp(a->extents, b->extents, sizeof a->extents) == 0;
}

Work work_class(const Work *work) {
    Work class = *work;
    for (int i = 0; i < WORK_EXTENTS && work->extents[i]; i++) {
        int64_t above = power_of_two_above(work->extents[i]);
        class.extents[i] = above - work->extents[i] > above / 4 ? above / 2 : above;
    }
    return class;
}

const char *work_text(const Work *work, char text[WORK_TEXT_SIZE]) {
    int length =
        snprintf(text, WORK_TEXT_SIZE, "%s:%s", kind_names[work->kind], bk_dtype_name(work->dtype));
    for (int i = 0; i < WORK_EXTENTS && work->extents[i]; i++)
        length += snprintf(text + length, (size_t)(WORK_TEXT_SIZE - length), "%c%" PRId64,
                           i ? 'x' : ':', work->extents[i]);
    if (work->kind == WORK_PRODUCT)
        snprintf(text + length, (size_t)(WORK_TEXT_SIZE - length), ":%s",
                 transposes[work->transposed]);
    return text;
}

bool take_word(const char **at, const char *word, char after) {
    size_t length = strlen(word);
    bool is_there = strncmp(*at, word, length) == 0 && (*at)[length] == after;
    *at += is_there ? length + 1 : 0;
    return is_there;
}

static void take_kind_and_type(const char **at, Work *work) {
    for (WorkKind kind = WORK_PRODUCT; kind < WORK_SWEEP; kind++) {
        if (take_word(at, kind_names[kind], ':')) {
            work->kind = kind;
            break;
        }
    }
    work->dtype = work->kind == WORK_SPARSE || work->kind == WORK_SPARSE_SUM ? BK_F64 : BK_F32;
    for (bk_dtype dtype = 0; (int)dtype < DTYPE_COUNT; dtype++) {
        if (take_word(at, bk_dtype_name(dtype), ':')) {
            work->dtype = dtype;
            break;
        }
    }
}

/* Returns how many there are, or 0 if one is bad. */
static int take_extents(const char **at, int64_t extents[WORK_EXTENTS]) {
    for (int count = 1; count <= WORK_EXTENTS; count++, ++*at) {
        int64_t extent = 0;
        for (int digits = 0; **at >= '0' && **at <= '9' && digits < MAX_DIGITS; digits++)
            extent = 10 * extent + (*(*at)++ - '0');
        extents[count - 1] = extent;
        if (extent == 0 || **at != 'x')
            return extent ? count : 0;
    }
    return 0;
}

static bool complete_extents(Work *work, int count, const int64_t *n) {
    int64_t *all = work->extents;
    if (work->kind == WORK_PRODUCT) {
        all[0] = count == 4 ? n[0] : 1;
        for (int i = 1; i < 4; i++)
            all[i] = count < 3 ? n[0] : n[i + count - 4];
        return count != 2;
    }
    if (work->kind == WORK_STENCIL) {
        memcpy(all, n, (size_t)count * sizeof *n);
        return count < WORK_EXTENTS;
    }
    bool is_one_row = count == 1 && work->kind == WORK_ROWS;
    all[0] = is_one_row ? 1 : n[0];
    all[1] = is_one_row ? n[0] : count == 1 ? STENCIL_ENTRIES : n[1];
    return count == 2 || (count == 1 && work->kind != WORK_COLUMNS);
}

static bool take_transposes(const char *at, Work *work) {
    for (int i = 0; work->kind == WORK_PRODUCT && *at == ':' && i < COUNT_OF(transposes); i++) {
        if (strcmp(at + 1, transposes[i]) == 0) {
            work->transposed = (unsigned)i;
            return true;
        }
    }
    return *at == '\0';
}

bool work_parse(const char *text, Work *work, bk_error *error) {
    static const char *const forms[WORK_END] = {
        [WORK_PRODUCT] = "[TYPE:]N, [TYPE:][Bx]MxNxK[:nn|tn|nt|tt], or KIND:[TYPE:]AxB",
        [WORK_ROWS] = "sum:[TYPE:][ROWSx]COLUMNS",
        [WORK_COLUMNS] = "column_sum:[TYPE:]ROWSxCOLUMNS",
        [WORK_SPARSE] = "spmv:[TYPE:]ROWS[xENTRIES]",
        [WORK_SPARSE_SUM] = "spmv_dot:[TYPE:]ROWS[xENTRIES]",
        [WORK_STENCIL] = "stencil:[TYPE:][[PLANESx]ROWSx]COLUMNS"};
    *work = (Work){.kind = WORK_PRODUCT};
    const char *at = text;
    int64_t extents[WORK_EXTENTS];
    take_kind_and_type(&at, work);
    int count = take_extents(&at, extents);
    return (count > 0 && complete_extents(work, count, extents) && take_transposes(at, work)) ||
           FAIL(error, BK_ERROR_ARGUMENT, "'%.64s' is no shape to tune: write %s", text,
                forms[work->kind]);
}
