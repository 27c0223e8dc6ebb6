/* The short way through the commonest calls, while a plain loop repeats them: transform/tape.h. */
#pragma once

#include "api/context.h"

/* The array's context, if a call in it could be recalled; or NULL. */
static inline Context *context_with_tape(bk_array array) {
    Context *context = context_find(array.id);
    return context && context->tape->state == TAPE_PLAYING && context->error.status == BK_OK &&
                   !context->assignments.owes_mark
               ? context
               : NULL;
}

typedef enum { MEMO_APPLICATION, MEMO_SLICE } MemoKind;

static inline void memo_begin(Memo *memo, MemoKind kind, uint32_t detail) {
    for (int i = 0; i < MAX_ARITY; i++)
        memo->operands[i] = NULL;
    memo->words[0] = (uint64_t)kind << 32 | detail;
    memo->count = 1;
}

/* False unless the array is a live one of the context. */
static inline bool memo_take_array(Memo *memo, int place, const Context *context, bk_array array) {
    memo->operands[place] =
        id_context(array.id) == context->id ? handles_find(&context->handles, array.id) : NULL;
    return memo->operands[place] != NULL;
}

/* Does all that the call would, if the tape knows its result. */
static inline bool recall(Context *context, const char *site, const char *name, const Memo *memo,
                          bk_array *result) {
    Node *node = context->handles.first_free ? tape_recall(context->tape, memo, site) : NULL;
    if (!node)
        return false;
    assignments_note_call(&context->assignments, name, context->handles.live_count);
    *result = handles_take_free(&context->handles, node, site, false);
    session_recalled(context->session, node);
    return true;
}
