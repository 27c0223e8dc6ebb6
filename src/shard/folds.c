/*
 * Reductions of sharded arrays. Floats keep the order of docs/numerics.md: a block belongs to the
 * rank that has its first term, which is sent any others. The blocks' results are a sharded list in
 * turn, until they make one block, which every rank gathers and folds.
 */
#include "base/numbers.h"
#include "shard/lowering.h"

/* What some ranks have folded: this rank's rows of a list, and every rank's share of that. */
typedef struct {
    Node *rows;
    Shares shares;
} Partials;

static int64_t length_of(const Lowering *lowering, Shares shares) {
    return shares[lowering->sharding->ranks - 1].end;
}

static Fold fold_of_results(const Node *node) {
    Fold fold = node->attributes.reduce.fold;
    return fold == FOLD_DOT || fold == FOLD_CHAIN ? FOLD_SUM : fold;
}

static Node *fold_terms(Call *call, Fold fold, int count, Node *const *operands, AxisSet axes) {
    return count == 2 ? build_fold_products(call, fold, operands[0], operands[1], axes)
                      : build_fold(call, fold, operands[0], axes);
}

static int identity_of(const Node *node) {
    return node->attributes.reduce.fold == FOLD_PRODUCT;
}

/* A term that changes nothing: the identity or, for an extreme, one that is there already. */
static Term filler_for(Call *call, const Node *node, Node *piece) {
    Fold fold = node->attributes.reduce.fold;
    if (fold != FOLD_MIN && fold != FOLD_MAX)
        return TERM(identity_of(node));
    return TERM(build_slice(call, piece, 2, (const bk_range[]){BK_AT(0), BK_AT(0)}));
}

/* The pieces of long vectors are in blocks already. */
static Node *fold_pieces(Lowering *lowering, Node *node, Shares owned, AxisSet axes) {
    Call *call = &lowering->call;
    int64_t terms = row_count(owned[lowering->sharding->rank]);
    bk_shape whole = node_reduced_shape(node);
    Node *operands[2] = {0}, *is_term = NULL;
    if (terms % FOLD_BLOCK != 0) {
        Node *places =
            build_iota(call, terms < INT32_MAX / 2 ? BK_I32 : BK_I64, round_up(terms, FOLD_BLOCK));
        is_term = APPLY(call, lt, build_reshape(call, places, &BK_SHAPE(-1, FOLD_BLOCK)), terms);
    }
    for (int i = 0; i < node->input_count; i++) {
        bool is_split = shares_rows(node->inputs[i], &whole);
        operands[i] = (is_split ? lower_piece : lower_whole)(lowering, node->inputs[i]);
        if (is_term)
            operands[i] =
                APPLY(call, select, is_term, operands[i], filler_for(call, node, operands[i]));
    }
    return fold_terms(call, node->attributes.reduce.fold, node->input_count, operands, axes);
}

static Node *fold_own_rows(Lowering *lowering, Node *node, Shares owned) {
    bk_shape whole = node_reduced_shape(node);
    if (has_blocks(lowering->sharding, &whole))
        return fold_pieces(lowering, node, owned, EVERY_AXIS);
    Node *operands[2] = {0};
    for (int i = 0; i < node->input_count; i++)
        operands[i] = lower_operand(lowering, node->inputs[i], &whole, owned);
    AxisSet axes = node->attributes.reduce.axes;
    if (axis_in(axes, 0) && !row_count(owned[lowering->sharding->rank]))
        return build_full(&lowering->call, node->dtype, &BK_SHAPE(0), TERM(0));
    return fold_terms(&lowering->call, node->attributes.reduce.fold, node->input_count, operands,
                      axes);
}

/* Where order is of no account, each rank that has rows gives one total. */
static Partials fold_by_rank(Lowering *lowering, Node *node, Shares owned) {
    bk_rows *shares = new_shares(lowering);
    for (int64_t rank = 0, next = 0; rank < lowering->sharding->ranks; next = shares[rank++].end)
        shares[rank] = (bk_rows){next, next + (row_count(owned[rank]) > 0)};
    bk_shape shape = BK_SHAPE(row_count(shares[lowering->sharding->rank]), node->count);
    return (Partials){build_reshape(&lowering->call, fold_own_rows(lowering, node, owned), &shape),
                      shares};
}

/* The blocks that begin in each rank's rows, which have `per_row` terms each. */
static Shares blocks_of(Lowering *lowering, Shares owned, int64_t per_row) {
    bk_rows *blocks = new_shares(lowering);
    for (int rank = 0; rank < lowering->sharding->ranks; rank++)
        blocks[rank] = (bk_rows){divide_up(owned[rank].first * per_row, FOLD_BLOCK),
                                 divide_up(owned[rank].end * per_row, FOLD_BLOCK)};
    return blocks;
}

static Shares terms_of(Lowering *lowering, Shares blocks, int64_t term_count) {
    bk_rows *terms = new_shares(lowering);
    for (int rank = 0; rank < lowering->sharding->ranks; rank++)
        terms[rank] = (bk_rows){min_i64(blocks[rank].first * FOLD_BLOCK, term_count),
                                min_i64(blocks[rank].end * FOLD_BLOCK, term_count)};
    return terms;
}

/* From a row for each term to (blocks, terms of a block, columns). */
static Node *split_into_blocks(Call *call, Node *terms, int identity) {
    if (call_failed(call))
        return NULL;
    int64_t blocks = divide_up(terms->shape.dims[0], FOLD_BLOCK);
    int64_t length = blocks == 1 ? terms->shape.dims[0] : FOLD_BLOCK;
    return build_reshape(call, pad_rows(call, terms, blocks * length, identity),
                         &BK_SHAPE(blocks, length, row_elements(&terms->shape)));
}

static Node *fold_blocks(Lowering *lowering, Node *node, Shares blocks) {
    Call *call = &lowering->call;
    int own = lowering->sharding->rank;
    bk_shape whole = node_reduced_shape(node);
    int64_t per_row = node_term_count(node) / whole.dims[0];
    Shares terms = terms_of(lowering, blocks, node_term_count(node));
    Shares rows = covering_rows(lowering, terms, per_row);
    bk_shape shape = with_rows(whole, row_count(rows[own]));
    Node *operands[2] = {0};
    for (int i = 0; i < node->input_count; i++) {
        Node *x =
            build_broadcast(call, lower_operand(lowering, node->inputs[i], &whole, rows), &shape);
        x = cut_units(lowering, x, terms[own], per_row, node->count);
        operands[i] = split_into_blocks(call, x, identity_of(node));
    }
    return fold_terms(call, node->attributes.reduce.fold, node->input_count, operands, 1U << 1);
}

static Partials fold_by_block(Lowering *lowering, Node *node, Shares owned) {
    bk_shape whole = node_reduced_shape(node);
    Shares blocks = blocks_of(lowering, owned, node_term_count(node) / whole.dims[0]);
    Partials list = {has_blocks(lowering->sharding, &whole)
                         ? fold_pieces(lowering, node, owned, 1U << 1)
                         : fold_blocks(lowering, node, blocks),
                     blocks};
    while (length_of(lowering, list.shares) > FOLD_BLOCK) {
        /* A rank that sends nothing would otherwise start on its blocks once the others
         * are done. */
        add_read(lowering, list.rows);
        blocks = blocks_of(lowering, list.shares, 1);
        Node *terms = redistribute(lowering, list.rows, list.shares,
                                   terms_of(lowering, blocks, length_of(lowering, list.shares)));
        terms = split_into_blocks(&lowering->call, terms, identity_of(node));
        list =
            (Partials){build_fold(&lowering->call, fold_of_results(node), terms, 1U << 1), blocks};
    }
    return list;
}

Node *lower_reduction(Lowering *lowering, Node *node) {
    Call *call = &lowering->call;
    Shares owned = owned_shares(lowering, node_reduced_shape(node).dims[0]);
    if (!axis_in(node->attributes.reduce.axes, 0))
        return fold_own_rows(lowering, node, owned);

    Partials list = (is_order_free(node) ? fold_by_rank : fold_by_block)(lowering, node, owned);
    Node *all =
        redistribute(lowering, list.rows, list.shares,
                     equal_shares(lowering, (bk_rows){0, length_of(lowering, list.shares)}));
    Node *total = build_fold(call, fold_of_results(node), all, node->count == 1 ? EVERY_AXIS : 1U);
    if (total && total->shape.rank == 0)
        LIST_PUSH(&lowering->arena, lowering->tasks,
                  (Task){TASK_SETTLE, .round = lowering->stage - 1, .node = total});
    return build_reshape(call, total, &node->shape);
}
