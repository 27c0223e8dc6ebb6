/* Each row's `call` only picks a public function and passes the arguments to it. */
#include "functions/registry.h"

#include <math.h>

#include "base/dtype.h"
#include "functions/composite.h"

#define VARIANT(type) ((type)call.function->variant)
#define REFUSE_ARGUMENTS(...) array(refuse_at(call.site, call.function->name, call.cx, __VA_ARGS__))

static Datum array(bk_array x) {
    return (Datum){.array = x};
}

static const bk_operand *operand_or_null(const Datum *datum) {
    return datum->is_none ? NULL : &datum->operand;
}

/* As `count, pointer`. */
#define AXES(datum) (datum).axes.count, ((datum).is_none ? NULL : (datum).axes.items)

static bk_dtype dtype_of_operand(bk_operand x) {
    if (x.kind == BK_OPERAND_ARRAY)
        return bk_dtype_of(x.as.array);
    if (x.kind == BK_OPERAND_UNSIGNED && x.as.u > INT64_MAX)
        return BK_U64;
    return x.kind == BK_OPERAND_FLOAT ? BK_F64 : x.kind == BK_OPERAND_BOOL ? BK_BOOL : BK_I64;
}

static Datum call_cast(Invocation call, const Datum *a) {
    return array(bk_cast(a[0].array, VARIANT(bk_dtype)));
}

static Datum call_array(Invocation call, const Datum *a) {
    return a[1].is_none ? a[0] : array(bk_cast(a[0].array, a[1].dtype));
}

static Datum call_bitcast(Invocation call, const Datum *a) {
    return array(bk_bitcast(a[0].array, a[1].dtype));
}

static Datum call_filled(Invocation call, const Datum *a) {
    return array(bk_full(call.cx, a[1].dtype, a[0].shape, VARIANT(int)));
}

static Datum call_full(Invocation call, const Datum *a) {
    bk_dtype dtype = a[2].is_none ? dtype_of_operand(a[1].operand) : a[2].dtype;
    return array(bk_full(call.cx, dtype, a[0].shape, a[1].operand));
}

static Datum call_filled_like(Invocation call, const Datum *a) {
    return array(bk_full_like(a[0].array, VARIANT(int)));
}

static Datum call_full_like(Invocation call, const Datum *a) {
    return array(bk_full_like(a[0].array, a[1].operand));
}

static bool has_fraction(bk_operand x) {
    return x.kind == BK_OPERAND_FLOAT && x.as.f != trunc(x.as.f);
}

static Datum call_arange(Invocation call, const Datum *a) {
    bk_operand start = a[1].is_none ? BK_OPERAND(0) : a[0].operand, step = a[2].operand;
    if (!a[3].is_none && dtype_is_integer(a[3].dtype) &&
        (has_fraction(start) || has_fraction(step)))
        return REFUSE_ARGUMENTS(BK_ERROR_TYPE, "a range of integers needs a whole start and step; "
                                               "to truncate its elements write i64(arange(...))");
    bk_array range = bk_arange(call.cx, start, a[a[1].is_none ? 0 : 1].operand, step);
    return array(a[3].is_none ? range : bk_cast(range, a[3].dtype));
}

static Datum call_linspace(Invocation call, const Datum *a) {
    return array(
        bk_linspace_with(call.cx, a[4].dtype, a[0].real, a[1].real, a[2].integer, a[3].flag));
}

static Datum call_eye(Invocation call, const Datum *a) {
    const bk_shape *shape = &a[0].shape;
    if (shape->rank != 1 && shape->rank != 2)
        return REFUSE_ARGUMENTS(BK_ERROR_TYPE, "expected one or two extents, not %d", shape->rank);
    return array(bk_eye(call.cx, a[1].dtype, shape->dims[0], shape->dims[shape->rank - 1]));
}

static Datum call_random(Invocation call, const Datum *a) {
    bk_key key = bk_seed((uint64_t)a[0].integer);
    return array(bk_random(call.cx, key, VARIANT(bk_distribution), a[2].dtype, a[1].shape));
}

static Datum call_randint(Invocation call, const Datum *a) {
    bk_key key = bk_seed((uint64_t)a[0].integer);
    return array(bk_randint(call.cx, key, a[4].dtype, a[3].shape, a[1].operand, a[2].operand));
}

static Datum call_permutation(Invocation call, const Datum *a) {
    return array(bk_permutation(call.cx, bk_seed((uint64_t)a[0].integer), a[1].shape));
}

enum { ASK_SHAPE, ASK_SIZE, ASK_LENGTH, ASK_RANK, ASK_DTYPE };

static Datum call_question(Invocation call, const Datum *a) {
    bk_array x = a[0].array;
    switch (VARIANT(int)) {
    case ASK_SHAPE:
        return (Datum){.shape = bk_shape_of(x)};
    case ASK_SIZE:
        return (Datum){.integer = a[1].is_none ? bk_size(x) : bk_extent(x, a[1].axis)};
    case ASK_LENGTH:
        return (Datum){.integer = bk_extent(x, 0)};
    case ASK_RANK:
        return (Datum){.integer = bk_rank(x)};
    default:
        return (Datum){.dtype = bk_dtype_of(x)};
    }
}

static Datum call_reshape(Invocation call, const Datum *a) {
    return array(bk_reshape(a[0].array, a[1].shape));
}

static Datum call_ravel(Invocation call, const Datum *a) {
    return array(bk_flatten(a[0].array));
}

static Datum call_broadcast(Invocation call, const Datum *a) {
    return array(bk_broadcast(a[0].array, a[1].shape));
}

static Datum call_expand_dims(Invocation call, const Datum *a) {
    return array(bk_expand_dims(a[0].array, a[1].axis));
}

static Datum call_transpose(Invocation call, const Datum *a) {
    return array(a[1].is_none ? bk_transpose(a[0].array)
                              : bk_permute_at(call.site, a[0].array, AXES(a[1])));
}

static Datum call_flip(Invocation call, const Datum *a) {
    return array(bk_flip_axes_at(call.site, a[0].array, AXES(a[1])));
}

static Datum call_roll(Invocation call, const Datum *a) {
    return array(bk_roll(a[0].array, a[1].integer, a[2].axis));
}

static Datum call_pad(Invocation call, const Datum *a) {
    bk_array x = a[0].array;
    int given = a[1].widths.count, count = given == 2 ? 2 * bk_rank(x) : given;
    int64_t widths[2 * BK_MAX_RANK] = {0};
    for (int i = 0; i < count; i++)
        widths[i] = a[1].widths.items[i % given];
    const bk_operand *value = &a[3].operand;
    bool has_sides = a[2].pad_mode == BK_PAD_CONSTANT && value->kind == BK_OPERAND_ARRAY &&
                     bk_rank(value->as.array) > 0;
    return array(has_sides ? bk_pad_sides_at(call.site, x, value->as.array, count, widths)
                           : bk_pad_at(call.site, x, a[2].pad_mode, value, count, widths));
}

static Datum call_concatenate(Invocation call, const Datum *a) {
    return array(bk_concatenate_at(call.site, a[1].axis, a[0].arrays.count, a[0].arrays.items));
}

static Datum call_stack(Invocation call, const Datum *a) {
    return array(bk_stack_at(call.site, a[1].axis, a[0].arrays.count, a[0].arrays.items));
}

static Datum call_diagonal(Invocation call, const Datum *a) {
    return array(bk_diagonal(a[0].array));
}

static Datum call_take(Invocation call, const Datum *a) {
    return array(bk_take_with(a[0].array, a[1].array, a[2].axis, a[3].bounds, a[4].operand));
}

static Datum call_take_along(Invocation call, const Datum *a) {
    return array(
        bk_take_along_axis_with(a[0].array, a[1].array, a[2].axis, a[3].bounds, a[4].operand));
}

static Datum call_scatter(Invocation call, const Datum *a) {
    return array(bk_put_with(a[0].array, a[2].operand, a[1].array, a[3].axis, VARIANT(bk_combine),
                             a[4].bounds));
}

static Datum call_flatnonzero(Invocation call, const Datum *a) {
    return array(bk_nonzero(a[0].array));
}

static Datum call_nonzero(Invocation call, const Datum *a) {
    Datum positions = {.tuple = {.count = bk_rank(a[0].array)}};
    bk_nonzero_axes(a[0].array, positions.tuple.items);
    return positions;
}

/* How floats are raised to small whole powers. */
enum { BY_PRODUCTS, BY_POW };

static Datum call_power(Invocation call, const Datum *a) {
    bk_operand base = a[0].operand, n = a[1].operand;
    bool is_pow = VARIANT(int) == BY_POW &&
                  (dtype_is_float(dtype_of_operand(base)) || dtype_is_float(dtype_of_operand(n)));
    return array(is_pow ? bk_pow(base, n) : bk_power(base, n));
}

static Datum call_square(Invocation call, const Datum *a) {
    return array(bk_square(a[0].array));
}

static Datum call_clip(Invocation call, const Datum *a) {
    return array(bk_clip_at(call.site, a[0].array, operand_or_null(&a[1]), operand_or_null(&a[2])));
}

static Datum call_select(Invocation call, const Datum *a) {
    return array(bk_select(a[0].operand, a[1].operand, a[2].operand));
}

static Datum call_left_shift(Invocation call, const Datum *a) {
    return array(bk_left_shift(a[0].operand, a[1].operand));
}

static Datum call_right_shift(Invocation call, const Datum *a) {
    return array(bk_right_shift(a[0].operand, a[1].operand));
}

static Datum call_bit_count(Invocation call, const Datum *a) {
    return array(bk_bitwise_count(a[0].array));
}

static Datum call_reduce(Invocation call, const Datum *a) {
    return array(bk_reduce_at(call.site, VARIANT(bk_reduction), a[0].array, a[2].flag, AXES(a[1])));
}

static Datum call_var(Invocation call, const Datum *a) {
    return array(bk_variance_at(call.site, a[0].array, a[3].real, a[2].flag, AXES(a[1])));
}

static Datum call_std(Invocation call, const Datum *a) {
    return array(bk_std_at(call.site, a[0].array, a[3].real, a[2].flag, AXES(a[1])));
}

static Datum call_norm(Invocation call, const Datum *a) {
    return array(a[1].is_none
                     ? bk_reduce_at(call.site, BK_NORM, a[0].array, a[3].flag, AXES(a[2]))
                     : bk_norm_at(call.site, a[0].array, a[1].real, a[3].flag, AXES(a[2])));
}

static Datum call_scan(Invocation call, const Datum *a) {
    return array(bk_scan(VARIANT(bk_reduction), a[0].array, a[1].axis));
}

static Datum call_sort(Invocation call, const Datum *a) {
    return array(bk_sort_with(a[0].array, a[1].axis, a[2].flag ? BK_DESCENDING : BK_ASCENDING));
}

static Datum call_argsort(Invocation call, const Datum *a) {
    return array(bk_argsort_with(a[0].array, a[1].axis, a[2].flag ? BK_DESCENDING : BK_ASCENDING));
}

static Datum call_quantile(Invocation call, const Datum *a) {
    return array(bk_quantile(a[0].array, a[1].operand, a[2].axis));
}

static Datum call_median(Invocation call, const Datum *a) {
    return array(bk_median(a[0].array, a[1].axis));
}

static Datum call_bincount(Invocation call, const Datum *a) {
    return array(bk_bincount_all(a[0].array, a[1].operand, a[2].integer));
}

static Datum call_matmul(Invocation call, const Datum *a) {
    return array(bk_matmul(a[0].array, a[1].array));
}

static Datum call_dot(Invocation call, const Datum *a) {
    return array(bk_contract(a[0].array, a[1].array));
}

static Datum call_vdot(Invocation call, const Datum *a) {
    return array(bk_dot(a[0].array, a[1].array));
}

static Datum call_outer(Invocation call, const Datum *a) {
    return array(bk_outer(a[0].array, a[1].array));
}

/* clang-format off */
#define P(kind_name, ...) {.kind = KIND_##kind_name, .name = __VA_ARGS__}
#define OR(value)   .otherwise = (value)
#define OR_NONE     OR(DEFAULT_NONE)
#define LOOSE       .is_loose = true
#define DISCRETE    .is_discrete = true
#define LATE        .fails_late = true

/* The parameters that several functions have. */
#define X           P(ARRAY, "x")
#define X_DISCRETE  P(ARRAY, "x", DISCRETE)
#define X_ASKED     P(MATRIX, "x", DISCRETE)
#define SHAPE       P(SHAPE, "shape", LOOSE)
#define SEED        P(SEED, "seed")
#define TYPE(dtype) P(DTYPE, "dtype", OR(dtype))
#define ALONG(axis) P(FLAT_AXIS, "axis", OR(axis))
#define OVER        P(AXES, "axis", OR_NONE, LOOSE), P(FLAG, "keepdims")
#define INDICES     P(ARRAY, "indices", DISCRETE, LATE)
#define TAKEN       INDICES, ALONG(BK_FLAT), P(BOUNDS, "mode"), P(OPERAND, "fill_value")
#define SCATTERED   INDICES, P(OPERAND, "values"), P(AXIS, "axis"), P(BOUNDS, "mode")
#define RAISED      P(OPERAND, "x1"), P(OPERAND, "x2", LATE)
#define SHIFTED     P(OPERAND, "x1", DISCRETE), P(OPERAND, "x2", DISCRETE)

const ArrayFunction array_functions[] = {
#define DTYPE(id, type_class, size, digits, bits, name, ...) \
    {name,              call_cast,        id,            KIND_ARRAY, 1, \
        {P(ARRAY, "x", .is_discrete = CLASS_##type_class != CLASS_FLOAT)}},
#include "base/dtype_table.h"
#undef DTYPE
    {"array",           call_array,       0,             KIND_ARRAY, 1,
        {X_DISCRETE, TYPE(DEFAULT_NONE)}},
    {"astype",          call_array,       0,             KIND_ARRAY, 2,
        {X_DISCRETE, P(DTYPE, "dtype")}},
    {"bitcast",         call_bitcast,     0,             KIND_ARRAY, 2,
        {X_DISCRETE, P(DTYPE, "dtype")}},

    {"zeros",           call_filled,      0,             KIND_ARRAY, 1, {SHAPE, TYPE(BK_F64)}},
    {"ones",            call_filled,      1,             KIND_ARRAY, 1, {SHAPE, TYPE(BK_F64)}},
    {"full",            call_full,        0,             KIND_ARRAY, 2,
        {P(SHAPE, "shape"), P(OPERAND, "fill_value"), TYPE(DEFAULT_NONE)}},
    {"zeros_like",      call_filled_like, 0,             KIND_ARRAY, 1, {X_DISCRETE}},
    {"ones_like",       call_filled_like, 1,             KIND_ARRAY, 1, {X_DISCRETE}},
    {"full_like",       call_full_like,   0,             KIND_ARRAY, 2,
        {X_DISCRETE, P(OPERAND, "fill_value")}},
    {"arange",          call_arange,      0,             KIND_ARRAY, 1,
        {P(NUMBER, "start"), P(NUMBER, "stop", OR_NONE), P(NUMBER, "step", OR(1)),
         TYPE(DEFAULT_NONE)}},
    {"linspace",        call_linspace,    0,             KIND_ARRAY, 3,
        {P(REAL, "start"), P(REAL, "stop"), P(INTEGER, "num"), P(FLAG, "endpoint", OR(true)),
         TYPE(BK_F64)}},
    {"eye",             call_eye,         0,             KIND_ARRAY, 1, {SHAPE, TYPE(BK_F64)}},

    {"uniform",         call_random,      BK_UNIFORM,    KIND_ARRAY, 2,
        {SEED, SHAPE, TYPE(BK_F64)}},
    {"normal",          call_random,      BK_NORMAL,     KIND_ARRAY, 2,
        {SEED, SHAPE, TYPE(BK_F64)}},
    {"random_bits",     call_random,      BK_BITS,       KIND_ARRAY, 2,
        {SEED, SHAPE, TYPE(BK_U32)}},
    {"randint",         call_randint,     0,             KIND_ARRAY, 4,
        {SEED, P(BOUND, "low"), P(BOUND, "high"), SHAPE, TYPE(BK_I64)}},
    {"permutation",     call_permutation, 0,             KIND_ARRAY, 2, {SEED, SHAPE}},

    {"shape",           call_question,    ASK_SHAPE,     KIND_SHAPE, 1, {X_ASKED}},
    {"size",            call_question,    ASK_SIZE,      KIND_INTEGER, 1,
        {X_ASKED, P(AXIS, "axis", OR_NONE)}},
    {"len",             call_question,    ASK_LENGTH,    KIND_INTEGER, 1, {X_ASKED}},
    {"ndim",            call_question,    ASK_RANK,      KIND_INTEGER, 1, {X_ASKED}},
    {"dtype",           call_question,    ASK_DTYPE,     KIND_DTYPE, 1, {X_ASKED}},

    {"reshape",         call_reshape,     0,             KIND_ARRAY, 2, {X, SHAPE}},
    {"ravel",           call_ravel,       0,             KIND_ARRAY, 1, {X}},
    {"broadcast_to",    call_broadcast,   0,             KIND_ARRAY, 2, {X, SHAPE}},
    {"expand_dims",     call_expand_dims, 0,             KIND_ARRAY, 2, {X, P(AXIS, "axis")}},
    {"transpose",       call_transpose,   0,             KIND_ARRAY, 1,
        {X, P(AXES, "axes", OR_NONE, LOOSE)}},
    {"flip",            call_flip,        0,             KIND_ARRAY, 1,
        {X, P(AXES, "axis", OR_NONE, LOOSE)}},
    {"roll",            call_roll,        0,             KIND_ARRAY, 2,
        {X, P(INTEGER, "shift"), ALONG(BK_FLAT)}},
    {"pad",             call_pad,         0,             KIND_ARRAY, 2,
        {X, P(WIDTHS, "pad_width"), P(PAD_MODE, "mode"), P(OPERAND, "constant_values")}},
    {"concatenate",     call_concatenate, 0,             KIND_ARRAY, 1,
        {P(ARRAYS, "arrays", LOOSE), ALONG(0)}},
    {"stack",           call_stack,       0,             KIND_ARRAY, 1,
        {P(ARRAYS, "arrays", LOOSE), P(AXIS, "axis")}},
    {"diagonal",        call_diagonal,    0,             KIND_ARRAY, 1, {P(MATRIX, "x")}},
    {"take",            call_take,        0,             KIND_ARRAY, 2, {X, TAKEN}},
    {"take_along_axis", call_take_along,  0,             KIND_ARRAY, 3, {X, TAKEN}},
    {"scatter",         call_scatter,     BK_REPLACE,    KIND_ARRAY, 3, {X, SCATTERED}},
    {"scatter_add",     call_scatter,     BK_ACCUMULATE, KIND_ARRAY, 3, {X, SCATTERED}},
    {"flatnonzero",     call_flatnonzero, 0,             KIND_ARRAY, 1, {X_DISCRETE}},
    {"nonzero",         call_nonzero,     0,             KIND_TUPLE, 1, {X_DISCRETE}},

    {"**",              call_power,       BY_PRODUCTS,   KIND_ARRAY, 2, {RAISED}},
    {"power",           call_power,       BY_POW,        KIND_ARRAY, 2, {RAISED}},
    {"square",          call_square,      0,             KIND_ARRAY, 1, {X}},
    {"clip",            call_clip,        0,             KIND_ARRAY, 1,
        {X, P(OPERAND, "min", OR_NONE), P(OPERAND, "max", OR_NONE)}},
    {"select",          call_select,      0,             KIND_ARRAY, 3,
        {P(OPERAND, "condition", DISCRETE), P(OPERAND, "a"), P(OPERAND, "b")}},
    {"left_shift",      call_left_shift,  0,             KIND_ARRAY, 2, {SHIFTED}},
    {"right_shift",     call_right_shift, 0,             KIND_ARRAY, 2, {SHIFTED}},
    {"bitwise_count",   call_bit_count,   0,             KIND_ARRAY, 1, {X_DISCRETE}},

    {"sum",             call_reduce,      BK_SUM,        KIND_ARRAY, 1, {X, OVER}},
    {"prod",            call_reduce,      BK_PRODUCT,    KIND_ARRAY, 1, {X, OVER}},
    {"min",             call_reduce,      BK_MIN,        KIND_ARRAY, 1, {X, OVER}},
    {"max",             call_reduce,      BK_MAX,        KIND_ARRAY, 1, {X, OVER}},
    {"argmin",          call_reduce,      BK_ARGMIN,     KIND_ARRAY, 1, {X_DISCRETE, OVER}},
    {"argmax",          call_reduce,      BK_ARGMAX,     KIND_ARRAY, 1, {X_DISCRETE, OVER}},
    {"any",             call_reduce,      BK_ANY,        KIND_ARRAY, 1, {X_DISCRETE, OVER}},
    {"all",             call_reduce,      BK_EVERY,      KIND_ARRAY, 1, {X_DISCRETE, OVER}},
    {"mean",            call_reduce,      BK_MEAN,       KIND_ARRAY, 1, {X, OVER}},
    {"var",             call_var,         0,             KIND_ARRAY, 1, {X, OVER, P(REAL, "ddof")}},
    {"std",             call_std,         0,             KIND_ARRAY, 1, {X, OVER, P(REAL, "ddof")}},
    {"norm",            call_norm,        0,             KIND_ARRAY, 1,
        {X, P(ORDER, "ord", OR_NONE), P(AXES, "axis", OR_NONE), P(FLAG, "keepdims")}},

    {"cumsum",          call_scan,        BK_SUM,        KIND_ARRAY, 1, {X, ALONG(BK_FLAT)}},
    {"cumprod",         call_scan,        BK_PRODUCT,    KIND_ARRAY, 1, {X, ALONG(BK_FLAT)}},
    {"cummin",          call_scan,        BK_MIN,        KIND_ARRAY, 1, {X, ALONG(BK_FLAT)}},
    {"cummax",          call_scan,        BK_MAX,        KIND_ARRAY, 1, {X, ALONG(BK_FLAT)}},
    {"sort",            call_sort,        0,             KIND_ARRAY, 1,
        {X, ALONG(-1), P(FLAG, "descending")}},
    {"argsort",         call_argsort,     0,             KIND_ARRAY, 1,
        {X_DISCRETE, ALONG(-1), P(FLAG, "descending")}},
    {"quantile",        call_quantile,    0,             KIND_ARRAY, 2,
        {X, P(OPERAND, "q"), ALONG(BK_FLAT)}},
    {"median",          call_median,      0,             KIND_ARRAY, 1, {X, ALONG(BK_FLAT)}},
    {"bincount",        call_bincount,    0,             KIND_ARRAY, 1,
        {P(ARRAY, "x", DISCRETE, LATE), P(OPERAND, "weights", OR(1)), P(INTEGER, "minlength")}},

    {"matmul",          call_matmul,      0,             KIND_ARRAY, 2,
        {P(MATRIX, "a"), P(ARRAY, "b")}},
    {"dot",             call_dot,         0,             KIND_ARRAY, 2,
        {P(MATRIX, "a"), P(ARRAY, "b")}},
    {"vdot",            call_vdot,        0,             KIND_ARRAY, 2,
        {P(ARRAY, "a"), P(ARRAY, "b")}},
    {"outer",           call_outer,       0,             KIND_ARRAY, 2,
        {P(ARRAY, "a"), P(ARRAY, "b")}},
    {0},
};
/* clang-format on */

const char *const pad_mode_names[] = {[BK_PAD_CONSTANT] = "constant",
                                      [BK_PAD_EDGE] = "edge",
                                      [BK_PAD_REFLECT] = "reflect",
                                      [BK_PAD_WRAP] = "wrap",
                                      NULL};
const char *const bounds_names[] = {[BK_BOUNDS_ERROR] = "raise",
                                    [BK_BOUNDS_CLAMP] = "clip",
                                    [BK_BOUNDS_WRAP] = "wrap",
                                    [BK_BOUNDS_FILL] = "fill",
                                    NULL};

int parameter_count(const ArrayFunction *function) {
    int count = 0;
    while (count < MAX_PARAMETERS && function->parameters[count].name)
        count++;
    return count;
}

Datum parameter_default(const FunctionParameter *parameter) {
    int value = parameter->otherwise;
    if (value == DEFAULT_NONE)
        return (Datum){.is_none = true, .axis = parameter->kind == KIND_FLAT_AXIS ? BK_FLAT : 0};
    switch (parameter->kind) {
    case KIND_OPERAND:
    case KIND_NUMBER:
        return (Datum){.operand = BK_OPERAND(value)};
    case KIND_REAL:
        return (Datum){.real = value};
    case KIND_FLAG:
        return (Datum){.flag = value};
    case KIND_AXIS:
    case KIND_FLAT_AXIS:
        return (Datum){.axis = value};
    case KIND_DTYPE:
        return (Datum){.dtype = (bk_dtype)value};
    case KIND_PAD_MODE:
        return (Datum){.pad_mode = (bk_pad_mode)value};
    case KIND_BOUNDS:
        return (Datum){.bounds = (bk_bounds)value};
    default:
        return (Datum){.integer = value};
    }
}
