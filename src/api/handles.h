/* The handles of one context, and the scopes that own them. */
#pragma once

#include "base/error.h"
#include "graph/graph.h"

/*
 * An id's top bits number its context. The rest are, for an array, a slot and that slot's
 * generation, and for a scope, a serial number. They are zero in poison.
 */
enum { CONTEXT_BITS = 24, SLOT_BITS = 24, GENERATION_BITS = 16 };
#define LOCAL_MASK (UINT64_MAX >> CONTEXT_BITS)

/* What a call that found no context returns: poison, and unlike a zeroed handle. */
#define STRAY_POISON UINT64_C(1)

static inline uint64_t id_context(uint64_t id) {
    return id & ~LOCAL_MASK;
}

static inline bool id_is_poison(uint64_t id) {
    return id == STRAY_POISON || (id != 0 && id == id_context(id));
}

enum { NO_OWNER = -1 };

typedef struct {
    Node *node;              /* NULL while the slot is not in use */
    const char *site;        /* that made the handle */
    uint32_t previous, next; /* in the list that it is on; slot 0 ends every list */
    int32_t owner;           /* the depth of its scope, or NO_OWNER */
    uint16_t generation;
    bool is_kept; /* by its scope's latest bk_keep */
} Slot;

typedef struct {
    uint64_t serial;
    uint32_t first_slot;
} Scope;

typedef struct {
    uint64_t context_id;
    Graph *graph;

    Slot *slots;
    uint32_t slot_count, slot_capacity, live_count;
    uint32_t last_alias; /* the slot in which handles_rebind last found a second handle */
    uint32_t first_free;
    uint32_t first_resting, last_resting, resting_count; /* slots that are out of generations */

    Scope *scopes; /* the one at depth 0 lasts as long as the context */
    int depth, scope_capacity;
    uint64_t scopes_opened;

    uint64_t next_review; /* in bytes; see api/handle_leaks.h */
} Handles;

bool handles_init(Handles *handles, uint64_t context_id, Graph *graph);
/* Also releases every handle. */
void handles_free(Handles *handles);

static inline uint32_t id_slot(uint64_t id) {
    return (uint32_t)((id & LOCAL_MASK) >> GENERATION_BITS);
}

/* The node behind an id of this context, or NULL. */
static inline Node *handles_find(const Handles *handles, uint64_t id) {
    uint32_t slot = id_slot(id);
    if (slot >= handles->slot_count || handles->slots[slot].generation != (uint16_t)id)
        return NULL;
    return handles->slots[slot].node;
}

static inline void handles_join_scope(Handles *handles, uint32_t slot, int depth) {
    Slot *slots = handles->slots;
    uint32_t *first = &handles->scopes[depth].first_slot;
    slots[slot].owner = depth;
    slots[slot].previous = 0;
    slots[slot].next = *first;
    slots[*first].previous = slot;
    *first = slot;
}

/* As handles_add, where `first_free` is known not to be 0. */
static inline bk_array handles_take_free(Handles *handles, Node *node, const char *site,
                                         bool is_held) {
    uint32_t slot = handles->first_free;
    Slot *entry = &handles->slots[slot];
    handles->first_free = entry->next;
    entry->node = node;
    entry->site = site;
    entry->is_kept = false;
    node_add_handle(node);
    handles->live_count++;
    if (is_held)
        entry->owner = NO_OWNER;
    else
        handles_join_scope(handles, slot, handles->depth);
    return (bk_array){handles->context_id | (uint64_t)slot << GENERATION_BITS | entry->generation};
}

bool handles_add_free_slot(Handles *handles, bk_error *error);

/* A new handle, which belongs to the innermost scope unless it is held. */
static inline bool handles_add(Handles *handles, Node *node, const char *site, bool is_held,
                               bk_array *array, bk_error *error) {
    if (!handles->first_free && !handles_add_free_slot(handles, error))
        return false;
    *array = handles_take_free(handles, node, site, is_held);
    return true;
}

/* Makes every handle of `array`'s node stand for another, which equals it. */
void handles_rebind(Handles *handles, bk_array array, Node *node);
/* The handle must be live. */
void handles_release(Handles *handles, bk_array array);

bool handles_open_scope(Handles *handles, bk_scope *scope, bk_error *error);
/* The depth of an open scope of this context, or 0. */
int handles_scope_depth(const Handles *handles, bk_scope scope);
/*
 * Releases the handles of the scopes at `depth` and below it, but for the listed ones, which may be
 * any ids. Those pass to the scope at `new_depth`, which is the innermost afterwards.
 */
void handles_unwind(Handles *handles, int depth, int new_depth, int count, const bk_array *spared);
