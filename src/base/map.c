#include "base/map.h"

struct MapSlot {
    Hash key;
    int value_plus_one;
};

static MapSlot *find(const Map *map, Hash key) {
    size_t at = key.low & (map->capacity - 1);
    while (map->slots[at].value_plus_one && !hash_equal(map->slots[at].key, key))
        at = (at + 1) & (map->capacity - 1);
    return &map->slots[at];
}

int map_get(const Map *map, Hash key) {
    return map->count ? find(map, key)->value_plus_one - 1 : MAP_ABSENT;
}

void map_put(Arena *arena, Map *map, Hash key, int value) {
    if (2 * map->count >= map->capacity) {
        Map larger = {.count = map->count, .capacity = map->capacity ? 4 * map->capacity : 32};
        larger.slots = ARENA_NEW(arena, MapSlot, larger.capacity);
        for (size_t i = 0; i < map->capacity; i++)
            if (map->slots[i].value_plus_one)
                *find(&larger, map->slots[i].key) = map->slots[i];
        *map = larger;
    }
    *find(map, key) = (MapSlot){key, value + 1};
    map->count++;
}
