#include "api/ops/keys.h"
#include "base/dtype.h"
#include "base/numbers.h"
#include "shard/sharding.h"

/* Short of a block for each rank, shares are cut at a power of two that is this much smaller. */
enum { GRAINS_IN_SHARE = 4 };

static int64_t grain_of(int64_t share) {
    if (share >= FOLD_BLOCK)
        return FOLD_BLOCK;
    return max_i64(power_of_two_above(share / GRAINS_IN_SHARE + 1) / 2, 1);
}

static int64_t cut_before(int64_t rows, int rank, int ranks) {
    if (rank == ranks)
        return rows;
    int64_t share = rows / ranks, grain = grain_of(share);
    int64_t even = share * rank + rows % ranks * rank / ranks;
    return (even + grain / 2) / grain * grain;
}

bk_rows rows_of_rank(int64_t rows, int rank, int ranks) {
    return (bk_rows){cut_before(rows, rank, ranks), cut_before(rows, rank + 1, ranks)};
}

bool has_blocks(const Sharding *sharding, const bk_shape *shape) {
    return shape->rank == 1 && grain_of(shape->dims[0] / sharding->ranks) == FOLD_BLOCK;
}

/* Draws are made fastest in an array of their own, which may start anywhere in the stream. Only
 * the scalars that derive a key have a first group that is not a constant, and they have no rows.
 */
static Node *draw_again(Call *call, const Node *draws, int64_t first, const bk_shape *shape) {
    enum { SEED, STREAM, FIRST_GROUP, GROUP_BYTES = 16 };
    uint64_t start = draws->inputs[FIRST_GROUP]->bits * (GROUP_BYTES / dtype_size(draws->dtype)) +
                     (uint64_t)draws->attributes.random.skip;
    Key key = {.generator = draws->attributes.random.generator,
               .seed = draws->inputs[SEED],
               .stream = draws->inputs[STREAM],
               .offset = start + (uint64_t)first};
    return build_draw(call, &key, draws->attributes.random.distribution, draws->dtype, shape);
}

Node *slice_rows(Call *call, Node *x, bk_rows rows) {
    if (!call_failed(call) && x->kind == NODE_RANDOM && row_count(rows) > 0) {
        bk_shape shape = with_rows(x->shape, row_count(rows));
        return draw_again(call, x, rows.first * row_elements(&shape), &shape);
    }
    return build_slice_axis(call, x, 0, BK_RANGE(rows.first, rows.end));
}

Node *pad_rows(Call *call, Node *x, int64_t rows, int value) {
    if (call_failed(call))
        return NULL;
    int64_t widths[2 * BK_MAX_RANK] = {0, rows - x->shape.dims[0]};
    return widths[1] ? build_pad(call, x, BK_PAD_CONSTANT, TERM(value), 2 * x->shape.rank, widths)
                     : x;
}

Node *piece_of_rows(Call *call, Node *rows, const bk_shape *shape) {
    if (call_failed(call) || !has_blocks(sharding_of(call->context), shape))
        return rows;
    int64_t blocks = divide_up(rows->count, FOLD_BLOCK);
    if (rows->kind == NODE_RANDOM)
        return draw_again(call, rows, 0, &BK_SHAPE(blocks, FOLD_BLOCK));
    return build_reshape(call, pad_rows(call, rows, blocks * FOLD_BLOCK, 0),
                         &BK_SHAPE(blocks, FOLD_BLOCK));
}

Node *rows_of_piece(Call *call, Node *piece, const bk_shape *shape) {
    const Sharding *sharding = sharding_of(call->context);
    if (!has_blocks(sharding, shape))
        return piece;
    return slice_rows(call, build_flatten(call, piece),
                      (bk_rows){0, row_count(own_rows(sharding, shape->dims[0]))});
}

Node *build_shard_of(Call *call, Node *rows, const bk_shape *shape) {
    Node *piece = piece_of_rows(call, rows, shape);
    Node *shard = piece ? build_node(call, NODE_SHARD, piece->dtype, shape, 1, &piece) : NULL;
    if (shard)
        shard->spread = SPREAD_SHARDED;
    return shard;
}
