#include "codegen/ir/homes.h"

#include "base/dtype.h"
#include "base/numbers.h"

/* On a CPU each home starts a line later, so that equal indices fall in different sets. */
enum { LINE_BYTES = 64 };

int phase_reads(const Phase *phase, int node) {
    if (!phase->part)
        return phase->source->number == node;
    int reads = 0;
    for (int i = 0; i < phase->part->inputs.count; i++)
        reads += phase->part->inputs.items[i].node == node;
    return reads;
}

/* Negative if no phase reads it. */
static int last_reader(const PhasedKernel *kernel, const Node *node) {
    int phase = kernel->phases.count - 1;
    while (phase >= 0 && phase_reads(&kernel->phases.items[phase], node->number) == 0)
        phase--;
    return phase;
}

static void begin_homes(PhasedKernel *kernel, int node_count) {
    kernel->node_count = node_count;
    kernel->home_of = ARENA_NEW(kernel->arena, int, node_count);
    for (int n = 0; n < node_count; n++)
        kernel->home_of[n] = NO_HOME;
}

static int add_home(PhasedKernel *kernel, size_t bytes) {
    LIST_PUSH(kernel->arena, kernel->homes, (Home){.bytes = bytes});
    return kernel->homes.count - 1;
}

static void move_in(PhasedKernel *kernel, const Node *array, int home) {
    kernel->home_of[array->number] = home;
    kernel->homes.items[home].tenant = array;
}

static void lay_out_pool(PhasedKernel *kernel) {
    int64_t gap = kernel->group_size == 1 ? LINE_BYTES : 0;
    for (int i = 0; i < kernel->homes.count; i++) {
        Home *home = &kernel->homes.items[i];
        home->offset = kernel->pool_bytes;
        if (!home->is_output)
            kernel->pool_bytes +=
                (size_t)round_up((int64_t)home->bytes + gap, max_i64(gap, HOME_ALIGNMENT));
    }
}

/* Returns the new home. */
static int insert_copy(PhasedKernel *kernel, int place, const Node *source) {
    Phase copy = {.source = source,
                  .destination = add_home(kernel, node_bytes(source)),
                  .groups =
                      kernel->group_size == 1 ? 1 : divide_up(source->count, kernel->group_size)};
    LIST_PUSH(kernel->arena, kernel->phases, copy);
    for (int i = kernel->phases.count - 1; i > place; i--)
        kernel->phases.items[i] = kernel->phases.items[i - 1];
    kernel->phases.items[place] = copy;
    return copy.destination;
}

static bool is_next_value(const Node *loop, const Node *node) {
    for (int place = 0; loop && place < loop_width(loop); place++)
        if (loop_next(loop, place) == node)
            return true;
    return false;
}

static bool may_update_in_place(const PhasedKernel *kernel, int phase) {
    const Node *base = kernel->phases.items[phase].update->inputs[0];
    int home = kernel->home_of[base->number];
    return !is_next_value(kernel->loop, base) && home != NO_HOME &&
           !kernel->homes.items[home].is_output &&
           phase_reads(&kernel->phases.items[phase], base->number) == 1 &&
           last_reader(kernel, base) == phase;
}

/* It takes that of a temporary much like it, if no phase from this one on needs that. */
static int home_for_temporary(PhasedKernel *kernel, int phase, const Node *array) {
    for (int i = kernel->loop ? loop_width(kernel->loop) : 0; i < kernel->homes.count; i++) {
        Home *home = &kernel->homes.items[i];
        const Node *tenant = home->tenant;
        int reader = last_reader(kernel, tenant);
        if (!home->is_output && tenant->dtype == array->dtype && tenant->count < 2 * array->count &&
            array->count < 2 * tenant->count && !is_next_value(kernel->loop, tenant) &&
            reader >= 0 && reader < phase) {
            home->bytes = (size_t)max_i64((int64_t)home->bytes, (int64_t)node_bytes(array));
            return i;
        }
    }
    return add_home(kernel, node_bytes(array));
}

/* A next value can stay where it is made, unless that belongs to another carried array. */
static void house_next_values(PhasedKernel *kernel) {
    const Node *loop = kernel->loop;
    int width = loop_width(loop);
    kernel->next_homes = ARENA_NEW(kernel->arena, int, width);
    for (int place = 0; place < width; place++) {
        const Node *next = loop_next(loop, place);
        int home = kernel->home_of[next->number];
        bool is_own = home == place || home >= width;
        for (int earlier = 0; earlier < place; earlier++)
            is_own &= kernel->next_homes[earlier] != home;
        kernel->next_homes[place] = is_own ? home : insert_copy(kernel, kernel->phases.count, next);
        kernel->homes.items[place].bytes = kernel->homes.items[kernel->next_homes[place]].bytes;
        kernel->homes.items[place].is_output =
            home == place && loop_walks(loop, place) && loop->finals[place];
    }
}

static bool needs_home(const PhasedKernel *kernel, const Member *member) {
    return member->is_output && (kernel->loop || member->is_passing);
}

static int count_nodes(const PhasedKernel *kernel) {
    int64_t count = kernel->loop ? kernel->loop->number : 0;
    for (int i = 0; i < kernel->phases.count; i++)
        for (int k = 0; k < kernel->phases.items[i].fusion.members.count; k++)
            count =
                max_i64(count, kernel->phases.items[i].fusion.members.items[k].node->number + 1);
    return (int)count;
}

void house_in_turn(PhasedKernel *kernel) {
    const Node *loop = kernel->loop;
    begin_homes(kernel, count_nodes(kernel));
    for (int place = 0; loop && place < loop_width(loop); place++) {
        const Node *carried = loop_carried(loop, place);
        move_in(kernel, carried, add_home(kernel, node_bytes(carried)));
    }
    for (int i = 0; i < kernel->phases.count; i++) {
        const Phase phase = kernel->phases.items[i];
        if (phase.update) {
            const Node *base = phase.update->inputs[0];
            bool lasts = !loop && !phase.fusion.members.items[0].is_passing;
            int home = !lasts && may_update_in_place(kernel, i) ? kernel->home_of[base->number]
                                                                : insert_copy(kernel, i++, base);
            move_in(kernel, phase.update, home);
            kernel->homes.items[home].is_output = lasts;
        }
        for (int k = 0; !phase.update && k < phase.fusion.members.count; k++) {
            const Member *member = &phase.fusion.members.items[k];
            if (needs_home(kernel, member))
                move_in(kernel, member->node, home_for_temporary(kernel, i, member->node));
        }
    }
    if (loop)
        house_next_values(kernel);
    lay_out_pool(kernel);
}

/* A phase reads its own point before it writes there, so it may replace what it is last to need. */
static int vacant_home(const PhasedKernel *kernel, int phase, const Node *array) {
    for (int i = 0; i < kernel->homes.count; i++) {
        const Node *tenant = kernel->homes.items[i].tenant;
        int reader = last_reader(kernel, tenant);
        if (tenant->dtype == array->dtype && tenant->count == array->count && reader >= 0 &&
            reader <= phase)
            return i;
    }
    return NO_HOME;
}

void house_rows(PhasedKernel *kernel) {
    const Phase *first = kernel->phases.items;
    int64_t rows = first->domain->row_count;
    int node_count = 0;
    for (int i = 0; i < kernel->phases.count; i++)
        for (int k = 0; k < kernel->phases.items[i].fusion.kept.count; k++)
            node_count =
                (int)max_i64(node_count, kernel->phases.items[i].fusion.kept.items[k]->number + 1);
    begin_homes(kernel, node_count);
    for (int i = 0; i < kernel->phases.count; i++) {
        for (int k = 0; k < kernel->phases.items[i].fusion.kept.count; k++) {
            const Node *array = kernel->phases.items[i].fusion.kept.items[k];
            int64_t length = array->count / rows;
            int home = length > 1 ? vacant_home(kernel, i, array) : NO_HOME;
            if (home == NO_HOME)
                home = add_home(kernel, (size_t)(first->part->rows_of_group * length) *
                                            dtype_size(array->dtype));
            move_in(kernel, array, home);
        }
    }
    lay_out_pool(kernel);
}

static bool phase_writes(const PhasedKernel *kernel, const Phase *phase, int home) {
    if (!phase->part)
        return phase->destination == home;
    for (int i = 0; i < phase->part->outputs.count; i++)
        if (kernel->home_of[phase->part->outputs.items[i].node] == home)
            return true;
    return false;
}

/* Whatever else writes to a home comes after a phase that has read it. */
static bool uses_what_other_writes(const PhasedKernel *kernel, const Phase *reader,
                                   const Phase *writer) {
    if (!reader->part)
        return phase_writes(kernel, writer, kernel->home_of[reader->source->number]);
    for (int i = 0; i < reader->part->inputs.count; i++)
        if (phase_writes(kernel, writer, kernel->home_of[reader->part->inputs.items[i].node]))
            return true;
    return reader->update && phase_writes(kernel, writer, kernel->home_of[reader->update->number]);
}

static bool takes_tickets(const Phase *phase) {
    return phase->part && phase->part->schedule.ticket_count > 0;
}

bool phases_conflict(const PhasedKernel *kernel, const Phase *a, const Phase *b) {
    return (takes_tickets(a) && takes_tickets(b)) || uses_what_other_writes(kernel, a, b) ||
           uses_what_other_writes(kernel, b, a);
}
