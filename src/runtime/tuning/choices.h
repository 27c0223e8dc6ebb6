/* What a program takes from the journals: the variants that were chosen. */
#pragma once

#include "runtime/devices/device.h"
#include "runtime/tuning/entry.h"

typedef struct KnownTuning KnownTuning;

/* Starts zeroed. */
typedef struct {
    Arena arena;
    KnownTuning *first;
} TuningCache;

/* Reads an open device's journal, the first time. NULL if its choices are not to be used. */
const Tuning *tuning_for(TuningCache *cache, const Device *device, const Target *target);
/* Sums up a journal. */
void tuning_from_entries(Arena *arena, const JournalEntries *entries, Tuning *tuning);
