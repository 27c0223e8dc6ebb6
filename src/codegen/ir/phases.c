#include "codegen/ir/phases.h"

#include "base/numbers.h"

enum {
    ARGUMENTS_PER_CARRIED = 5,
    /* Past these, one group would take longer over the phases than a launch for each does. */
    MAX_SERIAL_GROUPS = 8,
    MOST_POINTS_IN_TURN = 1 << 15
};

Phase phase_new(const Kernel *domain, Step *part) {
    Phase phase = {.domain = domain, .part = part};
    phase.groups = phase_launch(&phase)->groups;
    phase.group_bytes = phase_launch(&phase)->local_bytes;
    return phase;
}

static bool updates_an_input(const Step *step) {
    for (int i = 0; i < step->outputs.count; i++)
        if (step_base(step, i) >= 0)
            return true;
    return false;
}

static bool fit_one_launch(const PhasedKernel *kernel, const Target *target) {
    const KernelForm *form = &kernel->form;
    int group_size = phase_launch(kernel->phases)->group_size, group_bytes = 0;
    int arguments = kernel->loop ? 2 + ARGUMENTS_PER_CARRIED * loop_width(kernel->loop)
                                 : form->joining == JOIN_GRID;
    for (int i = 0; i < form->phase_count; i++) {
        const Phase *phase = &kernel->phases[i];
        if (updates_an_input(phase->part) || phase->part->gathers.count > 0 ||
            phase_launch(phase)->group_size != group_size)
            return false;
        arguments += phase_launch(phase)->arguments.count + 1;
        group_bytes += phase->group_bytes;
    }
    return arguments * (int)sizeof(uint64_t) <= target->argument_bytes &&
           group_bytes <= target->local_bytes && group_size <= target->max_group_size;
}

/* Whether it reads something that an earlier phase makes, and only from its own rows. */
static bool follows_by_rows(const Phase *first, const Phase *later) {
    bool reads_any = false;
    for (int i = 0; i < later->part->inputs.count; i++) {
        const StepInput *input = &later->part->inputs.items[i];
        for (const Phase *phase = first; phase < later; phase++) {
            for (int k = 0; k < phase->part->outputs.count; k++) {
                const StepOutput *output = &phase->part->outputs.items[k];
                if (output->node != input->node)
                    continue;
                if (!(output->may_overwrite ? input->is_read_in_place : input->is_read_by_row))
                    return false;
                reads_any = true;
            }
        }
    }
    return reads_any && later->groups == first->groups;
}

static bool arrange_by_rows(PhasedKernel *kernel, const Target *target) {
    for (int i = 1; i < kernel->form.phase_count; i++) {
        if (!follows_by_rows(kernel->phases, &kernel->phases[i]))
            return false;
        kernel->phases[i].barrier = target->shape == SHAPE_GPU ? BARRIER_GROUP : BARRIER_NONE;
    }
    return true;
}

/* Phases of one group all run in the first, and need wait for no other. */
static bool arrange_across_grid(PhasedKernel *kernel, const Target *target) {
    for (int i = 0; i < kernel->form.phase_count; i++) {
        Phase *phase = &kernel->phases[i];
        phase->mapping = GROUPS_FIRST;
        if (i > 0)
            phase->barrier =
                max_i64(phase->groups, phase[-1].groups) > 1 ? BARRIER_GRID : BARRIER_GROUP;
        kernel->groups = max_i64(kernel->groups, phase->groups);
    }
    kernel->trip_barrier = kernel->groups > 1 ? BARRIER_GRID : BARRIER_GROUP;
    return kernel->groups <= target->cooperative_groups;
}

/* No barrier is then under a condition, which PoCL would miscompile. */
static bool arrange_in_one_group(PhasedKernel *kernel) {
    double points_in_turn = 0;
    for (int i = 0; i < kernel->form.phase_count; i++) {
        Phase *phase = &kernel->phases[i];
        if (phase->groups > MAX_SERIAL_GROUPS)
            return false;
        phase->barrier = i > 0 ? BARRIER_GROUP : BARRIER_NONE;
        if (phase->groups > 1) {
            phase->mapping = GROUPS_SERIAL;
            points_in_turn += (double)phase->domain->row_count * (double)phase->domain->term_count;
        }
    }
    kernel->groups = 1;
    kernel->trip_barrier = BARRIER_GROUP;
    return points_in_turn <= MOST_POINTS_IN_TURN;
}

bool arrange_phases(PhasedKernel *kernel, const Target *target) {
    kernel->groups = kernel->phases[0].groups;
    if (kernel->form.joining == JOIN_NONE)
        return true;
    if (!fit_one_launch(kernel, target))
        return false;
    if (kernel->form.joining == JOIN_ROWS)
        return arrange_by_rows(kernel, target);
    return target->cooperative_groups > 0 ? arrange_across_grid(kernel, target)
                                          : arrange_in_one_group(kernel);
}
