#include "programs/shrink.h"

#include "programs/loop.h"

/* Makes the program simpler at one step, or returns false. Each lowers some count that no other
 * raises without lowering a weightier one, so shrinking ends. */
typedef bool (*Change)(Program *program, int at);

static bool has_later_step(const Program *program, int at) {
    while (++at < program->count)
        if (!program->steps[at].is_dropped)
            return true;
    return false;
}

static bool end_here(Program *program, int at) {
    if (!program->steps[at].has_value || !has_later_step(program, at))
        return false;
    program->count = at + 1;
    program->steps[at].is_result = true;
    return true;
}

static bool is_a_subject(const Program *program, int at) {
    for (const Step *step = program->steps; step < program->steps + program->count; step++)
        if (!step->is_dropped && program_resolve(program, step->operands[0]) == at)
            return true;
    return false;
}

/* A source stays while it is a subject: the fresh data in its place would have a fixed shape. */
static bool drop(Program *program, int at) {
    program->steps[at].is_dropped = true;
    return program->steps[at].form->role != ROLE_SOURCE || !is_a_subject(program, at);
}

static bool replace_with_data(Program *program, int at) {
    Step *step = &program->steps[at];
    if (!step->has_value || step->form == source_forms)
        return false;
    step->form = source_forms;
    for (int slot = 0; slot < MAX_OPERANDS; slot++)
        step->operands[slot] = OPERAND_FRESH;
    return true;
}

static bool leave_unread(Program *program, int at) {
    bool was_read = program->steps[at].is_result;
    program->steps[at].is_result = false;
    return was_read;
}

typedef struct {
    Program *program;
    StillFails still_fails;
    void *user;
} Shrinker;

static bool adopt(const Shrinker *shrinker, Program *candidate) {
    if (!shrinker->still_fails(candidate, shrinker->user))
        return false;
    *shrinker->program = *candidate;
    return true;
}

static bool change_steps(const Shrinker *shrinker, Change change, bool from_the_end) {
    bool changed = false;
    for (int i = 0; i < shrinker->program->count; i++) {
        Program candidate = *shrinker->program;
        int at = from_the_end ? candidate.count - 1 - i : i;
        if (!candidate.steps[at].is_dropped && change(&candidate, at))
            changed |= adopt(shrinker, &candidate);
    }
    return changed;
}

/* In every source, so that operands go on fitting each other. */
static bool replace_extent(const Shrinker *shrinker, int64_t from, int64_t to) {
    Program candidate = *shrinker->program;
    for (Step *step = candidate.steps; step < candidate.steps + candidate.count; step++)
        for (int axis = 0; axis < step->shape.rank; axis++)
            if (step->shape.dims[axis] == from)
                step->shape.dims[axis] = to;
    return to > 0 && to < from && adopt(shrinker, &candidate);
}

static bool collapse_axis(const Shrinker *shrinker, int at, int axis) {
    Program candidate = *shrinker->program;
    int64_t *extent = &candidate.steps[at].shape.dims[axis], before = *extent;
    *extent = 1;
    return before > 1 && adopt(shrinker, &candidate);
}

static bool shrink_extents(const Shrinker *shrinker) {
    bool changed = false;
    for (int at = 0; at < shrinker->program->count; at++) {
        const Step *step = &shrinker->program->steps[at];
        if (step->is_dropped || step->form->role != ROLE_SOURCE)
            continue;
        for (int axis = 0; axis < step->shape.rank; axis++) {
            int64_t extent = step->shape.dims[axis];
            changed |= collapse_axis(shrinker, at, axis) || replace_extent(shrinker, extent, 2) ||
                       replace_extent(shrinker, extent, extent / 2) ||
                       (extent < 16 && replace_extent(shrinker, extent, extent - 1));
        }
    }
    return changed;
}

static bool limit_trips(const Shrinker *shrinker, int at, int trips) {
    Program candidate = *shrinker->program;
    int before = candidate.steps[at].trips;
    candidate.steps[at].trips = trips;
    return trips > 0 && trips < before && adopt(shrinker, &candidate);
}

static bool omit_part(const Shrinker *shrinker, int at, int part) {
    Program candidate = *shrinker->program;
    uint32_t before = candidate.steps[at].omitted;
    candidate.steps[at].omitted |= 1U << part;
    return candidate.steps[at].omitted != before && adopt(shrinker, &candidate);
}

static bool shrink_loops(const Shrinker *shrinker) {
    bool changed = false;
    for (int at = 0; at < shrinker->program->count; at++) {
        const Step *step = &shrinker->program->steps[at];
        if (step->is_dropped || !form_has_trips(step->form))
            continue;
        changed |= omit_part(shrinker, at, OMIT_MANY_STATES);
        while (limit_trips(shrinker, at, step->trips / 2) ||
               (step->trips < 16 && limit_trips(shrinker, at, step->trips - 1)))
            changed = true;
        for (int part = 0; part < OMIT_MANY_STATES; part++)
            changed |= omit_part(shrinker, at, part);
    }
    return changed;
}

static bool shrink_budget(const Shrinker *shrinker) {
    Program candidate = *shrinker->program;
    candidate.budget /= 8;
    return candidate.budget > 0 && adopt(shrinker, &candidate);
}

void program_shrink(Program *program, StillFails still_fails, void *user) {
    const Shrinker shrinker = {program, still_fails, user};
    for (bool changed = true; changed;) {
        changed = change_steps(&shrinker, end_here, false);
        changed |= change_steps(&shrinker, drop, true);
        changed |= change_steps(&shrinker, replace_with_data, true);
        changed |= change_steps(&shrinker, leave_unread, false);
        changed |= shrink_loops(&shrinker);
        changed = changed || shrink_extents(&shrinker) || shrink_budget(&shrinker);
    }
}
