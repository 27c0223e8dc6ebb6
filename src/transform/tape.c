#include "transform/tape.h"

enum { NO_CALL = INT32_MAX };

void tape_drop(Tape *tape) {
    while (tape->slots.count > 0) {
        const TapeSlot *slot = &tape->slots.items[--tape->slots.count];
        if (slot->is_own)
            node_release(tape->graph, slot->node);
    }
    tape->state = TAPE_IDLE;
    tape->next = tape->end = NULL;
}

void tape_free(Tape *tape) {
    tape_drop(tape);
    arena_free(&tape->arena);
}

void tape_listen(Tape *tape) {
    tape_drop(tape);
    tape->state = TAPE_LISTENING;
    tape->heard_count = 0;
}

typedef struct {
    Tape *tape;
    const MatchList *matches;
    Node *const *states;
    int edge_count;
} Cut;

/* A constant that the trips have in common is no number of theirs, but an array like any other. */
static void add_slot(Cut *cut, const Match *match) {
    Tape *tape = cut->tape;
    const Node *model = match->node;
    Node *node =
        match->role >= MATCHED_STATE ? cut->states[match->role - MATCHED_STATE] : match->node;
    LIST_PUSH(&tape->arena, tape->slots, (TapeSlot){.node = node, .first_call = NO_CALL});
    if (match->role != MATCHED_OPERATION &&
        (match->role != MATCHED_NUMBER || model == match->earlier))
        return;

    int *places = ARENA_NEW(&tape->arena, int, model->input_count);
    Node *inputs[MAX_VIEW_INPUTS];
    for (int k = 0; k < model->input_count; k++) {
        places[k] = model->inputs[k]->number;
        inputs[k] = tape->slots.items[places[k]].node;
    }
    cut->edge_count += model->input_count;
    Node *copy = node_clone(tape->graph, model, inputs);
    if (!copy)
        arena_give_up(&tape->arena);
    if (copy->kind == NODE_CONSTANT)
        copy->bits = model->bits;
    tape->slots.items[tape->slots.count - 1] =
        (TapeSlot){.node = copy, .is_own = true, .first_call = NO_CALL, .inputs = places};
}

static void add_call(Tape *tape, const Node *heard, int64_t serial) {
    TapeCall call = {0};
    if (heard->serial == serial && heard->visit == tape->graph->visit &&
        tape->slots.items[heard->number].is_own) {
        TapeSlot *slot = &tape->slots.items[heard->number];
        call = (TapeCall){.node = slot->node, .slot = heard->number};
        slot->first_call = slot->first_call == NO_CALL ? tape->calls.count : slot->first_call;
    }
    LIST_PUSH(&tape->arena, tape->calls, call);
}

static bool cut_in_arena(void *state, bk_error *error) {
    (void)error;
    Cut *cut = state;
    Tape *tape = cut->tape;
    for (int i = 0; i < cut->matches->count; i++)
        add_slot(cut, &cut->matches->items[i]);
    for (int i = 0; i < tape->heard_count; i++)
        add_call(tape, tape->heard[i].node, tape->heard[i].serial);
    for (int i = tape->slots.count - 1; i >= 0; i--) {
        const TapeSlot *slot = &tape->slots.items[i];
        for (int k = 0; slot->is_own && k < slot->node->input_count; k++)
            if (tape->slots.items[slot->inputs[k]].first_call > slot->first_call)
                tape->slots.items[slot->inputs[k]].first_call = slot->first_call;
    }
    tape->stack = ARENA_NEW(&tape->arena, TapePair, cut->edge_count + 1);
    return tape->calls.count > 0;
}

void tape_cut(Tape *tape, Graph *graph, const MatchList *matches, Node *const *states) {
    tape->graph = graph;
    arena_reset(&tape->arena);
    tape->calls.items = NULL;
    tape->slots.items = NULL;
    tape->calls.count = tape->calls.capacity = tape->slots.capacity = 0;
    if (!arena_run(&tape->arena, cut_in_arena, &(Cut){tape, matches, states, 0}, &(bk_error){0})) {
        tape_drop(tape);
        return;
    }
    tape->state = TAPE_PLAYING;
    tape->next = tape->calls.items;
    tape->end = tape->next + tape->calls.count;
}

/* Gives a node of the tape the numbers of another, if they differ in nothing else. */
static bool take_numbers(Node *own, const Node *node) {
    if (node->dtype != own->dtype || node->site != own->site ||
        !shape_equal(&node->shape, &own->shape) || !is_same_operation(node, own))
        return false;
    if (node->kind == NODE_CONSTANT)
        own->bits = node->bits;
    for (int axis = 0; node_has_view(node) && axis < node->inputs[0]->shape.rank; axis++)
        own->view->coordinates[axis].start = node->view->coordinates[axis].start;
    return true;
}

static bool are_equal_constants(const Node *a, const Node *b) {
    return a->kind == NODE_CONSTANT && b->kind == NODE_CONSTANT && a->dtype == b->dtype &&
           a->bits == b->bits;
}

/* Makes the next call's node equal to `result`, by changing only what no earlier call has given.
 * Clears `memo` if that rests on the value of a number which an earlier call may change. */
static bool adopt(Tape *tape, const Node *result, const Memo **memo) {
    int call = (int)(tape->next - tape->calls.items), depth = 0;
    uint64_t visit = ++tape->visit;
    tape->has_taken_numbers = true;
    for (tape->stack[depth++] = (TapePair){result, tape->next->slot}; depth > 0;) {
        TapePair pair = tape->stack[--depth];
        TapeSlot *slot = &tape->slots.items[pair.slot];
        if (is_same_array(pair.node, slot->node) ||
            (slot->visit == visit && slot->counterpart == pair.node))
            continue;
        bool is_settled = !slot->is_own || slot->first_call < call || slot->visit == visit;
        if (is_settled && are_equal_constants(pair.node, slot->node)) {
            *memo = NULL;
            continue;
        }
        if (is_settled || !take_numbers(slot->node, pair.node))
            return false;
        slot->visit = visit;
        slot->counterpart = pair.node;
        for (int k = 0; k < pair.node->input_count; k++)
            tape->stack[depth++] = (TapePair){pair.node->inputs[k], slot->inputs[k]};
    }
    return true;
}

/* Any other node may be freed, and its address come back as another's. */
static bool has_lasting_operands(const Memo *memo, const Node *own) {
    for (int i = 0; i < memo->count; i++) {
        bool is_held = !(memo->arrays >> i & 1U);
        for (int k = 0; k < own->input_count; k++)
            is_held |= (uintptr_t)own->inputs[k] == memo->words[i];
        if (!is_held)
            return false;
    }
    return true;
}

Node *tape_follow(Tape *tape, Node *result, const Memo *memo) {
    if (tape->state == TAPE_IDLE || !node_is_pending(result) || node_is_constant_expression(result))
        return result;
    if (tape->state == TAPE_LISTENING && tape->heard_count < MAX_MATCHES) {
        tape->heard[tape->heard_count].node = result;
        tape->heard[tape->heard_count++].serial = result->serial;
        return result;
    }
    if (tape->next == tape->end || (tape->next->node && !adopt(tape, result, &memo))) {
        tape_drop(tape);
        return result;
    }
    TapeCall *call = tape->next++;
    if (!call->node)
        return result;
    call->memo.words[0] = 0;
    if (memo && has_lasting_operands(memo, call->node))
        call->memo = *memo;
    return call->node;
}

int64_t tape_references(const Tape *tape) {
    int64_t references = 0;
    for (int i = 0; i < tape->slots.count; i++)
        references += tape->slots.items[i].is_own ? tape->slots.items[i].node->references : 0;
    return references;
}
