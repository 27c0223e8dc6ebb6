#include "runtime/tuning/journal.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "os/host.h"
#include "runtime/cache/disk_cache.h"

enum { MAX_JOURNAL_BYTES = 64 << 20, TITLE_SIZE = 3 * DEVICE_TEXT_SIZE };

Hash journal_key(const Device *device, const Target *target) {
    const int32_t settings[] = {(int32_t)target->shape, target->compute_units, target->group_size,
                                target->fast_math};
    return hash_extend(hash_extend_string(device->identity, device->info.name), settings,
                       sizeof settings);
}

/* The first line of a file says what it is for. */
static void write_title(const Journal *journal, char title[TITLE_SIZE]) {
    const DeviceInfo *info = &journal->device->info;
    const Target *target = &journal->target;
    snprintf(title, TITLE_SIZE,
             "# Beck's tuning journal for %.*s, with %.*s: %d units, %s-shaped kernels%s, groups "
             "of %d\n",
             (int)strcspn(info->name, "\n"), info->name, (int)strcspn(info->driver, "\n"),
             info->driver, target->compute_units, target->shape == SHAPE_CPU ? "CPU" : "GPU",
             target->fast_math ? ", fast math" : "", target->group_size);
}

typedef enum { FIT_NONE, FIT_MORE_UNITS, FIT_ANY_GROUPS, FIT_EXACT } Fit;

/* The titles of version 0.1 end before the groups, and may count processors that are off limits. */
static Fit title_fit(const Journal *journal, const char *wanted, const char *title) {
    if (strncmp(title, wanted, strlen(wanted)) == 0)
        return FIT_EXACT;
    size_t device_length = (size_t)(strrchr(wanted, ':') + 1 - wanted);
    if (strncmp(title, wanted, device_length) != 0)
        return FIT_NONE;
    char *kernels, *wanted_kernels;
    long units = strtol(title + device_length, &kernels, 10);
    long wanted_units = strtol(wanted + device_length, &wanted_kernels, 10);
    size_t length = (size_t)(strrchr(wanted, ',') - wanted_kernels);
    if (strncmp(kernels, wanted_kernels, length) != 0 || kernels[length] != '\n')
        return FIT_NONE;
    bool has_all_processors = device_is_host(journal->device) && wanted_units == host_processors();
    return units == wanted_units                        ? FIT_ANY_GROUPS
           : units > wanted_units && has_all_processors ? FIT_MORE_UNITS
                                                        : FIT_NONE;
}

static bool read_title(const char *folder, const FolderFile *file, char title[TITLE_SIZE]) {
    char path[PATH_SIZE];
    return file->bytes > 0 && path_format(path, "%s/%s", folder, file->name) &&
           file_read_start(path, title, TITLE_SIZE);
}

static bool is_missing(const Journal *journal) {
    void *nothing = private_folder_read(journal->folder, journal->name, 0, &(size_t){0});
    bool is_absent = !nothing && errno == ENOENT;
    free(nothing);
    return is_absent;
}

static bool is_journal(const char *name) {
    const char *suffix = strrchr(name, '.');
    return suffix && strcmp(suffix, ".journal") == 0;
}

/* A file's name comes from a key that also covers Beck's options for the compiler. So if it is not
 * there, the newest whose title fits best takes its place. */
static void find_file(Journal *journal, const char *folder) {
    static _Atomic(uint64_t) searched_in_vain; /* the folder has many kernels to pass over */
    char wanted[TITLE_SIZE], title[TITLE_SIZE];
    uint64_t search =
        hash_extend_string(journal_key(journal->device, &journal->target), folder).low;
    FolderListing listing;
    if (searched_in_vain == search || !is_missing(journal) ||
        !private_folder_list(journal->folder, journal->device->backend->name, is_journal, &listing))
        return;
    write_title(journal, wanted);
    Fit best = FIT_NONE;
    for (size_t i = listing.count; i-- > 0;) {
        const FolderFile *file = &listing.files[i];
        Fit fit = read_title(folder, file, title) ? title_fit(journal, wanted, title) : FIT_NONE;
        if (fit > best) {
            best = fit;
            memcpy(journal->name, file->name, sizeof journal->name);
        }
    }
    free(listing.files);
    if (best == FIT_NONE)
        searched_in_vain = search;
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
    find_file(journal, folder);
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
                 "%s is not used, since another version of Beck with other variants wrote it; "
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
    char title[TITLE_SIZE], heading[2 * TITLE_SIZE], line[ENTRY_TEXT_SIZE];
    write_title(journal, title);
    snprintf(heading, sizeof heading,
             "%s# checksum version entry class candidates shape nanoseconds variant\n", title);
    /* A kernel can bring the whole machine down, but only on a device that has a driver. */
    bool waits = entry->kind == ENTRY_STARTED && journal->device->info.is_gpu;
    return private_folder_append(journal->folder, journal->name, heading,
                                 entry_text(entry, note, line), waits) ||
           FAIL(error, BK_ERROR_OUTPUT, "cannot write the journal %s: %s", journal->path,
                strerror(errno));
}
