#include "codegen/fused_family.h"

#include "base/numbers.h"
#include "codegen/ir/accesses.h"
#include "codegen/print/print_schedule.h"

enum {
    REDUCTIONS = WORK_BIT(WORK_ROWS) | WORK_BIT(WORK_COLUMNS),
    SPARSE = WORK_BIT(WORK_SPARSE) | WORK_BIT(WORK_SPARSE_SUM),
    ALONG_ROWS = WORK_BIT(WORK_ROWS) | WORK_BIT(WORK_SPARSE_SUM),
    USUAL_SPARSE_BATCH = 6,
    LIGHT_COST = 8 /* up to here, a kernel waits for memory as a plain sum does */
};

static const FamilyParameter chunks_parameters[] = {
    [CHUNKS_GROUPS_PER_UNIT] = PARAMETER("GROUPS_PER_UNIT", 1, 2, 4, 8, 16, 32),
    [CHUNKS_TILE_BYTES] =
        PARAMETER_OF(WORK_BIT(WORK_COLUMNS), "TILE_BYTES", 1024, 2048, 4096, 8192),
};

static const FamilyParameter teams_parameters[] = {
    [TEAMS_STAGED_GROUP] = PARAMETER_OF((WorkKinds)ALONG_ROWS, "STAGED_GROUP", 0, 128, 256, 512),
    [TEAMS_UNROLL] = PARAMETER_OF((WorkKinds)REDUCTIONS, "UNROLL", 1, 2, 4, 8, 16),
    [TEAMS_SPARSE_BATCH] = PARAMETER_OF((WorkKinds)SPARSE, "SPARSE_BATCH", 1, 2, 4, 6, 8, 12, 16),
};

static bool chunks_is_valid(const int16_t *values, const Target *target, bk_dtype dtype) {
    (void)values, (void)dtype;
    return target->shape == SHAPE_CPU;
}

/* A staged group has no loop to unroll. */
static bool teams_is_valid(const int16_t *values, const Target *target, bk_dtype dtype) {
    (void)dtype;
    return target->shape == SHAPE_GPU && values[TEAMS_STAGED_GROUP] <= target->max_group_size &&
           (values[TEAMS_STAGED_GROUP] == 0 || values[TEAMS_UNROLL] == 1);
}

const Family chunks_family = {"chunks",          REDUCTIONS | SPARSE,
                              chunks_parameters, COUNT_OF(chunks_parameters),
                              chunks_is_valid,   NULL};
const Family teams_family = {"teams",          REDUCTIONS | SPARSE,
                             teams_parameters, COUNT_OF(teams_parameters),
                             teams_is_valid,   NULL};

static const Variant usual_variants[] = {
    /* With several groups each, a thread that is held up delays the launch only a little. */
    [SHAPE_CPU] = {FAMILY_CHUNKS, {[CHUNKS_GROUPS_PER_UNIT] = 8, [CHUNKS_TILE_BYTES] = 4096}},
    [SHAPE_GPU] = {FAMILY_TEAMS, {[TEAMS_UNROLL] = 1, [TEAMS_SPARSE_BATCH] = USUAL_SPARSE_BATCH}},
};

static const Value *sparse_row_of(const Body *body) {
    for (int i = 0; i < body->values.count; i++)
        if (body->values.items[i]->opcode == IR_SPARSE_ROW)
            return body->values.items[i];
    return NULL;
}

static Work sparse_work(const Kernel *kernel, const Value *row) {
    bool reduces = kernel->reductions.count > 0;
    if (row->operand_count > SPARSE_INPUT_COUNT + 1 || (reduces && kernel->row_count > 1))
        return (Work){.kind = WORK_NONE};
    return (Work){.kind = reduces ? WORK_SPARSE_SUM : WORK_SPARSE,
                  .dtype = row->dtype,
                  .extents = {kernel->row_count * kernel->term_count, max_i64(row->number, 1)}};
}

static Work kernel_work(const Kernel *kernel) {
    const Body *body = &kernel->interior;
    const Value *row = sparse_row_of(body);
    if (kernel->has_edges || kernel->loop || kernel->lanes == 1 ||
        body_cost(body, ALL_AXES) > LIGHT_COST + (row ? SPARSE_ROW_COST : 0))
        return (Work){.kind = WORK_NONE};
    if (row)
        return sparse_work(kernel, row);
    if (kernel->reductions.count == 0 || body_has(body, IR_STORE))
        return (Work){.kind = WORK_NONE};
    bk_dtype dtype = kernel->reductions.items[0]->dtype;
    if (runs_across_rows(kernel))
        return (Work){WORK_COLUMNS, dtype, 0, {kernel->term_count, kernel->row_count}};
    return (Work){WORK_ROWS, dtype, 0, {kernel->row_count, kernel->term_count}};
}

/* The phases of one launch have to agree on their groups, so they are not tuned. */
void kernel_choose_variant(const Kernel *kernel, Schedule *schedule) {
    bool is_joined = schedule->target->joins_steps || kernel->row_length > 0;
    Work work = is_joined ? (Work){.kind = WORK_NONE} : kernel_work(kernel);
    schedule->variant = usual_variants[schedule->target->shape];
    schedule_takes_variant(schedule, &work);
}

int sparse_batch(const Schedule *schedule) {
    if (schedule->variant.family == FAMILY_TEAMS)
        return schedule->variant.values[TEAMS_SPARSE_BATCH];
    return schedule->target->shape == SHAPE_GPU ? USUAL_SPARSE_BATCH : 1;
}
