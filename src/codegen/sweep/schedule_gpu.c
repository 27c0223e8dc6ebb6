/* Sweeps for GPUs: see gpu_sweep.inc. */
#include <limits.h>
#include <math.h>
#include <stdlib.h>

#include "base/dtype.h"
#include "base/numbers.h"
#include "codegen/embedded.h"
#include "codegen/print/print_body.h"
#include "codegen/sweep/schedule.h"

enum { SWEEP_GROUP = SWEEP_DEPTH + 1, SWEEP_WIDTH, SWEEP_CELLS, SWEEP_ROWS, SWEEP_AHEAD };

enum {
    SECTOR_ELEMENTS = 8, /* of words. No two tiles write one sector of memory */
    MOST_COST = 5000,    /* of a step, as printed */
    MOST_POINTS = 8,     /* of a thread in a step */
    STAGE_COST = 14,
    /* Of a compute unit. */
    UNIT_REGISTERS = 1 << 16,
    UNIT_THREADS = 2048,
    UNIT_GROUP_MEMORIES = 4,
    THREAD_REGISTERS = 224,
    BASE_REGISTERS = 28,
    /* In cycles. */
    FETCH_LATENCY = 900,
    BARRIER_LATENCY = 90,
    START_LATENCY = 1500
};

static const FamilyParameter parameters[] = {
    [SWEEP_DEPTH] = DEPTH_PARAMETER,
    [SWEEP_GROUP] = PARAMETER("GROUP", 64, 128, 256, 512, 1024),
    /* Of a plane with several rows, or 0 for one that is a single row. */
    [SWEEP_WIDTH] = PARAMETER("WIDTH", 0, 32, 64, 128, 256),
    [SWEEP_CELLS] = PARAMETER("CELLS", 1, 2, 4, 8),
    [SWEEP_ROWS] = PARAMETER("ROWS", 1, 2, 4, 8),
    [SWEEP_AHEAD] = PARAMETER("AHEAD", 0, 1), /* steps by which fetches run early */
};

typedef struct {
    SweepTiles tiles;
    int group, cells, rows, ahead;
    int width, height, top, left;
    int exchanges;      /* stages that read their neighbours' values */
    int64_t half_bytes; /* that the largest of those needs */
    int64_t margin;     /* in bytes, for taps beyond a plane */
    int halves;         /* with two, exchanges take turns and need one barrier each */
    int64_t shared_bytes;
} Layout;

static bool is_valid(const int16_t *values, const Target *target, bk_dtype dtype) {
    (void)dtype;
    return target->shape == SHAPE_GPU && values[SWEEP_GROUP] <= target->max_group_size &&
           values[SWEEP_WIDTH] <= values[SWEEP_GROUP] &&
           values[SWEEP_CELLS] * values[SWEEP_ROWS] <= MOST_POINTS;
}

static bool suits(const int16_t *values, const Work *work) {
    return (work_rank(work) == MESH_AXES) == (values[SWEEP_WIDTH] > 0) &&
           (work_rank(work) > 1 || values[SWEEP_ROWS] + values[SWEEP_AHEAD] == 1);
}

static int words_of(const Line *line) {
    return dtype_value_room(line->value->dtype) / 4;
}

/* The ages at which a stage reads a line at its neighbours. Empty unless this is the first tap
 * that does. */
static Range ages_exchanged(const Sweep *sweep, const Stage *stage, const Tap *first) {
    Range ages = {INT_MAX, 0};
    for (const Tap *tap = stage->taps.items;
         tap_looks_aside(first) && tap < stage->taps.items + stage->taps.count; tap++) {
        if (tap->line != first->line || !tap_looks_aside(tap))
            continue;
        if (tap < first)
            break;
        int age = tap_age(sweep, stage, tap);
        ages = (Range){min_i64(ages.low, age), max_i64(ages.high, age)};
    }
    return ages;
}

/* In planes of words. */
static int64_t words_exchanged(const Sweep *sweep, const Stage *stage, int rows) {
    int64_t words = 0;
    for (const Tap *tap = stage->taps.items; tap < stage->taps.items + stage->taps.count; tap++) {
        Range ages = ages_exchanged(sweep, stage, tap);
        if (ages.low <= ages.high)
            words += (rows + ages.high - ages.low) * words_of(&sweep->lines.items[tap->line]);
    }
    return words;
}

static void lay_out_exchanges(Layout *layout, const Sweep *sweep, const Target *target) {
    for (int s = 0; s < sweep->stages.count; s++) {
        const Stage *stage = &sweep->stages.items[s];
        int64_t bytes =
            words_exchanged(sweep, stage, layout->rows) * 4 * layout->group * layout->cells;
        layout->exchanges += bytes > 0;
        layout->half_bytes = max_i64(layout->half_bytes, bytes);
        for (const Tap *tap = stage->taps.items; tap < stage->taps.items + stage->taps.count;
             tap++) {
            int64_t distance =
                abs(tap->offsets[AXIS_DOWN] * layout->width + tap->offsets[AXIS_ACROSS]);
            distance *= dtype_value_room(tap->value->dtype);
            layout->margin = max_i64(layout->margin, round_up(distance, 8));
        }
    }
    int64_t half = layout->margin + layout->half_bytes;
    layout->halves =
        layout->exchanges > 1 && 2 * half + layout->margin <= target->local_bytes ? 2 : 1;
    layout->shared_bytes = layout->exchanges > 0 ? layout->halves * half + layout->margin : 0;
}

/* All but the division of the first axis. False if the variant does not suit the sweep. */
static bool lay_out(Layout *layout, const Sweep *sweep, const Target *target,
                    const int16_t *values) {
    const Mesh *mesh = &sweep->mesh;
    const Range *reach = sweep->reach;
    *layout = (Layout){.group = values[SWEEP_GROUP],
                       .cells = values[SWEEP_CELLS],
                       .rows = values[SWEEP_ROWS],
                       .ahead = values[SWEEP_AHEAD] * values[SWEEP_ROWS],
                       .top = (int)-reach[AXIS_DOWN].low,
                       .left = (int)-reach[AXIS_ACROSS].low};
    layout->width = values[SWEEP_WIDTH] ? values[SWEEP_WIDTH] : layout->group * layout->cells;
    layout->height = layout->group * layout->cells / layout->width;
    int64_t across = layout->width - range_length(reach[AXIS_ACROSS]) + 1;
    int64_t down = layout->height - range_length(reach[AXIS_DOWN]) + 1;
    if (down < 1 || across < SECTOR_ELEMENTS)
        return false;
    for (int s = 0; s < sweep->stages.count; s++)
        if (abs(sweep->stages.items[s].lag) + max_i64(layout->ahead, layout->rows - 1) >=
            mesh->periods[AXIS_MARCH])
            return false;
    layout->tiles = (SweepTiles){{1, down, across / SECTOR_ELEMENTS * SECTOR_ELEMENTS}, {0}};
    for (int axis = AXIS_DOWN; axis < MESH_AXES; axis++)
        layout->tiles.counts[axis] = divide_up(mesh->periods[axis], layout->tiles.owned[axis]);
    lay_out_exchanges(layout, sweep, target);
    return layout->shared_bytes <= target->local_bytes;
}

/* What one thread does in a step. */
typedef struct {
    double instructions, shared_words;
    int printed_cost, registers;
} Effort;

static bool gains_from_interior(const Stage *stage) {
    return stage->edge_cost > stage->cost + 1 + stage->cost / 8;
}

/* Besides all histories, the new rows of each line are held from its stage to its last reader. */
static int registers_of_cell(const Sweep *sweep, const Layout *layout) {
    int histories = 0, most_held = 0, held = 0;
    for (int i = 0; i < sweep->lines.count; i++) {
        const Line *line = &sweep->lines.items[i];
        bool is_early = sweep->stages.items[line->stage].kind == STAGE_FETCH;
        histories += (line->history + is_early * layout->ahead) * words_of(line);
    }
    for (int s = 0, line = 0; s < sweep->stages.count; s++, line = 0) {
        for (held = 0; line < sweep->lines.count; line++) {
            const Line *each = &sweep->lines.items[line];
            held += each->stage <= s && s <= each->last_reader ? words_of(each) : 0;
        }
        most_held = (int)max_i64(most_held, held);
    }
    return 2 + histories + most_held * layout->rows;
}

static Effort effort_of(const Sweep *sweep, const Layout *layout) {
    int points = layout->rows * layout->cells, heaviest = 0;
    Effort effort = {.instructions = 8};
    for (int s = 0; s < sweep->stages.count; s++) {
        const Stage *stage = &sweep->stages.items[s];
        double words = (double)words_exchanged(sweep, stage, layout->rows) * layout->cells;
        for (const Tap *tap = stage->taps.items; tap < stage->taps.items + stage->taps.count;
             tap++) {
            /* A thread's cells lie below each other, and so read some of the same neighbours. */
            bool is_shared = tap->offsets[AXIS_ACROSS] == 0;
            if (tap_looks_aside(tap))
                words += words_of(&sweep->lines.items[tap->line]) * layout->rows *
                         (is_shared ? 0.5 + 0.5 * layout->cells : layout->cells);
        }
        bool has_two = gains_from_interior(stage);
        effort.shared_words += words;
        effort.instructions +=
            STAGE_COST + words + points * (1 + (has_two ? stage->cost : stage->edge_cost));
        effort.printed_cost += points * (stage->edge_cost + (has_two ? stage->cost : 0));
        heaviest = (int)max_i64(heaviest, stage->cost);
    }
    for (int i = 0; i < sweep->lines.count; i++)
        effort.instructions += layout->cells * sweep->lines.items[i].history;
    effort.registers = BASE_REGISTERS + (int)min_i64(heaviest / 16, 16) +
                       layout->cells * registers_of_cell(sweep, layout);
    return effort;
}

/* Of a unit that holds so many groups. Its three limits overlap, though not perfectly. */
static double step_cycles(const Sweep *sweep, const Target *target, const Layout *layout,
                          const Effort *effort, double groups) {
    const int64_t *owned = layout->tiles.owned;
    double threads = groups * layout->group, own = (double)(owned[AXIS_DOWN] * owned[AXIS_ACROSS]);
    double work = threads * fmax(effort->instructions / 80, effort->shared_words / 28);
    work *= 1 + 0.25 / groups; /* a group that waits at a barrier leaves the unit to the others */
    /* Most of a halo is found in the second-level cache. */
    double read = own + 0.3 * (layout->group * layout->cells - own);
    double bytes = (sweep->bytes_read * read + sweep->bytes_written * own) * layout->rows * groups /
                   mesh_points(&sweep->mesh) * (1 + 6.0 / (double)owned[AXIS_ACROSS]);
    double memory = memory_cycles(target, bytes * target->compute_units,
                                  sweep->bytes_read + sweep->bytes_written);
    double chain = 4 * effort->instructions +
                   BARRIER_LATENCY * layout->exchanges * (layout->halves == 2 ? 1 : 2);
    double latency = layout->ahead ? fmax(FETCH_LATENCY, chain) : FETCH_LATENCY + chain;
    /* As measured: the limits of few groups overlap less, and narrow tiles use memory badly. */
    double penalty = (1 + 0.35 / (groups * groups)) * (layout->group < 128 ? 1.12 : 1);
    return penalty *
           cbrt(work * work * work + memory * memory * memory + latency * latency * latency);
}

static int64_t groups_in_unit(const Target *target, const Layout *layout, const Effort *effort) {
    int64_t threads = min_i64(UNIT_REGISTERS / round_up(effort->registers, 8), UNIT_THREADS);
    return min_i64(threads / layout->group, (int64_t)UNIT_GROUP_MEMORIES * target->local_bytes /
                                                max_i64(layout->shared_bytes, 1));
}

/* Divides the first axis so that all units have work, but few rows go on starting a march. */
static double divide_march(Layout *layout, const Sweep *sweep, const Target *target) {
    Effort effort = effort_of(sweep, layout);
    int64_t room = groups_in_unit(target, layout, &effort),
            period = sweep->mesh.periods[AXIS_MARCH];
    if (room < 1 || effort.registers > THREAD_REGISTERS || effort.printed_cost > MOST_COST)
        return INFINITY;
    int64_t margins = range_length(march_margins(sweep)) - 1 + layout->ahead;
    double best = INFINITY, full = step_cycles(sweep, target, layout, &effort, (double)room);
    SweepTiles tiles = layout->tiles;
    for (int64_t parts = 1; parts <= period; parts += 1 + parts / 8) {
        int64_t steps = divide_up(divide_up(period, parts) + margins, layout->rows);
        tiles.owned[AXIS_MARCH] = steps * layout->rows - margins;
        tiles.counts[AXIS_MARCH] = divide_up(period, tiles.owned[AXIS_MARCH]);
        double each = (double)tile_count(&tiles) / target->compute_units;
        /* Groups end at different times, so the last wave leaves units partly idle. */
        double waves = each / (double)room + 0.4;
        double time =
            each > (double)room
                ? waves * ((double)steps * full + START_LATENCY)
                : (double)steps * 1.15 * step_cycles(sweep, target, layout, &effort, ceil(each)) +
                      START_LATENCY;
        if (time < best) {
            best = time;
            layout->tiles = tiles;
        }
        if (waves > 16)
            break;
    }
    return best;
}

static double cycles(const Sweep *sweep, const Target *target, const int16_t *values) {
    Layout layout;
    return lay_out(&layout, sweep, target, values)
               ? launch_cycles(target) + divide_march(&layout, sweep, target)
               : INFINITY;
}

typedef struct {
    Sweep *sweep;
    Printer printer;
    Layout layout;
    Text march;
    int exchanges; /* so far */
} SweepPrinter;

static void fetch_early(Sweep *sweep, int rows) {
    for (int s = 0; s < sweep->stages.count; s++) {
        Stage *stage = &sweep->stages.items[s];
        if (stage->kind != STAGE_FETCH)
            continue;
        stage->lag -= rows;
        for (int i = 0; i < stage->lines.count; i++)
            sweep->lines.items[stage->lines.items[i]].history += rows;
    }
}

static const char *own_tap(const SweepPrinter *printer, int line, int age) {
    return arena_format(printer->printer.arena, "terms->line%d[%d + k]", line,
                        printer->sweep->lines.items[line].history - age);
}

/* Publishes a line's rows from `offset` on, and names the taps that read them. Returns the bytes.
 */
static int64_t publish(SweepPrinter *printer, const Stage *stage, int number, Range ages,
                       int64_t offset) {
    const Layout *layout = &printer->layout;
    const Line *line = &printer->sweep->lines.items[number];
    int plane = layout->group * layout->cells, rows = layout->rows + (int)(ages.high - ages.low);
    const char *planes = arena_format(printer->printer.arena, "((LOCAL %s *)(s->planes + %d))",
                                      dtype_value_type(line->value->dtype), (int)offset);
    text_line(&printer->march,
              "EACH_CELL EACH(j, %d) %s[cells[c].place + j * %d] = cells[c].line%d[%d + j];", rows,
              planes, plane, number, line->history - (int)ages.high);
    for (int t = 0; t < stage->taps.count; t++) {
        const Tap *tap = &stage->taps.items[t];
        int row = (int)ages.high - tap_age(printer->sweep, stage, tap);
        if (tap->line == number && tap_looks_aside(tap))
            printer->printer.taps[t] = arena_format(
                printer->printer.arena, "%s[terms->place + k * %d + %d]", planes, plane,
                row * plane + tap->offsets[AXIS_DOWN] * layout->width + tap->offsets[AXIS_ACROSS]);
    }
    return (int64_t)rows * plane * dtype_value_room(line->value->dtype);
}

/* A half is free again once a barrier has passed since the stage that read it. */
static void print_exchange(SweepPrinter *printer, const Stage *stage) {
    const Layout *layout = &printer->layout;
    if (layout->halves == 1 || (printer->exchanges == 0 && layout->exchanges % 2 == 1))
        text_line(&printer->march, "group_barrier();");
    int64_t offset = layout->margin +
                     printer->exchanges++ % layout->halves * (layout->margin + layout->half_bytes);
    for (const Tap *tap = stage->taps.items; tap < stage->taps.items + stage->taps.count; tap++) {
        Range ages = ages_exchanged(printer->sweep, stage, tap);
        if (ages.low <= ages.high)
            offset += publish(printer, stage, tap->line, ages, offset);
    }
    text_line(&printer->march, "group_barrier();");
}

static void print_version(SweepPrinter *printer, int number, bool is_interior) {
    Sweep *sweep = printer->sweep;
    const char *name =
        arena_format(printer->printer.arena, "stage%d%s", number, is_interior ? "" : "_edge");
    Premises premises = {is_interior, AXIS_MARCH, printer->layout.rows - 1, {1, sweep->depth}};
    print_pack_function(&printer->printer,
                        stage_body(sweep, &sweep->stages.items[number], premises), name, AXIS_MARCH,
                        1);
    text_line(&printer->march, "EACH_CELL %s(ARGUMENTS, at_cell(s, &cells[c]), &cells[c]);", name);
}

static void print_stage(SweepPrinter *printer, int number) {
    const Sweep *sweep = printer->sweep;
    const Stage *stage = &sweep->stages.items[number];
    const char **taps = printer->printer.taps =
        ARENA_NEW(printer->printer.arena, const char *, stage->taps.count + stage->lines.count);
    for (int t = 0; t < stage->taps.count; t++)
        taps[t] = own_tap(printer, stage->taps.items[t].line,
                          tap_age(sweep, stage, &stage->taps.items[t]));
    for (int i = 0; i < stage->lines.count; i++)
        taps[stage->taps.count + i] = own_tap(printer, stage->lines.items[i], 0);
    if (words_exchanged(sweep, stage, printer->layout.rows) > 0)
        print_exchange(printer, stage);

    bool has_two = gains_from_interior(stage);
    text_line(&printer->march,
              has_two ? "if (begin_stage(ARGUMENTS, s, march, %d)) {"
                      : "begin_stage(ARGUMENTS, s, march, %d);",
              stage->lag);
    if (has_two) {
        print_version(printer, number, true);
        text_line(&printer->march, "} else {");
    }
    print_version(printer, number, false);
    if (has_two)
        text_line(&printer->march, "}");
}

static void print_layout(SweepPrinter *printer) {
    Printer *inner = &printer->printer;
    const Layout *layout = &printer->layout;
    const struct {
        const char *name;
        int value;
    } constants[] = {
        {"ROWS", layout->rows},        {"WIDTH", layout->rows},
        {"CELLS", layout->cells},      {"CELL_STRIDE", (int)min_i64(layout->width, layout->group)},
        {"TILE_WIDTH", layout->width}, {"TOP", layout->top},
        {"LEFT", layout->left},        {"SHARED_BYTES", (int)layout->shared_bytes}};
    for (int i = 0; i < COUNT_OF(constants); i++)
        launch_define(inner->launch, constants[i].name, "%d", constants[i].value);
    launch_define(inner->launch, "IS_OWNED",
                  "(terms->is_owned & ((Magic)(s->row + k) < (Magic)s->owned_rows))");
    inner->launch->local_bytes = (int)layout->shared_bytes;
    text_line(&inner->fields, "Index row, owned_rows;");
    text_line(&inner->fields, "LOCAL char *planes;");
    text_line(&inner->types, "typedef struct {");
    text_line(&inner->types, "int place;");
    text_line(&inner->types, "Index i1, i2;");
    text_line(&inner->types, "flag is_owned;");
    for (int i = 0; i < printer->sweep->lines.count; i++) {
        const Line *line = &printer->sweep->lines.items[i];
        text_line(&inner->types, "%s line%d[%d + ROWS];", dtype_value_type(line->value->dtype), i,
                  line->history);
    }
    text_line(&inner->types, "} Terms;");
}

static void print(Sweep *sweep, Step *step) {
    SweepPrinter printer = {sweep, .march = text_new(sweep->kernel.arena)};
    Layout *layout = &printer.layout;
    lay_out(layout, sweep, step->schedule.target, step->schedule.variant.values);
    divide_march(layout, sweep, step->schedule.target);
    fetch_early(sweep, layout->ahead);
    printer.printer =
        begin_sweep(sweep, step, &layout->tiles, tile_count(&layout->tiles), layout->group);
    print_layout(&printer);
    text_line(&printer.march,
              "FN void run_stages(PARAMETERS, State *s, const March *march, Terms *cells) {");
    for (int s = 0; s < sweep->stages.count; s++)
        print_stage(&printer, s);
    for (int i = 0; i < sweep->lines.count; i++)
        if (sweep->lines.items[i].history > 0)
            text_line(&printer.march,
                      "EACH_CELL EACH(j, %d) cells[c].line%d[j] = cells[c].line%d[j + ROWS];",
                      sweep->lines.items[i].history, i, i);
    text_format(&printer.printer.functions, "%s\n%s\n%s}\n", sweep_tiles_text, gpu_sweep_text,
                printer.march.data);
    printer_end(&printer.printer);
}

const SweepFamily gpu_sweep_family = {{"marching", WORK_BIT(WORK_STENCIL) | WORK_BIT(WORK_SWEEP),
                                       parameters, COUNT_OF(parameters), is_valid, suits},
                                      cycles,
                                      print};
