#include "beck/cache.h"

#include "runtime/cache/disk_cache.h"

bk_status bk_cache_describe(bk_cache_info *info, bk_error *error) {
    bk_error unread;
    error = error ? error : &unread;
    if (!info) {
        error_set(error, BK_ERROR_ARGUMENT, "bk_cache_describe: info is NULL");
        return error->status;
    }
    return disk_cache_describe(info, error) ? BK_OK : error->status;
}

bk_status bk_cache_clear(bk_error *error) {
    bk_error unread;
    error = error ? error : &unread;
    return disk_cache_clear(error) ? BK_OK : error->status;
}
