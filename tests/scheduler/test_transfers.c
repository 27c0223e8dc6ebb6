/*
 * Random programs that hop among cpu and two PoCL devices, with every stale copy poisoned. Results
 * must equal the interpreter's, and with ample memory, the bytes moved must equal a model's count.
 */
#include "programs/run.h"
#include "scheduler/fixture.h"
#include "scheduler/hopping.h"

#include <inttypes.h>

enum { SIDE = 40, BYTES = SIDE * SIDE * sizeof(float), VALUES = 16 };

static bk_array fused(bk_array a, bk_array b) {
    return bk_sub(bk_mul(a, 0.5), bk_mul(b, 0.25));
}

static bk_array transposed(bk_array a, bk_array b) {
    return bk_mul(bk_add(a, bk_transpose(b)), 0.5);
}

/* Several steps, whose intermediates never leave the device. */
static bk_array product(bk_array a, bk_array b) {
    bk_array c = bk_matmul(a, b);
    return bk_div(c, bk_add(bk_max(bk_abs(c)), 1));
}

/* It reads one operand anywhere, and updates the other in place if it can. */
static bk_array users_kernel(bk_array a, bk_array b) {
    static const bk_kernel kernel = {
        BK_OPENCL_C, "blend",
        "__kernel void blend(__global float *a, __global const float *b) {\n"
        "    size_t i = get_global_id(0);\n"
        "    a[i] = (a[i] + b[get_global_size(0) - 1 - i]) / 2;\n"
        "}\n"};
    bk_launch(bk_context_of(a), &kernel, BK_GRID(SIDE * SIDE), BK_ANY_GROUP, bk_inout(&a, a),
              bk_in(b));
    return a;
}

static bk_array like_users_kernel(bk_array a, bk_array b) {
    return bk_div(bk_add(a, bk_flip(bk_flip(b, 0), 1)), 2);
}

typedef bk_array (*Operation)(bk_array a, bk_array b);

static const Operation operations[] = {fused, transposed, product, like_users_kernel};

/* The model knows only that a copy crosses by way of the host, and that a result is made where it
 * is computed. */
typedef struct {
    bk_array array, expected;
    bool is_on[PLACES];
} Value;

typedef struct {
    bk_context cx, ref;
    Dice dice;
    int place;
    Value values[VALUES];
    uint64_t bytes_to, bytes_from;
} World;

static void model_need(World *world, Value *value, int place) {
    if (value->is_on[place])
        return;
    world->bytes_from += value->is_on[HOST] ? 0 : BYTES;
    world->bytes_to += place == HOST ? 0 : BYTES;
    value->is_on[HOST] = value->is_on[place] = true;
}

static void replace(Value *value, Value next) {
    if (bk_is_valid(value->array)) {
        bk_release(value->array);
        bk_release(value->expected);
    }
    *value = next;
}

static void upload(World *world, Value *value) {
    uint64_t seed = dice_bits(&world->dice);
    bk_shape shape = BK_SHAPE(SIDE, SIDE);
    replace(value, (Value){sample_array(world->cx, BK_F32, shape, SAMPLE_MODERATE, seed),
                           sample_array(world->ref, BK_F32, shape, SAMPLE_MODERATE, seed),
                           .is_on[HOST] = true});
}

static bk_array apply(Operation operation, bk_array a, bk_array b) {
    bk_scope scope = bk_enter(bk_context_of(a));
    return bk_leave(scope, operation(a, b));
}

/* The result often replaces an operand, whose memory it may then take. */
static void compute(World *world, Value *result) {
    int first = dice_below(&world->dice, VALUES), second = dice_below(&world->dice, VALUES - 1);
    Value *a = dice_chance(&world->dice, 50) ? result : &world->values[first];
    Value *b = &world->values[(a - world->values + 1 + second) % VALUES];
    Operation reference = DICE_PICK(&world->dice, operations);
    Operation operation =
        reference == like_users_kernel && world->place != HOST ? users_kernel : reference;
    model_need(world, a, world->place);
    model_need(world, b, world->place);
    replace(result, (Value){.array = apply(operation, a->array, b->array),
                            .expected = apply(reference, a->expected, b->expected)});
    result->is_on[world->place] = true;
    bk_eval(result->array);
}

static void read_back(World *world, Value *value) {
    model_need(world, value, HOST);
    assert_same_array(value->array, value->expected);
}

static void act(World *world) {
    Value *value = &world->values[dice_below(&world->dice, VALUES)];
    int choice = dice_below(&world->dice, 100);
    if (choice < 20) {
        world->place = dice_below(&world->dice, PLACES);
        bk_set(world->cx, "device", places[world->place]);
    } else if (choice < 30) {
        upload(world, value);
    } else if (choice < 42) {
        read_back(world, value);
    } else {
        compute(world, value);
    }
    assert_no_error(world->cx);
}

static void check_against_model(const World *world) {
    assert_int_equal(stats_of(world->cx).bytes_to_device, world->bytes_to);
    assert_int_equal(stats_of(world->cx).bytes_from_device, world->bytes_from);
    for (const Value *value = world->values; value < world->values + VALUES; value++)
        for (int place = 0; place < PLACES; place++)
            assert_int_equal(bk_is_on(value->array, places[place]), value->is_on[place]);
}

/* Returns the evictions. */
static uint64_t live_through(uint64_t seed, uint64_t limit) {
    World world = {.cx = open_hopping(limit), .ref = open_ref(), .dice = dice_for(seed, 0)};
    for (int i = 0; i < VALUES; i++)
        upload(&world, &world.values[i]);
    for (int i = 0; i < 200; i++) {
        act(&world);
        if (!limit)
            check_against_model(&world);
    }
    for (int i = 0; i < VALUES; i++)
        read_back(&world, &world.values[i]);
    uint64_t evictions = stats_of(world.cx).evictions;
    bk_close(world.cx);
    bk_close(world.ref);
    return evictions;
}

static void only_stale_copies_move(void) {
    for (uint64_t seed = 0; seed < (wants_large_tests() ? 200 : 10); seed++)
        assert_int_equal(live_through(seed, 0), 0);
}

/* The product's scratch is what needs most. */
static uint64_t least_memory(void) {
    bk_context cx = open_hopping(0);
    bk_array a = sample_array(cx, BK_F32, BK_SHAPE(SIDE, SIDE), SAMPLE_MODERATE, 0);
    for (int place = 1; place < PLACES; place++) {
        bk_set(cx, "device", places[place]);
        bk_scope scope = bk_enter(cx);
        bk_eval(product(a, a));
        bk_discard(scope);
    }
    uint64_t peak = stats_of(cx).peak_bytes;
    bk_close(cx);
    return peak + peak / 16;
}

static void a_tight_limit_changes_no_result(void) {
    uint64_t limit = least_memory();
    for (uint64_t seed = 0; seed < (wants_large_tests() ? 200 : 10); seed++)
        assert_true(live_through(seed, limit) > 0);
}

static Dice hops;

static void hop(bk_context cx) {
    if (dice_chance(&hops, 40))
        bk_set(cx, "device", DICE_PICK(&hops, places));
}

/* Returns false if the limit is too small for some step. */
static bool fits(Program *program, const Trace *expected, uint64_t limit, uint64_t *evictions) {
    bk_context cx = open_hopping(limit);
    hops = dice_for(program->seed, 99);
    program->before_step = hop;
    Trace trace;
    program_run(program, cx, 0, NULL, &trace);
    bool has_room = trace.error.status != BK_ERROR_MEMORY;
    char how[BK_MESSAGE_SIZE];
    if (has_room && traces_differ(&trace, expected, how, sizeof how))
        fail_with("seed %" PRIu64 " under %" PRIu64 " bytes: %s", program->seed, limit, how);
    *evictions += stats_of(cx).evictions;
    trace_free(&trace);
    bk_close(cx);
    return has_room;
}

/* Each program gets about the least memory with which it can run at all. */
static void the_whole_language_survives_hopping(void) {
    uint64_t evictions = 0;
    for (uint64_t seed = 1; seed <= (wants_large_tests() ? 200 : 4); seed++) {
        Program program = program_draw(seed, (ProgramLimits){.steps = 16, .elements = 5000});
        Trace expected;
        bk_context ref = open_ref();
        program_run(&program, ref, 0, NULL, &expected);
        bk_close(ref);
        for (uint64_t limit = 256; !fits(&program, &expected, limit, &evictions);)
            assert_true((limit += limit / 4) < 1 << 28);
        trace_free(&expected);
    }
    assert_true(evictions > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ISOLATED(only_stale_copies_move),
        ISOLATED(a_tight_limit_changes_no_result),
        ISOLATED(the_whole_language_survives_hopping),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
