#include "codegen/print/print_batch.h"

#include "base/dtype.h"
#include "codegen/ir/speculation.h"
#include "codegen/print/print_body.h"

/* A strip's carried values go through memory once for this many trips. With more, a vector's chain
 * of operations is too long for the processor to overlap it with the next one's. */
enum { UNROLLED_TRIPS = 2 };

void print_point_batch(Printer *printer, const Body *trip, const char *name) {
    Body trips = unguarded_trips(printer->kernel->loop, trip, SPECULATED_TRIPS);
    const char *trips_name = arena_format(printer->arena, "%s_trips", name);
    print_point_function(printer, &trips, trips_name);

    Text *out = &printer->functions;
    printer_own(printer, name);
    text_line(out, "FN flag %s(PARAMETERS, const State *s, Terms *carried) {", name);
    text_line(out, "Terms trial = *carried;");
    text_line(out, "%s(ARGUMENTS, s, &trial);", trips_name);
    text_line(out, "if (trial.c%d)", LOOP_FLAG);
    text_line(out, "    *carried = trial;");
    text_line(out, "return trial.c%d;", LOOP_FLAG);
    text_line(out, "}\n");
}

static void print_copy(Printer *printer, const char *to, const char *from, bool spares_stopped) {
    const PointLoop *loop = printer->kernel->loop;
    Text *out = &printer->functions;
    for (int i = 0; i < loop->carried_count; i++)
        if (loop->carried[i].storage == STORAGE_UNIFORM)
            text_line(out, "%s->c%d = %s->c%d;", to, i, from, i);
    text_line(out, "VECTORIZE KEEP_LOOP for (int k = 0; k < count; k++) {");
    for (int i = 0; i < loop->carried_count; i++) {
        if (loop->carried[i].storage != STORAGE_POINT)
            continue;
        if (!spares_stopped)
            text_line(out, "%s->c%d[k] = %s->c%d[k];", to, i, from, i);
        else if (i != LOOP_FLAG)
            text_line(out, "%s->c%d[k] = select_%s(%s->c%d[k], %s->c%d[k], %s->c%d[k]);", to, i,
                      dtype_value_type(loop->carried[i].dtype), to, LOOP_FLAG, from, i, to, i);
    }
    text_line(out, "}");
}

void print_strip_batch(Printer *printer, const Body *trip, const char *name, int axis) {
    Body trips = unguarded_trips(printer->kernel->loop, trip, UNROLLED_TRIPS);
    const char *trips_name = arena_format(printer->arena, "%s_trips", name);
    print_strip_loops(printer, &trips, trips_name, axis);

    Text *out = &printer->functions;
    printer_own(printer, name);
    text_line(out, "FN flag %s(PARAMETERS, const State *s, int count, Lanes *carried) {", name);
    text_line(out, "State state = *s;");
    text_line(out, "Lanes trial[1];");
    print_copy(printer, "trial", "carried", false);
    text_line(out, "IN_ORDER KEEP_LOOP for (; state.trip < s->trip + %d; state.trip += %d) {",
              SPECULATED_TRIPS, UNROLLED_TRIPS);
    text_line(out, "%s(ARGUMENTS, &state, count, trial, 0);", trips_name);
    text_line(out, "end_of_trip();");
    text_line(out, "}");
    text_line(out, "flag any_stopped = 0;");
    text_line(out, "VECTORIZE KEEP_LOOP for (int k = 0; k < count; k++)");
    text_line(out, "    any_stopped |= carried->c%d[k] ^ trial->c%d[k];", LOOP_FLAG, LOOP_FLAG);
    text_line(out, "if (any_stopped)");
    text_line(out, "    return 0;");
    print_copy(printer, "carried", "trial", true);
    text_line(out, "return 1;");
    text_line(out, "}\n");
}
