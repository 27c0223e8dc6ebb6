/* Index arithmetic: what it simplifies, and that simplifying changes no value. */
#include "codegen/ir/index.h"
#include "support/dice.h"
#include "support/framework.h"

static int64_t value_at(const Body *body, const Value *index, const int64_t *point) {
    int64_t values[1024];
    assert_true(body->values.count <= 1024);
    for (int i = 0; i <= index->id; i++) {
        const Value *value = body->values.items[i];
        int64_t first = value->operand_count > 0 ? values[value->operands[0]->id] : 0;
        if (value->opcode == IR_VARIABLE) {
            values[i] = point[value->number];
        } else if (value->opcode == IR_SUM) {
            values[i] = value->number;
            for (int k = 0; k < value->operand_count; k++)
                values[i] += value->factors[k] * values[value->operands[k]->id];
        } else {
            assert_true(first >= 0);
            values[i] =
                value->opcode == IR_QUOTIENT ? first / value->number : first % value->number;
        }
        assert_true(values[i] >= value->range.low && values[i] <= value->range.high);
    }
    return values[index->id];
}

static void with_body(bool (*check)(void *body, bk_error *error)) {
    Arena arena = {0};
    Body body = {.arena = &arena, .index_type = BK_I64};
    bk_error error;
    assert_true(arena_run(&arena, check, &body, &error));
    arena_free(&arena);
}

static bool check_round_trip(void *body, bk_error *error) {
    (void)error;
    bk_shape shape = BK_SHAPE(3, 5, 7);
    Value *flat = index_variable(body, 0, 105);
    Position position = position_from_flat(body, &shape, flat);
    position_flatten(body, &shape, &position);
    return position.flat == flat;
}

static void splitting_and_joining_cancel(void **state) {
    (void)state;
    with_body(check_round_trip);
}

static bool check_no_division(void *body, bk_error *error) {
    (void)error;
    bk_shape fine = BK_SHAPE(3, 5, 7), coarse = BK_SHAPE(15, 7);
    Position position = {0};
    for (int axis = 0; axis < 3; axis++)
        position.coordinates[axis] = index_variable(body, axis, fine.dims[axis]);
    position_flatten(body, &fine, &position);
    Position merged = position_from_flat(body, &coarse, position.flat);
    return merged.coordinates[1] == position.coordinates[2] && !body_has(body, IR_QUOTIENT);
}

static void merging_axes_needs_no_division(void **state) {
    (void)state;
    with_body(check_no_division);
}

/* Reshapes 360 elements to a random grid, flips and transposes that, and so on. */
static bool check_shuffles(void *body, bk_error *error) {
    (void)error;
    enum { COUNT = 360, ROUNDS = 6 };
    static const int64_t widths[] = {2, 3, 4, 5, 6, 8, 9, 10, 12, 15, 18, 20, 24, 30, 45, 90};
    static uint64_t seed;
    Dice dice = dice_for(++seed, 0);
    int64_t expected[COUNT];
    for (int i = 0; i < COUNT; i++)
        expected[i] = i;
    Position position = {.coordinates = {index_variable(body, 0, 18), index_variable(body, 1, 20)}};
    position_flatten(body, &BK_SHAPE(18, 20), &position);

    for (int round = 0; round < ROUNDS; round++) {
        int64_t width = widths[dice_below(&dice, 16)], height = COUNT / width;
        Position cell = position_from_flat(body, &BK_SHAPE(height, width), position.flat);
        position.coordinates[0] = index_linear(body, width - 1, -1, cell.coordinates[1]);
        position.coordinates[1] = cell.coordinates[0];
        position_flatten(body, &BK_SHAPE(width, height), &position);
        for (int i = 0; i < COUNT; i++)
            expected[i] = (width - 1 - expected[i] % width) * height + expected[i] / width;
    }
    for (int i = 0; i < COUNT; i++)
        assert_int_equal(value_at(body, position.flat, (int64_t[]){i / 20, i % 20}), expected[i]);
    return true;
}

static void chains_of_reshapes_keep_every_index_in_its_range(void **state) {
    (void)state;
    for (int trial = 0; trial < 300; trial++)
        with_body(check_shuffles);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(splitting_and_joining_cancel),
        cmocka_unit_test(merging_axes_needs_no_division),
        cmocka_unit_test(chains_of_reshapes_keep_every_index_in_its_range),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
