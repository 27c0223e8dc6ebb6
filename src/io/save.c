#include <stdlib.h>
#include <string.h>

#include "base/fp_mode.h"
#include "beck/beck.h"
#include "io/formats.h"
#include "io/stream/libarchive.h"
#include "os/replacement.h"

typedef struct {
    Format format;
    const Compression *compression;
} Ending;

static bk_status report(bk_context cx, const bk_error *error) {
    bk_fail(cx, error->status, "%s", error->message);
    return error->status;
}

static bool ending_of(const char *path, Ending *ending, bk_error *error) {
    if (!path)
        return FAIL(error, BK_ERROR_ARGUMENT, "save: the path is NULL");
    ending->format = format_of_name(path, &ending->compression);
    if (ending->format == FORMAT_UNKNOWN)
        return FAIL(error, BK_ERROR_OUTPUT,
                    "%s: the name must end in .npy, .mtx, .csv, .tsv or .txt, to tell the format, "
                    "and then perhaps in .gz, .bz2, .xz or .zst",
                    path);
    if (!ending->compression || libarchive_load(BK_ERROR_OUTPUT, error))
        return true;
    error_prefix(error, "%s: ", path);
    return false;
}

bk_status bk_check_save(bk_context cx, const char *path) {
    Ending ending;
    bk_error error;
    if (bk_check(cx) == BK_OK &&
        !(ending_of(path, &ending, &error) && path_is_writable(path, &error)))
        return report(cx, &error);
    return bk_check(cx);
}

static bk_status fetch_triplets(bk_array matrix, Contents *contents) {
    int64_t rows = contents->shape.dims[0];
    int64_t *row_starts = malloc((size_t)(rows + 1) * sizeof *row_starts);
    if (!row_starts)
        return report(bk_context_of(matrix), &(bk_error){BK_ERROR_MEMORY, "out of host memory"});
    bk_status status =
        bk_read_csr_at(NULL, matrix, row_starts, contents->column_of, contents->values);
    for (int64_t row = 0; status == BK_OK && row < rows; row++)
        for (int64_t i = row_starts[row]; i < row_starts[row + 1]; i++)
            contents->row_of[i] = (int32_t)row;
    free(row_starts);
    return status;
}

static bk_status fetch(bk_array x, Contents *contents) {
    contents->dtype = bk_dtype_of(x);
    contents->shape = bk_shape_of(x);
    contents->is_sparse = bk_is_sparse(x);
    contents->count = contents->is_sparse ? bk_sparse_entries(x) : bk_size(x);
    bk_error error;
    if (!contents_reserve(contents, contents->count, &error))
        return report(bk_context_of(x), &error);
    if (contents->is_sparse)
        return fetch_triplets(x, contents);
    bk_destination destination =
        bk_into(contents->values, (size_t)contents->count * bk_dtype_size(contents->dtype));
    return bk_read_at(NULL, 1, &x, &destination);
}

static bool write_file(const char *path, Ending ending, const Contents *contents, bk_error *error) {
    Output *output = output_open(path, ending.compression, error);
    if (!output)
        return false;
    FpMode mode = fp_mode_enter();
    static const char separators[] = {[FORMAT_CSV] = ',', [FORMAT_TSV] = '\t', [FORMAT_TXT] = ' '};
    if (ending.format == FORMAT_NPY)
        npy_write(output, contents);
    else if (ending.format == FORMAT_MTX)
        mtx_write(output, contents);
    else
        table_write(output, contents, separators[ending.format]);
    fp_mode_leave(mode);
    return output_commit(output, error);
}

static bool format_holds(Format format, const char *path, int rank, bk_error *error) {
    return format == FORMAT_NPY || rank <= 2 ||
           FAIL(error, BK_ERROR_OUTPUT,
                "%s: %s holds at most 2 axes and the array has %d: use .npy", path,
                format == FORMAT_MTX ? "Matrix Market" : "a table", rank);
}

bk_status bk_save(bk_array x, const char *path) {
    if (!bk_is_valid(x))
        return bk_eval_at(NULL, 1, &x); /* which says what is wrong with the handle */
    bk_context cx = bk_context_of(x);
    if (bk_check(cx) != BK_OK)
        return bk_check(cx);
    Ending ending;
    bk_error error;
    if (!ending_of(path, &ending, &error) || !format_holds(ending.format, path, bk_rank(x), &error))
        return report(cx, &error);

    Contents contents = {0};
    bk_scope scope = bk_enter(cx);
    bk_status status = fetch(ending.format == FORMAT_MTX ? x : bk_to_dense_at(NULL, x), &contents);
    bk_discard(scope);
    if (status == BK_OK && !write_file(path, ending, &contents, &error))
        status = report(cx, &error);
    contents_free(&contents);
    return status;
}

bk_status bk_save_text(bk_context cx, const char *text, const char *path) {
    if (bk_check(cx) != BK_OK)
        return bk_check(cx);
    if (!text || !path)
        return report(cx,
                      &(bk_error){BK_ERROR_ARGUMENT, "save_text: the text or the path is NULL"});
    bk_error error;
    Output *output = output_open(path, NULL, &error);
    if (!output)
        return report(cx, &error);
    output_write(output, text, strlen(text));
    return output_commit(output, &error) ? BK_OK : report(cx, &error);
}
