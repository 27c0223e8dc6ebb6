#include "base/fp_mode.h"
#include "beck/beck.h"
#include "io/formats.h"

static bool read_file(const char *path, Contents *contents, bk_error *error) {
    FpMode mode = fp_mode_enter();
    bool read = contents_read_path(path, contents, error);
    fp_mode_leave(mode);
    return read;
}

static bk_array array_of(bk_context cx, const Contents *contents) {
    if (!contents->is_sparse)
        return bk_from_at(NULL, cx, contents->dtype, &contents->shape, contents->values);
    return bk_sparse_from_triplets_at(NULL, cx, contents->dtype, contents->shape.dims[0],
                                      contents->shape.dims[1], contents->count, contents->row_of,
                                      contents->column_of, contents->values);
}

static bk_array load(bk_context cx, const char *path, bool is_sharded) {
    if (!path || bk_check(cx) != BK_OK)
        return bk_fail(cx, BK_ERROR_ARGUMENT, "load: the path is NULL");
    Contents contents = {.sharded = is_sharded ? &cx : NULL};
    bk_error error;
    bk_array x = read_file(path, &contents, &error)
                     ? array_of(cx, &contents)
                     : bk_fail(cx, error.status, "%s", error.message);
    int64_t rows = contents.all_rows;
    contents_free(&contents);
    if (!is_sharded || bk_rank(x) == 0)
        return x;
    bk_array whole = bk_from_shards_at(NULL, x, rows);
    bk_release(x);
    return whole;
}

bk_array bk_load(bk_context cx, const char *path) {
    return load(cx, path, false);
}

bk_array bk_load_sharded(bk_context cx, const char *path) {
    return load(cx, path, true);
}
