#include "programs/program.h"

#include "base/numbers.h"
#include "programs/forms.h"

const char *const loop_kind_names[LOOP_KINDS] = {
#define KIND(name, description) description,
#include "programs/loop_kinds.h"
#undef KIND
};

bk_dtype draw_dtype(Dice *dice) {
    static const bk_dtype types[] = {BK_F32, BK_F32, BK_F32, BK_F32, BK_F64, BK_F64, BK_F64,
                                     BK_I32, BK_I32, BK_I64, BK_U32, BK_U64, BK_U8,  BK_BOOL};
    return DICE_PICK(dice, types);
}

int64_t draw_extent(Dice *dice, int64_t most) {
    if (most < 1 || dice_chance(dice, 1))
        return 0;
    int64_t extent = dice_between(dice, (most + 3) / 4, most);
    if (dice_chance(dice, 50))
        return extent;
    int64_t power = INT64_C(1) << (63 - __builtin_clzll((uint64_t)extent));
    return max_i64(1, min_i64(power + dice_between(dice, -1, 1), most));
}

void draw_order(Dice *dice, int count, int *order) {
    for (int i = 0; i < count; i++) {
        int other = dice_below(dice, i + 1);
        order[i] = i;
        order[i] = order[other];
        order[other] = i;
    }
}

bk_shape draw_shape(Dice *dice, int64_t budget) {
    static const int ranks[] = {0, 1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 2,
                                2, 2, 2, 3, 3, 3, 3, 4, 4, 5, 8};
    static const int64_t sides[] = {1, 3, 5, 9, 20, 40, 140, 600};
    bk_shape shape = {.rank = DICE_PICK(dice, ranks)};
    int order[BK_MAX_RANK] = {0};
    draw_order(dice, shape.rank, order);
    for (int i = 0; i < shape.rank; i++) {
        /* The last to be drawn takes what is left. */
        int left = shape.rank - i;
        int64_t most = left == 1 ? budget : min_i64(DICE_PICK(dice, sides), budget >> (left - 1));
        int64_t extent = draw_extent(dice, max_i64(most, 1));
        shape.dims[order[i]] = extent;
        budget /= max_i64(extent, 1);
    }
    return shape;
}

static int weight_of(const Form *form, bool is_first, int kernels_left) {
    return (is_first && form->role != ROLE_SOURCE) || form->kernels > kernels_left ? 0
                                                                                   : form->weight;
}

static const Form *draw_form(Dice *dice, bool is_first, int kernels_left) {
    int total = 0;
    for (int i = 0; form_at(i); i++)
        total += weight_of(form_at(i), is_first, kernels_left);
    int ticket = dice_below(dice, total), index = 0;
    while ((ticket -= weight_of(form_at(index), is_first, kernels_left)) >= 0)
        index++;
    return form_at(index);
}

static Program draw_scheme(uint64_t seed, ProgramLimits limits) {
    Dice dice = dice_for(seed, 0);
    Program program = {.seed = seed, .budget = limits.elements, .count = 1};
    Step *step = program.steps;
    *step = (Step){.form = &stencil_form, .seed = dice_bits(&dice), .trips = INT32_MAX};
    for (int slot = 0; slot < MAX_OPERANDS; slot++)
        step->operands[slot] = OPERAND_FRESH;
    step->dtype = draw_dtype(&dice);
    step->shape = draw_mesh(&dice, limits.elements);
    return program;
}

Program program_draw(uint64_t seed, ProgramLimits limits) {
    static const int64_t budgets[] = {6,    24,   24,   100,   100,   600,   600,
                                      3000, 9000, 9000, 20000, 40000, 70000, 400000};
    if (limits.stencils)
        return draw_scheme(seed, limits);
    Dice dice = dice_for(seed, 0);
    Program program = {.seed = seed};
    program.budget = min_i64(DICE_PICK(&dice, budgets), limits.elements);
    program.count = (int)dice_between(&dice, min_i64(3, limits.steps), limits.steps);
    int kernels_left = 1 + limits.steps / 5, loop_at = -1;
    if (limits.loops) {
        /* Kernels are the cost, so many programs are just data and a loop. */
        program.count = dice_chance(&dice, 50) ? 2 : (int)max_i64(program.count, 2);
        loop_at = (int)dice_between(&dice, 1, program.count - 1);
        kernels_left--;
    }
    for (int i = 0; i < program.count; i++) {
        Step *step = &program.steps[i];
        step->form = draw_form(&dice, i == 0, kernels_left);
        kernels_left -= step->form->kernels;
        if (limits.loops && i == 0 && dice_chance(&dice, 70))
            step->form = source_forms;
        /* One loop often follows another, as a sweep back follows the sweep forth. */
        if (limits.loops && (i == loop_at || (i == loop_at + 1 && dice_chance(&dice, 25))))
            step->form = loop_forms;
        step->trips = limits.trips > 0 ? limits.trips : INT32_MAX;
        step->seed = dice_bits(&dice);
        for (int slot = 0; slot < MAX_OPERANDS; slot++)
            step->operands[slot] = OPERAND_UNDECIDED;
        bool follows_first = i > 0 && dice_chance(&dice, 50);
        step->dtype = draw_dtype(&dice);
        step->shape = follows_first ? program.steps[0].shape : draw_shape(&dice, program.budget);
    }
    return program;
}

int program_resolve(const Program *program, int operand) {
    while (operand >= 0 && !program->steps[operand].has_value)
        operand = program->steps[operand].operands[0];
    return operand;
}
