/* Which nodes share a pass. Each is computed as late as it can be, which keeps the least alive. */
#include "base/numbers.h"
#include "ref/blocks/blocks.h"
#include "ref/blocks/reducer.h"

typedef struct {
    int depth;     /* how many passes, one needing another, must follow its own */
    int last_user; /* 0 if it has none */
} Use;

static bool reads_in_order(const Node *node) {
    return node_is_pointwise(node) || node->kind == NODE_RESHAPE || node->kind == NODE_REDUCE;
}

bool node_goes_by_blocks(const Node *node) {
    return node_is_pointwise(node) || node->kind == NODE_RESHAPE || node->kind == NODE_VIEW ||
           node->kind == NODE_IOTA || node->kind == NODE_RANDOM;
}

int64_t pass_count(const Node *node) {
    if (node->kind == NODE_REDUCE && reduces_rows(node))
        return node->count * node_term_count(node);
    return node_goes_by_blocks(node) ? node->count : 0;
}

static Use *find_uses(const Blocks *blocks, bool *is_stored) {
    Use *uses = ARENA_NEW(blocks->arena, Use, blocks->count);
    for (int n = blocks->count - 1; n >= 0; n--) {
        const Node *node = blocks->nodes[n];
        if (!node)
            continue;
        int64_t count = reads_in_order(node) ? pass_count(node) : 0;
        is_stored[n] |= !node_goes_by_blocks(node) || !uses[n].last_user;
        for (int k = 0; k < node->input_count; k++) {
            const Node *input = node->inputs[k];
            Use *use = &uses[input->number];
            bool may_share = blocks->nodes[input->number] && count > 0 && input->count == count &&
                             node_goes_by_blocks(input);
            int depth = uses[n].depth + !may_share;
            is_stored[input->number] |= !may_share || (use->last_user && use->depth != depth);
            use->depth = (int)max_i64(use->depth, depth);
            use->last_user = (int)max_i64(use->last_user, n);
        }
    }
    return uses;
}

/* The passes from `first` on are those of the node's depth. */
static void join_pass(Blocks *blocks, int first, const Node *node) {
    int64_t count = pass_count(node);
    int place = count > 0 ? first : blocks->passes.count;
    while (place < blocks->passes.count && blocks->passes.items[place].count != count)
        place++;
    if (place == blocks->passes.count)
        LIST_PUSH(blocks->arena, blocks->passes, (Pass){.count = count});
    LIST_PUSH(blocks->arena, blocks->passes.items[place].members, node->number);
}

/* A block's buffer serves again once its last user has had it. */
static void assign_slots(Blocks *blocks, const Pass *pass, Use *uses, const bool *is_stored,
                         int *spare) {
    int made = 0, spare_count = 0;
    for (int i = 0; i < pass->members.count; i++) {
        int n = pass->members.items[i];
        if (!is_stored[n])
            blocks->slots[n] = spare_count > 0 ? spare[--spare_count] : ++made;
        for (int k = 0; k < blocks->nodes[n]->input_count; k++) {
            int input = blocks->nodes[n]->inputs[k]->number;
            if (blocks->slots[input] && uses[input].last_user == n) {
                spare[spare_count++] = blocks->slots[input];
                uses[input].last_user = 0;
            }
        }
    }
}

void blocks_divide(Blocks *blocks, bool *is_stored) {
    Use *uses = find_uses(blocks, is_stored);
    IntList *by_depth = ARENA_NEW(blocks->arena, IntList, blocks->count);
    for (int n = 0; n < blocks->count; n++)
        if (blocks->nodes[n])
            LIST_PUSH(blocks->arena, by_depth[uses[n].depth], n);
    for (int depth = blocks->count - 1; depth >= 0; depth--)
        for (int i = 0, first = blocks->passes.count; i < by_depth[depth].count; i++)
            join_pass(blocks, first, blocks->nodes[by_depth[depth].items[i]]);

    int *spare = ARENA_NEW(blocks->arena, int, blocks->count);
    for (int i = 0; i < blocks->passes.count; i++)
        assign_slots(blocks, &blocks->passes.items[i], uses, is_stored, spare);
}
