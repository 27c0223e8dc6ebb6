#include "codegen/cpu/streams.h"

#include "base/dtype.h"
#include "codegen/embedded.h"
#include "codegen/ir/index.h"
#include "codegen/print/print_body.h"

enum {
    /* In elements: whole rounds of any lanes, and whole cache lines of any type. */
    STRETCH = 256,
    LINE_ELEMENTS = 64,
    /* With no more work than this on several arrays, enough loads are under way unasked. */
    LIGHT_COST = 3
};

static double point_count(const Kernel *kernel) {
    return (double)kernel->row_count * (double)kernel->term_count;
}

static int64_t offset_of(const Value *index) {
    return index->opcode == IR_SUM ? index->number : 0;
}

/* Whether it goes along an array without coming back, as a broadcast would. */
static bool is_one_pass(const Kernel *kernel, const Value *access) {
    const Value *index = index_of(access);
    bool moves = index_is_contiguous(index, kernel->axis_count - 1);
    for (int axis = 0; axis < kernel->axis_count; axis++)
        moves &= index_factor(index, axis) > 0;
    return moves;
}

/* Of a stencil's loads, the one that meets each element first. */
static bool is_leading_load(const Kernel *kernel, const Body *body, const Value *load) {
    if (load->opcode != IR_LOAD || !is_one_pass(kernel, load))
        return false;
    for (int i = 0; i < body->values.count; i++) {
        const Value *other = body->values.items[i];
        if (other->opcode == IR_LOAD && other->operands[0] == load->operands[0] &&
            offset_of(index_of(other)) > offset_of(index_of(load)))
            return false;
    }
    return true;
}

/* A window that moves through a large array finds as little of itself in a cache as the whole
 * would. What is made from it does fit there, and so is not to be stored past the caches. */
static double elements_passed(const Kernel *kernel, const Value *access) {
    if (body_has(&kernel->interior, IR_STORE) || !body_has(&kernel->interior, IR_START))
        return point_count(kernel);
    Range reach = index_range(index_of(access));
    return (double)reach.high - (double)reach.low + 1;
}

bool kernel_streams(const Kernel *kernel, const Target *target) {
    const Body *body = &kernel->interior;
    if (target->stream_kib == 0 || kernel->loop)
        return false;
    double bytes = 0;
    for (int i = 0; i < body->values.count; i++) {
        const Value *value = body->values.items[i];
        if (value->opcode == IR_STORE || is_leading_load(kernel, body, value))
            bytes += (double)dtype_size(value->dtype) * elements_passed(kernel, value);
    }
    return bytes >= 1024.0 * target->stream_kib;
}

bool kernel_only_reads(const Kernel *kernel) {
    const Body *body = &kernel->interior;
    int arrays = 0;
    for (int i = 0; i < body->values.count; i++)
        arrays += is_leading_load(kernel, body, body->values.items[i]);
    return arrays == 1 && !body_has(body, IR_STORE) && body_cost(body, ALL_AXES) <= LIGHT_COST;
}

bool looks_ahead(const Printer *printer) {
    const Kernel *kernel = printer->kernel;
    return printer->step->schedule.streams &&
           (body_cost(&kernel->interior, ALL_AXES) > LIGHT_COST || kernel_only_reads(kernel));
}

void print_looks_ahead(Printer *printer, const Body *body) {
    const Kernel *kernel = printer->kernel;
    if (body != &kernel->interior || !looks_ahead(printer))
        return;
    for (int i = 0; i < body->values.count; i++) {
        const Value *value = body->values.items[i];
        if (is_leading_load(kernel, body, value))
            text_line(&printer->functions, "look_ahead(&%s[%s], count);", value->operands[0]->name,
                      print_index(printer, index_of(value), 0));
    }
}

static bool is_own_element(const Kernel *kernel, const Value *index) {
    int64_t stride = 1;
    for (int axis = kernel->axis_count - 1; axis >= 0; stride *= kernel->axes[axis--].extent)
        if (index_factor(index, axis) != stride)
            return false;
    return index->opcode != IR_SUM ||
           (index->number == 0 && index->operand_count == kernel->axis_count);
}

/* A reduction's stretches are counted from the start of a row, which should begin a cache line. */
static bool has_aligned_rows(const Kernel *kernel) {
    if (kernel->reductions.count == 0 || kernel->row_count == 1)
        return true;
    return kernel_last_axis(kernel, false) == kernel_count_axes(kernel, false) - 1 &&
           kernel->term_count % LINE_ELEMENTS == 0;
}

void print_cache_bypass(Printer *printer) {
    const Kernel *kernel = printer->kernel;
    if (!printer->step->schedule.streams || kernel->has_later_phase)
        return;
    Text outputs = text_new(printer->arena), inputs = text_new(printer->arena);
    for (int i = 0; i < kernel->interior.values.count; i++) {
        const Value *value = kernel->interior.values.items[i];
        if (value->opcode == IR_STORE && !is_own_element(kernel, index_of(value)))
            return;
        if (value->opcode == IR_STORE)
            text_format(&outputs, " DO(%s, %s)", dtype_memory_type(value->dtype),
                        print_output(printer, value));
        else if (value->opcode == IR_LOAD && is_own_element(kernel, index_of(value)))
            text_format(&inputs, " | ((void *)(out) == %s)", value->operands[0]->name);
    }
    if (outputs.length == 0 || !has_aligned_rows(kernel))
        return;
    launch_define(printer->launch, "STRETCH", "%d", STRETCH);
    launch_define(printer->launch, "EACH_OUTPUT(DO)", "%s", outputs.data);
    launch_define(printer->launch, "IS_INPUT(out)", "(0%s)", inputs.data);
    launch_template(printer->launch, cpu_bypass_text);
    launch_template(printer->launch, cpu_streams_text);
}
