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

/* The low byte of a memo's first word. */
enum { MEMO_APPLICATION = 1, MEMO_SLICE, MEMO_PAD };

/* Adds a byte to the first word. */
static inline void memo_describe(Memo *memo, int place, unsigned byte) {
    memo->words[0] |= (uint64_t)(byte < UINT8_MAX ? byte : UINT8_MAX) << 8 * (1 + place);
}

static inline void memo_begin(Memo *memo, int kind) {
    memo->words[0] = (uint64_t)kind;
    memo->count = 1;
    memo->arrays = 0;
}

static inline void memo_add(Memo *memo, uint64_t word) {
    memo->words[memo->count++] = word;
}

/* A handle that is not live adds a null address, which no call that succeeded has had. */
static inline void memo_add_array(Memo *memo, const Context *context, bk_array array) {
    memo->arrays |= 1U << memo->count;
    bool is_own = id_context(array.id) == context->id;
    memo_add(memo, is_own ? (uintptr_t)handles_find(&context->handles, array.id) : 0);
}

static inline void memo_add_operand(Memo *memo, const Context *context, int place,
                                    const bk_operand *operand) {
    memo_describe(memo, place, (unsigned)operand->kind);
    if (operand->kind == BK_OPERAND_ARRAY)
        memo_add_array(memo, context, operand->as.array);
    else
        memo_add(memo, operand->as.u);
}

/* Does all that the call would, if the tape knows its result. */
__attribute__((always_inline)) static inline bool
recall(Context *context, const char *site, const char *name, const Memo *memo, bk_array *result) {
    Node *node = context->handles.first_free ? tape_recall(context->tape, memo, site) : NULL;
    if (!node)
        return false;
    assignments_note_call(&context->assignments, name, context->handles.live_count);
    *result = handles_take_free(&context->handles, node, site, false);
    session_recalled(context->session, node);
    return true;
}
