/* The disk cache of compiled kernels, which the `cache_dir` and `cache_mib` settings govern. */
#ifndef BECK_CACHE_H
#define BECK_CACHE_H

#include "beck/types.h"

/* Where the disk cache is, and how full. */
typedef struct bk_cache_info {
    char folder[4096];             /* empty if no setting or variable names one */
    char problem[BK_MESSAGE_SIZE]; /* why kernels cannot be stored in it; otherwise empty */
    uint64_t entries;
    uint64_t bytes;
    uint64_t limit_bytes;
} bk_cache_info;

/* Fails only for a bad setting. `error` may be NULL, here and below. */
BK_API bk_status bk_cache_describe(bk_cache_info *info, bk_error *error);
/* Removes every entry and no other file. Programs that are running carry on. */
BK_API bk_status bk_cache_clear(bk_error *error);

#endif
