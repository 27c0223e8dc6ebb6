#include "codegen/cpu/held_loads.h"

#include "base/dtype.h"
#include "codegen/ir/index.h"
#include "codegen/print/print_body.h"

enum { HELD_BYTES = 32 << 10 };

static bool is_strided_by_row_alone(const Kernel *kernel, const Value *value, int axis) {
    if (value->opcode != IR_LOAD || index_of(value)->opcode != IR_SUM)
        return false;
    const Value *index = index_of(value);
    for (int i = 0; i < index->operand_count; i++)
        if (index->operands[i]->opcode != IR_VARIABLE ||
            kernel->axes[index->operands[i]->number].is_reduced)
            return false;
    return index_factor(index, axis) > 1;
}

static void hold(Printer *printer, Value *load, int axis, Text *lines) {
    Value *index = index_of(load);
    for (int i = 0; i < index->operand_count; i++) {
        Value *variable = index->operands[i];
        variable->name = arena_format(printer->arena, variable->number == axis ? "(%s + k)" : "%s",
                                      print_value(printer, variable));
    }
    const char *array = print_value(printer, load->operands[0]);
    load->opcode = IR_HELD;
    text_line(&printer->fields, "%s held%d[LANE_ROOM];", dtype_value_type(load->dtype), load->id);
    text_line(lines, "%s = %s[%s];", print_value(printer, load), array,
              print_index(printer, index, 0));
}

void hold_row_loads(Printer *printer, int axis, int rows) {
    const Kernel *kernel = printer->kernel;
    Text lines = text_new(printer->arena);
    lines.indent = 2;
    int room = kernel->has_edges ? 0 : HELD_BYTES / rows;
    for (int i = 0; i < kernel->interior.values.count; i++) {
        Value *value = kernel->interior.values.items[i];
        int bytes = dtype_value_room(value->dtype);
        if (bytes <= room && is_strided_by_row_alone(kernel, value, axis)) {
            hold(printer, value, axis, &lines);
            room -= bytes;
        }
    }
    if (lines.length == 0)
        return;
    launch_define(printer->launch, "HOLDS_LOADS", "1");
    printer_own(printer, "hold_loads");
    text_format(&printer->functions,
                "FN void hold_loads(PARAMETERS, State *s, int count, int lane) {\n"
                "    VECTORIZE for (int k = 0; k < count; k++) {\n%s    }\n}\n\n",
                lines.data);
}
