#include "plan/generate.h"

#include "codegen/fused_family.h"
#include "codegen/ir/lower.h"
#include "codegen/print/print_phases.h"
#include "codegen/print/print_schedule.h"
#include "codegen/sweep/schedule.h"
#include "plan/kept_rows.h"
#include "primitives/matmul/schedule.h"
#include "primitives/primitives.h"

/* A resident loop makes a product of matrices as it does any reduction, up to these sizes. */
enum { SMALL_PRODUCT = 1 << 20, SHORT_CHAIN = 256 };

/* An array that a loop walks starts as its initial value. One that points share is never
 * in place. */
static StepOutput output_of_loop(const Fusion *fusion, const Node *final, Step *step) {
    int place = final->attributes.final.place;
    if (!loop_walks(fusion->loop, place))
        return (StepOutput){.node = final->number,
                            .may_overwrite = final->count == shape_count(&fusion->domain.shape)};
    LIST_PUSH(step->schedule.arena, step->inputs,
              (StepInput){.node = loop_initial(fusion->loop, place)->number});
    return (StepOutput){.node = final->number, .base = step->inputs.count};
}

static void declare_arrays(const Fusion *fusion, Step *step) {
    Arena *arena = step->schedule.arena;
    step->is_in_group = fusion->is_in_group;
    for (int i = 0; i < fusion->members.count; i++) {
        const Member *member = &fusion->members.items[i];
        const Node *node = member->node;
        StepOutput output = {.node = node->number,
                             .may_overwrite =
                                 member->role == ROLE_BODY && node->kind != NODE_UPDATE,
                             .is_in_group = step_finds_in_group(step, node->number),
                             .bytes = node_bytes(node)};
        if (node->kind == NODE_UPDATE) {
            LIST_PUSH(arena, step->inputs, (StepInput){.node = node->inputs[0]->number});
            output.base = step->inputs.count;
        }
        if (fusion->loop)
            output = output_of_loop(fusion, node, step);
        if (member->is_output)
            LIST_PUSH(arena, step->outputs, output);
    }
    for (int i = 0; i < fusion->kept.count; i++)
        LIST_PUSH(arena, step->outputs,
                  (StepOutput){.node = fusion->kept.items[i]->number,
                               .may_overwrite = fusion->kept.items[i]->count ==
                                                shape_count(&fusion->domain.shape),
                               .is_in_group = true});
}

static bool is_small_product(const Kernel *domain) {
    return domain->term_count <= SHORT_CHAIN &&
           domain->row_count <= SMALL_PRODUCT / domain->term_count;
}

/* False if it makes no phase: it is empty, a loop with an obstacle, or a product whose own launches
 * are now in `part`. */
static bool generate_phase(PhasedKernel *kernel, const Fusion *fusion, Step *part) {
    declare_arrays(fusion, part);
    if (shape_count(&fusion->domain.shape) == 0)
        return false;
    Kernel *domain = lower_fusion(fusion, kernel->arena);
    if ((domain->loop && domain->loop->obstacle.kind != OBSTACLE_NONE) ||
        (!(kernel->loop && is_small_product(domain)) && schedule_product(domain, part)))
        return false;
    kernel_choose_variant(domain, &part->schedule);
    if (part->schedule.target->shape == SHAPE_CPU)
        schedule_for_cpu(domain, part);
    else
        schedule_for_gpu(domain, part);
    Phase phase = phase_new(domain, part);
    const Node *first = fusion->loop ? fusion->loop : fusion->members.items[0].node;
    phase.update = first->kind == NODE_UPDATE ? first : NULL;
    phase.fusion = *fusion;
    LIST_PUSH(kernel->arena, kernel->phases, phase);
    return true;
}

static void record_origin(const KernelForm *form, const Fusion *fusions, Step *step) {
    Arena *arena = step->schedule.arena;
    IntList *members = ARENA_NEW(arena, IntList, form->phase_count);
    for (int i = 0; i < form->phase_count; i++) {
        for (int m = 0; m < fusions[i].members.count; m++) {
            const Member *member = &fusions[i].members.items[m];
            LIST_PUSH(arena, members[i], member->node->number);
            if (member->is_output)
                LIST_PUSH(arena, step->written, member->node->number);
        }
    }
    step->members = members;
    step->form = *form;
}

/* Starts the kernel afresh. A lone phase is generated straight into `step`. */
static bool generate_phases(PhasedKernel *kernel, const Fusion *fusions, Step *step) {
    const Target *target = step->schedule.target;
    const KernelForm form = kernel->form;
    *kernel = (PhasedKernel){.arena = kernel->arena, .form = form, .loop = kernel->loop};
    for (int i = 0; i < form.phase_count; i++) {
        Fusion fusion = fusions[i];
        fusion.row_axes = form.row_axes;
        fusion.has_later_phase = form.joining == JOIN_ROWS && i < form.phase_count - 1;
        Step *part = form.joining == JOIN_NONE ? step : ARENA_NEW(kernel->arena, Step, 1);
        if (part != step)
            part->schedule = (Schedule){.arena = kernel->arena, .target = target};
        if ((!fusion.loop && node_is_own_step(fusion.members.items[0].node)) ||
            !generate_phase(kernel, &fusion, part))
            return false;
    }
    return arrange_phases(kernel, target);
}

static Fusion *copy_fusions(const PhasedKernel *kernel, const Fusion *fusions) {
    return arena_copy(kernel->arena, fusions, (size_t)kernel->form.phase_count * sizeof *fusions);
}

/* A CPU finds its rows in cache, and so does a GPU if they are too long to keep. */
static bool generate_rows(PhasedKernel *kernel, const Fusion *fusions, Step *step) {
    Fusion *keeping = copy_fusions(kernel, fusions);
    return (step->schedule.target->shape == SHAPE_GPU &&
            keep_rows(keeping, kernel->form.phase_count, kernel->arena) &&
            generate_phases(kernel, keeping, step)) ||
           generate_phases(kernel, fusions, step);
}

/* Only the phases' schedules show where the arrays can lie, and their text then has to say. */
static bool generate_in_turn(PhasedKernel *kernel, const Fusion *fusions, Step *step) {
    if (!generate_phases(kernel, fusions, step))
        return false;
    if (!kernel->is_pool_in_group)
        return true;
    bool *is_in_group = ARENA_NEW(kernel->arena, bool, kernel->node_count);
    for (int n = 0; n < kernel->node_count; n++)
        is_in_group[n] =
            kernel->home_of[n] != NO_HOME && !kernel->homes.items[kernel->home_of[n]].is_output;
    Fusion *housed = copy_fusions(kernel, fusions);
    for (int i = 0; i < kernel->form.phase_count; i++)
        housed[i].is_in_group = is_in_group;
    return generate_phases(kernel, housed, step);
}

bool generate_kernel(const KernelForm *form, const Fusion *fusions, const Node *resident_loop,
                     Arena *scratch, Step *step) {
    if (form->phase_count > MAX_PHASES)
        return false;
    PhasedKernel kernel = {.arena = scratch, .form = *form, .loop = resident_loop};
    const Step empty = *step;
    bool has_phases = form->joining == JOIN_GRID   ? generate_in_turn(&kernel, fusions, step)
                      : form->joining == JOIN_ROWS ? generate_rows(&kernel, fusions, step)
                                                   : generate_phases(&kernel, fusions, step);
    if (!(has_phases && print_phases(&kernel, step)) &&
        (form->joining != JOIN_NONE || fusions->loop)) {
        *step = empty;
        return false;
    }
    record_origin(form, fusions, step);
    return true;
}

/* A sweep reads its halos while it writes, so it overwrites nothing but a record. */
static void declare_swept_arrays(const Fusion *fusion, const Mesh *mesh, Step *step) {
    for (int i = 0; i < fusion->members.count; i++) {
        const Node *node = fusion->members.items[i].node;
        StepOutput output = {.node = node->number, .bytes = node_bytes(node)};
        if (fusion->loop && mesh_final_is_record(mesh, node))
            output = output_of_loop(fusion, node, step);
        if (fusion->members.items[i].is_output)
            LIST_PUSH(step->schedule.arena, step->outputs, output);
    }
}

bool generate_sweep(const Fusion *fusion, int longest_component, double most_cycles, Arena *scratch,
                    Step *step) {
    const Step empty = *step;
    SweepChoice choice = choose_sweep(fusion, longest_component, &step->schedule, scratch);
    bool is_made = choice.sweep && (!fusion->loop || choice.sweep->depth > 1) &&
                   (step->schedule.is_tuned || choice.cycles < most_cycles);
    if (is_made) {
        declare_swept_arrays(fusion, &choice.sweep->mesh, step);
        print_sweep(&choice, step);
        PhasedKernel kernel = {.arena = scratch, .form.phase_count = 1};
        LIST_PUSH(scratch, kernel.phases, phase_new(&choice.sweep->kernel, step));
        is_made = schedule_fits_device(&step->schedule) &&
                  arrange_phases(&kernel, step->schedule.target) && print_phases(&kernel, step);
        kernel.form.longest_component = (int)choice.sweep->mesh.longest_component;
        record_origin(&kernel.form, fusion, step);
    }
    if (!is_made)
        *step = empty;
    return is_made;
}

void generate_own_step(const Node *node, Step *step) {
    Schedule *schedule = &step->schedule;
    for (int i = 0; i < node->input_count; i++)
        LIST_PUSH(schedule->arena, step->inputs, (StepInput){.node = node->inputs[i]->number});
    /* The explanation shows a loop or a user's kernel as an empty step. */
    bool is_primitive = node->kind == NODE_PRIMITIVE;
    LIST_PUSH(
        schedule->arena, step->outputs,
        (StepOutput){.node = node->number,
                     .base = is_primitive && primitive_infos[node->attributes.primitive].updates});
    if (is_primitive)
        schedule_primitive(schedule, node);
}
