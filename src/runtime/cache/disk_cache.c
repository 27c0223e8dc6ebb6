/*
 * An entry is a file named by its key, holding the binary and then a checksum of key and binary.
 * Nothing is locked: entries appear by renaming, and whoever loses one compiles again.
 */
#include "runtime/cache/disk_cache.h"

#include <errno.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "os/environment.h"
#include "os/private_folder.h"

/* Entries with the same first digit share a sixteenth of the limit, so that a new one costs a look
 * at a sixteenth of the files. */
enum { KEY_DIGITS = 32, SHARES = 16 };

static const char suffix[] = ".kernel";

typedef struct {
    char path[PATH_SIZE];
    uint64_t limit_bytes;
    PrivateFolder folder;
} Cache;

static bool find_folder(const Settings *settings, char path[PATH_SIZE]) {
    const char *xdg = environment_value("XDG_CACHE_HOME"), *home = environment_value("HOME");
    if (settings->cache_dir[0])
        return path_format(path, "%s", settings->cache_dir);
    if (xdg && xdg[0] == '/')
        return path_format(path, "%s/beck", xdg);
    return home && home[0] == '/' && path_format(path, "%s/.cache/beck", home);
}

static FolderState open_cache(Cache *cache, const Settings *settings, bool create,
                              bk_error *error) {
    cache->limit_bytes = (uint64_t)settings->cache_mib << 20;
    if (find_folder(settings, cache->path))
        return private_folder_open(&cache->folder, cache->path, create, error);
    cache->path[0] = '\0';
    error_set(error, BK_ERROR_OUTPUT, "none of BECK_CACHE_DIR, XDG_CACHE_HOME and HOME is set");
    return FOLDER_UNREACHABLE;
}

FolderState disk_cache_open_folder(PrivateFolder *folder, char path[PATH_SIZE], bool create,
                                   bk_error *error) {
    Settings settings;
    settings_get(&settings, error); /* bk_open reports bad values */
    Cache cache = {0};
    FolderState state = open_cache(&cache, &settings, create, error);
    *folder = cache.folder;
    path_format(path, "%s", cache.path);
    return state;
}

static bool open_for_kernels(Cache *cache, bool create) {
    static atomic_flag warned = ATOMIC_FLAG_INIT;
    Settings settings;
    bk_error error;
    settings_get(&settings, &error); /* bk_open reports bad values */
    FolderState state = open_cache(cache, &settings, create, &error);
    if (state == FOLDER_UNSAFE && !atomic_flag_test_and_set(&warned))
        log_line(LOG_WARNINGS, "the kernel cache holds code, so its folder is refused: %s",
                 error.message);
    else if (state != FOLDER_OPEN && create)
        log_line(LOG_PLANS, "a kernel is not cached: %s", error.message);
    return state == FOLDER_OPEN;
}

static void name_entry(Hash key, char name[FOLDER_NAME_SIZE]) {
    snprintf(name, FOLDER_NAME_SIZE, "%016" PRIx64 "%016" PRIx64 "%s", key.high, key.low, suffix);
}

/* This takes in the drafts that killed processes leave. The folder may hold the user's
 * files too. */
static bool is_entry(const char *name) {
    return strspn(name, "0123456789abcdef") == KEY_DIGITS &&
           strncmp(name + KEY_DIGITS, suffix, strlen(suffix)) == 0;
}

static bool is_intact(Hash key, const char *entry, size_t bytes) {
    Hash checksum;
    if (bytes < sizeof checksum)
        return false;
    memcpy(&checksum, entry + bytes - sizeof checksum, sizeof checksum);
    return hash_equal(checksum, hash_extend(key, entry, bytes - sizeof checksum));
}

bool disk_cache_get(Hash key, Binary *binary) {
    Cache cache;
    if (!open_for_kernels(&cache, false))
        return false;
    char name[FOLDER_NAME_SIZE];
    name_entry(key, name);
    size_t bytes = 0;
    char *entry = private_folder_read(cache.folder, name, cache.limit_bytes, &bytes);
    private_folder_close(cache.folder);
    if (entry && is_intact(key, entry, bytes)) {
        *binary = (Binary){entry, bytes - sizeof(Hash)};
        return true;
    }
    if (entry)
        log_line(LOG_PLANS, "%s/%s is damaged, and is not used", cache.path, name);
    free(entry);
    return false;
}

/* Removes the entries that were used longest ago, until those with the prefix fit. */
static bool evict(const Cache *cache, const char *prefix, uint64_t allowance) {
    FolderListing listing;
    bool removed = private_folder_list(cache->folder, prefix, is_entry, &listing);
    for (size_t i = 0; removed && i < listing.count && (listing.bytes > allowance || !allowance);
         i++) {
        removed = private_folder_remove(cache->folder, listing.files[i].name);
        listing.bytes -= listing.files[i].bytes;
    }
    free(listing.files);
    return removed;
}

static bool store(const Cache *cache, Hash key, const Binary *binary) {
    Hash checksum = hash_extend(key, binary->data, binary->bytes);
    size_t bytes = binary->bytes + sizeof checksum;
    uint64_t share = cache->limit_bytes / SHARES;
    if (bytes > share) {
        errno = EFBIG;
        return false;
    }
    char *entry = malloc(bytes);
    if (!entry)
        return false;
    memcpy(entry, binary->data, binary->bytes);
    memcpy(entry + binary->bytes, &checksum, sizeof checksum);
    char name[FOLDER_NAME_SIZE];
    name_entry(key, name);
    bool stored = private_folder_publish(cache->folder, name, entry, bytes) &&
                  evict(cache, (char[]){name[0], '\0'}, share);
    free(entry);
    return stored;
}

void disk_cache_put(Hash key, const Binary *binary) {
    Cache cache;
    if (!open_for_kernels(&cache, true))
        return;
    if (!store(&cache, key, binary))
        log_line(LOG_PLANS, "a kernel is not cached: %s: %s", cache.path, strerror(errno));
    private_folder_close(cache.folder);
}

bool disk_cache_describe(bk_cache_info *info, bk_error *error) {
    Settings settings;
    if (!settings_get(&settings, error))
        return false;
    Cache cache;
    bk_error problem = {0};
    FolderState state = open_cache(&cache, &settings, false, &problem);
    FolderListing listing = {0};
    if (state == FOLDER_OPEN) {
        if (!private_folder_list(cache.folder, "", is_entry, &listing) ||
            !private_folder_is_writable(cache.folder))
            error_set(&problem, BK_ERROR_OUTPUT, "%s: %s", cache.path, strerror(errno));
        private_folder_close(cache.folder);
        free(listing.files);
    }
    *info = (bk_cache_info){
        .entries = listing.count, .bytes = listing.bytes, .limit_bytes = cache.limit_bytes};
    snprintf(info->folder, sizeof info->folder, "%s", cache.path);
    if (state != FOLDER_MISSING) /* the first kernel makes it */
        snprintf(info->problem, sizeof info->problem, "%s", problem.message);
    return true;
}

bool disk_cache_clear(bk_error *error) {
    Settings settings;
    if (!settings_get(&settings, error))
        return false;
    Cache cache;
    FolderState state = open_cache(&cache, &settings, false, error);
    if (state == FOLDER_MISSING)
        return true;
    bool cleared = false;
    if (state == FOLDER_OPEN) {
        cleared = evict(&cache, "", 0) ||
                  FAIL(error, BK_ERROR_OUTPUT, "%s: %s", cache.path, strerror(errno));
        private_folder_close(cache.folder);
    }
    if (!cleared)
        error_prefix(error, "cannot clear the kernel cache: ");
    return cleared;
}
