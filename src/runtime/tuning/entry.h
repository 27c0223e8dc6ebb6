/* The lines of a tuning journal. docs/internals/tuner.md describes them. */
#pragma once

#include "codegen/family.h"

typedef enum {
    ENTRY_COMPILING, /* several candidates at once */
    ENTRY_STARTED,   /* if nothing more is heard of this candidate, it ended the search */
    ENTRY_TIMED,
    ENTRY_REJECTED,
    ENTRY_CHOSEN,
    ENTRY_RESET, /* the class's earlier entries no longer count */
    ENTRY_END
} EntryKind;

typedef struct {
    EntryKind kind;
    Work class;
    Work work;       /* that was run */
    Variant variant; /* of NO_FAMILY for the default */
    int64_t nanoseconds;
} JournalEntry;

typedef LIST(JournalEntry) JournalEntries;

enum { ENTRY_TEXT_SIZE = 1024 };

/* A whole line. As much of `note` as fits follows the entry, for people to read. */
const char *entry_text(const JournalEntry *entry, const char *note, char text[ENTRY_TEXT_SIZE]);

/* Starts zeroed. */
typedef struct {
    JournalEntries entries;
    int current_count; /* of entries, whether they were wanted or not */
    int refused_count; /* of another version of the format, or of variants that this one lacks */
    int damaged_count;
    int first_damaged_line;
} JournalContents;

/* Takes any bytes. Bit n of `wanted` stands for entries of kind n. */
void entries_parse(Arena *arena, const char *text, size_t length, unsigned wanted,
                   JournalContents *contents);
