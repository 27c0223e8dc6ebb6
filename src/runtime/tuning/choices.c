#include "runtime/tuning/choices.h"

#include "runtime/tuning/journal.h"

struct KnownTuning {
    Hash key;
    Tuning tuning;
    KnownTuning *next;
};

static TunedVariant *choice_for(const Tuning *tuning, const Work *class) {
    for (int i = 0; i < tuning->choices.count; i++)
        if (work_equal(&tuning->choices.items[i].class, class))
            return &tuning->choices.items[i];
    return NULL;
}

void tuning_from_entries(Arena *arena, const JournalEntries *entries, Tuning *tuning) {
    for (int i = 0; i < entries->count; i++) {
        const JournalEntry *entry = &entries->items[i];
        TunedVariant *choice = choice_for(tuning, &entry->class);
        if (entry->kind == ENTRY_CHOSEN && choice)
            choice->variant = entry->variant;
        else if (entry->kind == ENTRY_CHOSEN)
            LIST_PUSH(arena, tuning->choices, (TunedVariant){entry->class, entry->variant});
        else if (choice &&
                 (entry->kind == ENTRY_RESET || (entry->kind == ENTRY_REJECTED &&
                                                 variant_equal(&entry->variant, &choice->variant))))
            choice->variant = (Variant){.family = NO_FAMILY};
    }
}

typedef struct {
    TuningCache *cache;
    Hash key;
    JournalEntries entries;
} Loading;

static bool remember(void *state, bk_error *error) {
    (void)error;
    const Loading *loading = state;
    TuningCache *cache = loading->cache;
    KnownTuning *known = ARENA_NEW(&cache->arena, KnownTuning, 1);
    tuning_from_entries(&cache->arena, &loading->entries, &known->tuning);
    known->key = loading->key;
    known->next = cache->first;
    cache->first = known;
    return true;
}

/* Any trouble with a journal only costs speed. */
const Tuning *tuning_for(TuningCache *cache, const Device *device, const Target *target) {
    if (!device_settings(device)->evergreen)
        return NULL;
    Loading loading = {.cache = cache, .key = journal_key(device, target)};
    for (const KnownTuning *known = cache->first; known; known = known->next)
        if (hash_equal(known->key, loading.key))
            return &known->tuning;

    const unsigned wanted = 1U << ENTRY_CHOSEN | 1U << ENTRY_REJECTED | 1U << ENTRY_RESET;
    Arena scratch = {0};
    Journal journal;
    bk_error error;
    if (journal_open(&journal, device, target, false, &error)) {
        if (!journal_read(&journal, &scratch, wanted, &loading.entries, &error))
            log_line(LOG_WARNINGS, "%s", error.message);
        journal_close(&journal);
    }
    bool is_known = arena_run(&cache->arena, remember, &loading, &error);
    arena_free(&scratch);
    return is_known ? &cache->first->tuning : NULL;
}
