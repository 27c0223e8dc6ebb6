#include "ref/blocks/reducer.h"

#include "base/numbers.h"
#include "ref/folds.h"
#include "ref/strided.h"

/* Rows below SHORT_ROW are folded side by side, like columns, if there are FEWEST_COLUMNS. */
enum { SHORT_ROW = 128, FEWEST_COLUMNS = 4, MOST_COLUMNS = 512, LANE_BYTES = 64 << 10 };

struct Reducer {
    const ElementLoops *loops;
    const Node *node;
    Fold fold;
    size_t size;
    int64_t terms, blocks; /* of each element */
    uint64_t start;        /* of a lane, but for an extreme */
    void *held[2];         /* terms of a block that has come in parts */
    void *totals;          /* of the blocks, for each column in hand */

    int64_t width; /* the most columns in hand, or 0 */
    int lane_count;
    void *lanes, *buffers[2]; /* each lane is a row of the columns in hand */
};

/* Side by side: term t of column c is element t * count + c of the operands. */
typedef struct {
    Strided operands[2];
    int64_t count;
} Columns;

bool reduces_rows(const Node *node) {
    bk_shape whole = node_reduced_shape(node);
    bool has_reduced = false;
    for (int axis = 0; axis < whole.rank; axis++) {
        bool is_reduced = axis_in(node->attributes.reduce.axes, axis);
        if (whole.dims[axis] == 0 || (whole.dims[axis] > 1 && has_reduced && !is_reduced))
            return false;
        has_reduced |= is_reduced && whole.dims[axis] > 1;
    }
    return true;
}

bool reduces_columns(const Node *node) {
    return !reduces_rows(node) && node->count >= FEWEST_COLUMNS && node_term_count(node) > 0;
}

static void *new_elements(Arena *arena, const Reducer *reducer, int64_t count) {
    return arena_allocate(arena, (size_t)count * reducer->size);
}

Reducer *reducer_new(Arena *arena, const ElementLoops *loops, const Node *node) {
    Reducer *reducer = ARENA_NEW(arena, Reducer, 1);
    Fold fold = node->attributes.reduce.fold;
    int64_t terms = node_term_count(node);
    *reducer =
        (Reducer){loops,
                  node,
                  fold,
                  dtype_size(node->dtype),
                  terms,
                  divide_up(terms, FOLD_BLOCK),
                  .start = fold == FOLD_PRODUCT ? dtype_one_bits(node->dtype) : 0,
                  .lane_count = fold_is_chain(fold, node->dtype) ? 1 : fold_lanes(node->dtype)};
    bool has_rows = reduces_rows(node);
    if (!has_rows || (terms < SHORT_ROW && node->count >= FEWEST_COLUMNS)) {
        int64_t used = min_i64(reducer->lane_count, terms);
        reducer->width = min_i64(min_i64(node->count, MOST_COLUMNS),
                                 LANE_BYTES / (used * (int64_t)reducer->size));
        reducer->lanes = new_elements(arena, reducer, used * reducer->width);
    }
    reducer->totals = new_elements(arena, reducer, reducer->blocks * max_i64(reducer->width, 1));
    bool is_cut = has_rows && node->count * terms > BLOCK_ELEMENTS;
    for (int k = 0; k < node->input_count; k++) {
        reducer->held[k] = new_elements(arena, reducer, is_cut ? min_i64(terms, FOLD_BLOCK) : 0);
        reducer->buffers[k] = new_elements(arena, reducer, reducer->width);
    }
    return reducer;
}

static void combine(const Reducer *reducer, void *onto, const void *other, int64_t count) {
    reducer->loops->ops[fold_op(reducer->fold)][reducer->node->dtype]((const void *[]){onto, other},
                                                                      onto, count);
}

/* Leaves the totals of one block in the first lane. Lanes that get no term are left out, which can
 * change only the sign of a zero sum. */
static void fold_block_across(const Reducer *reducer, const Columns *columns, int64_t column,
                              int64_t width, int64_t block) {
    size_t size = reducer->size;
    int64_t first = block * FOLD_BLOCK, count = min_i64(FOLD_BLOCK, reducer->terms - first);
    bool is_extreme = reducer->fold == FOLD_MIN || reducer->fold == FOLD_MAX;
    for (int64_t t = 0; t < count; t++) {
        void *lane = element_in(reducer->lanes, (t & (reducer->lane_count - 1)) * width, size);
        const void *operands[] = {NULL, NULL, lane};
        for (int k = 0; k < reducer->node->input_count; k++)
            operands[k] = strided_read(&columns->operands[k], (first + t) * columns->count + column,
                                       width, reducer->buffers[k]);
        if (t < reducer->lane_count)
            copy_run(lane, 1, is_extreme ? operands[0] : &reducer->start, is_extreme, width, size);
        if (operands[1])
            reducer->loops->ops[OP_fma][reducer->node->dtype](operands, lane, width);
        else
            combine(reducer, lane, operands[0], width);
    }
    for (int64_t half = reducer->lane_count / 2; half > 0; half /= 2)
        if (count > half)
            combine(reducer, reducer->lanes, element_in(reducer->lanes, half * width, size),
                    min_i64(count - half, half) * width);
}

static void finish_row(const Reducer *reducer, void *totals, void *result, int64_t row) {
    uint64_t total = ref_row_total(reducer->fold, reducer->node->dtype, totals, reducer->blocks);
    copy_element(result, row, &total, 0, reducer->size);
}

static void fold_across(const Reducer *reducer, const Columns *columns, void *result) {
    size_t size = reducer->size;
    for (int64_t column = 0, width; column < columns->count; column += width) {
        width = min_i64(reducer->width, columns->count - column);
        for (int64_t block = 0; block < reducer->blocks; block++) {
            fold_block_across(reducer, columns, column, width, block);
            copy_run(element_in(reducer->totals, block, size), reducer->blocks, reducer->lanes, 1,
                     width, size);
        }
        void *results = element_in(result, column, size);
        if (reducer->blocks > 1) {
            for (int64_t i = 0; i < width; i++)
                finish_row(reducer, element_in(reducer->totals, i * reducer->blocks, size), results,
                           i);
        } else if (fold_op(reducer->fold) == OP_add) {
            memset(results, 0, (size_t)width * size);
            combine(reducer, results, reducer->totals, width);
        } else {
            memcpy(results, reducer->totals, (size_t)width * size);
        }
    }
}

void reduce_columns(Reducer *reducer, const void *const *inputs, void *result) {
    const Node *node = reducer->node;
    bk_shape whole = node_reduced_shape(node);
    Columns columns = {.count = node->count};
    for (int k = 0; k < node->input_count; k++) {
        Strided operand = strided_broadcast(node->inputs[k], inputs[k], &whole);
        columns.operands[k] = strided_move_last(&operand, ~node->attributes.reduce.axes);
    }
    fold_across(reducer, &columns, result);
}

/* These two return how many terms they have taken. */

static int64_t take_short_rows(const Reducer *reducer, const void *const *operands, int64_t first,
                               int64_t count, void *result) {
    Columns columns = {.count = count / reducer->terms};
    for (int k = 0; k < reducer->node->input_count; k++)
        columns.operands[k] = (Strided){operands[k],
                                        reducer->size,
                                        {.rank = 2, .dims = {reducer->terms, columns.count}},
                                        {1, reducer->terms}};
    fold_across(reducer, &columns, element_in(result, first / reducer->terms, reducer->size));
    return columns.count * reducer->terms;
}

static int64_t take_within_block(const Reducer *reducer, const void *const *operands, int64_t first,
                                 int64_t count, void *result) {
    size_t size = reducer->size;
    int64_t term = first % reducer->terms, block = term / FOLD_BLOCK, had = term % FOLD_BLOCK;
    int64_t length = min_i64(FOLD_BLOCK, reducer->terms - block * FOLD_BLOCK);
    count = min_i64(count, length - had);
    if (count < length) {
        for (int k = 0; k < reducer->node->input_count; k++)
            memcpy(element_in(reducer->held[k], had, size), operands[k], (size_t)count * size);
        operands = (const void *const *)reducer->held;
    }
    if (had + count < length)
        return count;
    uint64_t total = ref_block_total_by(reducer->loops, reducer->fold, reducer->node->dtype,
                                        operands[0], operands[1], length);
    copy_element(reducer->totals, block, &total, 0, size);
    if (block + 1 == reducer->blocks)
        finish_row(reducer, reducer->totals, result, first / reducer->terms);
    return count;
}

void reducer_take(Reducer *reducer, const void *const *operands, int64_t first, int64_t count,
                  void *result) {
    for (int64_t done = 0; done < count;) {
        const void *rest[2] = {0};
        for (int k = 0; k < reducer->node->input_count; k++)
            rest[k] = element_in(operands[k], done, reducer->size);
        bool has_short_rows = reducer->width > 0 && (first + done) % reducer->terms == 0 &&
                              count - done >= FEWEST_COLUMNS * reducer->terms;
        done += (has_short_rows ? take_short_rows : take_within_block)(reducer, rest, first + done,
                                                                       count - done, result);
    }
}
