/* Plans the moving of rows between ranks. */
#include "base/dtype.h"
#include "base/numbers.h"
#include "shard/lowering.h"

bk_rows *new_shares(Lowering *lowering) {
    return ARENA_NEW(&lowering->arena, bk_rows, lowering->sharding->ranks);
}

Shares owned_shares(Lowering *lowering, int64_t rows) {
    bk_rows *shares = new_shares(lowering);
    for (int rank = 0; rank < lowering->sharding->ranks; rank++)
        shares[rank] = rows_of_rank(rows, rank, lowering->sharding->ranks);
    return shares;
}

Shares equal_shares(Lowering *lowering, bk_rows rows) {
    bk_rows *shares = new_shares(lowering);
    for (int rank = 0; rank < lowering->sharding->ranks; rank++)
        shares[rank] = rows;
    return shares;
}

void add_task(Lowering *lowering, Task task) {
    task.round = lowering->stage;
    if (!call_failed(&lowering->call))
        LIST_PUSH(&lowering->arena, lowering->tasks, task);
}

static void add_read_into(Lowering *lowering, Node *node, void *elements) {
    if (node && node->count > 0)
        add_task(lowering, (Task){TASK_READ, .node = node,
                                  .destination = bk_into(elements, node_bytes(node))});
}

char *add_read(Lowering *lowering, Node *node) {
    char *elements = arena_allocate(&lowering->arena, node ? node_bytes(node) : 0);
    add_read_into(lowering, node, elements);
    return elements;
}

static bool check_size(Lowering *lowering, int64_t bytes) {
    return !call_failed(&lowering->call) && check_message_size(bytes, &lowering->call.error);
}

void add_message(Lowering *lowering, bk_message_kind kind, int peer, void *data, int64_t bytes) {
    if (bytes > 0 && check_size(lowering, bytes))
        add_task(lowering, (Task){TASK_MESSAGE, .message = {kind, peer, data, (int32_t)bytes, 0}});
}

Node *add_arrival(Lowering *lowering, bk_dtype dtype, const bk_shape *shape, char **elements) {
    void *memory = NULL;
    Node *node = build_data(&lowering->call, dtype, shape, &memory);
    *elements = memory;
    add_task(lowering, (Task){TASK_AWAIT, .node = node});
    return node;
}

void end_exchange(Lowering *lowering) {
    lowering->rounds = (int)max_i64(lowering->rounds, ++lowering->stage);
}

/* {0, 0} if there is none. */
static bk_rows overlap(bk_rows a, bk_rows b) {
    bk_rows both = {max_i64(a.first, b.first), min_i64(a.end, b.end)};
    return both.first < both.end ? both : (bk_rows){0, 0};
}

static int64_t row_bytes(const Node *node) {
    return row_elements(&node->shape) * (int64_t)dtype_size(node->dtype);
}

/* What `rows`, which are the `owned` ones, have of `wanted`. */
static Node *own_part(Call *call, Node *rows, bk_rows owned, bk_rows wanted) {
    bk_rows part = overlap(owned, wanted);
    int64_t first = row_count(part) ? part.first - owned.first : 0;
    return slice_rows(call, rows, (bk_rows){first, first + row_count(part)});
}

static Node *gather_rows(Lowering *lowering, Node *rows, Shares owned) {
    int ranks = lowering->sharding->ranks;
    bk_shape shape = with_rows(rows->shape, owned[ranks - 1].end);
    char *all = NULL;
    Node *whole = check_size(lowering, shape.dims[0] * row_bytes(rows))
                      ? add_arrival(lowering, rows->dtype, &shape, &all)
                      : NULL;
    if (!whole)
        return NULL;
    Gathering gathering = {all, ARENA_NEW(&lowering->arena, int32_t, ranks),
                           ARENA_NEW(&lowering->arena, int32_t, ranks)};
    for (int rank = 0; rank < ranks; rank++) {
        gathering.offsets[rank] = (int32_t)(owned[rank].first * row_bytes(rows));
        gathering.bytes[rank] = (int32_t)(row_count(owned[rank]) * row_bytes(rows));
    }
    add_read_into(lowering, rows, all + gathering.offsets[lowering->sharding->rank]);
    add_task(lowering, (Task){TASK_GATHER, .gathering = gathering});
    return whole;
}

static void send_rows(Lowering *lowering, Node *rows, bk_rows owned, Shares wanted) {
    bk_rows last = {0, 0};
    char *elements = NULL;
    for (int peer = 0; peer < lowering->sharding->ranks; peer++) {
        bk_rows part = overlap(owned, wanted[peer]);
        if (peer == lowering->sharding->rank || !row_count(part))
            continue;
        if (part.first != last.first || part.end != last.end)
            elements = add_read(lowering, own_part(&lowering->call, rows, owned, part));
        add_message(lowering, BK_MESSAGE_SEND, peer, elements, row_count(part) * row_bytes(rows));
        last = part;
    }
}

/* None of `wanted` is this rank's own. */
static Node *receive_rows(Lowering *lowering, const Node *like, Shares owned, bk_rows wanted) {
    char *elements;
    bk_shape shape = with_rows(like->shape, row_count(wanted));
    Node *halo = add_arrival(lowering, like->dtype, &shape, &elements);
    for (int peer = 0; halo && peer < lowering->sharding->ranks; peer++) {
        bk_rows part = overlap(owned[peer], wanted);
        if (row_count(part))
            add_message(lowering, BK_MESSAGE_RECEIVE, peer,
                        elements + (part.first - wanted.first) * row_bytes(like),
                        row_count(part) * row_bytes(like));
    }
    return halo;
}

static Node *trade_rows(Lowering *lowering, Node *rows, Shares owned, Shares wanted) {
    bk_rows mine = owned[lowering->sharding->rank], window = wanted[lowering->sharding->rank];
    send_rows(lowering, rows, mine, wanted);
    Node *parts[3];
    parts[0] = receive_rows(lowering, rows, owned, overlap(window, (bk_rows){0, mine.first}));
    parts[1] = own_part(&lowering->call, rows, mine, window);
    parts[2] = receive_rows(lowering, rows, owned, overlap(window, (bk_rows){mine.end, INT64_MAX}));
    return build_concatenate(&lowering->call, 0, COUNT_OF(parts), parts);
}

Node *redistribute(Lowering *lowering, Node *rows, Shares owned, Shares wanted) {
    if (call_failed(&lowering->call))
        return NULL;
    int own = lowering->sharding->rank, ranks = lowering->sharding->ranks;
    bool all_have_theirs = true, all_want_all = true;
    for (int rank = 0; rank < ranks; rank++) {
        all_have_theirs &= row_count(overlap(owned[rank], wanted[rank])) == row_count(wanted[rank]);
        all_want_all &= row_count(wanted[rank]) == owned[ranks - 1].end;
    }
    if (all_have_theirs && !all_want_all)
        return own_part(&lowering->call, rows, owned[own], wanted[own]);
    Node *result = all_want_all ? gather_rows(lowering, rows, owned)
                                : trade_rows(lowering, rows, owned, wanted);
    end_exchange(lowering);
    return result;
}
