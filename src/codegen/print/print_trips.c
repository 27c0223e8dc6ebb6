#include "codegen/print/print_trips.h"

#include "base/dtype.h"
#include "codegen/print/print_body.h"

static const struct {
    const char *type;     /* of what is carried */
    const char *count;    /* of those in a call */
    const char *declared; /* the parameters after the State */
    const char *passed;
} forms[] = {
    [SPAN_POINT] = {"Terms", "1", "Terms *unused", "carried"},
    [SPAN_PACK] = {"Terms", "WIDTH", "Terms *unused", "carried"},
    [SPAN_STRIP] = {"Lanes", "1", "int count, Lanes *unused, int lane", "count, carried, 0"},
};

void print_carried_type(Printer *printer, SpanKind kind) {
    const Kernel *kernel = printer->kernel;
    printer_own(printer, forms[kind].type);
    if (kernel->carried.count == 0) {
        text_line(&printer->types, "typedef void %s;", forms[kind].type);
        return;
    }
    text_line(&printer->fields, "Index trip;");
    text_line(&printer->types, "typedef struct {");
    for (int i = 0; i < kernel->carried.count; i++)
        text_line(&printer->types, "%s c%d%s;", dtype_value_type(kernel->carried.items[i]), i,
                  kind == SPAN_STRIP ? "[STRIP]" : "");
    text_line(&printer->types, "} %s;", forms[kind].type);
}

static int print_once(Printer *printer, Body *body, const char *name, Span span) {
    if (span.kind == SPAN_STRIP)
        return print_strip_loops(printer, body, name, span.axis);
    if (span.kind == SPAN_PACK)
        print_pack_function(printer, body, name, span.axis, span.width);
    else
        print_point_function(printer, body, name);
    return 0;
}

int print_span(Printer *printer, Body *body, const char *name, Span span) {
    Kernel *kernel = printer->kernel;
    if (kernel->carried.count == 0)
        return print_once(printer, body, name, span);

    print_once(printer, &kernel->entry, arena_format(printer->arena, "%s_entry", name), span);
    int bytes = print_once(printer, body, arena_format(printer->arena, "%s_trip", name), span);
    print_once(printer, &kernel->exit, arena_format(printer->arena, "%s_exit", name), span);

    const char *trips = print_value(printer, kernel->trips), *passed = forms[span.kind].passed;
    Text *out = &printer->functions;
    printer_own(printer, name);
    text_line(out, "FN void %s(PARAMETERS, const State *s, %s) {", name, forms[span.kind].declared);
    text_line(out, "State state = *s;");
    text_line(out, "%s carried[%s];", forms[span.kind].type, forms[span.kind].count);
    text_line(out, "%s_entry(ARGUMENTS, s, %s);", name, passed);
    text_line(out, "IN_ORDER ROLLED for (state.trip = 0; state.trip < %s; state.trip++)", trips);
    text_line(out, "    %s_trip(ARGUMENTS, &state, %s);", name, passed);
    text_line(out, "%s_exit(ARGUMENTS, s, %s);", name, passed);
    text_line(out, "}\n");
    for (int i = 0; i < kernel->carried.count; i++)
        bytes += dtype_value_room(kernel->carried.items[i]);
    return bytes;
}
