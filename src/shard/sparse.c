/* Splits a rank's rows of a sparse matrix, and finds what the ranks need of each other. */
#include "shard/sparse.h"

#include <stdlib.h>
#include <string.h>

#include "base/dtype.h"
#include "base/numbers.h"
#include "shard/sharding.h"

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
    int64_t unit; /* rows of the matrix in a row of its product's piece */
    bk_rows core;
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

static bool uses_other_ranks(const Split *split, int64_t first, int64_t end) {
    return first < end && (split->interior.column_of[first] < split->own_columns.first ||
                           split->interior.column_of[end - 1] >= split->own_columns.end);
}

/* The longest run of interior rows, unless that would swell the border. */
static bk_rows find_core(const Split *split) {
    const Rows *rows = &split->interior;
    bk_rows core = {0, 0};
    int64_t border = 0;
    for (int64_t row = 0, first = 0; row < rows->count; row++) {
        if (uses_other_ranks(split, rows->starts[row], rows->starts[row + 1])) {
            first = row + 1;
            border++;
        } else if (row + 1 - first > row_count(core)) {
            core = (bk_rows){first, row + 1};
        }
    }
    core = (bk_rows){round_up(core.first, split->unit), core.end / split->unit * split->unit};
    bool repays = border > 0 && rows->count - row_count(core) <=
                                    min_i64(2 * (border + split->unit), rows->count / 2);
    return repays ? core : (bk_rows){0, 0};
}

/* The row has the entries from `first` up to `end`. */
static bool is_on_border(const Split *split, int64_t row, int64_t first, int64_t end) {
    return row_count(split->core) ? row < split->core.first || row >= split->core.end
                                  : uses_other_ranks(split, first, end);
}

static bool allocate_border(Split *split) {
    const int64_t *starts = split->interior.starts;
    int64_t rows = 0, entries = 0;
    for (int64_t row = 0; row < split->interior.count; row++) {
        bool counts = is_on_border(split, row, starts[row], starts[row + 1]);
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

/* Empty rows fill out the last unit. */
static void pad_interior(Split *split) {
    Rows *rows = &split->interior;
    for (; rows->count % split->unit != 0; rows->count++)
        rows->starts[rows->count + 1] = rows->starts[rows->count];
}

/* The interior is left with empty rows in the place of the border's. */
static void separate_border(Split *split) {
    Rows *interior = &split->interior;
    split->core = find_core(split);
    void *core = NULL, *elements = NULL;
    int64_t count = interior->count, first = 0;
    bool has_places = row_count(split->core) == 0;
    split->parts[CORE] = build_data(split->call, BK_I64, &BK_SHAPE(2), &core);
    split->parts[PLACES] =
        build_data(split->call, BK_I32, &BK_SHAPE(has_places ? count : 0), &elements);
    if (!allocate_border(split))
        return;
    *(bk_rows *)core = split->core;
    int32_t *places = elements;
    interior->count = 0;
    for (int64_t row = 0; row < count; row++) {
        int64_t end = interior->starts[row + 1];
        bool moves = is_on_border(split, row, first, end);
        if (has_places)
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
    split.unit = has_blocks(sharding, &BK_SHAPE(rows)) ? FOLD_BLOCK : 1;
    if (!allocate_rows(&split, &split.interior, round_up(count, split.unit), split.entries))
        return NULL;
    split.interior.count = count;
    call_read_csr(call, own, split.interior.starts, split.interior.column_of,
                  split.interior.values);
    split.parts[SHARDED_DIAGONAL] = build_diagonal(&split);
    pad_interior(&split);
    separate_border(&split);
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
