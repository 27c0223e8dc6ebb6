/* A map from hashes to numbers, in an arena. */
#pragma once

#include "base/arena.h"
#include "base/hash.h"

enum { MAP_ABSENT = -1 };

typedef struct MapSlot MapSlot;

/* Starts zeroed. */
typedef struct {
    MapSlot *slots;
    size_t count, capacity;
} Map;

int map_get(const Map *map, Hash key);
/* `key` is not in the map yet, and `value` is at least 0. */
void map_put(Arena *arena, Map *map, Hash key, int value);
