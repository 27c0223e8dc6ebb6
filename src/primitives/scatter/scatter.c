/*
 * There are three ways to scatter, which all give the same bits:
 *   - integers added to few elements are tallied by each group, and the tallies merged;
 *   - on a CPU, each core owns a stretch of the result, and takes its own values in turn;
 *   - otherwise a stable sort brings the values of each element together.
 */
#include "base/dtype.h"
#include "base/numbers.h"
#include "codegen/embedded.h"
#include "primitives/primitives.h"
#include "primitives/sort/sort.h"

enum { BASE, TARGETS, VALUES };

enum {
    TALLY_BYTES = 16384,
    TALLY_GROUPS_PER_UNIT = 4,
    TALLY_LEAST_SHARE = 8192,    /* of values, to be worth a group's merging */
    OWNER_LEAST_BYTES = 1 << 20, /* what fits one core's cache is quickest on one core */
    MAX_OWNERS = 8,              /* since each reads all the targets */
    LONG_RUN = 256, /* a group fetches so many values sooner than a thread, even if others wait */
    STAGING_GROUP = 128,
    SPARSE_RATIO = 8 /* elements for each value, past which sorting beats a sweep of sums */
};

static bool adds_floats(const Node *node) {
    return node->attributes.scatter.adds && dtype_is_float(node->dtype);
}

/* Adds what SCATTER_PARAMETERS in scatter_common.inc lists, and the kernel. */
static void use_scatter(Launch *launch, const Node *node, Place targets, const char *kernel_text) {
    bk_dtype type = adds_floats(node) ? node->dtype : dtype_bits_type(node->dtype);
    define_type(launch, "T", type);
    define_type(launch, "TARGET", dtype_bits_type(node->inputs[TARGETS]->dtype));
    define_number(launch, "ADDS", node->attributes.scatter.adds);
    define_number(launch, "ONE_VALUE", node->inputs[VALUES]->count == 1);
    define_number(launch, "RUN", SCATTER_RUN);
    launch_define(launch, "ADD", "add_%s", dtype_memory_type(type));
    launch_template(launch, scatter_common_text);
    launch_template(launch, kernel_text);
    PASS_PLACES(launch, output_place(), targets, input_place(VALUES));
    PASS_NUMBERS(launch, node->count, node->inputs[TARGETS]->count);
}

static bool can_tally(const Schedule *schedule, const Node *node) {
    return node->attributes.scatter.adds && !adds_floats(node) && dtype_size(node->dtype) >= 4 &&
           node_bytes(node) <= TALLY_BYTES &&
           (!is_gpu_shaped(schedule) || schedule->target->local_bytes > TALLY_BYTES);
}

static void add_tally(Schedule *schedule, const Node *node) {
    int64_t count = node->inputs[TARGETS]->count;
    int64_t groups = min_i64(divide_up(count, TALLY_LEAST_SHARE),
                             (int64_t)schedule->target->compute_units * TALLY_GROUPS_PER_UNIT);
    int size = is_gpu_shaped(schedule) ? fitting_group_size(schedule->target, 0, TALLY_BYTES) : 1;
    Launch *launch = launch_groups(schedule, "scatter_tally", groups, size, count);
    define_number(launch, "TALLY_BYTES", TALLY_BYTES);
    use_scatter(launch, node, input_place(TARGETS), scatter_tally_text);
}

static bool can_own(const Schedule *schedule, const Node *node) {
    return !is_gpu_shaped(schedule) &&
           (!adds_floats(node) || node->count / SPARSE_RATIO <= node->inputs[TARGETS]->count);
}

static void add_owners(Schedule *schedule, const Node *node) {
    int64_t owners = min_i64(divide_up((int64_t)node_bytes(node), OWNER_LEAST_BYTES),
                             min_i64(schedule->target->compute_units, MAX_OWNERS));
    Launch *launch =
        launch_groups(schedule, "scatter", owners, 1, 4 * node->inputs[TARGETS]->count);
    define_number(launch, "ROUNDS", adds_floats(node));
    use_scatter(launch, node, input_place(TARGETS), scatter_owned_text);
    PASS_PLACES(launch, adds_floats(node) ? scratch_place(schedule, node->dtype, 2 * node->count)
                                          : output_place());
}

static Sort sort_targets(Schedule *schedule, const Node *node) {
    const Node *targets = node->inputs[TARGETS];
    /* With room for one more than the last element, a dropped target's ones sort after it. */
    int key_bits = 64 - __builtin_clzll((uint64_t)node->count);
    Sort sort = {.type = dtype_bits_type(targets->dtype),
                 .key_bits = key_bits,
                 .rows = 1,
                 .length = targets->count,
                 .source = input_place(TARGETS),
                 .gives_elements = true,
                 .gives_positions = true,
                 .position_type = counting_type(targets->count)};
    sort.cargo = input_place(VALUES);
    sort.carries = node->inputs[VALUES]->count > 1 && sort_can_carry(schedule, &sort, node->dtype);
    sort.elements = scratch_place(schedule, sort.type, sort.length);
    sort.positions = scratch_place(schedule, sort.position_type, sort.length);
    add_sort(schedule, &sort);
    return sort;
}

/* A kernel of scatter_sorted.inc, by the names that it gives its functions. */
typedef struct {
    const char *find, *finish;
    int64_t items;
} Stage;

static void add_stage(Schedule *schedule, const Node *node, const Sort *sort, Stage stage,
                      Place run_sums) {
    const Target *target = schedule->target;
    bool is_together = is_gpu_shaped(schedule) && sort->length / stage.items >= LONG_RUN &&
                       SCATTER_RUN * (int)dtype_size(node->dtype) < target->local_bytes;
    int size = (int)min_i64(STAGING_GROUP, fitting_group_size(target, 0, 0));
    Launch *launch =
        is_together ? launch_groups(schedule, "scatter_sorted", stage.items, size, sort->length)
                    : launch_items(schedule, "scatter_sorted", stage.items, sort->length);
    define_number(launch, "CARRIED", sort->carries);
    define_number(launch, "TOGETHER", is_together);
    launch_define(launch, "FIND", "%s", stage.find);
    launch_define(launch, "FINISH", "%s", stage.finish);
    define_type(launch, "POSITION", sort->position_type);
    use_scatter(launch, node, sort->elements, scatter_sorted_text);
    PASS_PLACES(launch, sort->positions, run_sums);
    PASS_NUMBERS(launch, stage.items);
}

static void add_sorted(Schedule *schedule, const Node *node) {
    Sort sort = sort_targets(schedule, node);
    Place run_sums = output_place();
    int64_t windows = divide_up(sort.length, SCATTER_RUN);
    if (node->attributes.scatter.adds && windows > 1) {
        run_sums = scratch_place(schedule, node->dtype, windows);
        add_stage(schedule, node, &sort, (Stage){"later_run_in_window", "note_run", windows},
                  run_sums);
    }
    /* The fewer items keep more of their threads busy. */
    Stage last = node->attributes.scatter.adds && node->count < sort.length
                     ? (Stage){"values_of_element", "add_runs", node->count}
                     : (Stage){"values_if_first", "add_runs", sort.length};
    add_stage(schedule, node, &sort, last, run_sums);
}

void scatter_schedule(Schedule *schedule, const Node *node) {
    if (node->inputs[TARGETS]->count == 0)
        return;
    if (can_tally(schedule, node))
        add_tally(schedule, node);
    else if (can_own(schedule, node))
        add_owners(schedule, node);
    else
        add_sorted(schedule, node);
}
