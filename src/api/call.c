#include "api/call.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "api/context.h"
#include "api/handle_leaks.h"
#include "base/dtype.h"

struct Allocation {
    Allocation *next;
    max_align_t bytes[];
};

Node *call_fail(Call *call, bk_status status, const char *format, ...) {
    if (!call_failed(call)) {
        va_list arguments;
        va_start(arguments, format);
        error_set_list(&call->error, status, format, arguments);
        va_end(arguments);
    }
    return NULL;
}

static void fail_on_poison(Call *call, const char *what) {
    if (!call_failed(call))
        call->is_reported = true;
    call_fail(call, BK_ERROR_HANDLE, "the %s is the result of an operation that failed", what);
}

static bool refuse_binding(Call *call, uint64_t id, const char *what) {
    if (context_find(id))
        call_fail(call, BK_ERROR_HANDLE, "the arguments belong to different contexts");
    else if (id == STRAY_POISON)
        fail_on_poison(call, what);
    else if (!id_context(id))
        call_fail(call, BK_ERROR_HANDLE, "the %s was never given a value", what);
    else
        call_fail(call, BK_ERROR_HANDLE, "the context has been closed");
    return false;
}

inline bool call_bind(Call *call, uint64_t id, const char *what) {
    if (call->context)
        return call->context->id == id_context(id) || refuse_binding(call, id, what);
    call->context = context_find(id);
    if (!call->context)
        return refuse_binding(call, id, what);
    call->first_temporary = call->context->temporary_count;
    return true;
}

inline Node *call_resolve(Call *call, bk_array array) {
    if (!call_bind(call, array.id, "array"))
        return NULL;
    Node *node = handles_find(&call->context->handles, array.id);
    if (node)
        return node;
    if (id_is_poison(array.id))
        fail_on_poison(call, "array");
    return call_fail(call, BK_ERROR_HANDLE,
                     "the array has been released, by bk_keep, bk_leave or bk_release");
}

void call_inherit_error(Call *call) {
    if (call->context && call->context->error.status != BK_OK)
        call_fail(call, call->context->error.status, "the context holds an error");
}

typedef struct {
    Handles *handles;
    const bk_array *arrays;
} KeptHandles;

static void rebind(void *state, int i, Node *node) {
    const KeptHandles *kept = state;
    handles_rebind(kept->handles, kept->arrays[i], node);
}

bool call_end_iteration(Call *call, const char *site, int count, const bk_array *arrays) {
    Context *context = call->context;
    bk_array *live = call_allocate(call, count, sizeof *live);
    Iteration iteration = {site, 0, (Node **)call_allocate(call, count, sizeof(Node *)), rebind,
                           &(KeptHandles){&context->handles, live}};
    for (int i = 0; live && iteration.kept && i < count; i++) {
        Node *node =
            id_is_poison(arrays[i].id) ? NULL : handles_find(&context->handles, arrays[i].id);
        if (node && node->kind != NODE_SPARSE_MATRIX) {
            live[iteration.count] = arrays[i];
            iteration.kept[iteration.count++] = node;
        }
    }
    return !call_failed(call) && session_end_iteration(context->session, &iteration, &call->error);
}

/* Does what bk_keep would, for an iteration that ended with a bk_assign. */
static bool end_assigned_iteration(Call *call) {
    Assignments *assignments = &call->context->assignments;
    bk_array values[MAX_PERIOD];
    Node *missed[MAX_PERIOD];
    int missed_count = assignments_list_missed(assignments, &call->context->handles, missed);
    if (missed_count > 0)
        session_missed_iteration(call->context->session, missed_count, missed);
    assignments->owes_mark = false;
    assignments->has_marked = true;
    return call_end_iteration(call, assignments->site, assignments_list(assignments, values),
                              values);
}

/* Whether the call, which has met a handle, may record and compute. */
static bool may_proceed(Call *call) {
    if (call_failed(call))
        return false;
    if (call->context->error.status == BK_OK && call->context->has_device)
        return !call->context->assignments.owes_mark || end_assigned_iteration(call);
    call_inherit_error(call);
    call_fail(call, BK_ERROR_DEVICE, "the context could not be opened, and has no device");
    return false;
}

bool call_context(Call *call, bk_context cx) {
    return call_bind(call, cx.id, "context") && may_proceed(call);
}

Node *call_array_or_sparse(Call *call, bk_array array) {
    Node *node = call_resolve(call, array);
    bool may_rebind = node && call->context->assignments.owes_mark;
    if (!node || !may_proceed(call))
        return NULL;
    if (may_rebind)
        node = handles_find(&call->context->handles, array.id);
    if (call->operand_count < NAMED_OPERANDS)
        call->operands[call->operand_count] = node;
    call->operand_count++;
    return node;
}

Node *call_array(Call *call, bk_array array) {
    Node *node = call_array_or_sparse(call, array);
    if (node && node->kind == NODE_SPARSE_MATRIX)
        return call_fail(call, BK_ERROR_TYPE,
                         "a sparse matrix is not allowed here; convert it with bk_to_dense");
    return node;
}

Node **call_arrays(Call *call, int count, const bk_array *arrays) {
    call_check_list(call, count, arrays, "arrays");
    Node **nodes = (Node **)call_allocate(call, count, sizeof(Node *));
    for (int i = 0; arrays && i < count; i++) {
        Node *node = call_array(call, arrays[i]);
        if (nodes)
            nodes[i] = node;
    }
    return call_failed(call) ? NULL : nodes;
}

void call_take_operand(Call *call, const bk_operand *operand, Term *term) {
    if (!operand) {
        call_fail(call, BK_ERROR_ARGUMENT, "the operand is NULL");
    } else if (operand->kind == BK_OPERAND_ARRAY) {
        term->node = call_array(call, operand->as.array);
    } else if ((unsigned)operand->kind > BK_OPERAND_FLOAT) {
        call_fail(call, BK_ERROR_ARGUMENT, "%d is no kind of operand", (int)operand->kind);
    } else {
        term->scalar.kind = operand->kind;
        term->scalar.as = operand->as;
    }
}

Term call_operand(Call *call, const bk_operand *operand) {
    Term term = term_of_node(NULL);
    call_take_operand(call, operand, &term);
    return term;
}

bool call_check_list(Call *call, int count, const void *items, const char *what) {
    if (count < 0)
        call_fail(call, BK_ERROR_ARGUMENT, "the number of %s is %d", what, count);
    else if (count > 0 && !items)
        call_fail(call, BK_ERROR_ARGUMENT, "the list of %s is NULL", what);
    return !call_failed(call);
}

bool call_check_dtype(Call *call, bk_dtype dtype) {
    if ((unsigned)dtype >= DTYPE_COUNT)
        call_fail(call, BK_ERROR_TYPE, "%d is no element type", (int)dtype);
    return !call_failed(call);
}

bool call_check_shape(Call *call, const bk_shape *shape) {
    return call_check_pointer(call, shape, "the shape") && shape_check(shape, &call->error);
}

bool call_check_pointer(Call *call, const void *pointer, const char *what) {
    if (!pointer)
        call_fail(call, BK_ERROR_ARGUMENT, "%s is NULL", what);
    return !call_failed(call);
}

bool call_check_axis(Call *call, int *axis, int rank) {
    if (*axis < -rank || *axis >= rank)
        call_fail(call, BK_ERROR_SHAPE, "an array of rank %d has no axis %d", rank, *axis);
    else if (*axis < 0)
        *axis += rank;
    return !call_failed(call);
}

void *call_allocate(Call *call, int64_t count, size_t item_bytes) {
    if (call_failed(call))
        return NULL;
    size_t bytes;
    bool is_sane = !__builtin_mul_overflow(count, item_bytes, &bytes) && bytes < SIZE_MAX / 2;
    size_t words = (bytes + sizeof(uint64_t) - 1) / sizeof(uint64_t);
    if (is_sane && words <= SCRATCH_WORDS - call->scratch_used) {
        call->scratch_used += words;
        return memset(call->scratch + call->scratch_used - words, 0, bytes);
    }
    Allocation *allocation = is_sane ? calloc(1, sizeof(Allocation) + bytes) : NULL;
    if (!allocation)
        return call_own(call, NULL);
    allocation->next = call->allocations;
    call->allocations = allocation;
    return allocation->bytes;
}

static bool make_room_for_temporaries(Context *context) {
    if (context->temporary_capacity > INT_MAX / 4)
        return false;
    int capacity = 2 * context->temporary_capacity + 64;
    Node **grown =
        (Node **)realloc((void *)context->temporaries, sizeof(Node *) * (size_t)capacity);
    if (!grown)
        return false;
    context->temporaries = grown;
    context->temporary_capacity = capacity;
    return true;
}

Node *call_own(Call *call, Node *node) {
    Context *context = call->context;
    if (node && (context->temporary_count < context->temporary_capacity ||
                 make_room_for_temporaries(context)))
        return context->temporaries[context->temporary_count++] = node;
    if (node)
        node_release(context->graph, node);
    return call_fail(call, BK_ERROR_MEMORY, "out of host memory");
}

bool call_fetch_many(Call *call, int count, Node *const *nodes, const void **elements) {
    return !call_failed(call) &&
           session_fetch(call->context->session, count, nodes, elements, &call->error);
}

const void *call_fetch(Call *call, Node *node) {
    const void *elements = NULL;
    if (!call_fetch_many(call, 1, &node, &elements))
        return NULL;
    return elements ? elements : call->scratch; /* An empty array is no failure. */
}

static inline void release_temporaries(Call *call) {
    Context *context = call->context;
    while (context && context->temporary_count > call->first_temporary)
        node_release(context->graph, context->temporaries[--context->temporary_count]);
}

/* "main.c:12: add of f32 (2, 3), f32 (4): the cause". */
static void say_where(Call *call) {
    bk_error *error = &call->error;
    if (!call->name)
        return;
    error_prefix(error, call->operand_count > NAMED_OPERANDS ? ", ...: " : ": ");
    for (int i = NAMED_OPERANDS - 1; i >= 0; i--) {
        if (i >= call->operand_count)
            continue;
        const Node *operand = call->operands[i];
        error_prefix(error, "%s %s%s %s", i == 0 ? " of" : ",",
                     operand->kind == NODE_SPARSE_MATRIX ? "sparse " : "",
                     bk_dtype_name(operand->dtype), shape_text(&operand->shape).text);
    }
    error_prefix(error, "%s", call->name);
    if (call->site)
        error_prefix(error, "%s: ", call->site);
}

/* The handler runs last, on the call's own copy of the error, so it may do anything at all. */
static bk_status report(Call *call) {
    Context *context = call->context;
    if (!context) {
        say_where(call);
        if (!call->is_reported)
            default_error_handler(&call->error, NULL);
        return call->error.status;
    }
    if (context->error.status == BK_OK) {
        if (call->error.status == BK_ERROR_MEMORY)
            blame_handle_leak(context, &call->error);
        say_where(call);
        context->error = call->error;
        if (context->distributor)
            context->distributor->announce(context->distributor, &context->error);
    } else if (context->owes_report) {
        call->error = context->error;
    } else {
        return context->error.status;
    }
    context->owes_report = false;
    if (context->handler)
        context->handler(&call->error, context->handler_data);
    return call->error.status;
}

bk_status call_end(Call *call) {
    release_temporaries(call);
    while (call->allocations) {
        Allocation *allocation = call->allocations;
        call->allocations = allocation->next;
        free(allocation);
    }
    return call_failed(call) ? report(call) : BK_OK;
}

/* Inlined, so that a call with one result has no loops. */
__attribute__((always_inline)) static inline void publish(Call *call, int count,
                                                          Node *const *results, bk_array *arrays) {
    Context *context = call->context;
    assignments_note_call(&context->assignments, call->name, context->handles.live_count);
    if (context->distributor &&
        !context->distributor->admit(context->distributor,
                                     context->temporary_count - call->first_temporary,
                                     context->temporaries + call->first_temporary, &call->error))
        return;
    int made = 0;
    while (made < count && handles_add(&context->handles, results[made], call->site, false,
                                       &arrays[made], &call->error))
        made++;
    /* The runtime judges by reference counts, to which temporaries would add. */
    release_temporaries(call);
    for (int i = 0; i < count && !call_failed(call); i++)
        if (results[i]->kind != NODE_SPARSE_MATRIX)
            session_recorded(context->session, results[i], &call->error);
    while (call_failed(call) && made > 0)
        handles_release(&context->handles, arrays[--made]);
    watch_for_handle_leak(context);
}

static bk_status end_with_arrays(Call *call, int count, bk_array *arrays) {
    for (int i = 0; call_failed(call) && i < count; i++)
        arrays[i].id = call->context ? call->context->id : STRAY_POISON;
    return call_end(call);
}

bk_status call_finish_many(Call *call, int count, Node *const *results, bk_array *arrays) {
    if (!call_failed(call))
        publish(call, count, results, arrays);
    return end_with_arrays(call, count, arrays);
}

bk_array call_finish(Call *call, Node *result) {
    bk_array array = {0};
    if (!call_failed(call)) {
        if (call->context->tape->state != TAPE_IDLE)
            result = tape_follow(call->context->tape, result, call->memo);
        publish(call, 1, &result, &array);
    }
    if (call_failed(call) || call->allocations)
        end_with_arrays(call, 1, &array);
    return array;
}
