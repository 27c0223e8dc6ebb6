/* The profile: spans added up by device, kind and name. */
#include <stdio.h>
#include <string.h>

#include "base/map.h"
#include "os/threads.h"
#include "runtime/profiling/record.h"

typedef struct {
    Arena arena;
    Map places;
    LIST(bk_profile_entry) entries;
} Totals;

typedef struct {
    Hash key;
    bk_profile_entry entry;
} Newcomer;

static pthread_once_t started = PTHREAD_ONCE_INIT;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static Totals totals;

static void take_mutex(void) {
    pthread_mutex_lock(&mutex);
}

static void unlock(void) {
    pthread_mutex_unlock(&mutex);
}

static void start(void) {
    pthread_atfork(take_mutex, unlock, unlock);
}

static void lock(void) {
    pthread_once(&started, start);
    take_mutex();
}

static bool admit(void *state, bk_error *error) {
    (void)error;
    const Newcomer *newcomer = state;
    LIST_PUSH(&totals.arena, totals.entries, newcomer->entry);
    map_put(&totals.arena, &totals.places, newcomer->key, totals.entries.count - 1);
    return true;
}

/* NULL if memory runs out. */
static bk_profile_entry *find_entry(const Device *device, const Activity *activity) {
    Hash key = hash_extend_string((Hash){(uint64_t)device->number, 0}, activity->kind);
    key = hash_extend_string(key, activity->name);
    int place = map_get(&totals.places, key);
    if (place != MAP_ABSENT)
        return &totals.entries.items[place];
    Newcomer newcomer = {.key = key};
    bk_profile_entry *entry = &newcomer.entry;
    snprintf(entry->device, sizeof entry->device, "%s", device->info.id);
    snprintf(entry->kind, sizeof entry->kind, "%s", activity->kind);
    memcpy(entry->name, activity->name, sizeof entry->name);
    memcpy(entry->results, activity->results, sizeof entry->results);
    if (!arena_run(&totals.arena, admit, &newcomer, &(bk_error){0}))
        return NULL;
    return &totals.entries.items[totals.entries.count - 1];
}

void totals_add(const Device *device, const Activity *activity, double seconds) {
    lock();
    bk_profile_entry *entry = find_entry(device, activity);
    if (entry) {
        entry->count++;
        entry->bytes += activity->bytes;
        entry->seconds += seconds;
    }
    unlock();
}

bool totals_at(int index, bk_profile_entry *entry) {
    lock();
    bool exists = index >= 0 && index < totals.entries.count;
    if (exists)
        *entry = totals.entries.items[index];
    unlock();
    return exists;
}

void totals_clear(void) {
    lock();
    arena_free(&totals.arena);
    totals = (Totals){0};
    unlock();
}
