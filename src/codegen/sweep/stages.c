/*
 * Cutting a sweep's body at its shifts. A value that is shifted or stored is made at the earliest
 * level that its own shifts allow, and any other at the latest, so that few need lines.
 */
#include <limits.h>

#include "base/dtype.h"
#include "base/numbers.h"
#include "codegen/sweep/sweep.h"

enum { NONE = -1, CHEAP_COST = 2 };

typedef struct {
    /* It is made anew in each stage. A line's first rows are undefined, so no address may come
     * through one. */
    bool is_remade;
    bool is_shifted;
    int earliest, level;
    int stage, line;
    int needed_in; /* the last stage that was found to need it */
} Note;

typedef struct {
    StageKind kind;
    int level;
    const Value *guard;
} StageKey;

typedef struct {
    Sweep *sweep;
    Arena *arena;
    Value *const *values;
    int count;
    Note *notes;
    LIST(StageKey) keys;
} Cutter;

static Note *note_of(const Cutter *cutter, const Value *value) {
    return &cutter->notes[value->id];
}

static bool follows_from_position(const Cutter *cutter, const Value *value) {
    bool follows = !dtype_is_float(value->dtype) && value->opcode != IR_LOAD &&
                   !ir_is_effect(value) && value_cost(value) <= CHEAP_COST;
    for (int k = 0; k < value->operand_count; k++)
        follows &= note_of(cutter, value->operands[k])->is_remade &&
                   value->operands[k]->opcode != IR_SHIFT;
    return follows;
}

static void find_earliest(const Cutter *cutter) {
    for (int i = 0; i < cutter->count; i++) {
        const Value *value = cutter->values[i];
        bool shifts = value->opcode == IR_SHIFT;
        Note note = {.is_remade =
                         shifts || value->varies == 0 || follows_from_position(cutter, value),
                     .level = INT_MAX,
                     .stage = NONE,
                     .line = NONE,
                     .needed_in = NONE};
        for (int k = 0; k < value->operand_count; k++) {
            Note *operand = note_of(cutter, value->operands[k]);
            note.earliest = (int)max_i64(note.earliest, operand->earliest + shifts);
            operand->is_shifted |= shifts;
        }
        cutter->notes[i] = note;
    }
}

static void find_levels(const Cutter *cutter) {
    for (int i = cutter->count - 1; i >= 0; i--) {
        const Value *value = cutter->values[i];
        Note *note = &cutter->notes[i];
        bool shifts = value->opcode == IR_SHIFT;
        if (ir_is_effect(value) || (note->is_shifted && note->earliest > 0))
            note->level = note->earliest;
        for (int k = 0; k < value->operand_count; k++) {
            Note *operand = note_of(cutter, value->operands[k]);
            operand->level = (int)min_i64(operand->level, note->level - shifts);
            operand->is_remade |= (note->is_remade && !shifts) || value->opcode == IR_LOAD ||
                                  (value->opcode == IR_STORE && k > 0);
        }
    }
}

static StageKey key_of(const Cutter *cutter, const Value *value, KernelShape shape) {
    const Note *note = note_of(cutter, value);
    if (shape == SHAPE_CPU && value->opcode == IR_STORE)
        return (StageKey){STAGE_STORE, note->level, store_guard(value)};
    bool fetches = shape == SHAPE_GPU && value->opcode == IR_LOAD && !note->is_remade;
    return (StageKey){fetches ? STAGE_FETCH : STAGE_COMPUTE, note->level, NULL};
}

static int stage_for(Cutter *cutter, StageKey key) {
    for (int i = 0; i < cutter->keys.count; i++) {
        const StageKey *known = &cutter->keys.items[i];
        if (known->kind == key.kind && known->level == key.level && known->guard == key.guard)
            return i;
    }
    LIST_PUSH(cutter->arena, cutter->keys, key);
    LIST_PUSH(cutter->arena, cutter->sweep->stages, (Stage){.kind = key.kind});
    return cutter->keys.count - 1;
}

/* All fetches come first, so that they wait for memory together. */
static int rank_of(StageKey key) {
    return key.kind == STAGE_FETCH ? 0 : 2 * key.level + (int)key.kind;
}

static void assign_stages(Cutter *cutter, KernelShape shape) {
    for (int rank = 0, next = 0; next != INT_MAX; rank = next) {
        next = INT_MAX;
        for (int i = 0; i < cutter->count; i++) {
            if (cutter->notes[i].is_remade && !cutter->notes[i].is_shifted)
                continue;
            StageKey key = key_of(cutter, cutter->values[i], shape);
            if (rank_of(key) == rank)
                cutter->notes[i].stage = stage_for(cutter, key);
            else if (rank_of(key) > rank)
                next = (int)min_i64(next, rank_of(key));
        }
    }
}

static int line_of(const Cutter *cutter, const Value *value) {
    Sweep *sweep = cutter->sweep;
    Note *note = note_of(cutter, value);
    if (note->line == NONE) {
        note->line = sweep->lines.count;
        LIST_PUSH(cutter->arena, sweep->lines, (Line){value, note->stage, 0, 0});
        LIST_PUSH(cutter->arena, sweep->stages.items[note->stage].lines, note->line);
    }
    return note->line;
}

static bool is_tapped(const Cutter *cutter, const Value *value, int stage) {
    const Note *note = note_of(cutter, value);
    return value->opcode == IR_SHIFT || (!note->is_remade && note->stage != stage);
}

static void fill_stage(const Cutter *cutter, int number) {
    for (int i = cutter->count - 1; i >= 0; i--) {
        const Value *value = cutter->values[i];
        Note *note = &cutter->notes[i];
        note->needed_in = note->stage == number ? number : note->needed_in;
        for (int k = 0; note->needed_in == number && !is_tapped(cutter, value, number) &&
                        k < value->operand_count;
             k++)
            note_of(cutter, value->operands[k])->needed_in = number;
    }
    Stage *stage = &cutter->sweep->stages.items[number];
    for (int i = 0; i < cutter->count; i++) {
        const Value *value = cutter->values[i];
        if (cutter->notes[i].needed_in != number)
            continue;
        if (!is_tapped(cutter, value, number)) {
            LIST_PUSH(cutter->arena, stage->values, value);
            continue;
        }
        bool shifts = value->opcode == IR_SHIFT;
        Tap tap = {value, line_of(cutter, shifts ? value->operands[0] : value), {0}};
        for (int axis = 0; shifts && axis < MESH_AXES; axis++)
            tap.offsets[axis] = shift_offset(value, axis);
        LIST_PUSH(cutter->arena, stage->taps, tap);
    }
}

static Stage *source_of(const Sweep *sweep, const Tap *tap) {
    return &sweep->stages.items[sweep->lines.items[tap->line].stage];
}

/* Each stage runs as early as its taps allow, and a fetch then just in time. */
static void find_lags(const Sweep *sweep) {
    for (Stage *stage = sweep->stages.items; stage < sweep->stages.items + sweep->stages.count;
         stage++) {
        int lag = INT_MIN;
        for (const Tap *tap = stage->taps.items; tap < stage->taps.items + stage->taps.count; tap++)
            if (source_of(sweep, tap)->kind != STAGE_FETCH)
                lag = (int)max_i64(lag, source_of(sweep, tap)->lag + tap->offsets[AXIS_MARCH]);
        stage->lag = stage->kind == STAGE_FETCH ? INT_MAX : lag == INT_MIN ? 0 : lag;
        for (const Tap *tap = stage->taps.items; tap < stage->taps.items + stage->taps.count; tap++)
            if (source_of(sweep, tap)->kind == STAGE_FETCH)
                source_of(sweep, tap)->lag =
                    (int)min_i64(source_of(sweep, tap)->lag, stage->lag - tap->offsets[AXIS_MARCH]);
    }
}

static void widen(Range *range, Range other, int offset) {
    range->low = min_i64(range->low, other.low + offset);
    range->high = max_i64(range->high, other.high + offset);
}

static void find_reaches(Sweep *sweep) {
    for (int s = sweep->stages.count - 1; s >= 0; s--) {
        const Stage *stage = &sweep->stages.items[s];
        for (int t = 0; t < stage->taps.count; t++) {
            const Tap *tap = &stage->taps.items[t];
            Line *line = &sweep->lines.items[tap->line];
            line->last_reader = (int)max_i64(line->last_reader, s);
            line->history = (int)max_i64(line->history, tap_age(sweep, stage, tap));
            for (int axis = 0; axis < MESH_AXES; axis++)
                widen(&source_of(sweep, tap)->reach[axis], stage->reach[axis], tap->offsets[axis]);
        }
        for (int axis = 0; axis < MESH_AXES; axis++)
            widen(&sweep->reach[axis], stage->reach[axis], 0);
    }
}

static int varying_cost(const Body *body) {
    int cost = 0;
    for (int i = 0; i < body->values.count; i++) {
        const Value *value = body->values.items[i];
        if (value->varies && value->opcode != IR_TAP && value->opcode != IR_PUT)
            cost += value_cost(value) * dtype_value_room(value->dtype) / 4;
    }
    return cost;
}

static void weigh(Sweep *sweep, Stage *stage) {
    Premises premises = {.counts = {sweep->depth, sweep->depth}};
    stage->edge_cost = varying_cost(stage_body(sweep, stage, premises));
    premises.is_interior = true;
    stage->cost = varying_cost(stage_body(sweep, stage, premises));
}

void cut_into_stages(Sweep *sweep, KernelShape shape) {
    const Body *body = &sweep->kernel.edge;
    Cutter cutter = {sweep,
                     body->arena,
                     body->values.items,
                     body->values.count,
                     ARENA_NEW(body->arena, Note, body->values.count),
                     {0}};
    find_earliest(&cutter);
    find_levels(&cutter);
    assign_stages(&cutter, shape);
    for (int s = 0; s < sweep->stages.count; s++)
        fill_stage(&cutter, s);
    find_lags(sweep);
    find_reaches(sweep);
    for (int s = 0; s < sweep->stages.count; s++)
        weigh(sweep, &sweep->stages.items[s]);
}
