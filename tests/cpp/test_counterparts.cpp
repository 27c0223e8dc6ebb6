/* Whatever formulas can do, C and C++ can do, with the same bits. test_cpp_api covers the ops. */
#include <cmath>
#include <set>

#include "support.hpp"

extern "C" {
#include "functions/registry.h"
}

using beck::Array;

namespace {

struct Comparison {
    bk_context cx;
    Array x = reshape(beck::from(cx, std::vector<double>{3, -1, 0, 4, -5, 2}), {2, 3});
    Array v = beck::from(cx, std::vector<double>{0.3, -2.7, 1.1});
    Array i = beck::from(cx, std::vector<int>{2, 0, 1});
    std::set<std::string> covered{};

    /* The text starts with the name of its function. */
    void same(const std::string &text, bk_array in_c, const Array &in_cpp) {
        beck::check(cx);
        std::uint64_t expected = beck::formula(cx, "(x, v, i) -> " + text, x, v, i).hash();
        if (bk_hash(in_c) != expected || in_cpp.hash() != expected)
            fail_with("%s differs in %s", text.c_str(), in_cpp.hash() == expected ? "C" : "C++");
        covered.insert(text.substr(0, text.find('(')));
    }

    void same_number(const std::string &text, std::int64_t in_c, std::int64_t in_cpp) {
        same(text, bk_scalar(cx, BK_I64, in_c), beck::scalar(cx, BK_I64, in_cpp));
    }

    void making();
    void shaping();
    void computing();
};

void Comparison::making() {
    for (int type = 0; const char *name = bk_dtype_name(bk_dtype(type)); type++)
        same(std::string(name) + "(x)", bk_cast(x, bk_dtype(type)), cast(x, bk_dtype(type)));
    same("array(x, f32)", bk_cast(x, BK_F32), cast(x, BK_F32));
    same("astype(x, i32)", bk_cast(x, BK_I32), cast(x, BK_I32));
    same("bitcast(x, u64)", bk_bitcast(x, BK_U64), bitcast(x, BK_U64));
    same("zeros(2, 3)", bk_zeros(cx, BK_F64, BK_SHAPE(2, 3)), beck::zeros(cx, BK_F64, {2, 3}));
    same("ones(2, u8)", bk_ones(cx, BK_U8, BK_SHAPE(2)), beck::ones(cx, BK_U8, {2}));
    same("full(2, 7)", bk_full(cx, BK_I64, BK_SHAPE(2), 7), beck::full(cx, BK_I64, {2}, 7));
    same("zeros_like(i)", bk_zeros_like(i), zeros_like(i));
    same("ones_like(i)", bk_ones_like(i), ones_like(i));
    same("full_like(i, 7)", bk_full_like(i, 7), full_like(i, 7));
    same("arange(2, 5)", bk_arange(cx, 2, 5, 1), beck::arange(cx, 2, 5));
    same("arange(1, 2, 0.3)", bk_arange(cx, 1, 2, 0.3), beck::arange(cx, 1, 2, 0.3));
    same("linspace(1, 2, 7)", bk_linspace(cx, BK_F64, 1, 2, 7),
         beck::linspace(cx, BK_F64, 1, 2, 7));
    same("linspace(1, 2, 7, false, f32)", bk_linspace_with(cx, BK_F32, 1, 2, 7, false),
         beck::linspace(cx, BK_F32, 1, 2, 7, false));
    same("eye(2, 3)", bk_eye(cx, BK_F64, 2, 3), beck::eye(cx, BK_F64, 2, 3));

    const bk_key key = bk_seed(5);
    const bk_shape n = BK_SHAPE(9);
    same("uniform(5, 9)", bk_uniform(cx, key, BK_F64, n), beck::uniform(cx, key, BK_F64, n));
    same("normal(5, 9)", bk_normal(cx, key, BK_F64, n), beck::normal(cx, key, BK_F64, n));
    same("random_bits(5, 9)", bk_random_bits(cx, key, BK_U32, n),
         beck::random_bits(cx, key, BK_U32, n));
    same("randint(5, 1, 7, 9)", bk_randint(cx, key, BK_I64, n, 1, 7),
         beck::randint(cx, key, BK_I64, n, 1, 7));
    same("permutation(5, 9)", bk_permutation(cx, key, n), beck::permutation(cx, key, n));

    same_number("shape(x)[1]", bk_shape_of(x).dims[1], x.shape().dims[1]);
    same_number("size(x)", bk_size(x), x.size());
    same_number("len(x)", bk_extent(x, 0), x.extent(0));
    same_number("ndim(x)", bk_rank(x), x.rank());
    same("astype(x, dtype(i))", bk_cast(x, bk_dtype_of(i)), cast(x, i.dtype()));
    covered.insert("dtype");
}

void Comparison::shaping() {
    same("reshape(x, 3, 2)", bk_reshape(x, BK_SHAPE(3, 2)), reshape(x, {3, 2}));
    same("ravel(x)", bk_flatten(x), flatten(x));
    same("broadcast_to(v, 2, 3)", bk_broadcast(v, BK_SHAPE(2, 3)), broadcast(v, {2, 3}));
    same("expand_dims(x, 1)", bk_expand_dims(x, 1), expand_dims(x, 1));
    same("transpose(x)", bk_transpose(x), transpose(x));
    same("transpose(x, 1, 0)", bk_permute(x, 1, 0), permute(x, {1, 0}));
    same("flip(x)", bk_flip_all(x), flip_all(x));
    same("flip(x, [1])", bk_flip_axes(x, 1), flip_axes(x, {1}));
    same("roll(x, 2)", bk_roll(x, 2, BK_FLAT), roll(x, 2, BK_FLAT));
    same("pad(x, 1, 'edge')", bk_pad(x, BK_PAD_EDGE, 1), pad(x, {1}, BK_PAD_EDGE));
    const Array pair = slice(v, {{0, 2}});
    same("pad(x, (1, 2), constant_values=v[:2])", bk_pad_sides(x, pair, 1, 2, 1, 2),
         pad_sides(x, {1, 2, 1, 2}, pair));
    same("concatenate([x, v], None)", bk_concatenate(BK_FLAT, x, v),
         beck::concatenate({x, v}, BK_FLAT));
    same("stack([v, i], 1)", bk_stack(1, v, i), beck::stack({v, i}, 1));
    same("diagonal(x)", bk_diagonal(x), diagonal(x));
    same("take(x, i)", bk_take(x, i, BK_FLAT), take(x, i, BK_FLAT));
    same("take_along_axis(v, i, 0)", bk_take_along_axis(v, i, 0), take_along_axis(v, i, 0));
    same("scatter(x, i, v, 1)", bk_put(x, v, i, 1), put(x, v, i, 1));
    same("scatter_add(v, i, v)", bk_scatter_add(v, v, i), put(v, v, i, 0, BK_ACCUMULATE));
    same("flatnonzero(x)", bk_nonzero(x), nonzero(x));
    bk_array positions[2];
    bk_nonzero_axes(x, positions);
    same("nonzero(x)", bk_stack(0, positions[0], positions[1]), stack(nonzero_axes(x)));

    same("x[..., i]", bk_subscript(x, BK_ELLIPSIS, BK_BY(i)), subscript(x, {BK_ELLIPSIS, i}));
    same("x[x > 0]", bk_subscript(x, BK_BY(x > 0)), subscript(x, {x > 0}));
    same("x[1:2, i] = v", bk_set_subscript(x, v, BK_RANGE(1, 2), BK_BY(i)),
         set_subscript(x, v, {{1, 2}, i}));
}

void Comparison::computing() {
    same("v ** 3", bk_power(v, 3), power(v, 3));
    covered.insert("**");
    same("power(v, 3)", bk_pow(v, 3), pow(v, 3));
    same("square(v)", bk_square(v), square(v));
    same("clip(x, -1, v)", bk_clip(x, -1, v), clip(x, -1, v));
    same("select(i, x, v)", bk_select(i, x, v), select(i, x, v));
    same("left_shift(3, i * 20)", bk_left_shift(3, i * 20), left_shift(3, i * 20));
    same("right_shift(-i, 33)", bk_right_shift(-i, 33), right_shift(-i, 33));
    same("bitwise_count(-i)", bk_bitwise_count(-i), bitwise_count(-i));

    same("sum(x, 1)", bk_sum(x, 1), sum(x, 1));
    same("prod(x, 1)", bk_product(x, 1), product(x, 1));
    same("min(x, 1)", bk_min(x, 1), min(x, 1));
    same("max(x, 1)", bk_max(x, 1), max(x, 1));
    same("argmin(x, 1)", bk_argmin(x, 1), argmin(x, 1));
    same("argmax(x, 1)", bk_argmax(x, 1), argmax(x, 1));
    same("any(x, 1)", bk_any(x, 1), any(x, 1));
    same("all(x, 1)", bk_all(x, 1), all(x, 1));
    same("mean(x, 1)", bk_mean(x, 1), mean(x, 1));
    same("var(x, ddof=1)", bk_variance_with(x, 1), variance_with(x, 1));
    same("std(x, 1, ddof=2)", bk_std_with(x, 2, 1), stddev_with(x, 2, {1}));
    same("norm(x)", bk_norm(x), norm(x));
    same("norm(x, inf)", bk_norm_with(x, INFINITY), norm_with(x, INFINITY));
    same("norm(x, 3, 0, true)", bk_norm_at(BK_HERE, x, 3, true, BK_LIST(int, 0)),
         norm_with(x, 3, {0}, true));

    same("cumsum(x)", bk_cumsum(x, BK_FLAT), cumsum(x, BK_FLAT));
    same("cumprod(x, 0)", bk_cumprod(x, 0), cumprod(x, 0));
    same("cummin(x, 1)", bk_cummin(x, 1), cummin(x, 1));
    same("cummax(x, 1)", bk_cummax(x, 1), cummax(x, 1));
    same("sort(x)", bk_sort(x, -1), sort(x, -1));
    same("argsort(x, None, true)", bk_argsort_with(x, BK_FLAT, BK_DESCENDING),
         argsort(x, BK_FLAT, BK_DESCENDING));
    same("quantile(x, 0.3, 1)", bk_quantile(x, 0.3, 1), quantile(x, 0.3, 1));
    same("median(x)", bk_median(x, BK_FLAT), median(x, BK_FLAT));
    same("bincount(i, v, 5)", bk_bincount_all(i, v, 5), bincount_all(i, v, 5));

    same("matmul(x, v)", bk_matmul(x, v), matmul(x, v));
    const Array column = expand_dims(v, 1), columns = beck::stack({column, -column});
    same("dot(x, [v, -v][..., None])", bk_contract(x, columns), contract(x, columns));
    same("vdot(v, i)", bk_dot(v, i), dot(v, i));
    same("outer(x, v)", bk_outer(x, v), outer(x, v));
}

void every_function_has_counterparts(bk_context cx) {
    Comparison comparison{cx};
    comparison.making();
    comparison.shaping();
    comparison.computing();
    for (const ArrayFunction *function = array_functions; function->name; function++)
        if (!comparison.covered.count(function->name))
            fail_with("give %s a C and a C++ form, and compare them here", function->name);
}

void errors_are_thrown(bk_context cx) {
    assert_throws(beck::arange(cx, 0, 1, 0), BK_ERROR_ARGUMENT, "arange: the step is 0");
    assert_throws(nonzero_axes(beck::scalar(cx, BK_I32, 1)), BK_ERROR_SHAPE, "must have an axis");
}

} // namespace

/* A program's own functions, which must still be the ones that it calls. */
namespace program {

template <typename T> T square(const T &x) {
    return x + 100;
}
static Array clip(Array x, double, double) {
    return x + 200;
}
static Array outer(bk_array a, bk_array) {
    return Array::hold(a) + 300;
}
static Array arange(bk_context cx, int start, int) {
    return beck::scalar(cx, BK_I32, start + 400);
}

static void names_yield_to_a_program_s_own(bk_context cx) {
    using namespace beck;
    const Array x = zeros(cx, BK_F64, {1});
    assert_values(concatenate({square(x), clip(x, 0, 1), outer(x, x)}), 100, 200, 300);
    assert_values(arange(cx, 0, 1), 400);
}

} // namespace program

int main() {
    const DeviceTest tests[] = {
        TEST_ON(CONFIGS_REF, every_function_has_counterparts),
        TEST_ON(CONFIGS_REF, errors_are_thrown),
        TEST_ON(CONFIGS_REF, program::names_yield_to_a_program_s_own),
    };
    return run_device_tests(tests);
}
