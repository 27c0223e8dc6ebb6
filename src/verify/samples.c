/*
 * Runs of elements are interpreted on demand: the last, the first, then others at random. A row too
 * long for that is checked in two halves. Sampled blocks must have the totals that the kernel
 * published, and those totals must fold to its result.
 */
#include "verify/samples.h"

#include "base/dtype.h"
#include "base/numbers.h"
#include "plan/planner.h"
#include "ref/folds.h"
#include "ref/loop_sampler.h"
#include "ref/views.h"
#include "verify/primitives/checks.h"
#include "verify/rng.h"

enum {
    MAX_RUNS = 10,
    LONGEST_RUN = 300,
    MAX_BLOCKS = 6,
    PAGE_WORK = 2000, /* of a copy from the device */
    /* Sampling stops at the first, and is abandoned at the second. */
    SAMPLE_WORK = 2 << 20,
    MOST_WORK = 32 << 20
};

typedef struct {
    Trial *trial;
    const Region *arrays;
    Sampler sampler;
    Reader reader;
    Rng rng;
    bool *is_published; /* by Node.number */
} Sampling;

static Layout dense_layout(const Node *node) {
    return (Layout){dtype_size(node->dtype), dtype_size(node->dtype), 0};
}

/* NULL if the kernel has no need of the node, whose elements may then as well be zeros. */
static const Region *input_region(const Step *step, const Region *arrays, int number) {
    int input = 0;
    while (input < step->inputs.count && step->inputs.items[input].node != number)
        input++;
    return input < step->inputs.count ? &arrays[input] : NULL;
}

static Layout block_layout(const Step *step, const Node *reduction) {
    const BlockTotals *totals = &step->block_totals;
    int field = 0;
    while (totals->fields.items[field].node != reduction->number)
        field++;
    return (Layout){dtype_size(reduction->dtype), totals->stride,
                    totals->fields.items[field].offset};
}

static int block_array(const Step *step) {
    return array_number(step, ARGUMENT_SCRATCH, step->block_totals.scratch);
}

static int64_t blocks_in_row(const Node *reduction) {
    return divide_up(node_term_count(reduction), FOLD_BLOCK);
}

static bool gather(Sampling *sampling, const Region *region, Layout layout, Indices at,
                   void *values, bk_error *error) {
    int pages = sampling->reader.pages.count;
    bool is_read = reader_gather(&sampling->reader, region, layout, at, values, error);
    sampling->sampler.work += (int64_t)(sampling->reader.pages.count - pages) * PAGE_WORK;
    return is_read;
}

static bool fold_published(Sampling *sampling, const Node *node, Indices rows, void *values,
                           bk_error *error) {
    Arena *arena = sampling->sampler.arena;
    const Step *step = sampling->trial->step;
    int64_t blocks = blocks_in_row(node);
    if (blocks > SAMPLE_WORK / rows.count)
        return FAIL(error, BK_ERROR_ARGUMENT, "the rows have too many blocks to fold");
    sampling->sampler.work += 4 * blocks * rows.count;
    void *totals = arena_allocate(arena, (size_t)blocks * dtype_size(node->dtype));
    for (int64_t i = 0; i < rows.count; i++) {
        Indices at = spaced_indices(arena, rows.items[i] * blocks, blocks, 1);
        if (!gather(sampling, &sampling->arrays[block_array(step)], block_layout(step, node), at,
                    totals, error))
            return false;
        uint64_t total = ref_row_total(node->attributes.reduce.fold, node->dtype, totals, blocks);
        copy_element(values, i, &total, 0, dtype_size(node->dtype));
    }
    return true;
}

static bool load(void *state, const Node *node, Indices at, void *values, bk_error *error) {
    Sampling *sampling = state;
    if (node_is_pending(node))
        return fold_published(sampling, node, at, values, error);
    const Region *region = input_region(sampling->trial->step, sampling->arrays, node->number);
    return !region || gather(sampling, region, dense_layout(node), at, values, error);
}

static void begin(Sampling *sampling, Trial *trial, const Region *arrays) {
    Arena *arena = trial->problem->arena;
    int count = trial->problem->number_count;
    *sampling = (Sampling){.trial = trial,
                           .arrays = arrays,
                           .reader = {.arena = arena},
                           .is_published = ARENA_NEW(arena, bool, count)};
    for (int i = 0; i < trial->step->block_totals.fields.count; i++)
        sampling->is_published[trial->step->block_totals.fields.items[i].node] = true;
    sampling->sampler = (Sampler){.arena = arena,
                                  .load = load,
                                  .state = sampling,
                                  .is_loaded = sampling->is_published,
                                  .work_limit = MOST_WORK};
}

static bool expect_points_of_loop(Sampling *sampling, Indices points, bk_error *error) {
    Trial *trial = sampling->trial;
    Problem *problem = trial->problem;
    const Sample *samples = ref_sample_loop(&sampling->sampler, problem->loop, points, error);
    for (int i = 0; samples && i < problem->outputs.count; i++) {
        const Node *final = problem_output(problem, i);
        const Sample *sample = &samples[final->attributes.final.place];
        LIST_PUSH(problem->arena, trial->expectations,
                  (Expectation){final, array_number(trial->step, ARGUMENT_OUTPUT, i),
                                dense_layout(final), sample->at, sample->values, false});
    }
    return samples != NULL;
}

/* An update in place is sampled by its new values. */
static const Node *sampled_node(const Problem *problem, const Node *output) {
    return output->kind == NODE_UPDATE && !problem_is_sweep(problem) ? output->inputs[1] : output;
}

static Indices output_places(Arena *arena, const Node *output, Indices at) {
    int64_t *places = ARENA_NEW(arena, int64_t, at.count), position[BK_MAX_RANK];
    for (int64_t i = 0; i < at.count; i++) {
        find_position(&output->inputs[1]->shape, at.items[i], position);
        places[i] = ref_locate(output, NULL, position);
    }
    return (Indices){at.count, places};
}

/* Expects a run of every output that has `count` elements to sample. */
static bool expect_run(Sampling *sampling, int64_t count, int64_t first, int64_t length,
                       bk_error *error) {
    Trial *trial = sampling->trial;
    Problem *problem = trial->problem;
    Indices at = spaced_indices(problem->arena, first, length, 1);
    if (problem->loop && !problem_is_sweep(problem))
        return expect_points_of_loop(sampling, at, error);
    for (int i = 0; i < problem->outputs.count; i++) {
        const Node *node = problem_output(problem, i);
        const Node *sampled = sampled_node(problem, node);
        if (sampled->count != count)
            continue;
        const void *values = ref_sample(&sampling->sampler, sampled, at, error);
        if (!values)
            return false;
        LIST_PUSH(problem->arena, trial->expectations,
                  (Expectation){node, array_number(trial->step, ARGUMENT_OUTPUT, i),
                                dense_layout(node),
                                sampled == node ? at : output_places(problem->arena, node, at),
                                values, false});
    }
    return true;
}

/* The last element alone shows what one costs, and then its neighbours mostly share its pages. */
static bool expect_runs(Sampling *sampling, int64_t count, bk_error *error) {
    int64_t *work = &sampling->sampler.work, start = *work, pages = sampling->reader.pages.count;
    if (!expect_run(sampling, count, count - 1, 1, error))
        return false;
    int64_t cost = *work - start - (sampling->reader.pages.count - pages) * PAGE_WORK;
    int64_t length = min_i64(min_i64(SAMPLE_WORK / (cost + 1) + 1, LONGEST_RUN), count);
    for (int run = 0; run < MAX_RUNS && (run == 0 || *work - start < SAMPLE_WORK); run++) {
        int64_t first = run == 0   ? count - length
                        : run == 1 ? 0
                                   : rng_below(&sampling->rng, count - length + 1);
        int64_t before = *work;
        if (!expect_run(sampling, count, first, length, error))
            return false;
        if (length == count)
            break;
        if (*work - before > SAMPLE_WORK / 4)
            length = length / 4 + 1;
    }
    return true;
}

static bool expect_block(Sampling *sampling, int64_t row, int64_t block, bk_error *error) {
    Trial *trial = sampling->trial;
    Arena *arena = trial->problem->arena;
    for (int i = 0; i < trial->step->block_totals.fields.count; i++) {
        const Node *node =
            trial->problem->by_number[trial->step->block_totals.fields.items[i].node];
        uint64_t *total = ARENA_NEW(arena, uint64_t, 1);
        if (!ref_sample_block(&sampling->sampler, node, row, block, total, error))
            return false;
        Indices at = spaced_indices(arena, row * blocks_in_row(node) + block, 1, 1);
        LIST_PUSH(arena, trial->expectations,
                  (Expectation){node, block_array(trial->step), block_layout(trial->step, node), at,
                                total, true});
    }
    return true;
}

static bool expect_blocks(Sampling *sampling, const Node *reduction, bk_error *error) {
    int64_t blocks = blocks_in_row(reduction), count = reduction->count * blocks;
    int64_t start = sampling->sampler.work;
    for (int i = 0; i < MAX_BLOCKS && (i < 2 || sampling->sampler.work - start < SAMPLE_WORK);
         i++) {
        int64_t place = i == 0 ? count - 1 : i == 1 ? 0 : rng_below(&sampling->rng, count);
        if (!expect_block(sampling, place / blocks, place % blocks, error))
            return false;
    }
    return true;
}

/* One of the reductions whose blocks' totals the step publishes, or NULL. */
static const Node *published_reduction(const Trial *trial) {
    const BlockTotals *totals = &trial->step->block_totals;
    return totals->fields.count > 0 ? trial->problem->by_number[totals->fields.items[0].node]
                                    : NULL;
}

/* A sample that is too costly, or meets an index out of range, is simply not taken. */
static bool excuse(bk_error *error) {
    if (error->status == BK_ERROR_ARGUMENT || error->status == BK_ERROR_INDEX)
        error->status = BK_OK;
    return error->status == BK_OK;
}

/* A sweep's outputs may be of any sizes. */
static bool expect_sweep(Sampling *sampling, bk_error *error) {
    const Problem *problem = sampling->trial->problem;
    for (int i = 0; i < problem->outputs.count; i++) {
        int first = 0;
        while (problem_output(problem, first)->count != problem_output(problem, i)->count)
            first++;
        if (first == i && !expect_runs(sampling, problem_output(problem, i)->count, error))
            return false;
    }
    return true;
}

static bool expect_fused(Trial *trial, const Region *arrays, bk_error *error) {
    Sampling sampling;
    begin(&sampling, trial, arrays);
    if (problem_is_sweep(trial->problem))
        return expect_sweep(&sampling, error) || excuse(error);
    if (trial->problem->loop)
        return expect_runs(&sampling, loop_points(trial->problem->loop)->count, error) ||
               excuse(error);
    const Node *reduction = published_reduction(trial);
    /* Outputs have an element for each point, or else one for each row. */
    int64_t most = 0, least = INT64_MAX;
    for (int i = 0; i < trial->problem->outputs.count; i++) {
        most =
            max_i64(most, sampled_node(trial->problem, problem_output(trial->problem, i))->count);
        least =
            min_i64(least, sampled_node(trial->problem, problem_output(trial->problem, i))->count);
    }
    int64_t awaited = reduction ? reduction->count : 0;
    bool is_done = (!reduction || expect_blocks(&sampling, reduction, error)) &&
                   (most == awaited || expect_runs(&sampling, most, error)) &&
                   (least == awaited || least == most || expect_runs(&sampling, least, error));
    return is_done || excuse(error);
}

static bool read_input(Trial *trial, const Region *arrays, const Node *node, bk_error *error) {
    Problem *problem = trial->problem;
    const Region *region = input_region(trial->step, arrays, node->number);
    problem->elements[node->number] =
        region ? region_read(problem->arena, region, 0, region->bytes, error)
               : arena_allocate(problem->arena, node_bytes(node));
    return problem->elements[node->number] != NULL;
}

bool read_inputs(Trial *trial, const Region *arrays, bk_error *error) {
    for (int i = 0; i < trial->problem->nodes.count; i++) {
        const Node *node = trial->problem->nodes.items[i];
        if (node->kind == NODE_DATA && !read_input(trial, arrays, node, error))
            return false;
    }
    return true;
}

/* Each element of a later phase may depend on all the inputs. After a second trip they all do, so a
 * resident loop cannot be sampled. */
static bool is_small(const Trial *trial) {
    return problem_is_resident(trial->problem) ||
           problem_work(trial->problem) <=
               (trial->problem->form.phase_count > 1 ? MOST_WORK : WHOLE_WORK);
}

bool expect_before_launch(Trial *trial, const Region *arrays, bk_error *error) {
    Problem *problem = trial->problem;
    if (is_small(trial)) {
        if (!read_inputs(trial, arrays, error) || !problem_solve(problem, error))
            return excuse(error);
        *trial = trial_of_solved(problem, trial->step);
        return true;
    }
    const Node *output = problem_output(problem, 0);
    if (problem_is_primitive(problem))
        return checks_of(output)->expect_before(trial, arrays, output, error);
    return expect_fused(trial, arrays, error);
}

bool expect_after_launch(Trial *trial, const Region *arrays, bk_error *error) {
    if (is_small(trial))
        return true;
    const Node *output = problem_output(trial->problem, 0);
    if (problem_is_primitive(trial->problem))
        return !checks_of(output)->expect_after ||
               checks_of(output)->expect_after(trial, arrays, output, error);
    const Node *reduction = published_reduction(trial);
    if (!reduction)
        return true;
    Sampling sampling;
    begin(&sampling, trial, arrays);
    return expect_runs(&sampling, reduction->count, error) || excuse(error);
}
