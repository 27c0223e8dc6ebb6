#include "codegen/print/print_schedule.h"

#include "base/numbers.h"
#include "codegen/print/print_folds.h"

int64_t block_count(const Kernel *kernel) {
    return divide_up(kernel->term_count, FOLD_BLOCK);
}

static void print_seek(Printer *printer, const char *name, bool is_reduced) {
    const Kernel *kernel = printer->kernel;
    Text *out = &printer->functions;
    printer_own(printer, name);
    text_line(out, "FN void %s(PARAMETERS, State *s, Index at) {", name);
    int left = kernel_count_axes(kernel, is_reduced);
    const char *at = "at";
    for (int axis = kernel->axis_count - 1; axis >= 0; axis--) {
        int64_t extent = kernel->axes[axis].extent;
        if (kernel->axes[axis].is_reduced != is_reduced)
            continue;
        if (--left == 0) {
            text_line(out, "s->i%d = %s;", axis, at);
            break;
        }
        const char *outer = printer_fresh_name(printer);
        text_line(out, "Index %s = %s;", outer, print_quotient(printer, at, extent));
        text_line(out, "s->i%d = %s - %s * %s;", axis, at, print_index_number(printer, extent),
                  outer);
        at = outer;
    }
    text_line(out, "}\n");
}

void print_seeks(Printer *printer) {
    print_seek(printer, "seek_row", false);
    if (printer->kernel->reductions.count > 0)
        print_seek(printer, "seek_term", true);
}

static void axis_number(Printer *printer, const char *stem, int axis, int64_t value) {
    printer_number(printer, arena_format(printer->arena, "%s%d", stem, axis),
                   printer->kernel->index_type, value);
}

void print_regions(Printer *printer, int axis) {
    const Kernel *kernel = printer->kernel;
    Text *out = &printer->functions;
    printer_own(printer, "is_interior");
    text_line(out, "FN flag is_interior(PARAMETERS, const State *s) {");
    text_line(out, "flag inside = 1;");
    for (int a = 0; a < kernel->axis_count; a++) {
        if (!axis_has_edges(&kernel->axes[a]))
            continue;
        axis_number(printer, "start", a, kernel->axes[a].interior.low);
        axis_number(printer, "stop", a, kernel->axes[a].interior.high + 1);
        text_line(out, "inside &= (s->i%d >= start%d) & (s->i%d < stop%d);", a, a, a, a);
    }
    text_line(out, "return inside;");
    text_line(out, "}\n");

    axis_number(printer, "extent", axis, kernel->axes[axis].extent);
    printer_own(printer, "room");
    text_line(out, "FN Index room(PARAMETERS, const State *s) {");
    text_line(out, "Index at = s->i%d;", axis);
    if (axis_has_edges(&kernel->axes[axis]))
        text_line(out, "return (at < start%d ? start%d : at < stop%d ? stop%d : extent%d) - at;",
                  axis, axis, axis, axis, axis);
    else
        text_line(out, "return extent%d - at;", axis);
    text_line(out, "}\n");
}

/* A chain adds up all its blocks in one run. */
static int64_t fan_in(const Kernel *kernel) {
    return kernel->lanes == 1 ? 1 << 30 : FOLD_BLOCK;
}

void print_levels(Printer *printer, int64_t partials, int64_t tickets) {
    const Kernel *kernel = printer->kernel;
    Schedule *schedule = &printer->step->schedule;
    launch_define(printer->launch, "HAS_LEVELS", "%d", tickets > 0);
    if (tickets == 0)
        return;
    schedule->ticket_count = tickets;
    launch_define(printer->launch, "FAN_IN", "%d", (int)fan_in(kernel));
    printer_number(printer, "block_count", kernel->index_type, block_count(kernel));
    printer_words(printer, "partials", ARGUMENT_SCRATCH,
                  schedule_scratch(schedule, (size_t)(partials * totals_bytes(kernel))));
    printer_words(printer, "tickets", ARGUMENT_TICKETS, 0);
}

void print_lane_order(Printer *printer, int lanes, int64_t tile_count) {
    const Kernel *kernel = printer->kernel;
    launch_define(printer->launch, "BLOCK", "%d", FOLD_BLOCK);
    launch_define(printer->launch, "LANES", "%d", lanes);
    printer_number(printer, "row_count", kernel->index_type, kernel->row_count);
    printer_number(printer, "term_count", kernel->index_type, kernel->term_count);
    printer_number(printer, "tile_count", kernel->index_type, tile_count);
    print_folds(printer);
}

void print_order(Printer *printer, int lanes, int64_t tile_count) {
    const Kernel *kernel = printer->kernel;
    int64_t partials = 0, tickets = 0;
    for (int64_t count = block_count(kernel); count > 1;) {
        partials += count * kernel->row_count;
        count = divide_up(count, fan_in(kernel));
        tickets += count * tile_count;
    }
    print_lane_order(printer, lanes, tile_count);
    print_levels(printer, partials, tickets);
    if (tickets > 0)
        describe_totals(kernel, printer->step, printer->step->schedule.scratch_bytes.count - 1);
}
