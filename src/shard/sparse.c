/*
 * Sharded sparse matrices. A rank's interior rows use only its own part of the vector. Its border
 * rows make a second matrix over just the elements that they use, which is all that travels. No row
 * is split, so each keeps its order.
 */
#include <stdlib.h>
#include <string.h>

#include "api/sparse.h"
#include "base/dtype.h"
#include "base/numbers.h"
#include "runtime/interpret.h"
#include "shard/lowering.h"

#include "beck/linalg.h"

/* The inputs of a sharded NODE_SPARSE_MATRIX, after SHARDED_DIAGONAL. */
enum {
    INTERIOR = SHARDED_INTERIOR,
    BORDER,
    PLACES,   /* i32: each row's place in the border, or -1 */
    OUTGOING, /* i32: the elements of its own that it sends, for each rank in turn */
    ROUTES,   /* i64: a Route for each rank */
    PART_COUNT
};

typedef struct {
    int64_t sent, received; /* elements */
} Route;

/* Compressed rows that can be rewritten. */
typedef struct {
    int64_t count;
    int64_t *starts;
    int32_t *column_of;
    char *values;
} Rows;

typedef struct {
    Call *call;
    Sharding *sharding;
    bk_dtype dtype;
    bk_shape shape;
    bk_rows own_rows, own_columns;
    Rows interior, border;
    int32_t *used; /* the border's columns, in order */
    int64_t used_count, entries;
    Node *parts[PART_COUNT];
} Split;

static bool allocate_rows(const Split *split, Rows *rows, int64_t count, int64_t entries) {
    rows->starts = call_allocate(split->call, count + 1, sizeof *rows->starts);
    rows->column_of = call_allocate(split->call, entries, sizeof *rows->column_of);
    rows->values = call_allocate(split->call, entries, dtype_size(split->dtype));
    return !call_failed(split->call);
}

static Node *build_rows(const Split *split, const Rows *rows, int64_t columns) {
    return build_sparse_matrix(split->call, &(Csr){split->dtype, rows->count, columns, rows->starts,
                                                   rows->column_of, rows->values});
}

/* Rows past the number of columns have no diagonal, and with them the vector would be cut apart. */
static Node *build_diagonal(const Split *split) {
    const Rows *rows = &split->interior;
    size_t size = dtype_size(split->dtype);
    bool has_one = split->shape.dims[0] <= split->shape.dims[1];
    void *elements = NULL;
    Node *own =
        build_data(split->call, split->dtype, &BK_SHAPE(has_one ? rows->count : 0), &elements);
    if (!own || !has_one)
        return own;
    for (int64_t row = 0; row < rows->count; row++) {
        copy_element(elements, row, &(uint64_t){0}, 0, size);
        for (int64_t i = rows->starts[row]; i < rows->starts[row + 1]; i++)
            if (rows->column_of[i] == split->own_rows.first + row)
                copy_element(elements, row, rows->values, i, size);
    }
    return build_shard_of(split->call, own, &BK_SHAPE(split->shape.dims[0]));
}

static bool is_on_border(const Split *split, int64_t first, int64_t end) {
    return first < end && (split->interior.column_of[first] < split->own_columns.first ||
                           split->interior.column_of[end - 1] >= split->own_columns.end);
}

static bool allocate_border(Split *split) {
    const int64_t *starts = split->interior.starts;
    int64_t rows = 0, entries = 0;
    for (int64_t row = 0; row < split->interior.count; row++) {
        bool counts = is_on_border(split, starts[row], starts[row + 1]);
        rows += counts;
        entries += counts ? starts[row + 1] - starts[row] : 0;
    }
    return allocate_rows(split, &split->border, rows, entries);
}

/* Adds a row of the entries from `first` up to `end` of the interior, which may be `to` itself. */
static void append_row(const Split *split, Rows *to, int64_t first, int64_t end, int64_t shift) {
    int64_t next = to->starts[to->count];
    for (int64_t i = first; i < end; i++, next++) {
        uint64_t value = 0;
        copy_element(&value, 0, split->interior.values, i, dtype_size(split->dtype));
        copy_element(to->values, next, &value, 0, dtype_size(split->dtype));
        to->column_of[next] = (int32_t)(split->interior.column_of[i] - shift);
    }
    to->starts[++to->count] = next;
}

/* The interior has empty rows in the place of the border's, and up to `length`. */
static void separate_border(Split *split, int64_t length) {
    void *elements = NULL;
    if (allocate_border(split))
        split->parts[PLACES] = build_data(split->call, BK_I32, &BK_SHAPE(length), &elements);
    int32_t *places = elements;
    Rows *interior = &split->interior;
    int64_t count = interior->count, first = 0;
    interior->count = 0;
    for (int64_t row = 0; row < length && !call_failed(split->call); row++) {
        int64_t end = row < count ? interior->starts[row + 1] : first;
        bool moves = is_on_border(split, first, end);
        places[row] = moves ? (int32_t)split->border.count : -1;
        if (moves)
            append_row(split, &split->border, first, end, 0);
        append_row(split, interior, first, moves ? first : end, split->own_columns.first);
        first = end;
    }
}

static int compare_columns(const void *first, const void *second) {
    int32_t a = *(const int32_t *)first, b = *(const int32_t *)second;
    return (a > b) - (a < b);
}

static void renumber_border(Split *split) {
    int64_t entries = call_failed(split->call) ? 0 : split->border.starts[split->border.count];
    int32_t *column_of = split->border.column_of;
    int32_t *used = split->used = call_allocate(split->call, entries, sizeof *used);
    if (!used)
        return;
    memcpy(used, column_of, (size_t)entries * sizeof *used);
    qsort(used, (size_t)entries, sizeof *used, compare_columns);
    for (int64_t i = 0; i < entries; i++)
        if (i == 0 || used[i] != used[split->used_count - 1])
            used[split->used_count++] = used[i];
    for (int64_t i = 0; i < entries; i++) {
        const int32_t *found =
            bsearch(&column_of[i], used, (size_t)split->used_count, sizeof *used, compare_columns);
        column_of[i] = (int32_t)(found - used);
    }
}

typedef struct {
    int count;
    bk_message *messages; /* with room for two to each rank */
} Post;

static void add_post(const Split *split, Post *post, bk_message_kind kind, int peer, void *data,
                     int64_t bytes) {
    if (bytes > 0 && !call_failed(split->call) && check_message_size(bytes, &split->call->error))
        post->messages[post->count++] = (bk_message){kind, peer, data, (int32_t)bytes, 0};
}

static bool deliver(const Split *split, Post *post) {
    Agreement *agreement = &split->sharding->agreement;
    bk_error *error = &split->call->error;
    if (call_failed(split->call) || !agreement_reach(agreement, error))
        return false;
    messages_start(agreement, post->count, post->messages, error);
    return messages_finish(agreement, post->count, post->messages, error);
}

/* Also adds up the ranks' entries. */
static bool trade_counts(Split *split, Route *routes, Post post) {
    typedef struct {
        int64_t wanted, entries;
    } Request;
    int ranks = split->sharding->ranks;
    Request *out = call_allocate(split->call, 2 * (int64_t)ranks, sizeof *out);
    if (!out)
        return false;
    Request *in = out + ranks;
    int64_t next = 0;
    for (int peer = 0; peer < ranks; peer++) {
        int64_t end = rows_of_rank(split->shape.dims[1], peer, ranks).end;
        for (; next < split->used_count && split->used[next] < end; next++)
            out[peer].wanted++;
        out[peer].entries = split->entries;
        add_post(split, &post, BK_MESSAGE_SEND, peer, &out[peer], sizeof *out);
        add_post(split, &post, BK_MESSAGE_RECEIVE, peer, &in[peer], sizeof *in);
    }
    if (!deliver(split, &post))
        return false;
    split->entries = 0;
    for (int peer = 0; peer < ranks; peer++) {
        routes[peer] = (Route){in[peer].wanted, out[peer].wanted};
        split->entries += in[peer].entries;
    }
    return true;
}

static void trade_columns(Split *split, const Route *routes, Post post) {
    int64_t count = 0;
    for (int peer = 0; peer < split->sharding->ranks; peer++)
        count += routes[peer].sent;
    void *elements = NULL;
    split->parts[OUTGOING] = build_data(split->call, BK_I32, &BK_SHAPE(count), &elements);
    int32_t *outgoing = elements;
    const int64_t size = sizeof *outgoing;
    for (int64_t peer = 0, sent = 0, received = 0; peer < split->sharding->ranks; peer++) {
        if (routes[peer].received)
            add_post(split, &post, BK_MESSAGE_SEND, (int)peer, split->used + received,
                     routes[peer].received * size);
        if (routes[peer].sent && outgoing)
            add_post(split, &post, BK_MESSAGE_RECEIVE, (int)peer, outgoing + sent,
                     routes[peer].sent * size);
        sent += routes[peer].sent;
        received += routes[peer].received;
    }
    bool is_delivered = deliver(split, &post);
    for (int64_t i = 0; is_delivered && outgoing && i < count; i++)
        outgoing[i] -= (int32_t)split->own_columns.first;
}

static void find_routes(Split *split) {
    int ranks = split->sharding->ranks;
    void *routes = NULL;
    split->parts[ROUTES] = build_data(split->call, BK_I64, &BK_SHAPE(ranks, 2), &routes);
    Post post = {0, call_allocate(split->call, 2 * (int64_t)ranks, sizeof(bk_message))};
    if (post.messages && trade_counts(split, routes, post))
        trade_columns(split, routes, post);
}

Node *build_sharded_matrix(Call *call, Node *own, int64_t rows) {
    Sharding *sharding = sharding_of(call->context);
    int64_t count = own->shape.dims[0], columns = own->shape.dims[1];
    Split split = {call,
                   sharding,
                   own->dtype,
                   BK_SHAPE(rows, columns),
                   own_rows(sharding, rows),
                   own_rows(sharding, columns),
                   .entries = own->attributes.sparse_matrix.entries};
    int64_t length = has_blocks(sharding, &BK_SHAPE(rows)) ? round_up(count, FOLD_BLOCK) : count;
    if (!allocate_rows(&split, &split.interior, length, split.entries))
        return NULL;
    split.interior.count = count;
    call_read_csr(call, own, split.interior.starts, split.interior.column_of,
                  split.interior.values);
    split.parts[SHARDED_DIAGONAL] = build_diagonal(&split);
    separate_border(&split, length);
    renumber_border(&split);
    split.parts[INTERIOR] = build_rows(&split, &split.interior, row_count(split.own_columns));
    split.parts[BORDER] = build_rows(&split, &split.border, split.used_count);
    find_routes(&split);

    Node *matrix =
        build_node(call, NODE_SPARSE_MATRIX, own->dtype, &BK_SHAPE(0, 0), PART_COUNT, split.parts);
    if (matrix) {
        matrix->shape = split.shape;
        matrix->count = rows * columns;
        matrix->attributes.sparse_matrix.entries = split.entries;
        matrix->spread = SPREAD_SHARDED;
    }
    return matrix;
}

/* The elements that the border uses. */
static Node *trade_elements(Lowering *lowering, const Node *matrix, Node *vector) {
    Call *call = &lowering->call;
    Node *leaving = build_take(call, vector, matrix->inputs[OUTGOING], 0, BK_BOUNDS_CLAMP, TERM(0));
    char *out = add_read(lowering, leaving), *in;
    Node *arriving =
        add_arrival(lowering, vector->dtype, &BK_SHAPE(matrix->inputs[BORDER]->shape.dims[1]), &in);
    const Route *routes = arriving ? host_elements(matrix->inputs[ROUTES], &call->error) : NULL;
    int64_t size = (int64_t)dtype_size(vector->dtype);
    for (int peer = 0; routes && peer < lowering->sharding->ranks; peer++) {
        add_message(lowering, BK_MESSAGE_SEND, peer, out, routes[peer].sent * size);
        add_message(lowering, BK_MESSAGE_RECEIVE, peer, in, routes[peer].received * size);
        out += routes[peer].sent * size;
        in += routes[peer].received * size;
    }
    return arriving;
}

/* While the elements travel, the rank computes the rest of the vector or, if it has that, the
 * interior's product. */
Node *lower_sparse_product(Lowering *lowering, Node *node) {
    Call *call = &lowering->call;
    Node *matrix = node->inputs[0], *piece = lower_piece(lowering, node->inputs[1]);
    if (!piece)
        return NULL;
    bool is_pending = node_is_pending(piece), is_flat = piece->shape.rank == 1;
    Node *vector = is_pending && !is_flat ? build_node(call, NODE_RESHAPE, piece->dtype,
                                                       &BK_SHAPE(piece->count), 1, &piece)
                                          : build_flatten(call, piece);
    Node *product = build_sparse_product(call, matrix->inputs[INTERIOR], vector);
    if (!product)
        return NULL;
    bool has_border = matrix->inputs[BORDER]->shape.dims[0] > 0;
    if (is_pending || has_border)
        add_task(lowering, (Task){TASK_STORE, .node = is_pending ? piece : product});
    if (is_pending && !is_flat)
        add_task(lowering, (Task){TASK_UNWRAP, .node = vector});
    Node *used = trade_elements(lowering, matrix, vector);
    if (has_border) {
        Node *border = build_sparse_product(call, matrix->inputs[BORDER], used);
        add_task(lowering, (Task){TASK_SETTLE, .node = border});
        product =
            build_take(call, border, matrix->inputs[PLACES], 0, BK_BOUNDS_FILL, TERM(product));
    }
    end_exchange(lowering);
    return piece_of_rows(call, product, &node->shape);
}
