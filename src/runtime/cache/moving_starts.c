#include "runtime/cache/moving_starts.h"

#include "graph/view.h"

/* Two can be a program's two cases, such as the colours of a red-black sweep. */
enum { EXACT_PLANS = 2 };

struct SeenStarts {
    int64_t *first;
    bool *has_moved;
    int sightings; /* counted as far as it matters */
};

typedef struct {
    StartHistory *history;
    const Subgraph *subgraph;
    Hash form;
} Sighting;

static int64_t value_of(MovableStart start) {
    return start.view->view->coordinates[start.axis].start;
}

static Hash key_with_starts(const Subgraph *subgraph, Hash key) {
    int64_t words[64];
    size_t count = 0;
    for (int i = 0; i < subgraph->starts.count; i++) {
        MovableStart start = subgraph->starts.items[i];
        words[count++] = view_start_moves(start.view, start.axis) ? INT64_MIN : value_of(start);
        if (count == sizeof words / sizeof *words || i + 1 == subgraph->starts.count) {
            key = hash_extend(key, words, count * sizeof *words);
            count = 0;
        }
    }
    return key;
}

Hash key_with_exact_starts(const Subgraph *subgraph, Hash form) {
    for (int i = 0; i < subgraph->starts.count; i++)
        subgraph->starts.items[i].view->moving_starts = 0;
    return key_with_starts(subgraph, form);
}

bool has_moving_starts(const Subgraph *subgraph) {
    for (int i = 0; i < subgraph->starts.count; i++)
        if (subgraph->starts.items[i].view->moving_starts)
            return true;
    return false;
}

static SeenStarts *recall(const Sighting *sighting) {
    StartHistory *history = sighting->history;
    int place = map_get(&history->known, sighting->form), count = sighting->subgraph->starts.count;
    if (place != MAP_ABSENT)
        return &history->forms.items[place];
    SeenStarts seen = {ARENA_NEW(&history->arena, int64_t, count),
                       ARENA_NEW(&history->arena, bool, count), 0};
    for (int i = 0; i < count; i++)
        seen.first[i] = value_of(sighting->subgraph->starts.items[i]);
    LIST_PUSH(&history->arena, history->forms, seen);
    map_put(&history->arena, &history->known, sighting->form, history->forms.count - 1);
    return &history->forms.items[history->forms.count - 1];
}

static bool mark_moving(void *state, bk_error *error) {
    (void)error;
    const Sighting *sighting = state;
    SeenStarts *seen = recall(sighting);
    seen->sightings += seen->sightings <= EXACT_PLANS;
    for (int i = 0; i < sighting->subgraph->starts.count; i++) {
        MovableStart start = sighting->subgraph->starts.items[i];
        seen->has_moved[i] |= value_of(start) != seen->first[i];
        if (seen->has_moved[i] && seen->sightings > EXACT_PLANS)
            start.view->moving_starts |= (uint8_t)(1U << start.axis);
    }
    return true;
}

bool let_starts_move(StartHistory *history, const Subgraph *subgraph, Hash form, Hash *key,
                     bk_error *error) {
    if (!arena_run(&history->arena, mark_moving, &(Sighting){history, subgraph, form}, error))
        return false;
    *key = key_with_starts(subgraph, form);
    return true;
}
