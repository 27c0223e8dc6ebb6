/* C++ loops call no bk_keep, yet get what it gives: few launches, few plans and work in place. */
#include "support.hpp"

using namespace beck;

enum { COUNT = 5000 };

/* What `work` adds to the counters. */
template <typename Work> static bk_stats cost_of(bk_context cx, const Work &work) {
    const bk_stats before = stats_of(cx);
    work();
    bk_stats cost = stats_of(cx);
    cost.launches -= before.launches;
    cost.plans_made -= before.plans_made;
    return cost;
}

static Array noise(bk_context cx, int step) {
    return uniform(cx, fold_in(bk_seed(1), static_cast<std::uint64_t>(step)), BK_F32, {+COUNT});
}

static Array chain_matrix(bk_context cx) {
    std::vector<std::int32_t> rows, columns;
    std::vector<double> values;
    for (int i = 0; i < COUNT; i++) {
        for (int j = std::max(i - 1, 0); j <= std::min(i + 1, COUNT - 1); j++) {
            rows.push_back(i);
            columns.push_back(j);
            values.push_back(i == j ? 2 : -1);
        }
    }
    return sparse_from_triplets(cx, COUNT, COUNT, rows, columns, values);
}

static Array plain_cg(const Array &A, const Array &b, int steps) {
    Array x = zeros_like(b), r = b, p = b, rr = dot(r, r);
    for (int i = 0; i < steps && rr > 0; i++) {
        const Array Ap = matmul(A, p), alpha = rr / dot(p, Ap), old = rr;
        x += alpha * p;
        r -= alpha * Ap;
        rr = dot(r, r);
        p = r + rr / old * p;
    }
    return x;
}

/* Variables that are declared empty, copies of them, and a read before the last assignment. */
static Array roundabout_cg(const Array &A, const Array &b, int steps) {
    Array x = zeros_like(b), r = b, p = b, rr = dot(r, r);
    for (int i = 0; i < steps; i++) {
        Array next_x, next_r, next_p;
        const Array Ap = matmul(A, p), alpha = rr / dot(p, Ap), old = rr;
        next_x = x + alpha * p;
        next_r = r - alpha * Ap;
        rr = dot(next_r, next_r);
        next_p = next_r + rr / old * p;
        p = next_p;
        r = next_r;
        if (old.value() == 0)
            break;
        x = next_x;
    }
    return x;
}

static void cg_is_three_launches_an_iteration(bk_context cx) {
    const Array A = chain_matrix(cx), b = cast(noise(cx, 0), BK_F64);
    eval(b);
    const Context ref("ref");
    const std::uint64_t expected = plain_cg(share(ref, A), share(ref, b), 60).hash();
    for (auto solve : {plain_cg, roundabout_cg}) {
        assert_in_range(cost_of(cx, [&] { solve(A, b, 20).hash(); }).plans_made, 1, 6);
        const bk_stats first = cost_of(cx, [&] { solve(A, b, 20).hash(); });
        const bk_stats second =
            cost_of(cx, [&] { assert_int_equal(solve(A, b, 60).hash(), expected); });
        /* CUDA joins the three, and so those of the first iterations, now that they recur. */
        assert_in_range(second.launches, 60, first.launches + 3 * 40);
        assert_in_range(second.plans_made, 0, current_config()->is_cuda ? 2 : 0);
    }
}

/* Two states, a temporary that is alive at both assignments, and set-up that assigns too. */
static Array coupled(bk_context cx, int steps) {
    Array x, v;
    x = noise(cx, -1);
    v = zeros_like(x);
    for (int i = 0; i < steps; i++) {
        const Array push = noise(cx, i) - x;
        v = v * 0.5 + push;
        x += v / (i + 2);
    }
    return x;
}

static Array twice_to_one_variable(bk_context cx, int steps) {
    Array x = noise(cx, -1);
    for (int i = 0; i < steps; i++) {
        x += 0.25;
        x += noise(cx, i) * -0.5;
    }
    return x;
}

static Array swapped(bk_context cx, int steps) {
    Array x = noise(cx, -1);
    for (int i = 0; i < steps; i++) {
        Array next = x * 0.5 + i;
        std::swap(x, next);
    }
    return x;
}

static void pointwise_loops_fuse(bk_context cx) {
    const Context ref("ref");
    for (auto walk : {coupled, twice_to_one_variable, swapped}) {
        const std::uint64_t plans = stats_of(cx).plans_made;
        walk(cx, 40).hash(); /* the first run of a body is a short trial */
        for (int steps : {41, 42, 43, 77, 250}) {
            const bk_stats cost = cost_of(
                cx, [&] { assert_int_equal(walk(cx, steps).hash(), walk(ref, steps).hash()); });
            assert_in_range(cost.launches, 1, 3);
        }
        assert_in_range(stats_of(cx).plans_made - plans, 2, 4);
    }
}

static void an_update_is_in_place(bk_context cx) {
    const std::size_t count = 1 << 20, bytes = count * sizeof(float);
    Array x = cast(iota(cx, BK_I32, count) % 2, BK_F32);
    for (int i = 0; i < 300; i++) {
        x = x * -1 + 3;
        if (i % 50 == 0)
            assert_int_equal(max(x).integer(), 3);
    }
    assert_values(slice(x, {{0, 2}}), 0, 1);
    assert_in_range(stats_of(cx).peak_bytes, bytes, bytes + bytes / 4);
    assert_in_range(stats_of(cx).launches, 7, 30);
    assert_in_range(stats_of(cx).plans_made, 1, 8);
}

static void an_abandoned_loop_frees_its_memory(bk_context cx) {
    {
        Array x = from(cx, std::vector<float>(COUNT));
        for (int i = 0; i < 10; i++)
            x += 1;
    }
    assert_int_equal(stats_of(cx).live_bytes, 0);
}

static void nested_loops_make_few_plans(bk_context cx) {
    auto relax = [](bk_context on, int rounds) {
        Array u = noise(on, 0), total = zeros_like(u);
        for (int round = 0; round < rounds; round++) {
            for (int i = 0; i < 9; i++)
                u = (roll(u, 1, 0) + roll(u, -1, 0)) * 0.5;
            total += u;
        }
        return total.hash();
    };
    assert_int_equal(relax(cx, 150), relax(Context("ref"), 150));
    const std::uint64_t plans = stats_of(cx).plans_made;
    assert_in_range(plans, 1, 16);
    relax(cx, 600);
    assert_in_range(stats_of(cx).plans_made - plans, 0, 2); /* the first and the last may be new */
}

static void assignments_outside_loops_store_nothing(bk_context cx) {
    Array x;
    x = iota(cx, BK_I64, 1 << 22);
    x = x * 2;
    x = x * 3;
    x = x + 1;
    assert_int_equal(max(x).integer(), 6 * ((1 << 22) - 1) + 1);
    assert_in_range(stats_of(cx).peak_bytes, 0, 1 << 20);
}

static void assign_replaces_a_held_handle(bk_context cx) {
    bk_array variable = {0};
    bk_scope scope = bk_enter(cx);
    bk_assign(&variable, bk_iota(cx, BK_I32, 2));
    const bk_array first = variable;
    bk_assign(&variable, bk_add(variable, 1));
    bk_discard(scope);
    assert_false(bk_is_valid(first));
    assert_values(Array::hold(variable), 1, 2);

    bk_assign(nullptr, variable);
    assert_throws(check(cx), BK_ERROR_ARGUMENT, "the variable is NULL");
    bk_assign(&variable, first);
    assert_throws(check(cx), BK_ERROR_HANDLE, "released");
    assert_false(bk_is_valid(variable));
}

/* The first rows are set as the loop sets the others, which could put its marks in mid-iteration.
 */
static void a_sweep_with_a_prelude_is_one_kernel(bk_context cx) {
    constexpr int rows = 300;
    Array c = ones(cx, BK_F32, {rows, 8}), d = c * 2;
    const bk_stats cost = cost_of(cx, [&] {
        c = set_slice(c, slice(c, {0}) / 4, {0});
        d = set_slice(d, slice(d, {0}) / 4, {0});
        for (int i = 1; i < rows; i++) {
            const Array pivot = 4 - slice(c, {i - 1});
            c = set_slice(c, slice(c, {i}) / pivot, {i});
            d = set_slice(d, (slice(d, {i}) + slice(d, {i - 1})) / pivot, {i});
        }
        bk_eval(d);
    });
    assert_in_range(cost.launches, 1, 25);
    assert_true(bool(abs(slice(d, {rows - 1, 0}) - 0.7320508) < 1e-6));
}

/* A step like a lattice's: a short loop sums the fields, and another updates each. */
static std::uint64_t mix_fields(const std::vector<Array> &initial, int steps) {
    std::vector<Array> fields = initial;
    for (int step = 0; step < steps; step++) {
        Array mass = fields[0], flow = zeros_like(mass), heat = flow;
        for (std::size_t i = 1; i < fields.size(); i++) {
            mass += fields[i];
            flow += fields[i] * 0.25;
            heat += fields[i] * fields[i];
        }
        const Array pull = flow / (mass + heat);
        for (Array &field : fields)
            field = (field * 0.5 + pull) * 0.75 + 0.125;
    }
    return fields.back().hash();
}

static std::vector<Array> noisy_fields(bk_context cx, int count) {
    std::vector<Array> fields;
    for (int i = 0; i < count; i++) {
        fields.push_back(noise(cx, i));
        eval(fields.back());
    }
    return fields;
}

static void a_step_with_inner_loops_is_the_iteration(bk_context cx) {
    const Context ref("ref");
    const std::vector<Array> fields = noisy_fields(cx, 24);
    const std::uint64_t expected = mix_fields(noisy_fields(ref, 24), 12);
    assert_in_range(cost_of(cx, [&] { mix_fields(fields, 12); }).plans_made, 1, 2);
    const bk_stats again = cost_of(cx, [&] { assert_int_equal(mix_fields(fields, 12), expected); });
    assert_int_equal(again.plans_made, 0);
    assert_int_equal(again.launches, 1); /* the loop has every step, the first too */
}

static void a_long_sum_over_arrays_is_still_a_loop(bk_context cx) {
    const std::vector<Array> frames = noisy_fields(cx, 40);
    const bk_stats cost = cost_of(cx, [&] {
        Array total = zeros_like(frames[0]);
        for (std::size_t i = 0; i < 3000; i++)
            total += frames[i % frames.size()];
        eval(total);
    });
    assert_in_range(cost.launches, 3000 / 100, 3000 / 90);
}

/* The old fields that pending steps keep alive are no more than the state itself. */
static void a_large_state_of_many_arrays_is_not_cut(bk_context cx) {
    const auto run = [&] {
        std::vector<Array> fields;
        for (int i = 0; i < 6; i++) {
            fields.push_back(cast(iota(cx, BK_I32, 1 << 21), BK_F32));
            eval(fields.back());
        }
        return cost_of(cx, [&] {
            for (int step = 0; step < 20; step++)
                for (Array &field : fields)
                    field = field * 0.5 + 1;
            eval(fields.back());
        });
    };
    run();
    assert_in_range(run().launches, 1, 2);
}

/* No loop's kernel could hold one of these iterations. */
static bk_stats cost_of_marked(bk_context cx, bk_array x, int iterations, int operations) {
    return cost_of(cx, [&] {
        const bk_scope scope = bk_enter(cx);
        for (int i = 0; i < iterations; i++) {
            for (int k = 0; k < operations; k++)
                x = k % 50 == 0 ? bk_cumsum(x, 0) : bk_neg(x);
            bk_keep(scope, x);
        }
        bk_eval(x);
        bk_discard(scope);
    });
}

static void long_iterations_are_cut_alike(bk_context cx) {
    const Array x = from(cx, std::vector<std::int64_t>(64, 1));
    for (const auto &[operations, pieces] : {std::pair{600, 1}, {3000, 1}, {5000, 2}}) {
        const bk_stats one = cost_of_marked(cx, x, 1, operations);
        assert_int_equal(one.plans_made, pieces);
        const bk_stats many = cost_of_marked(cx, x, 5, operations);
        assert_int_equal(many.plans_made, 0);
        assert_int_equal(many.launches, 5 * one.launches);
    }
}

int main() {
    const DeviceTest tests[] = {
        TEST_ON(CONFIGS_NATIVE, cg_is_three_launches_an_iteration),
        TEST_ON(CONFIGS_NATIVE, pointwise_loops_fuse),
        TEST_ON(CONFIGS_HOST, a_sweep_with_a_prelude_is_one_kernel),
        TEST_ON(CONFIGS_HOST, an_update_is_in_place),
        TEST_ON(CONFIGS_HOST, an_abandoned_loop_frees_its_memory),
        TEST_ON(CONFIGS_HOST, nested_loops_make_few_plans),
        TEST_ON(CONFIGS_HOST, assignments_outside_loops_store_nothing),
        TEST_ON(CONFIGS_HOST, a_step_with_inner_loops_is_the_iteration),
        TEST_ON(CONFIGS_HOST, a_long_sum_over_arrays_is_still_a_loop),
        TEST_ON(CONFIGS_HOST, a_large_state_of_many_arrays_is_not_cut),
        TEST_ON(CONFIGS_HOST, long_iterations_are_cut_alike),
        TEST_ON(CONFIGS_REF, assign_replaces_a_held_handle),
    };
    return run_device_tests(tests);
}
