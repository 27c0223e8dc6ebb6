#include "api/handles.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 16, MAX_SLOTS = 1 << SLOT_BITS, MAX_DEPTH = 1 << 24 };

/*
 * A slot that has been through all its generations rests until this many others have. So an id
 * comes back only after 2^34 other handles, and the table stays bounded however long a program
 * runs.
 */
enum { RESTING_SLOTS = 1 << 18 };

bool handles_init(Handles *handles, uint64_t context_id, Graph *graph) {
    *handles = (Handles){
        .context_id = context_id,
        .graph = graph,
        .slots = calloc(FIRST_CAPACITY, sizeof(Slot)),
        .slot_count = 1,
        .slot_capacity = FIRST_CAPACITY,
        .scopes = calloc(FIRST_CAPACITY, sizeof(Scope)),
        .scope_capacity = FIRST_CAPACITY,
    };
    return handles->slots && handles->scopes;
}

void handles_free(Handles *handles) {
    for (uint32_t slot = 1; slot < handles->slot_count; slot++)
        if (handles->slots[slot].node)
            node_drop_handle(handles->graph, handles->slots[slot].node);
    free(handles->slots);
    free(handles->scopes);
}

static void quit_scope(Handles *handles, uint32_t slot) {
    Slot *slots = handles->slots;
    uint32_t previous = slots[slot].previous;
    uint32_t next = slots[slot].next;
    if (previous)
        slots[previous].next = next;
    else
        handles->scopes[slots[slot].owner].first_slot = next;
    slots[next].previous = previous;
    slots[slot].owner = NO_OWNER;
}

static void push_free(Handles *handles, uint32_t slot) {
    handles->slots[slot].next = handles->first_free;
    handles->first_free = slot;
}

static void put_to_rest(Handles *handles, uint32_t slot) {
    if (handles->resting_count == 0)
        handles->first_resting = slot;
    else
        handles->slots[handles->last_resting].next = slot;
    handles->last_resting = slot;
    if (handles->resting_count < RESTING_SLOTS) {
        handles->resting_count++;
        return;
    }
    uint32_t rested = handles->first_resting;
    handles->first_resting = handles->slots[rested].next;
    push_free(handles, rested);
}

/* For a slot on no list. */
static inline void vacate(Handles *handles, uint32_t slot) {
    node_drop_handle(handles->graph, handles->slots[slot].node);
    handles->slots[slot].node = NULL;
    handles->live_count--;
    if (++handles->slots[slot].generation == 0)
        put_to_rest(handles, slot);
    else
        push_free(handles, slot);
}

bool handles_add_free_slot(Handles *handles, bk_error *error) {
    if (handles->slot_count == MAX_SLOTS)
        return FAIL(error, BK_ERROR_MEMORY,
                    "the context has 16 million live handles; release some with bk_keep");
    if (handles->slot_count == handles->slot_capacity) {
        Slot *slots = realloc(handles->slots, sizeof(Slot) * 2 * handles->slot_capacity);
        if (!slots)
            return FAIL_NO_MEMORY(error);
        handles->slots = slots;
        handles->slot_capacity *= 2;
    }
    handles->slots[handles->slot_count] = (Slot){0};
    push_free(handles, handles->slot_count++);
    return true;
}

static void rebind_slot(Handles *handles, Slot *slot, Node *node) {
    node_add_handle(node);
    node_drop_handle(handles->graph, slot->node);
    slot->node = node;
}

void handles_rebind(Handles *handles, bk_array array, Node *node) {
    Slot *own = &handles->slots[id_slot(array.id)];
    const Node *old = own->node;
    /* A loop's handles take the same few slots in turn, so the search spreads out from the last. */
    for (uint32_t step = 0, start = handles->last_alias; old != node && old->handles > 1; step++) {
        uint32_t slot = step % 2 ? start - step / 2 - 1 : start + step / 2;
        if (slot < handles->slot_count && handles->slots[slot].node == old &&
            &handles->slots[slot] != own) {
            rebind_slot(handles, &handles->slots[slot], node);
            handles->last_alias = slot;
        }
    }
    rebind_slot(handles, own, node);
}

void handles_release(Handles *handles, bk_array array) {
    uint32_t slot = id_slot(array.id);
    if (handles->slots[slot].owner != NO_OWNER)
        quit_scope(handles, slot);
    vacate(handles, slot);
}

bool handles_open_scope(Handles *handles, bk_scope *scope, bk_error *error) {
    if (handles->depth + 1 == MAX_DEPTH)
        return FAIL(error, BK_ERROR_MEMORY, "the context has 16 million open scopes");
    if (handles->depth + 1 == handles->scope_capacity) {
        Scope *scopes =
            realloc(handles->scopes, sizeof(Scope) * 2 * (size_t)handles->scope_capacity);
        if (!scopes)
            return FAIL_NO_MEMORY(error);
        handles->scopes = scopes;
        handles->scope_capacity *= 2;
    }
    uint64_t serial = handles->scopes_opened++ % LOCAL_MASK + 1;
    handles->scopes[++handles->depth] = (Scope){.serial = serial};
    scope->id = handles->context_id | serial;
    return true;
}

int handles_scope_depth(const Handles *handles, bk_scope scope) {
    int depth = handles->depth;
    while (depth > 0 && handles->scopes[depth].serial != (scope.id & LOCAL_MASK))
        depth--;
    return depth;
}

static void empty_scope(Handles *handles, Scope *scope) {
    while (scope->first_slot) {
        uint32_t slot = scope->first_slot;
        scope->first_slot = handles->slots[slot].next;
        vacate(handles, slot);
    }
}

void handles_unwind(Handles *handles, int depth, int new_depth, int count, const bk_array *spared) {
    Slot *slots = handles->slots;
    uint32_t moving = 0;
    for (int i = 0; i < count; i++) {
        uint64_t id = spared[i].id;
        uint32_t slot = id_slot(id);
        if (id_context(id) == handles->context_id && handles_find(handles, id) &&
            slots[slot].owner >= depth) {
            quit_scope(handles, slot);
            slots[slot].next = moving;
            moving = slot;
        }
    }
    for (int inner = handles->depth; inner >= depth; inner--)
        empty_scope(handles, &handles->scopes[inner]);
    handles->depth = new_depth;
    while (moving) {
        uint32_t slot = moving;
        moving = slots[slot].next;
        handles_join_scope(handles, slot, new_depth);
        slots[slot].is_kept = new_depth == depth;
    }
}
