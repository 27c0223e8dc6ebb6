/* beck.hpp: lifetimes, exceptions, and that each wrapper passes its arguments where they belong. */
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <map>

#include <unistd.h>

#include "support.hpp"

using namespace beck;
using namespace std; /* as many users do: names such as max and clamp must still resolve */

static Array vec(bk_context cx, const vector<double> &values) {
    return from(cx, values);
}
static Array indices(bk_context cx, const vector<int> &values) {
    return from(cx, values);
}
static Array matrix(bk_context cx) {
    return reshape(iota(cx, BK_F64, 6), {2, size_t{3}});
}

static void the_list_of_ops_is_the_library_s(bk_context) {
#define ENTRY(name, arity) {#name, arity},
    const map<string, int> listed = {BK_EACH_OP(ENTRY)};
    int count = 0;
    for (const char *name; (name = bk_op_name(count)); count++)
        if (!listed.count(name) || listed.at(name) != bk_op_arity(name))
            fail_with("add OP(%s, %d) to beck/cpp/op_list.hpp", name, bk_op_arity(name));
    assert_int_equal(listed.size(), count);
}

static void operators_are_those_of_c(bk_context cx) {
    const Array a = indices(cx, {13, -7}), b = indices(cx, {3, 2});
    assert_values(a + b, 16, -5);
    assert_values(1 - a, -12, 8);
    assert_values(a * 0.5, 6.5, -3.5);
    assert_values(a / b, 4, -3);
    assert_values(a % b, 1, -1);
    assert_values((a & b) + 100 * (a | b), 1501, -500);
    assert_values(a ^ b, 14, -5);
    assert_values(concatenate({1 << b, a >> 1}), 8, 4, 6, -4);
    assert_values(concatenate({b<3, b <= 2, b> 2, b >= 3}), 0, 1, 0, 1, 1, 0, 1, 0);
    assert_values(concatenate({b == 3, b != 3, a > 0 && b > 0, a > 0 || b < 0}), 1, 0, 0, 1, 1, 0,
                  1, 0);
    assert_values(concatenate({-a, ~a, +a, !(a - 13)}), -13, 7, -14, 6, 13, -7, 1, 0);
    Array c = a;
    ((c += 1) *= b) <<= 1;
    assert_values(c, 84, -24);
    assert_values(a, 13, -7);
    assert_values(clamp(a, b, b * 2) + clamp(a, 0, 1), 7, 2);
    assert_values(select(a > 0, sqrt(b * 3), elementwise("neg", b)), 3, -2);
}

static void arrays_release_themselves(bk_context cx) {
    {
        Array a = from(cx, vector<float>(1000)), b = a, c;
        c = std::move(a);
        assert_false(a.has_value()); // NOLINT(bugprone-use-after-move)
        const Array &same = c;
        c = same;
        b = Array();
        assert_int_equal(c.size(), 1000);
        assert_true(stats_of(cx).live_bytes >= 4000);
    }
    assert_int_equal(stats_of(cx).live_bytes, 0);
}

static void arrays_outlive_c_scopes_and_contexts(bk_context cx) {
    bk_scope scope = bk_enter(cx);
    const Array x = Array::adopt(bk_add(vec(cx, {1, 2}), 1));
    bk_discard(scope);
    assert_values(x, 2, 3);

    Array orphan, shared;
    {
        Context other("ref");
        orphan = iota(other, BK_F32, 3) * 2;
        shared = share(cx, orphan);
    }
    assert_throws(orphan + 1, BK_ERROR_HANDLE, "closed");
    assert_values(shared, 0, 2, 4);
}

static void errors_are_thrown_and_leave_the_context_usable(bk_context cx) {
    Array x = vec(cx, {1, 2});
    assert_throws(x += matrix(cx), BK_ERROR_SHAPE, "add of f64 (2), f64 (2, 3)");
    assert_throws(x + Array(), BK_ERROR_HANDLE, "never given a value");
    assert_throws(x.value(), BK_ERROR_SHAPE, "one element");
    assert_throws(x.extent(1), BK_ERROR_SHAPE, "no axis 1");
    assert_throws(take(x, indices(cx, {2}), 0).value(), BK_ERROR_INDEX, "");
    assert_throws(stack({}), BK_ERROR_ARGUMENT, "no arrays");
    assert_throws(load(cx, "no such file"), BK_ERROR_INPUT, "no such file");
    assert_throws(Context("abacus"), BK_ERROR_DEVICE, "abacus");
    assert_throws(configure("threads", "many"), BK_ERROR_ARGUMENT, "many");
    Context other("ref");
    assert_throws(other.set("colour", "red"), BK_ERROR_ARGUMENT, "colour");
    assert_throws(ones(other, BK_F64, {2}) + x, BK_ERROR_HANDLE, "different contexts");
    assert_throws(share(other, take(x, indices(cx, {2}), 0)), BK_ERROR_INDEX, "");
    assert_values(x + share(cx, ones(other, BK_F64, {})), 2, 3);
}

static void views_and_indexing(bk_context cx) {
    const Array m = matrix(cx), i = indices(cx, {2, 0}), v = vec(cx, {7, 8, 9});
    assert_values(slice(m, {1, {BK_END, BK_END, -1}}), 5, 4, 3);
    assert_values(slice(m, {BK_ALL, {1, 2}}), 1, 4);
    assert_values(set_slice(m, -1, {0}), -1, -1, -1, 3, 4, 5);
    assert_values(transpose(m) + permute(m, {1, 0}), 0, 6, 2, 8, 4, 10);
    assert_values(concatenate({flip(v, 0), roll(v, 1, 0)}), 9, 8, 7, 9, 7, 8);
    assert_values(stack({v, v + 3}, 1), 7, 10, 8, 11, 9, 12);
    assert_values(pad(v, {1, 0}, BK_PAD_CONSTANT, 5), 5, 7, 8, 9);
    assert_values(flatten(broadcast(expand_dims(i, 1), {2, 2})), 2, 2, 0, 0);
    assert_values(take(v, i + 1, 0, BK_BOUNDS_FILL, -1), -1, 8);
    assert_values(take_along_axis(m, expand_dims(i, 1), 1), 2, 3);
    assert_values(gather(m, {i / 2, i}), 5, 0);
    assert_values(put(v, 1, i, 0, BK_ACCUMULATE), 8, 8, 10);
    assert_values(put_along_axis(m, 9, expand_dims(i, 1), 1), 0, 1, 9, 9, 4, 5);
    assert_values(scatter(m, 9, {i / 2, i}), 9, 1, 2, 3, 4, 9);
    assert_values(bincount(i, 3, 2.5), 2.5, 0, 2.5);
    assert_values(concatenate({compact(v, v != 8), nonzero(v - 7)}), 7, 9, 1, 2);
    assert_values(bitcast(ones_like(cast(i, BK_F32)), BK_I32) + zeros_like(i), 0x3f800000,
                  0x3f800000);
}

static void reductions_and_products(bk_context cx) {
    const Array m = matrix(cx), v = vec(cx, {3, 1, 2});
    assert_values(stack({sum(m), max(m), min(m), mean(m), product(v), sum(m, {0, 1})}), 15, 5, 0,
                  2.5, 6, 15);
    assert_values(stack({argmin(v), argmax(v), any(m), all(m)}), 1, 0, 1, 0);
    assert_values(variance(m, 0) + norm(vec(cx, {3, 4})), 7.25, 7.25, 7.25);
    assert_values(m - max(m, 1, true), -2, -1, 0, -2, -1, 0);
    assert_values(sum(v, {}), 3, 1, 2);
    assert_values(stack({cumsum(v, 0), cumprod(v, 0), cummin(v, 0), cummax(v, 0)}), 3, 4, 6, 3, 3,
                  6, 3, 1, 1, 3, 3, 3);
    assert_values(stack({sort(v, 0, BK_DESCENDING), argsort(v, 0)}), 3, 2, 1, 1, 2, 0);
    assert_values(stack({median(v, 0), quantile(v, 0.25, 0), dot(v, v)}), 2, 1.5, 14);
    assert_values(concatenate({matmul(m, v), vecdot(m, m), vecdot(v, m), diagonal(m)}), 5, 23, 5,
                  50, 5, 23, 0, 4);
    assert_values(gemm(2, m, matrix_transpose(m), -1, vec(cx, {1, 2})), 9, 26, 27, 98);
    assert_throws(vecdot(m, vec(cx, {1})), BK_ERROR_SHAPE, "last extents");
    assert_throws(vecdot(m, sum(m)), BK_ERROR_SHAPE, "rank 0");
}

static void a_key_keeps_its_arrays(bk_context cx) {
    static_assert(!std::is_convertible_v<Key, bk_key>, "the copy would outlive the arrays");
    const bk_scope scope = bk_enter(cx);
    Key key = fold_in(bk_seed(1), scalar(cx, BK_I32, 2));
    key = skip_ahead(fold_in(key, 3), 4);
    bk_discard(scope);
    const bk_key expected = bk_skip(fold_in(fold_in(bk_seed(1), 2), 3), 4);
    assert_int_equal(normal(cx, key, BK_F32, {5}).hash(), normal(cx, expected, BK_F32, {5}).hash());
    assert_int_equal(bk_hash(bk_permutation(cx, key, BK_SHAPE(5))),
                     permutation(cx, expected, {5}).hash());
    assert_throws(fold_in(key, scalar(cx, BK_F32, 2)), BK_ERROR_TYPE, "integer type");
}

static void draws_are_those_of_c(bk_context cx) {
    const bk_key key = fold_in(bk_seed(1), 2);
    const bk_shape five = BK_SHAPE(5);
    assert_int_equal(uniform(cx, key, BK_F32, {5}).hash(),
                     bk_hash(bk_uniform(cx, bk_fold_in(bk_seed(1), 2), BK_F32, five)));
    assert_int_equal(normal(cx, key, BK_F64, {5}).hash(),
                     bk_hash(bk_normal(cx, key, BK_F64, five)));
    assert_int_equal(random_bits(cx, key, BK_U32, {5}).hash(),
                     bk_hash(bk_random_bits(cx, key, BK_U32, five)));
    assert_int_equal(randint(cx, key, BK_I32, {5}, 3, 90).hash(),
                     bk_hash(bk_randint(cx, key, BK_I32, five, 3, 90)));
    assert_int_equal(permutation(cx, key, {5}).hash(), bk_hash(bk_permutation(cx, key, five)));
}

static void files_round_trip(bk_context cx) {
    char path[] = "/tmp/beck-cpp-XXXXXX.npy";
    assert_int_equal(close(mkstemps(path, 4)), 0);
    save(matrix(cx), path);
    const Array loaded = load(cx, path);
    std::remove(path);
    assert_int_equal(loaded.hash(), matrix(cx).hash());
}

static void formulas_call_back(bk_context) {
    Context cx("ref");
    const Array x = vec(cx, {1, 2});
    cx.define("twice", "2 * a");
    cx.define("gap", 2, [](const vector<Array> &a) { return abs(a[0] - a[1]); });
    cx.define("refuse", 1, [](const vector<Array> &) -> Array { throw domain_error("mine"); });
    assert_values(formula(cx, "twice(gap(x, k))", x, 5), 8, 6);
    assert_values(formula(cx, "k - x", {{"x", x}, {"k", 5}}), 4, 3);
    auto [low, high] = formulas<2>(cx, "min(x), max(x)", x);
    assert_values(stack({low, high}), 1, 2);
    const int k = 5;
    assert_values(BK_FORMULA(cx, "k - x", x, k), 4, 3);
    auto [gap, square] = BK_FORMULAS(2, cx, "k - x, x ** 2", x, k);
    assert_values(gap + square - power(x, 2) + mod(-x, 3) + floor_div(-x, 3), 5, 3);
    assert_throws(BK_FORMULA(cx, "k - x", x, 5), BK_ERROR_INPUT, "operand 1 is spelt 'x'");
    assert_throws(formula(cx, "x +", x), BK_ERROR_INPUT, "");
    string caught;
    try {
        formula(cx, "refuse(x)", x);
    } catch (const domain_error &error) {
        caught = error.what();
    }
    assert_string_equal(caught.c_str(), "mine");
    assert_values(x + 1, 2, 3);
}

static void solvers_call_back(bk_context cx) {
    const Array A =
        sparse_from_triplets<double>(cx, 2, 2, {0, 0, 1, 1}, {0, 1, 0, 1}, {4, 1, 1, 3});
    const Array b = vec(cx, {6, 7});
    assert_values(to_dense(sparse_from_csr(cx, read_csr<double>(A))), 4, 1, 1, 3);
    assert_throws(read_csr<float>(A), BK_ERROR_TYPE, "f32");
    assert_throws(sparse_from_csr(cx, Csr<double>{2, {0, 9}, {0}, {1}}), BK_ERROR_ARGUMENT,
                  "start");

    CgOptions options;
    int calls = 0;
    options.monitor = [&](const bk_cg_progress &) { return ++calls > 0; };
    const CgResult direct = cg(A, b, options);
    assert_true(direct.converged && calls == direct.iterations && calls > 0);
    assert_values(round(direct.x * 1e6), 1e6, 2e6);
    options.guess = vec(cx, {1, 2});
    assert_int_equal(cg(A, b, options).iterations, 0);

    const Operator action = {[&](const Array &x) { return matmul(A, x); }, diagonal(A)};
    assert_int_equal(cg(action, b).x.hash(), direct.x.hash());
    assert_throws(cg(Operator{[&](const Array &x) { return x + matrix(cx); }}, b), BK_ERROR_SHAPE,
                  "add");
    options.guess = {};
    options.monitor = [](const bk_cg_progress &) -> bool { throw Error(BK_ERROR_OUTPUT, "full"); };
    assert_throws(cg(A, b, options), BK_ERROR_OUTPUT, "full");
}

static void while_loops_call_back(bk_context cx) {
    const double start[] = {1, 2};
    vector<Array> state = {borrow(cx, {2}, start), scalar(cx, BK_I32, 0)};
    auto is_small = [](const vector<Array> &s) { return max(s[0]) < 100; };
    auto grow = [](vector<Array> &s) {
        for (int i = 0; i < 4; i++)
            s[1] += 1;
        s[0] *= 3;
    };
    assert_int_equal(while_loop(state, is_small, grow, 50), 4);
    assert_throws(while_loop(
                      state, is_small, [](vector<Array> &s) { s.clear(); }, 1),
                  BK_ERROR_ARGUMENT, "number of arrays");
    assert_values(state[0] + state[1], 97, 178);

    state = {scalar(cx, BK_F64, 4)};
    auto show = [](vector<Array> &s) {
        s[0] *= 3;
        s.push_back(-s[0]);
    };
    assert_int_equal(while_loop(state, is_small, show, 50, 1), 3);
    assert_values(state[1], -12, -36, -108);
}

static void work_can_be_pinned(bk_context) {
    Context cx("cpu");
    const Array x = from(cx, vector<float>(100, 2));
    const Array y = on_device(cx, "ref", [&] { return x * x; });
    assert_int_equal(cx.launches_on("cpu"), 0);
    assert_string_equal(y.location(), "host");
    assert_throws(on_device(cx, "ref", [&] { return x + matrix(cx); }), BK_ERROR_SHAPE, "");
    assert_int_equal(sum(y).integer(), 400);
    assert_int_equal(cx.launches_on("cpu"), 1);
}

static void kernels_update_variables(bk_context cx) {
    const bk_kernel in_opencl = {BK_OPENCL_C, "both", R"(
        __kernel void both(float a, __global const float *x, __global float *y, __global int *z) {
            int i = get_global_id(0);
            y[i] += a * x[i], z[i] = -i;
        })"};
    const bk_kernel in_cuda = {BK_CUDA_C, "both", R"(
        extern "C" __global__ void both(float a, const float *x, float *y, int *z) {
            int i = blockIdx.x * blockDim.x + threadIdx.x;
            y[i] += a * x[i], z[i] = -i;
        })"};
    const bk_kernel &kernel = is_on_opencl() ? in_opencl : in_cuda;
    Array x = iota(cx, BK_F32, 2), y = x + 1, z;
    launch(cx, kernel, BK_GRID(2), BK_ANY_GROUP, {10, x, inout(y), out(z, BK_I32, {2})});
    assert_throws(launch(cx, kernel, BK_GRID(2), BK_ANY_GROUP, {inout(y)}), BK_ERROR_ARGUMENT,
                  "4 arg");
    assert_values(concatenate({y, z}), 1, 12, 0, -1);
}

int main() {
    const DeviceTest tests[] = {
        TEST_ON(CONFIGS_REF, the_list_of_ops_is_the_library_s),
        TEST_ON(CONFIGS_REF, operators_are_those_of_c),
        TEST_ON(CONFIGS_REF, arrays_release_themselves),
        TEST_ON(CONFIGS_REF, arrays_outlive_c_scopes_and_contexts),
        TEST_ON(CONFIGS_REF, errors_are_thrown_and_leave_the_context_usable),
        TEST_ON(CONFIGS_REF, views_and_indexing),
        TEST_ON(CONFIGS_REF, reductions_and_products),
        TEST_ON(CONFIGS_REF, draws_are_those_of_c),
        TEST_ON(CONFIGS_REF, a_key_keeps_its_arrays),
        TEST_ON(CONFIGS_REF, files_round_trip),
        TEST_ON(CONFIGS_REF, formulas_call_back),
        TEST_ON(CONFIGS_REF, solvers_call_back),
        TEST_ON(CONFIGS_REF | CONFIGS_HOST, while_loops_call_back),
        TEST_ON(CONFIGS_HOST, work_can_be_pinned),
        TEST_ON(CONFIGS_DRIVERS, kernels_update_variables),
    };
    return run_device_tests(tests);
}
