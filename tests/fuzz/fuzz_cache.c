/*
 * The reader of the kernel cache. An input is stored as a binary, and is also the script by which
 * its entry is then damaged. The cache must give back that very binary or nothing.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "fuzzing.h"
#include "os/files.h"
#include "runtime/cache/disk_cache.h"

enum { MOST_ENTRY_BYTES = 16384, MOST_EDITS = 8, EDIT_BYTES = 3 };

typedef struct {
    uint8_t bytes[MOST_ENTRY_BYTES];
    size_t size;
} Entry;

typedef enum { FLIP, CUT, GROW, REMOVE_BYTE, REPLACE, EDIT_KINDS } EditKind;

static void edit(Entry *entry, const uint8_t *step, const Binary *input) {
    size_t place = entry->size ? entry->size - 1 - step[1] % entry->size : 0;
    switch ((EditKind)(step[0] % EDIT_KINDS)) {
    case FLIP:
        entry->bytes[place] ^= step[2];
        break;
    case CUT:
        entry->size = place;
        break;
    case GROW:
        memset(entry->bytes + entry->size, step[2], step[1]);
        entry->size += step[1];
        break;
    case REMOVE_BYTE:
        entry->size -= entry->size > 0;
        memmove(entry->bytes + place, entry->bytes + place + 1, entry->size - place);
        break;
    default:
        memcpy(entry->bytes, input->data, entry->size = input->bytes);
    }
}

static void damage(const char *path, const Binary *input) {
    static Entry entry;
    void *stored = file_read(path, MOST_ENTRY_BYTES, &entry.size);
    REQUIRE(stored);
    memcpy(entry.bytes, stored, entry.size);
    free(stored);
    const uint8_t *script = input->data;
    for (size_t i = 0; i < script[0] % MOST_EDITS && (i + 1) * EDIT_BYTES < input->bytes; i++)
        edit(&entry, script + 1 + i * EDIT_BYTES, input);
    REQUIRE(unlink(path) == 0 && file_create(path, entry.bytes, entry.size));
}

static bool is_found(Hash key, const Binary *expected) {
    Binary found;
    if (!disk_cache_get(key, &found))
        return false;
    REQUIRE(found.bytes == expected->bytes && memcmp(found.data, expected->data, found.bytes) == 0);
    free(found.data);
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size == 0 || size > MOST_ENTRY_BYTES / 2)
        return 0;
    const char *folder = scratch_folder()->text;
    REQUIRE(bk_configure("cache_dir", folder, NULL) == BK_OK);
    Binary input = {(void *)data, size};
    Hash key = hash_extend((Hash){0}, data, size);
    disk_cache_put(key, &input);
    REQUIRE(is_found(key, &input));

    char path[PATH_SIZE];
    REQUIRE(file_find(folder, "*.kernel", path));
    damage(path, &input);
    if (!is_found(key, &input))
        disk_cache_put(key, &input);
    REQUIRE(is_found(key, &input));

    bk_cache_info info;
    bk_error error;
    REQUIRE(disk_cache_describe(&info, &error) && info.entries == 1 && disk_cache_clear(&error));
    return 0;
}
