/* A device's tuning journal: a file in the cache's folder, to which lines are only ever added. */
#pragma once

#include "os/private_folder.h"
#include "runtime/devices/device.h"
#include "runtime/tuning/entry.h"

typedef struct {
    PrivateFolder folder;
    char name[FOLDER_NAME_SIZE];
    char path[PATH_SIZE];
    const Device *device;
    Target target;
} Journal;

/* Stands for the open device, its driver and compiler, and the settings that bear on its speed. */
Hash journal_key(const Device *device, const Target *target);

/* Finds the journal, and makes its folder if `for_writing`. Closing follows success alone. */
bool journal_open(Journal *journal, const Device *device, const Target *target, bool for_writing,
                  bk_error *error);
void journal_close(Journal *journal);

/* As entries_parse, outside arena_run. A missing file is empty; bad lines get a warning. */
bool journal_read(const Journal *journal, Arena *arena, unsigned wanted, JournalEntries *entries,
                  bk_error *error);
bool journal_append(const Journal *journal, const JournalEntry *entry, const char *note,
                    bk_error *error);
