/* Sweeps for CPUs: see cpu_sweep.inc. */
#include <math.h>
#include <stdlib.h>

#include "base/dtype.h"
#include "base/numbers.h"
#include "codegen/embedded.h"
#include "codegen/ir/index.h"
#include "codegen/print/print_body.h"
#include "codegen/sweep/schedule.h"

enum { SWEEP_WIDTH = SWEEP_DEPTH + 1, SWEEP_HEIGHT };

enum {
    LINE_ELEMENTS = 16,           /* of words, in a cache line */
    MARGIN_BYTES = 8 * MAX_SHIFT, /* for taps beyond the ends of a row */
    FIRST_CACHE_BYTES = 28 << 10,
    SECOND_CACHE_BYTES = 400 << 10,
    MOST_LINE_BYTES = 4 << 20,
    MOST_COST = 4000,
    MOST_LANES = 512, /* in all stages. More pointers take many seconds to compile */
    GROUPS_PER_UNIT = 4,
    BAND_ROWS = 8,
    STRIP_BYTES = 24 << 10,
    LONGEST_STRIP = 256,
    /* In cycles. */
    RUN_CYCLES = 45,
    ROW_FETCH_CYCLES = 200
};

static const FamilyParameter parameters[] = {
    [SWEEP_DEPTH] = DEPTH_PARAMETER,
    [SWEEP_WIDTH] = PARAMETER("WIDTH", 128, 256, 512, 1024, 2048, 4096),
    [SWEEP_HEIGHT] = PARAMETER("HEIGHT", 1, 8, 16, 32, 64, 128),
};

typedef struct {
    SweepTiles tiles;
    int grain, top, left;
    int64_t width, height;
    int words; /* planes of them, in all lines */
} Layout;

static bool is_valid(const int16_t *values, const Target *target, bk_dtype dtype) {
    (void)values, (void)dtype;
    return target->shape == SHAPE_CPU;
}

static bool suits(const int16_t *values, const Work *work) {
    return (work_rank(work) == MESH_AXES) == (values[SWEEP_HEIGHT] > 1);
}

static int words_of(const Line *line) {
    return (line->history + 1) * dtype_value_room(line->value->dtype) / 4;
}

static void divide_axis(SweepTiles *tiles, const Mesh *mesh, int axis, int64_t most, int grain) {
    int64_t period = mesh->periods[axis], count = divide_up(mesh->extents[axis], most);
    tiles->owned[axis] = round_up(divide_up(period, count), grain);
    tiles->counts[axis] = divide_up(period, tiles->owned[axis]);
}

/* Of the busiest thread. With several tiles each, one that is held up delays the launch less. */
static double rows_marched(const Sweep *sweep, const Target *target, const SweepTiles *tiles) {
    int64_t rounds = divide_up(tile_count(tiles), target->compute_units);
    return ((double)rounds + 0.25) *
           (double)(tiles->owned[AXIS_MARCH] + range_length(sweep->reach[AXIS_MARCH]) - 1);
}

static Layout lay_out(const Sweep *sweep, const Target *target, const int16_t *values) {
    const Range *reach = sweep->reach;
    Layout layout = {.grain = (int)min_i64(max_i64(target->vector_bytes / 4, 4), LINE_ELEMENTS),
                     .top = (int)-reach[AXIS_DOWN].low,
                     .left = (int)round_up(-reach[AXIS_ACROSS].low, LINE_ELEMENTS)};
    SweepTiles *tiles = &layout.tiles;
    divide_axis(tiles, &sweep->mesh, AXIS_ACROSS, values[SWEEP_WIDTH], LINE_ELEMENTS);
    divide_axis(tiles, &sweep->mesh, AXIS_DOWN, values[SWEEP_HEIGHT], 1);
    int64_t rows = sweep->mesh.extents[AXIS_MARCH];
    divide_axis(tiles, &sweep->mesh, AXIS_MARCH, rows, 1);
    for (int64_t parts = 2; parts <= min_i64(rows, 8 * target->compute_units);
         parts += 1 + parts / 8) {
        SweepTiles finer = *tiles;
        divide_axis(&finer, &sweep->mesh, AXIS_MARCH, divide_up(rows, parts), 1);
        if (rows_marched(sweep, target, &finer) < rows_marched(sweep, target, tiles))
            *tiles = finer;
    }
    layout.width =
        layout.left + tiles->owned[AXIS_ACROSS] + round_up(reach[AXIS_ACROSS].high, LINE_ELEMENTS);
    layout.height = layout.top + tiles->owned[AXIS_DOWN] + reach[AXIS_DOWN].high;
    for (int i = 0; i < sweep->lines.count; i++)
        layout.words += words_of(&sweep->lines.items[i]);
    return layout;
}

static int64_t line_bytes(const Layout *layout) {
    return 4 * layout->width * layout->height * layout->words;
}

static double stage_cycles(const Layout *layout, const Stage *stage) {
    int64_t bytes = line_bytes(layout);
    double traffic = bytes <= FIRST_CACHE_BYTES ? 0 : bytes <= SECOND_CACHE_BYTES ? 0.6 : 1.5;
    double words = 0;
    for (int t = 0; t < stage->taps.count; t++)
        words += dtype_value_room(stage->taps.items[t].value->dtype) / 4.0;
    double each = fmax(stage->cost / 2.5, words / 1.7) + traffic * 2 * stage->lines.count;
    double edges = (2.0 * stage->edge_cost * layout->grain / 4 + 2 * RUN_CYCLES) /
                   (double)layout->tiles.counts[AXIS_ACROSS];
    int64_t width =
        layout->tiles.owned[AXIS_ACROSS] + range_length(stage->reach[AXIS_ACROSS]) + layout->grain;
    int64_t height = layout->tiles.owned[AXIS_DOWN] + range_length(stage->reach[AXIS_DOWN]) - 1;
    return (double)height * (RUN_CYCLES + edges + each * (double)width / layout->grain);
}

static double cycles(const Sweep *sweep, const Target *target, const int16_t *values) {
    const Mesh *mesh = &sweep->mesh;
    Layout layout = lay_out(sweep, target, values);
    double plane = 0;
    int cost = 0, lanes = 0;
    bool fits =
        line_bytes(&layout) <= MOST_LINE_BYTES && mesh->periods[AXIS_ACROSS] >= layout.grain;
    for (int s = 0; s < sweep->stages.count; s++) {
        const Stage *stage = &sweep->stages.items[s];
        plane += stage_cycles(&layout, stage);
        cost += stage->edge_cost;
        fits &= abs(stage->lag) < mesh->periods[AXIS_MARCH];
        lanes += stage->taps.count + stage->lines.count;
    }
    if (!fits || cost > MOST_COST || lanes > MOST_LANES)
        return INFINITY;
    double rows = rows_marched(sweep, target, &layout.tiles);
    double points = rows * (double)(layout.width * layout.height) * target->compute_units;
    double bytes = sweep->bytes_read * points / mesh_points(mesh) + sweep->bytes_written;
    double fetches = sweep->bytes_read / (4 * mesh_points(mesh)) *
                     (layout.tiles.counts[AXIS_ACROSS] > 1 ? (double)layout.height : 1);
    return launch_cycles(target) + rows * (plane + fetches * ROW_FETCH_CYCLES) +
           memory_cycles(target, bytes, sweep->bytes_read + sweep->bytes_written);
}

typedef struct {
    Sweep *sweep;
    Printer printer;
    Layout layout;
    int *first_words; /* by line */
    Text calls, march;
    int fetchers, fetched; /* stages that share the fetching ahead, and those printed so far */
    int stack_bytes;       /* for each point of a strip */
} SweepPrinter;

static bool is_conjunction(const Value *value) {
    return value->opcode == IR_OP && value->attributes.elementwise.op == OP_logical_and;
}

/* Joins those terms of a guard that vary along a run, or those that do not. Runs cover only what
 * the tile owns. */
static const char *print_terms(Printer *printer, const Value *guard, bool that_vary) {
    Text text = text_new(printer->arena);
    LIST(const Value *) terms = {0};
    LIST_PUSH(printer->arena, terms, guard);
    while (terms.count > 0) {
        const Value *term = terms.items[--terms.count];
        for (int k = 0; is_conjunction(term) && k < term->operand_count; k++)
            LIST_PUSH(printer->arena, terms, term->operands[k]);
        if (!is_conjunction(term) && term->opcode != IR_OWNED &&
            is_invariant(term, AXIS_ACROSS) != that_vary)
            text_format(&text, "%s%s", text.length ? " & " : "", term->name);
    }
    return text.data;
}

static bool is_plain_copy(const Value *store) {
    return store->operands[0]->opcode == IR_TAP && store->dtype != BK_BOOL &&
           index_is_contiguous(index_of(store), AXIS_ACROSS);
}

static void print_copies(Printer *printer, const Body *body) {
    for (int i = 0; i < body->values.count; i++) {
        const Value *store = body->values.items[i];
        if (store->opcode == IR_STORE)
            text_line(
                &printer->functions,
                "write_past_caches((char *)(%s + (%s)), lanes->at[%d] + lane * %zu, count * %zu);",
                print_output(printer, store), print_index(printer, index_of(store), 0),
                (int)store->operands[0]->number, dtype_size(store->dtype),
                dtype_size(store->dtype));
    }
}

static void print_store_loop(Printer *printer, const Body *body, const Value *guard) {
    Text *out = &printer->functions;
    text_line(out, "VECTORIZE for (int k = 0; k < count; k++) {");
    for (int i = 0; i < body->values.count; i++)
        if (!is_invariant(body->values.items[i], AXIS_ACROSS) &&
            !ir_is_effect(body->values.items[i]))
            print_in_loop(printer, body->values.items[i]);
    const char *terms = print_terms(printer, guard, true);
    text_line(out, "if (%s) {", *terms ? terms : "1");
    for (int i = 0; i < body->values.count; i++) {
        const Value *store = body->values.items[i];
        if (store->opcode == IR_STORE)
            text_line(out, "%s[%s] = %s;", print_output(printer, store), index_of(store)->name,
                      store->operands[0]->name);
    }
    text_line(out, "}");
    text_line(out, "}");
}

static bool varies_along_runs(const Value *guard) {
    for (; is_conjunction(guard); guard = guard->operands[0])
        if (!is_invariant(guard->operands[1], AXIS_ACROSS))
            return true;
    return guard->opcode != IR_OWNED && !is_invariant(guard, AXIS_ACROSS);
}

/* All of a stage's stores have one guard. */
static void print_stores(Printer *printer, Body *body, const char *name) {
    print_function_start(printer, body, name, "int count, Lanes *lanes, int lane");
    if (body->values.count > 0) {
        const Value *guard = store_guard(body->values.items[body->values.count - 1]);
        print_invariants(printer, body, AXIS_ACROSS);
        const char *terms = print_terms(printer, guard, false);
        if (*terms)
            text_line(&printer->functions, "if (!(%s)) return;", terms);
        bool streams = printer->step->schedule.streams && !varies_along_runs(guard);
        for (int i = 0; i < body->values.count; i++)
            streams &= !ir_is_effect(body->values.items[i]) || is_plain_copy(body->values.items[i]);
        if (streams)
            print_copies(printer, body);
        else
            print_store_loop(printer, body, guard);
    }
    print_function_end(printer, body);
}

static int grain_of(const SweepPrinter *printer, const Stage *stage) {
    return stage->kind == STAGE_STORE ? 1 : printer->layout.grain;
}

static void print_version(SweepPrinter *printer, int number, const char *version,
                          Premises premises) {
    const Stage *stage = &printer->sweep->stages.items[number];
    const char *name = arena_format(printer->printer.arena, "stage%d%s", number, version);
    Body *body = stage_body(printer->sweep, stage, premises);
    if (stage->kind == STAGE_STORE)
        print_stores(&printer->printer, body, name);
    else
        printer->stack_bytes = (int)max_i64(
            printer->stack_bytes, print_strip_loops(&printer->printer, body, name, AXIS_ACROSS));
    text_line(&printer->calls, "PATCH_FUNCTION(%s_patch, %s, %d)", name, name,
              grain_of(printer, stage));
    text_line(&printer->march, "    %s_patch(ARGUMENTS, s, &walk, &lanes);", name);
}

/* A load whose address follows from the position, and that goes through its array once. */
static bool is_streamed(const Value *value) {
    if (value->opcode != IR_LOAD || index_of(value)->opcode != IR_SUM ||
        !index_is_contiguous(index_of(value), AXIS_ACROSS) ||
        index_factor(index_of(value), AXIS_MARCH) <= 0)
        return false;
    for (int k = 0; k < index_of(value)->operand_count; k++)
        if (index_of(value)->operands[k]->opcode != IR_VARIABLE)
            return false;
    return true;
}

/* Memory would otherwise be idle during all stages but those that load. */
static void print_fetch_ahead(SweepPrinter *printer) {
    Printer *inner = &printer->printer;
    Sweep *sweep = printer->sweep;
    text_line(&inner->functions, "FN void fetch_ahead(PARAMETERS, Index i0, Index i1, Index i2) {");
    for (int s = 0; s < sweep->stages.count; s++) {
        const Stage *stage = &sweep->stages.items[s];
        const Body *body = stage_body(sweep, stage, (Premises){true, .counts = {1, sweep->depth}});
        for (int i = 0; i < body->values.count; i++) {
            Value *value = body->values.items[i];
            if (value->opcode == IR_VARIABLE)
                value->name = arena_format(inner->arena, "(i%d + %d)", (int)value->number,
                                           value->number == AXIS_MARCH ? 1 - stage->lag : 0);
            if (is_streamed(value))
                text_line(&inner->functions, "__builtin_prefetch(%s + (%s), 0, 2);",
                          print_value(inner, value->operands[0]),
                          print_index(inner, index_of(value), 0));
        }
        printer->fetchers += stage->kind == STAGE_COMPUTE;
    }
    text_line(&inner->functions, "}\n");
    launch_define(inner->launch, "SHARES", "%d", (int)max_i64(printer->fetchers, 1));
}

static const char *aim_tap(SweepPrinter *printer, int number, int line_number, int age,
                           const int offsets[MESH_AXES]) {
    const Line *line = &printer->sweep->lines.items[line_number];
    bk_dtype dtype = line->value->dtype;
    int size = dtype == BK_BOOL ? dtype_value_room(dtype) : (int)dtype_size(dtype);
    text_line(&printer->march,
              "lanes.at[%d] = plane_of(ARGUMENTS, march, %d, %d, %d, %d) + (%d * width + %d) * %d;",
              number, printer->first_words[line_number], line->history + 1, age, size,
              offsets[AXIS_DOWN], offsets[AXIS_ACROSS], size);
    return arena_format(printer->printer.arena, "((GLOBAL %s *)lanes->at[%d] + lane)[k]",
                        dtype_value_type(dtype), number);
}

static void aim_taps(SweepPrinter *printer, const Stage *stage) {
    const char **taps = printer->printer.taps =
        ARENA_NEW(printer->printer.arena, const char *, stage->taps.count + stage->lines.count);
    for (int t = 0; t < stage->taps.count; t++) {
        const Tap *tap = &stage->taps.items[t];
        taps[t] = aim_tap(printer, t, tap->line, tap_age(printer->sweep, stage, tap), tap->offsets);
    }
    for (int i = 0, t = stage->taps.count; i < stage->lines.count; i++, t++)
        taps[t] = aim_tap(printer, t, stage->lines.items[i], 0, (int[MESH_AXES]){0});
}

/* The interior has a version for when the stage's trips are due, and one for when they are not. */
static void print_stage(SweepPrinter *printer, int number) {
    const Sweep *sweep = printer->sweep;
    const Stage *stage = &sweep->stages.items[number];
    const Range *reach = stage->reach, due = stage_thresholds(sweep, stage);
    Text *out = &printer->march;
    int grain = grain_of(printer, stage);
    text_line(out, "if (is_needed(march, %d, %d, %d)) {", stage->lag, (int)reach[AXIS_MARCH].low,
              (int)reach[AXIS_MARCH].high);
    aim_taps(printer, stage);
    text_line(out, "Walk walk = begin_walk(ARGUMENTS, s, march, %d, %d, %d, %d, %d, %d);",
              stage->lag, (int)reach[AXIS_DOWN].low, (int)reach[AXIS_DOWN].high,
              (int)reach[AXIS_ACROSS].low, (int)reach[AXIS_ACROSS].high, grain);
    text_line(out, "while (next_patch(ARGUMENTS, s, &walk, %d)) {", grain);
    if (printer->fetchers > 0 && stage->kind == STAGE_COMPUTE)
        text_line(out, "if (walk.is_interior) fetch_share(ARGUMENTS, s, march, &walk, %d);",
                  printer->fetched++);
    if (due.high > 1) {
        const char *count =
            print_value(&printer->printer,
                        sweep->count->opcode == IR_CAST ? sweep->count->operands[0] : sweep->count);
        text_line(out, "if (walk.is_interior && %s < %d)", count, (int)due.low);
        print_version(printer, number, "_idle", (Premises){true, .counts = {1, due.low - 1}});
        text_line(out, "else if (walk.is_interior && %s >= %d)", count, (int)due.high);
    } else {
        text_line(out, "if (walk.is_interior)");
    }
    print_version(printer, number, "", (Premises){true, .counts = {due.high, sweep->depth}});
    text_line(out, "else");
    print_version(printer, number, "_edge",
                  (Premises){false, AXIS_ACROSS, grain - 1, {1, sweep->depth}});
    text_line(out, "}");
    text_line(out, "}");
}

static void print_layout(SweepPrinter *printer, int64_t groups) {
    Printer *inner = &printer->printer;
    const Layout *layout = &printer->layout;
    const Sweep *sweep = printer->sweep;
    int64_t bytes = line_bytes(layout) + 2 * (int64_t)MARGIN_BYTES;
    int widest = 1; /* element, in words */
    for (int i = 0; i < sweep->lines.count; i++)
        widest = (int)max_i64(widest, dtype_value_room(sweep->lines.items[i].value->dtype) / 4);
    printer_number(inner, "width", BK_I32, layout->width);
    printer_number(inner, "height", BK_I32, layout->height);
    printer_number(inner, "group_count", BK_I32, groups);
    printer_number(inner, "group_bytes", BK_I32, bytes);
    printer_words(inner, "scratch", ARGUMENT_SCRATCH,
                  schedule_scratch(&inner->step->schedule, (size_t)(groups * bytes)));
    launch_define(inner->launch, "TOP", "%d", layout->top);
    launch_define(inner->launch, "LEFT", "%d", layout->left);
    launch_define(inner->launch, "MARGIN_BYTES", "%d", MARGIN_BYTES);
    launch_define(inner->launch, "STREAMS", "%d", inner->step->schedule.streams);
    launch_define(inner->launch, "LINE_POINTS", "%d", LINE_ELEMENTS / widest);
    launch_define(inner->launch, "BAND", "%d", sweep->mesh.rank == MESH_AXES ? BAND_ROWS : 1);
    launch_define(inner->launch, "IS_OWNED", "1");
    printer->first_words = ARENA_NEW(inner->arena, int, sweep->lines.count + 1);
    for (int i = 0; i < sweep->lines.count; i++)
        printer->first_words[i + 1] = printer->first_words[i] + words_of(&sweep->lines.items[i]);
    int64_t taps = 1;
    for (int s = 0; s < sweep->stages.count; s++)
        taps =
            max_i64(taps, sweep->stages.items[s].taps.count + sweep->stages.items[s].lines.count);
    text_line(&inner->types, "typedef struct { GLOBAL char *at[%d]; } Lanes;", (int)taps);
}

static void print(Sweep *sweep, Step *step) {
    Schedule *schedule = &step->schedule;
    const Target *target = schedule->target;
    Layout layout = lay_out(sweep, target, schedule->variant.values);
    int64_t groups =
        min_i64(tile_count(&layout.tiles), (int64_t)GROUPS_PER_UNIT * target->compute_units);
    schedule->streams = target->stream_kib > 0 &&
                        sweep->bytes_read + sweep->bytes_written >= 1024.0 * target->stream_kib;
    SweepPrinter printer = {sweep, begin_sweep(sweep, step, &layout.tiles, groups, 1), layout,
                            .calls = text_new(sweep->kernel.arena),
                            .march = text_new(sweep->kernel.arena)};
    print_layout(&printer, groups);
    Text *out = &printer.printer.functions;
    if (schedule->streams) {
        text_add(out, cpu_bypass_text);
        print_fetch_ahead(&printer);
    }
    text_line(&printer.march, "FN void run_stages(PARAMETERS, State *s, const March *march) {");
    text_line(&printer.march, "Lanes lanes;");
    for (int s = 0; s < sweep->stages.count; s++)
        print_stage(&printer, s);
    text_format(out, "%s\n%s\n%s\n%s}\n", sweep_tiles_text, cpu_sweep_text, printer.calls.data,
                printer.march.data);
    int strip = printer.stack_bytes == 0 ? 1 << 16 : LONGEST_STRIP;
    while (strip > LINE_ELEMENTS && strip * printer.stack_bytes > STRIP_BYTES)
        strip /= 2;
    launch_define(printer.printer.launch, "STRIP", "%d", strip);
    printer_end(&printer.printer);
}

const SweepFamily cpu_sweep_family = {{"cached", WORK_BIT(WORK_STENCIL) | WORK_BIT(WORK_SWEEP),
                                       parameters, COUNT_OF(parameters), is_valid, suits},
                                      cycles,
                                      print};
