/* Checks a caller's compressed rows or triplets, and puts them in order. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "api/sparse/sparse.h"
#include "base/dtype.h"
#include "base/fp_mode.h"
#include "base/numbers.h"

#include "beck/linalg.h"

/* A copy of the entries, to be put in order. */
typedef struct {
    int64_t *row_starts;
    int32_t *column_of;
    void *values;
} Draft;

typedef struct {
    int32_t column;
    int64_t order;
    union {
        float f32;
        double f64;
    } value;
} Entry;

static bool check_matrix(Call *call, const Csr *csr) {
    if (call_check_dtype(call, csr->dtype) && !dtype_is_float(csr->dtype))
        call_fail(call, BK_ERROR_TYPE, "a sparse matrix is of f32 or f64, not %s",
                  bk_dtype_name(csr->dtype));
    if (csr->rows < 0 || csr->rows > INT32_MAX || csr->columns < 0 || csr->columns > INT32_MAX)
        call_fail(call, BK_ERROR_SHAPE, "the shape %s has an extent outside 0 to 2^31 - 1",
                  shape_text(&BK_SHAPE(csr->rows, csr->columns)).text);
    return !call_failed(call);
}

static bool check_indices(Call *call, const int32_t *indices, int64_t count, int64_t extent,
                          const char *what) {
    if (count > 0 && !indices)
        call_fail(call, BK_ERROR_ARGUMENT, "the list of %ss is NULL", what);
    for (int64_t i = 0; indices && i < count && !call_failed(call); i++)
        if (indices[i] < 0 || indices[i] >= extent)
            call_fail(call, BK_ERROR_INDEX,
                      "entry %" PRId64 " is in %s %" PRId32 ", but the matrix has %" PRId64, i,
                      what, indices[i], extent);
    return !call_failed(call);
}

static bool check_entries(Call *call, const Csr *csr, int64_t count) {
    return check_indices(call, csr->column_of, count, csr->columns, "column") &&
           (count == 0 || call_check_pointer(call, csr->values, "the list of values"));
}

static bool check_row_starts(Call *call, const Csr *csr) {
    const int64_t *starts = csr->row_starts;
    if (!call_check_pointer(call, starts, "the list of row starts"))
        return false;
    if (starts[0] != 0)
        call_fail(call, BK_ERROR_ARGUMENT, "row 0 starts at %" PRId64 ", not 0", starts[0]);
    for (int64_t row = 0; row < csr->rows && !call_failed(call); row++)
        if (starts[row + 1] < starts[row])
            call_fail(call, BK_ERROR_ARGUMENT, "row %" PRId64 " ends before it starts", row);
    return !call_failed(call);
}

static bool is_in_order(const Csr *csr) {
    for (int64_t row = 0; row < csr->rows; row++)
        for (int64_t i = csr->row_starts[row] + 1; i < csr->row_starts[row + 1]; i++)
            if (csr->column_of[i] <= csr->column_of[i - 1])
                return false;
    return true;
}

static int compare_entries(const void *first, const void *second) {
    const Entry *a = first;
    const Entry *b = second;
    if (a->column != b->column)
        return a->column < b->column ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

static void sort_entries(Entry *entries, int64_t count) {
    enum { FEW = 32 }; /* Most rows are this short, and qsort is slow to start. */
    if (count > FEW) {
        qsort(entries, (size_t)count, sizeof *entries, compare_entries);
        return;
    }
    for (int64_t i = 1; i < count; i++) {
        Entry entry = entries[i];
        int64_t place = i;
        for (; place > 0 && entries[place - 1].column > entry.column; place--)
            entries[place] = entries[place - 1];
        entries[place] = entry;
    }
}

/* Appends sorted entries at `next`, adding up those of one column, and returns the new end. */
static int64_t merge_entries(const Draft *draft, bk_dtype dtype, int64_t next, const Entry *entries,
                             int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        if (i == 0 || entries[i].column != entries[i - 1].column) {
            draft->column_of[next] = entries[i].column;
            copy_element(draft->values, next++, &entries[i].value, 0, dtype_size(dtype));
        } else if (dtype == BK_F32) {
            ((float *)draft->values)[next - 1] += entries[i].value.f32;
        } else {
            ((double *)draft->values)[next - 1] += entries[i].value.f64;
        }
    }
    return next;
}

static Csr csr_of_draft(Csr csr, const Draft *draft) {
    csr.row_starts = draft->row_starts;
    csr.column_of = draft->column_of;
    csr.values = draft->values;
    return csr;
}

/* Writes the rows of `csr` in order to the draft, which may be the same memory. */
static void tidy_rows(Call *call, const Csr *csr, const Draft *draft) {
    int64_t longest = 0;
    for (int64_t row = 0; row < csr->rows; row++)
        longest = max_i64(longest, csr->row_starts[row + 1] - csr->row_starts[row]);
    Entry *entries = call_allocate(call, longest, sizeof *entries);
    if (!entries)
        return;

    FpMode mode = fp_mode_enter();
    int64_t next = 0;
    for (int64_t row = 0; row < csr->rows; row++) {
        int64_t first = csr->row_starts[row];
        int64_t count = csr->row_starts[row + 1] - first;
        for (int64_t i = 0; i < count; i++) {
            entries[i] = (Entry){.column = csr->column_of[first + i], .order = i};
            copy_element(&entries[i].value, 0, csr->values, first + i, dtype_size(csr->dtype));
        }
        sort_entries(entries, count);
        draft->row_starts[row] = next;
        next = merge_entries(draft, csr->dtype, next, entries, count);
    }
    draft->row_starts[csr->rows] = next;
    fp_mode_leave(mode);
}

static bool allocate_draft(Call *call, const Csr *csr, int64_t count, Draft *draft) {
    draft->row_starts = call_allocate(call, csr->rows + 2, sizeof(int64_t));
    draft->column_of = call_allocate(call, count, sizeof(int32_t));
    draft->values = call_allocate(call, count, dtype_size(csr->dtype));
    return !call_failed(call);
}

static Node *build_from_csr(Call *call, Csr csr) {
    if (!check_matrix(call, &csr) || !check_row_starts(call, &csr) ||
        !check_entries(call, &csr, csr.row_starts[csr.rows]))
        return NULL;
    Draft draft;
    if (!is_in_order(&csr) && allocate_draft(call, &csr, csr.row_starts[csr.rows], &draft)) {
        tidy_rows(call, &csr, &draft);
        csr = csr_of_draft(csr, &draft);
    }
    return build_sparse_matrix(call, &csr);
}

/* A stable counting sort. `triplets` has the columns and values. */
static void group_by_row(const Csr *triplets, int64_t count, const int32_t *row_of,
                         const Draft *draft) {
    /* Counting two places on leaves each row's start in place once the entries are dealt. */
    int64_t *next = draft->row_starts + 1;
    for (int64_t i = 0; i < count; i++)
        next[row_of[i] + 1]++;
    for (int64_t row = 0; row < triplets->rows; row++)
        next[row + 1] += next[row];
    for (int64_t i = 0; i < count; i++) {
        int64_t place = next[row_of[i]]++;
        draft->column_of[place] = triplets->column_of[i];
        copy_element(draft->values, place, triplets->values, i, dtype_size(triplets->dtype));
    }
}

static Node *build_from_triplets(Call *call, Csr csr, int64_t count, const int32_t *row_of) {
    if (count < 0)
        return call_fail(call, BK_ERROR_ARGUMENT, "the number of entries is %" PRId64, count);
    Draft draft;
    if (!check_matrix(call, &csr) || !check_indices(call, row_of, count, csr.rows, "row") ||
        !check_entries(call, &csr, count) || !allocate_draft(call, &csr, count, &draft))
        return NULL;
    group_by_row(&csr, count, row_of, &draft);
    csr = csr_of_draft(csr, &draft);
    if (!is_in_order(&csr))
        tidy_rows(call, &csr, &draft);
    return build_sparse_matrix(call, &csr);
}

bk_array bk_sparse_from_csr_at(const char *site, bk_context cx, bk_dtype dtype, int64_t rows,
                               int64_t columns, const int64_t *row_starts, const int32_t *column_of,
                               const void *values) {
    Call call;
    call_begin(&call, site, "sparse_from_csr");
    call_context(&call, cx);
    Csr csr = {dtype, rows, columns, row_starts, column_of, values};
    return call_finish(&call, build_from_csr(&call, csr));
}

bk_array bk_sparse_from_triplets_at(const char *site, bk_context cx, bk_dtype dtype, int64_t rows,
                                    int64_t columns, int64_t count, const int32_t *row_of,
                                    const int32_t *column_of, const void *values) {
    Call call;
    call_begin(&call, site, "sparse_from_triplets");
    call_context(&call, cx);
    Csr csr = {dtype, rows, columns, NULL, column_of, values};
    return call_finish(&call, build_from_triplets(&call, csr, count, row_of));
}
