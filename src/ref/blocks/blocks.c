/* Running a pass. */
#include "ref/blocks/blocks.h"

#include "base/numbers.h"
#include "ref/blocks/reducer.h"
#include "ref/blocks/runs.h"
#include "ref/elementwise.h"
#include "ref/ref.h"

enum { CACHE_LINE = 64 };

/* The elements of a pass that are in hand. */
typedef struct {
    Blocks *blocks;
    const Pass *pass;
    int64_t first, count;
} Block;

Blocks blocks_new(Arena *arena, int count, Node *const *nodes, const void **elements) {
    return (Blocks){arena,
                    count,
                    nodes,
                    elements,
                    .loops = fastest_loops(),
                    .slots = ARENA_NEW(arena, int, count),
                    .reducers = ARENA_NEW(arena, Reducer *, count)};
}

static void *buffer_at(Blocks *blocks, int place) {
    while (blocks->buffers.count <= place)
        LIST_PUSH(blocks->arena, blocks->buffers, NULL);
    void **buffer = &blocks->buffers.items[place];
    if (!*buffer) {
        char *room = arena_allocate(blocks->arena, BLOCK_ELEMENTS * sizeof(uint64_t) + CACHE_LINE);
        *buffer = room + -(uintptr_t)room % CACHE_LINE;
    }
    return *buffer;
}

/* The first buffers are for operands that have to be spelt out. */
static void *block_of(const Block *block, const Node *node) {
    Blocks *blocks = block->blocks;
    int slot = blocks->slots[node->number];
    return slot ? buffer_at(blocks, MAX_ARITY + slot - 1)
                : element_in(blocks->elements[node->number], block->first, dtype_size(node->dtype));
}

static const void *read_operand(const Block *block, const Node *node, int k) {
    const Node *input = node->inputs[k];
    if (input->count == block->pass->count)
        return block_of(block, input);
    const void *elements = block->blocks->elements[input->number];
    void *buffer = buffer_at(block->blocks, k);
    if (input->count == 1) {
        copy_run(buffer, 1, elements, 0, block->count, dtype_size(input->dtype));
        return buffer;
    }
    bk_shape shape = node->kind == NODE_REDUCE ? node_reduced_shape(node) : node->shape;
    Strided operand = strided_broadcast(input, elements, &shape);
    return strided_read(&operand, block->first, block->count, buffer);
}

static Reducer *reducer_of(Blocks *blocks, const Node *node) {
    Reducer **reducer = &blocks->reducers[node->number];
    if (!*reducer)
        *reducer = reducer_new(blocks->arena, blocks->loops, node);
    return *reducer;
}

static void list_inputs(const Blocks *blocks, const Node *node, const void **inputs) {
    for (int k = 0; k < node->input_count && !node_is_opaque(node); k++)
        inputs[k] = blocks->elements[node->inputs[k]->number];
}

static void count_up(const Block *block, const Node *node) {
    int64_t *numbers = buffer_at(block->blocks, 0);
    for (int64_t i = 0; i < block->count; i++)
        numbers[i] = block->first + i;
    block->blocks->loops->casts[BK_I64][node->dtype]((const void *[]){numbers},
                                                     block_of(block, node), block->count);
}

static void draw(const Block *block, const Node *node) {
    uint64_t key[3];
    for (int k = 0; k < COUNT_OF(key); k++)
        memcpy(&key[k], block->blocks->elements[node->inputs[k]->number], sizeof *key);
    DrawLoop *loop = block->blocks->loops->draws[node->attributes.random.generator]
                                                [node->attributes.random.distribution][node->dtype];
    loop(key, (uint64_t)(node->attributes.random.skip + block->first), block_of(block, node),
         (int)block->count);
}

static bool look(const Block *block, const Node *node, bk_error *error) {
    const void *inputs[MAX_VIEW_INPUTS];
    list_inputs(block->blocks, node, inputs);
    if (view_by_runs(node, inputs, block->first, block->count, block_of(block, node)))
        return true;
    block->blocks->culprit = node;
    return FAIL(error, BK_ERROR_INDEX, "an index is out of range");
}

static void apply(const Block *block, const Node *node) {
    Blocks *blocks = block->blocks;
    const void *operands[MAX_ARITY] = {0};
    for (int k = 0; k < node->input_count; k++)
        operands[k] = read_operand(block, node, k);
    if (node->kind == NODE_REDUCE) {
        reducer_take(reducer_of(blocks, node), operands, block->first, block->count,
                     (void *)blocks->elements[node->number]);
        return;
    }
    void *result = block_of(block, node);
    bk_dtype from = node->inputs[0]->dtype;
    if (node->kind == NODE_ELEMENTWISE)
        blocks->loops->ops[node->attributes.elementwise.op][node->attributes.elementwise.type](
            operands, result, block->count);
    else if (node->kind == NODE_CAST)
        blocks->loops->casts[from][node->dtype](operands, result, block->count);
    else /* which copies, for a reshape */
        ref_bitcast(from, node->dtype, operands[0], result, block->count);
}

static bool compute_block(const Block *block, const Node *node, bk_error *error) {
    if (node->kind == NODE_VIEW)
        return look(block, node, error);
    if (node->kind == NODE_IOTA)
        count_up(block, node);
    else if (node->kind == NODE_RANDOM)
        draw(block, node);
    else
        apply(block, node);
    return true;
}

static bool compute_whole(Blocks *blocks, const Node *node, bk_error *error) {
    const void *inputs[MAX_VIEW_INPUTS] = {0};
    list_inputs(blocks, node, inputs);
    void *result = (void *)blocks->elements[node->number];
    if (node->count == 0)
        return true;
    if (node->kind == NODE_SPARSE_ROWS)
        blocks->loops->sparse_rows[node->dtype](node, inputs, result);
    else if (node->kind == NODE_UPDATE)
        update_by_runs(node, inputs, result);
    else if (node->kind == NODE_REDUCE && reduces_columns(node))
        reduce_columns(reducer_of(blocks, node), inputs, result);
    else
        return ref_compute(node, inputs, result, error);
    return true;
}

bool blocks_run(Blocks *blocks, const Pass *pass, bk_error *error) {
    if (pass->count == 0)
        return compute_whole(blocks, blocks->nodes[pass->members.items[0]], error);
    for (int64_t first = 0; first < pass->count; first += BLOCK_ELEMENTS) {
        Block block = {blocks, pass, first, min_i64(BLOCK_ELEMENTS, pass->count - first)};
        for (int i = 0; i < pass->members.count; i++)
            if (!compute_block(&block, blocks->nodes[pass->members.items[i]], error))
                return false;
    }
    return true;
}

bool blocks_compute(Blocks *blocks, const Node *node, bk_error *error) {
    return blocks_run(blocks, &(Pass){{&(int){node->number}, 1, 1}, pass_count(node)}, error);
}
