#include "runtime/tuning/journal.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/disk_cache.h"

enum { MAX_JOURNAL_BYTES = 64 << 20 };

Hash journal_key(const Device *device, const Target *target) {
    const int32_t settings[] = {(int32_t)target->shape, target->compute_units, target->group_size,
                                target->fast_math};
    return hash_extend(hash_extend_string(device->identity, device->info.name), settings,
                       sizeof settings);
}

bool journal_open(Journal *journal, const Device *device, const Target *target, bool for_writing,
                  bk_error *error) {
    char folder[PATH_SIZE];
    if (disk_cache_open_folder(&journal->folder, folder, for_writing, error) != FOLDER_OPEN) {
        error_prefix(error, "the journal has no folder: ");
        return false;
    }
    journal->device = device;
    journal->target = *target;
    snprintf(journal->name, sizeof journal->name, "%s-%016" PRIx64 ".journal",
             device->backend->name, journal_key(device, target).low);
    path_format(journal->path, "%s/%s", folder, journal->name); /* only for messages */
    return true;
}

void journal_close(Journal *journal) {
    private_folder_close(journal->folder);
}

typedef struct {
    Arena *arena;
    char *text;
    size_t length;
    unsigned wanted;
    JournalContents contents;
} Reading;

static bool parse(void *state, bk_error *error) {
    (void)error;
    Reading *reading = state;
    entries_parse(reading->arena, reading->text, reading->length, reading->wanted,
                  &reading->contents);
    return true;
}

/* Each context reads the journal, and a search does so often, but one warning is enough. */
static void warn_of_bad_lines(const Journal *journal, const JournalContents *contents) {
    static _Atomic(uint64_t) warned_of;
    bool is_refused = contents->refused_count > 0 && contents->current_count == 0;
    if (!is_refused && contents->damaged_count == 0)
        return;
    uint64_t path = hash_bytes(journal->path, strlen(journal->path)).low;
    if (atomic_exchange(&warned_of, path) == path)
        return;
    if (contents->damaged_count > 0)
        log_line(LOG_WARNINGS, "%s:%d: a damaged line is ignored (%d in all)", journal->path,
                 contents->first_damaged_line, contents->damaged_count);
    if (is_refused)
        log_line(LOG_WARNINGS,
                 "%s is not used, since another version of Beck with other candidates wrote it; "
                 "`beck tune` renews it",
                 journal->path);
}

bool journal_read(const Journal *journal, Arena *arena, unsigned wanted, JournalEntries *entries,
                  bk_error *error) {
    *entries = (JournalEntries){0};
    Reading reading = {.arena = arena, .wanted = wanted};
    reading.text =
        private_folder_read(journal->folder, journal->name, MAX_JOURNAL_BYTES, &reading.length);
    if (!reading.text)
        return errno == ENOENT || FAIL(error, BK_ERROR_INPUT, "cannot read the journal %s: %s",
                                       journal->path, strerror(errno));
    bool parsed = arena_run(arena, parse, &reading, error);
    free(reading.text);
    warn_of_bad_lines(journal, &reading.contents);
    *entries = reading.contents.entries;
    return parsed;
}

bool journal_append(const Journal *journal, const JournalEntry *entry, const char *note,
                    bk_error *error) {
    const DeviceInfo *info = &journal->device->info;
    const Target *target = &journal->target;
    char heading[4 * DEVICE_TEXT_SIZE], line[ENTRY_TEXT_SIZE];
    snprintf(heading, sizeof heading,
             "# Beck's tuning journal for %.*s, with %.*s: %d units, %s-shaped kernels%s\n"
             "# checksum version entry class candidates shape nanoseconds variant\n",
             (int)strcspn(info->name, "\n"), info->name, (int)strcspn(info->driver, "\n"),
             info->driver, target->compute_units, target->shape == SHAPE_CPU ? "CPU" : "GPU",
             target->fast_math ? ", fast math" : "");
    /* A kernel can bring the whole machine down, but only on a device that has a driver. */
    bool waits = entry->kind == ENTRY_STARTED && info->is_gpu;
    return private_folder_append(journal->folder, journal->name, heading,
                                 entry_text(entry, note, line), waits) ||
           FAIL(error, BK_ERROR_OUTPUT, "cannot write the journal %s: %s", journal->path,
                strerror(errno));
}
