/* Recording a launch of a user's kernel: one node for it, and one for each array that it writes. */
#include <inttypes.h>
#include <string.h>

#include "api/context.h"
#include "api/ops/build.h"
#include "base/dtype.h"

/* Far above any device's, and low enough that sums and products of them fit. */
enum { MAX_GROUP_SIZE = 1 << 20, MAX_LOCAL_BYTES = 1 << 30 };

typedef struct {
    Call call;
    const KnownKernel *known;
    KernelCall record;
    int input_count;
    Node *inputs[BK_KERNEL_MAX_ARGUMENTS];
} Launching;

static bool check_sizes(Call *call, const bk_grid *threads, const bk_grid *group) {
    if (threads->rank < 1 || threads->rank > GRID_AXES)
        call_fail(call, BK_ERROR_ARGUMENT, "a grid has 1 to 3 axes, not %d", threads->rank);
    else if (group->rank != 0 && group->rank != threads->rank)
        call_fail(call, BK_ERROR_ARGUMENT, "the grid has %d axes and the group %d", threads->rank,
                  group->rank);
    for (int axis = 0; !call_failed(call) && axis < group->rank; axis++) {
        int64_t size = group->sizes[axis];
        if (size < 1 || size > MAX_GROUP_SIZE || threads->sizes[axis] % size != 0)
            call_fail(call, BK_ERROR_ARGUMENT,
                      "%" PRId64 " threads along %c cannot form groups of %" PRId64,
                      threads->sizes[axis], "xyz"[axis], size);
    }
    return !call_failed(call);
}

/* Returns the shape of the kernel's node, which has an element for each thread. */
static bk_shape set_grid(Launching *launching, const bk_grid *threads, const bk_grid *group) {
    Grid *grid = &launching->record.grid;
    if (!check_sizes(&launching->call, threads, group))
        return BK_SCALAR_SHAPE;
    grid->rank = threads->rank;
    for (int axis = 0; axis < GRID_AXES; axis++) {
        grid->threads[axis] = axis < threads->rank ? threads->sizes[axis] : 1;
        grid->group[axis] = axis < group->rank ? group->sizes[axis] : group->rank > 0;
    }
    bk_shape shape = {threads->rank, {grid->threads[0], grid->threads[1], grid->threads[2]}};
    if (!call_check_shape(&launching->call, &shape))
        error_prefix(&launching->call.error, "the grid: ");
    return shape;
}

/* In CUDA, local memory has no parameter. */
static bool has_parameter(const Launching *launching, const bk_argument *given) {
    return given->kind != BK_ARGUMENT_LOCAL || launching->known->kernel.dialect == DIALECT_OPENCL;
}

static void check_kind(Call *call, const bk_argument *given, const Parameter *parameter) {
    static const char *const needs[] = {[PARAMETER_VALUE] = "a number: use bk_by_value",
                                        [PARAMETER_ARRAY] =
                                            "an array: use bk_in, bk_out or bk_inout",
                                        [PARAMETER_LOCAL] = "local memory: use bk_local"};
    ParameterKind kind = given->kind == BK_ARGUMENT_VALUE   ? PARAMETER_VALUE
                         : given->kind == BK_ARGUMENT_LOCAL ? PARAMETER_LOCAL
                                                            : PARAMETER_ARRAY;
    if ((unsigned)given->kind > BK_ARGUMENT_LOCAL)
        call_fail(call, BK_ERROR_ARGUMENT, "%d is no kind of argument", (int)given->kind);
    else if (parameter->kind != PARAMETER_UNKNOWN && parameter->kind != kind)
        call_fail(call, BK_ERROR_ARGUMENT, "the kernel takes %s", needs[parameter->kind]);
    else if (given->kind == BK_ARGUMENT_OUT && parameter->is_read_only)
        call_fail(call, BK_ERROR_ARGUMENT, "the kernel cannot write through a const pointer");
}

/* Signed and unsigned integers pass for each other, as they do in C. */
static void check_elements(Call *call, bk_dtype dtype, const Parameter *parameter) {
    if (call_check_dtype(call, dtype) && parameter->has_dtype &&
        (dtype_size(dtype) != dtype_size(parameter->dtype) ||
         dtype_is_float(dtype) != dtype_is_float(parameter->dtype)))
        call_fail(call, BK_ERROR_TYPE, "the kernel takes an array of %s, not of %s",
                  bk_dtype_name(parameter->dtype), bk_dtype_name(dtype));
}

static Node *build_value(Call *call, const bk_operand *operand, const Parameter *parameter) {
    Term term = call_operand(call, operand);
    if (call_failed(call))
        return NULL;
    if (term_is_scalar(&term) && !parameter->has_dtype)
        return call_fail(call, BK_ERROR_TYPE,
                         "the source does not spell out the parameter's type; give the number "
                         "one with bk_scalar");
    if (!term_is_scalar(&term) && term.node->count != 1)
        return call_fail(call, BK_ERROR_SHAPE, "an array passed by value must have one element");
    Node *value =
        build_term(call, term, parameter->has_dtype ? parameter->dtype : term.node->dtype);
    if (!value || value->kind == NODE_CONSTANT)
        return value;

    const void *element = call_fetch(call, value);
    uint64_t bits = 0;
    if (element)
        memcpy(&bits, element, dtype_size(value->dtype));
    Node *constant = build_node(call, NODE_CONSTANT, value->dtype, &BK_SCALAR_SHAPE, 0, NULL);
    if (constant)
        constant->bits = bits;
    return constant;
}

static void add_local(Launching *launching, uint64_t bytes, KernelArgument *argument) {
    if (bytes == 0 || bytes > MAX_LOCAL_BYTES) {
        call_fail(&launching->call, BK_ERROR_ARGUMENT,
                  "no device has local memory of %" PRIu64 " bytes", bytes);
        return;
    }
    argument->count = (int64_t)bytes;
    launching->record.grid.local_bytes += argument->count;
}

static void add_input(Launching *launching, Node *node, const Parameter *parameter,
                      KernelArgument *argument) {
    if (!node)
        return;
    check_elements(&launching->call, node->dtype, parameter);
    *argument = (KernelArgument){parameter->is_read_only && argument->kind == BK_ARGUMENT_INOUT
                                     ? BK_ARGUMENT_IN
                                     : argument->kind,
                                 node->dtype, node->count, launching->input_count};
    launching->inputs[launching->input_count++] = node;
}

static void add_argument(Launching *launching, const bk_argument *given,
                         const Parameter *parameter) {
    Call *call = &launching->call;
    KernelArgument *argument = &launching->record.arguments[launching->record.count++];
    argument->kind = given->kind;
    check_kind(call, given, parameter);
    if (given->kind == BK_ARGUMENT_LOCAL) {
        add_local(launching, given->operand.as.u, argument);
    } else if (given->kind == BK_ARGUMENT_VALUE) {
        add_input(launching, build_value(call, &given->operand, parameter), parameter, argument);
    } else if (given->kind != BK_ARGUMENT_OUT) {
        add_input(launching, call_array(call, given->operand.as.array), parameter, argument);
    } else if (call_check_shape(call, &given->shape)) {
        check_elements(call, given->dtype, parameter);
        argument->dtype = given->dtype;
        argument->count = shape_count(&given->shape);
    }
}

static void add_arguments(Launching *launching, int count, const bk_argument *arguments) {
    Call *call = &launching->call;
    const Signature *signature = &launching->known->signature;
    int passed = 0;
    for (int i = 0; i < count; i++)
        passed += has_parameter(launching, &arguments[i]);
    if (signature->is_known && passed != signature->count)
        call_fail(call, BK_ERROR_ARGUMENT, "the kernel takes %d argument%s, not %d",
                  signature->count, signature->count == 1 ? "" : "s", passed);

    const Parameter unknown = {0}, *next = signature->parameters;
    for (int i = 0; i < count && !call_failed(call); i++) {
        bool is_declared = signature->is_known && has_parameter(launching, &arguments[i]);
        add_argument(launching, &arguments[i], is_declared ? next++ : &unknown);
        if (call_failed(call))
            error_prefix(&call->error, "argument %d: ", i + 1);
    }
    call->operand_count = 0; /* a message gives the argument's number instead */
}

/* NULL without a failure if there are no threads. */
static Node *build_kernel(Launching *launching, const bk_shape *threads) {
    Call *call = &launching->call;
    const KernelCall *record = &launching->record;
    if (call_failed(call) || shape_count(threads) == 0)
        return NULL;
    Node *node = call_own(call, node_new_kernel(call->context->graph, record, threads,
                                                launching->input_count, launching->inputs));
    Hash key = hash_extend(launching->known->key, &record->grid, sizeof record->grid);
    key = hash_extend(key, record->arguments, (size_t)record->count * sizeof *record->arguments);
    if (node)
        memcpy(node->attributes.words, &key, sizeof key);
    return node;
}

static Node *build_result(Launching *launching, Node *kernel, int index, const bk_argument *given) {
    Call *call = &launching->call;
    const KernelArgument *argument = &launching->record.arguments[index];
    Node *base = given->kind == BK_ARGUMENT_INOUT ? launching->inputs[argument->input] : NULL;
    const bk_shape *shape = base ? &base->shape : &given->shape;
    if (kernel && argument_has_result(argument))
        return call_own(call, node_new_result(call->context->graph, kernel, index, shape));
    if (base)
        return base;
    if (argument->count > 0)
        return call_fail(call, BK_ERROR_ARGUMENT, "argument %d: there is no thread to write it",
                         index + 1);
    return build_full(call, argument->dtype, shape, TERM(0));
}

static bool wants_result(const bk_argument *given) {
    return (given->kind == BK_ARGUMENT_OUT || given->kind == BK_ARGUMENT_INOUT) && given->result;
}

static bk_status finish(Launching *launching, Node *kernel, int count,
                        const bk_argument *arguments) {
    Call *call = &launching->call;
    Node *nodes[BK_KERNEL_MAX_ARGUMENTS];
    bk_array arrays[BK_KERNEL_MAX_ARGUMENTS + 1];
    int made = 0;
    for (int i = 0; i < count && !call_failed(call); i++)
        if (wants_result(&arguments[i]))
            nodes[made++] = build_result(launching, kernel, i, &arguments[i]);
    if (made == 0)
        call_fail(call, BK_ERROR_ARGUMENT, "it has no result: use bk_out or bk_inout");

    bk_status status = call_finish_many(call, call_failed(call) ? 1 : made, nodes, arrays);
    for (int i = 0, next = 0; arguments && i < count; i++)
        if (wants_result(&arguments[i]))
            *arguments[i].result = arrays[status == BK_OK ? next++ : 0];
    return status;
}

bk_status bk_launch_at(const char *site, bk_context cx, const bk_kernel *kernel, bk_grid threads,
                       bk_grid group, int count, const bk_argument *arguments) {
    Launching launching = {.record.site = site};
    Call *call = &launching.call;
    call_begin(call, site, "launch");
    call_context(call, cx);
    if (call_check_list(call, count, arguments, "arguments") && count > BK_KERNEL_MAX_ARGUMENTS)
        call_fail(call, BK_ERROR_ARGUMENT, "a kernel takes at most %d arguments, not %d",
                  BK_KERNEL_MAX_ARGUMENTS, count);
    if (!call_failed(call))
        launching.known = catalogue_find(&call->context->kernels, kernel, &call->error);
    if (!launching.known)
        return finish(&launching, NULL, count, arguments);

    launching.record.kernel = &launching.known->kernel;
    call->name = launching.known->kernel.name;
    bk_shape shape = set_grid(&launching, &threads, &group);
    add_arguments(&launching, count, arguments);
    return finish(&launching, build_kernel(&launching, &shape), count, arguments);
}
