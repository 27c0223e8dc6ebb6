#include "codegen/print/print_trips.h"

#include "base/dtype.h"
#include "codegen/ir/speculation.h"
#include "codegen/print/print_batch.h"
#include "codegen/print/print_body.h"

static const struct {
    const char *type;     /* of what is carried */
    const char *count;    /* of those in a call */
    const char *declared; /* the parameters after the State */
    const char *passed;
} forms[] = {
    [ONE_POINT] = {"Terms", "1", "Terms *unused", "carried"},
    [POINT_PACK] = {"Terms", "WIDTH", "Terms *unused", "carried"},
    [POINT_STRIP] = {"Lanes", "1", "int count, Lanes *unused, int lane", "count, carried, 0"},
};

void print_carried_type(Printer *printer, PointsKind kind) {
    const Kernel *kernel = printer->kernel;
    printer_own(printer, forms[kind].type);
    if (!kernel->loop) {
        text_line(&printer->types, "typedef void %s;", forms[kind].type);
        return;
    }
    text_line(&printer->fields, "Index trip;");
    text_line(&printer->types, "typedef struct {");
    text_line(&printer->types, "flag unused;");
    for (int i = 0; i < kernel->loop->carried_count; i++) {
        const CarriedValue *value = &kernel->loop->carried[i];
        if (value->storage != STORAGE_MEMORY)
            text_line(&printer->types, "%s c%d%s;", dtype_value_type(value->dtype), i,
                      kind == POINT_STRIP && value->storage == STORAGE_POINT
                          ? "[STRIP] __attribute__((aligned(64)))"
                          : "");
    }
    text_line(&printer->types, "} %s;", forms[kind].type);
}

static int print_once(Printer *printer, Body *body, const char *name, Points points) {
    if (points.kind == POINT_STRIP)
        return print_strip_loops(printer, body, name, points.axis);
    if (points.kind == POINT_PACK)
        print_pack_function(printer, body, name, points.axis, points.width);
    else
        print_point_function(printer, body, name);
    return 0;
}

/* Points that stop singly are never in packs. */
static void print_test(Printer *printer, PointsKind kind) {
    Text *out = &printer->functions;
    bool has_many = kind == POINT_STRIP && points_stop_singly(printer->kernel);
    if (has_many) {
        text_line(out, "flag goes_on = 0;");
        text_line(out, "VECTORIZE KEEP_LOOP for (int k = 0; k < count; k++)");
        text_line(out, "    goes_on |= carried->c%d[k];", LOOP_FLAG);
    } else {
        text_line(out, "flag goes_on = carried->c%d;", LOOP_FLAG);
    }
    text_line(out, "if (!goes_on)");
    text_line(out, "    break;");
}

/* Returns a call of it, or NULL. */
static const char *print_batch(Printer *printer, const Body *trip, const char *name,
                               Points points) {
    if (!suits_speculation(printer->kernel, trip))
        return NULL;
    const char *batch = arena_format(printer->arena, "%s_batch", name);
    if (points.kind == POINT_STRIP) {
        print_strip_batch(printer, trip, batch, points.axis);
        return arena_format(printer->arena, "%s(ARGUMENTS, &state, count, carried)", batch);
    }
    print_point_batch(printer, trip, batch);
    return arena_format(printer->arena, "%s(ARGUMENTS, &state, carried)", batch);
}

/* Many points stop early, so the first trips are made singly. A last one is always left. */
static void print_batches(Printer *printer, const char *batch, const char *trips) {
    Text *out = &printer->functions;
    text_line(out, "if (state.trip > 0 && state.trip %% %d == 0)", SPECULATED_TRIPS);
    text_line(out, "    ROLLED while (state.trip + %d < (Index)%s && %s)", SPECULATED_TRIPS, trips,
              batch);
    text_line(out, "        state.trip += %d;", SPECULATED_TRIPS);
}

int print_points(Printer *printer, Body *body, const char *name, Points points) {
    Kernel *kernel = printer->kernel;
    if (!kernel->loop)
        return print_once(printer, body, name, points);

    print_once(printer, &kernel->entry, arena_format(printer->arena, "%s_entry", name), points);
    int bytes = print_once(printer, body, arena_format(printer->arena, "%s_trip", name), points);
    print_once(printer, &kernel->exit, arena_format(printer->arena, "%s_exit", name), points);
    const char *batch = print_batch(printer, body, name, points);

    const char *trips = print_value(printer, kernel->loop->count),
               *passed = forms[points.kind].passed;
    Text *out = &printer->functions;
    printer_own(printer, name);
    text_line(out, "FN void %s(PARAMETERS, const State *s, %s) {", name,
              forms[points.kind].declared);
    text_line(out, "State state = *s;");
    text_line(out, "%s carried[%s];", forms[points.kind].type, forms[points.kind].count);
    text_line(out, "%s_entry(ARGUMENTS, s, %s);", name, passed);
    text_line(out, "IN_ORDER ROLLED for (state.trip = 0; state.trip < (Index)%s; state.trip++) {",
              trips);
    if (kernel->loop->is_conditional)
        print_test(printer, points.kind);
    if (batch)
        print_batches(printer, batch, trips);
    text_line(out, "%s_trip(ARGUMENTS, &state, %s);", name, passed);
    text_line(out, "}");
    text_line(out, "%s_exit(ARGUMENTS, s, %s);", name, passed);
    text_line(out, "}\n");
    for (int i = 0; i < kernel->loop->carried_count; i++)
        if (kernel->loop->carried[i].storage == STORAGE_POINT)
            bytes += dtype_value_room(kernel->loop->carried[i].dtype);
    return bytes;
}
