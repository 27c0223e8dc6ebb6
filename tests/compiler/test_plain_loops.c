/* C loops that become one kernel's loop, and loops that only look as if they could. */
#include "api/context.h"
#include "support/samples.h"
#include "support/support.h"

enum { COUNT = 1100 };

static bk_array vector(bk_context cx, uint64_t seed) {
    return sample_array(cx, BK_F32, BK_SHAPE(COUNT), SAMPLE_MODERATE, seed);
}

/* Two states that feed each other, changing keys and scalars, a moving slice, an edge, a pending
 * invariant, and a result that no trip reads. */
static int coupled_walk(bk_context cx, const void *trips, bk_array results[MAX_RESULTS]) {
    bk_array table = sample_array(cx, BK_F32, BK_SHAPE(COUNT + 600), SAMPLE_MODERATE, 1);
    bk_array drift = bk_mul(vector(cx, 2), 0.25);
    bk_scope scope = bk_enter(cx);
    bk_array x = vector(cx, 3), v = bk_zeros_like(x), rose = bk_gt(x, 0);
    for (int i = 0; i < *(const int *)trips; i++) {
        bk_array noise =
            bk_uniform(cx, bk_fold_in(bk_seed(4), (uint64_t)i), BK_F32, BK_SHAPE(COUNT));
        bk_array push = bk_add(bk_slice(table, BK_RANGE(i, i + COUNT)), bk_roll(drift, 3, 0));
        bk_array next = bk_add(x, bk_mul(v, 1.0 / (i + 2)));
        v = bk_add(bk_mul(bk_sub(v, x), 0.5), bk_mul(noise, push));
        rose = bk_gt(next, x);
        x = next;
        bk_keep(scope, x, v, rose);
    }
    results[0] = bk_leave(scope, x, v, rose);
    results[1] = v;
    results[2] = rose;
    return 3;
}

static void small_loops_give_the_bits_of_ref(bk_context cx) {
    assert_matches_ref(cx, coupled_walk, &(int){9});
}

static void any_number_of_trips_is_one_kernel(bk_context cx) {
    for (int warming = 0; warming < 3; warming++)
        assert_matches_ref(cx, coupled_walk, &(int){12});
    bk_stats before = stats_of(cx);
    const int counts[] = {5, 6, 7, 75, 256};
    for (int i = 0; i < 5; i++)
        assert_matches_ref(cx, coupled_walk, &counts[i]);
    assert_int_equal(stats_of(cx).plans_made, before.plans_made);
    assert_in_range(stats_of(cx).launches - before.launches, 5 * 2,
                    5 * 3); /* two for the first trip */
    assert_matches_ref(cx, coupled_walk, &(int){600});
}

/* Four numbers are equal at first. One stays, one leaves early, and two leave together later. */
static int part_ways(bk_context cx, const void *unused, bk_array results[MAX_RESULTS]) {
    (void)unused;
    bk_scope scope = bk_enter(cx);
    bk_array x = bk_iota(cx, BK_I32, COUNT);
    for (int i = 0; i < 20; i++) {
        int early = i < 6 ? i : 0, late = i < 13 ? i : 2 * i;
        x = bk_sub(bk_mul(bk_add(bk_mul(bk_add(bk_mul(bk_add(x, early), 3), late), 5), i), 7),
                   late);
        bk_keep(scope, x);
    }
    results[0] = bk_leave(scope, x);
    return 1;
}

static void equal_numbers_may_come_to_differ(bk_context cx) {
    assert_matches_ref(cx, part_ways, NULL);
    assert_in_range(stats_of(cx).launches, 1, 3);
}

static int gather_image(bk_context cx, const void *shape, bk_array results[MAX_RESULTS]) {
    const int64_t *dims = ((const bk_shape *)shape)->dims;
    bk_array table = vector(cx, 1), across = bk_iota(cx, BK_I32, dims[1]);
    bk_array down = bk_expand_dims(bk_iota(cx, BK_I32, dims[0]), 1);
    bk_scope scope = bk_enter(cx);
    bk_array image = bk_zeros(cx, BK_F32, *(const bk_shape *)shape);
    for (int i = 0; i < 4; i++) {
        bk_array place = bk_sub(bk_mul(across, i + 2), down);
        image = bk_add(image, bk_take_with(table, place, 0, BK_BOUNDS_CLAMP, 0));
        bk_keep(scope, image);
    }
    results[0] = bk_leave(scope, image);
    return 1;
}

/* Packs run down these, and neither side is a multiple of a tile's. */
static void loops_of_gathers_cover_every_point(bk_context cx) {
    assert_matches_ref(cx, gather_image, &BK_SHAPE(131, 522));
    assert_matches_ref(cx, gather_image, &BK_SHAPE(1501, 1502));
}

static void data_reshaped_on_each_trip_is_invariant(bk_context cx) {
    bk_array column = bk_from(cx, BK_I32, BK_SHAPE(2, 1), ((const int32_t[]){1, 2}));
    bk_scope scope = bk_enter(cx);
    bk_array x = bk_iota(cx, BK_I32, 2);
    for (int i = 0; i < 1000; i++) {
        x = bk_add(x, bk_flatten(column));
        bk_keep(scope, x);
    }
    assert_elements(x, int32_t, 1000, 2001);
    assert_in_range(stats_of(cx).launches, 2, 8);
}

static void a_fused_loop_works_in_place(bk_context cx) {
    bk_scope scope = bk_enter(cx);
    bk_array x = bk_iota(cx, BK_I32, 1 << 20);
    for (int i = 0; i < 1000; i++) {
        x = bk_add(x, i);
        bk_keep(scope, x);
    }
    assert_elements(bk_slice(x, BK_AT(7)), int32_t, 7 + 999 * 500);
    assert_in_range(stats_of(cx).launches, 2, 8);
    assert_in_range(stats_of(cx).peak_bytes, 4 << 20, 5 << 20);
}

typedef enum { HOLDS_STATE, HOLDS_TEMPORARY, READS, CHANGES, SHIFTS, SWAPS, QUIRK_COUNT } Quirk;

static int quirky_loop(bk_context cx, const void *input, bk_array results[MAX_RESULTS]) {
    Quirk quirk = *(const Quirk *)input;
    bk_scope scope = bk_enter(cx);
    bk_array x = vector(cx, 1), y = vector(cx, 2), held = x;
    for (int i = 0; i < 40; i++) {
        bk_array half = bk_mul(quirk == SHIFTS ? bk_roll(x, 1, 0) : x, 0.5);
        x = quirk == CHANGES && i == 17 ? bk_sub(half, y) : bk_add(half, y);
        y = bk_sub(y, i);
        if (quirk == SWAPS && i % 3 == 0) {
            bk_array other = x;
            x = y;
            y = other;
        }
        if (i == 20)
            held = bk_hold(quirk == HOLDS_TEMPORARY ? half
                           : quirk == HOLDS_STATE   ? x
                                                    : vector(cx, 3));
        bk_keep(scope, x, y);
        if (quirk == READS && i == 9)
            bk_eval(bk_neg(y));
    }
    results[0] = bk_leave(scope, x, y);
    results[1] = y;
    results[2] = held;
    return 3;
}

static void whatever_breaks_the_pattern_changes_no_result(bk_context cx) {
    for (Quirk quirk = 0; quirk < QUIRK_COUNT; quirk++)
        assert_matches_ref(cx, quirky_loop, &quirk);
}

/* The iteration after the loop meets the invariant at each place in turn. */
static int loop_and_sequel(bk_context cx, const void *negations, bk_array results[MAX_RESULTS]) {
    bk_array step = vector(cx, 1);
    bk_scope scope = bk_enter(cx);
    bk_array x = vector(cx, 2);
    for (int i = 0; i < 6; i++) {
        x = bk_mul(bk_add(x, step), 0.5);
        bk_keep(scope, x);
    }
    for (int i = 0; i < *(const int *)negations; i++)
        x = bk_neg(x);
    x = bk_sub(x, step);
    bk_keep(scope, x);
    results[0] = bk_leave(scope, x);
    return 1;
}

static void a_loop_that_only_its_sequel_needs_is_run(bk_context cx) {
    for (int negations = 0; negations < 4; negations++)
        assert_matches_ref(cx, loop_and_sequel, &negations);
}

static void the_first_state_may_return_as_an_invariant(bk_context cx) {
    bk_array first = bk_from(cx, BK_I32, BK_SHAPE(2), ((const int32_t[]){1, 2}));
    bk_array alias = bk_flatten(bk_expand_dims(first, 0));
    bk_scope scope = bk_enter(cx);
    bk_array x = first;
    for (int i = 0; i < 5; i++) {
        x = bk_add(x, i == 0 ? alias : first);
        bk_keep(scope, x);
    }
    assert_elements(x, int32_t, 6, 12);
}

static void an_abandoned_loop_is_never_run(bk_context cx) {
    bk_scope scope = bk_enter(cx);
    bk_array x = vector(cx, 1);
    for (int i = 0; i < 10; i++) {
        x = bk_add(x, i);
        bk_keep(scope, x);
    }
    bk_discard(scope);
    assert_int_equal(stats_of(cx).live_bytes, 0);
    bk_sync(cx);
    assert_int_equal(stats_of(cx).launches, 0);
}

/* Once the draw is in memory, its cast no longer looks cheaper to compute than to load. */
static int add_a_fixed_draw(bk_context cx, const void *unused, bk_array results[MAX_RESULTS]) {
    (void)unused;
    bk_scope scope = bk_enter(cx);
    bk_array x = bk_iota(cx, BK_U64, 500);
    for (int trip = 0; trip < 20; trip++) {
        bk_array draw = bk_random_bits(cx, bk_seed(1), BK_U32, BK_SHAPE(500));
        x = bk_add(bk_mul(x, 3), bk_cast(draw, BK_U64));
        bk_keep(scope, x);
    }
    results[0] = bk_leave(scope, x);
    return 1;
}

static void an_invariant_may_be_stored_in_part(bk_context cx) {
    assert_matches_ref(cx, add_a_fixed_draw, NULL);
}

static void steady_trips_make_no_nodes(bk_context cx) {
    bk_scope scope = bk_enter(cx);
    bk_array old = vector(cx, 1), now = vector(cx, 2);
    const Graph *graph = context_find(cx.id)->graph;
    int64_t before = 0;
    for (int i = 0; i < 100; i++) {
        before = i == 10 ? graph->serial : before;
        bk_array next = bk_sub(bk_mul(0.5, bk_slice(now, BK_STEP(BK_END, BK_END, -1))), old);
        old = now;
        now = next;
        bk_keep(scope, old, now);
    }
    assert_int_equal(graph->serial, before);
}

typedef enum {
    OTHER_NUMBER,
    OTHER_START,
    OTHER_OP,
    OTHER_OPERAND,
    SPLIT_NUMBER,
    EXTRA_OP,
    HELD_TEMPORARY,
    HELD_STATE,
    READ_TEMPORARY,
    SWAPPED_STATES,
    DEPARTURE_COUNT
} Departure;

/* Trips 20, 21 and 33 depart from the others, by which time their calls come from the tape. */
static int depart(bk_context cx, const void *input, bk_array results[MAX_RESULTS]) {
    bk_array table = bk_iota(cx, BK_U32, 60), held = table;
    bk_scope scope = bk_enter(cx);
    bk_array x = bk_iota(cx, BK_U32, 50), y = bk_mul(x, x);
    for (int i = 0; i < 40; i++) {
        Departure how = i == 20 || i == 21 || i == 33 ? *(const Departure *)input : DEPARTURE_COUNT;
        bk_array number = bk_scalar(cx, BK_U32, i), first = bk_add(x, number);
        bk_array scaled = bk_mul(first, how == OTHER_NUMBER ? 5 : 3);
        int start = how == OTHER_START ? 4 : 2;
        bk_array part = bk_slice(table, BK_RANGE(start, start + 50));
        bk_array mixed = how == OTHER_OP ? bk_sub(scaled, part) : bk_add(scaled, part);
        mixed = how == SPLIT_NUMBER ? bk_add(mixed, 21) : bk_add(mixed, number);
        bk_array next = bk_add(mixed, how == OTHER_OPERAND ? first : y);
        if (how == HELD_TEMPORARY || how == HELD_STATE)
            held = bk_hold(how == HELD_STATE ? x : scaled);
        if (how == READ_TEMPORARY)
            next = bk_add(next, bk_integer(bk_slice(scaled, BK_AT(7))));
        y = how == SWAPPED_STATES ? next : x;
        x = how == SWAPPED_STATES ? x : how == EXTRA_OP ? bk_add(next, 1) : next;
        bk_keep(scope, x, y);
    }
    results[0] = bk_leave(scope, x, y);
    results[1] = y;
    results[2] = held;
    return 3;
}

static void a_trip_may_depart_from_the_tape_at_any_call(bk_context cx) {
    for (Departure how = 0; how <= DEPARTURE_COUNT; how++)
        assert_matches_ref(cx, depart, &how);
}

int main(void) {
    const DeviceTest tests[] = {
        ON_EACH_KIND(small_loops_give_the_bits_of_ref),
        ON_EACH_KIND(any_number_of_trips_is_one_kernel),
        ON_CONFIGS(loops_of_gathers_cover_every_point, CONFIGS_DRIVERS),
        ON_CONFIGS(data_reshaped_on_each_trip_is_invariant, CONFIGS_NATIVE),
        ON_CONFIGS(a_fused_loop_works_in_place, CONFIGS_NATIVE),
        ON_CONFIGS(whatever_breaks_the_pattern_changes_no_result, CONFIGS_HOST),
        ON_CONFIGS(equal_numbers_may_come_to_differ, CONFIGS_HOST),
        ON_CONFIGS(a_loop_that_only_its_sequel_needs_is_run, CONFIGS_HOST),
        ON_CONFIGS(the_first_state_may_return_as_an_invariant, CONFIGS_HOST),
        ON_CONFIGS(an_invariant_may_be_stored_in_part, CONFIGS_HOST),
        ON_CONFIGS(steady_trips_make_no_nodes, CONFIGS_HOST),
        ON_CONFIGS(a_trip_may_depart_from_the_tape_at_any_call, CONFIGS_HOST),
        ON_CONFIGS(an_abandoned_loop_is_never_run, CONFIGS_HOST),
    };
    return run_device_tests(tests);
}
