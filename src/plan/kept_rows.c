#include "plan/kept_rows.h"

#include "base/numbers.h"

typedef struct {
    int first, latest; /* 1 + the passes that have needed its element at their own point, or 0 */
    bool is_kept;
} Note;

typedef struct {
    Arena *arena;
    Fusion *fusions;
    Note *notes;
    LIST(const Node *) stack;
} Keeper;

static void push_inputs(Keeper *keeper, const Node *node) {
    for (int k = 0; k < node->input_count; k++)
        if (shape_matches(&node->inputs[k]->shape, &keeper->fusions->domain.shape))
            LIST_PUSH(keeper->arena, keeper->stack, node->inputs[k]);
}

/* What merely spreads out a smaller array is in cache. */
static bool is_worth_keeping(const Keeper *keeper, const Node *node) {
    if (keeper->fusions->is_stored[node->number])
        return true;
    return node->kind == NODE_VIEW ? 2 * node->inputs[0]->count > node->count
                                   : node->kind != NODE_IOTA && node_cost(node) > 0;
}

/* Goes down from the members, as far as the first nodes that an earlier pass has had in hand. */
static void survey_pass(Keeper *keeper, int pass, bool is_last) {
    Fusion *fusion = &keeper->fusions[pass];
    for (int i = 0; i < fusion->members.count; i++) {
        const Member *member = &fusion->members.items[i];
        /* A row's totals are few, but each pack of the next pass would wait for them. */
        bool is_total = member->role != ROLE_BODY && member->is_output && !is_last;
        keeper->notes[member->node->number] = (Note){pass + 1, pass + 1, is_total};
        if (is_total)
            LIST_PUSH(keeper->arena, fusion->kept, member->node);
        if (member->role == ROLE_REDUCTION || node_is_pointwise(member->node))
            push_inputs(keeper, member->node);
    }
    while (keeper->stack.count > 0) {
        const Node *node = keeper->stack.items[--keeper->stack.count];
        Note *note = &keeper->notes[node->number];
        if (note->latest == pass + 1 || note->is_kept)
            continue;
        note->latest = pass + 1;
        note->is_kept = note->first > 0 && is_worth_keeping(keeper, node);
        note->first = note->first > 0 ? note->first : pass + 1;
        if (note->is_kept)
            LIST_PUSH(keeper->arena, keeper->fusions[note->first - 1].kept, node);
        else if (!fusion->is_stored[node->number] &&
                 (node_is_pointwise(node) || node->kind == NODE_RESHAPE))
            push_inputs(keeper, node);
    }
}

bool keep_rows(Fusion *fusions, int count, Arena *arena) {
    int node_count = 0;
    for (int pass = 0; pass < count; pass++)
        for (int i = 0; i < fusions[pass].members.count; i++)
            node_count = (int)max_i64(node_count, fusions[pass].members.items[i].node->number + 1);
    Keeper keeper = {arena, fusions, ARENA_NEW(arena, Note, node_count), {0}};
    for (int pass = 0; pass < count; pass++)
        survey_pass(&keeper, pass, pass == count - 1);

    bool keeps_any = false;
    for (int pass = 1; pass < count; pass++) {
        bool *is_stored = ARENA_NEW(arena, bool, node_count);
        bool *is_in_group = ARENA_NEW(arena, bool, node_count);
        for (int n = 0; n < node_count; n++) {
            is_in_group[n] = keeper.notes[n].is_kept && keeper.notes[n].first <= pass;
            is_stored[n] = fusions->is_stored[n] || is_in_group[n];
            keeps_any |= is_in_group[n];
        }
        fusions[pass].is_stored = is_stored;
        fusions[pass].is_in_group = is_in_group;
    }
    return keeps_any;
}
