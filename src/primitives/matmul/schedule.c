#include "primitives/matmul/schedule.h"

#include "base/dtype.h"
#include "base/numbers.h"
#include "codegen/embedded.h"
#include "codegen/print/print_body.h"
#include "codegen/print/print_schedule.h"
#include "primitives/matmul/family.h"

enum {
    PRODUCTS_PER_WORK = 32, /* a CPU does so many in the time of one elementwise point */
    UNROLLED_COST = 16,     /* of an epilogue that is spelt out for each of a thread's elements */
    LONG_STRIP = 256,
    SHORT_STRIP = 32,
    LONG_STRIP_BYTES = 96 /* of stack, for each point */
};

static const char *arithmetic_type(bk_dtype dtype) {
    return dtype_value_type(dtype_wrapping_type(dtype));
}

static int64_t work_of(const Kernel *kernel, int64_t products) {
    double work = (double)kernel->row_count * (1 + (double)products / PRODUCTS_PER_WORK);
    return work < (double)MAX_ELEMENTS ? (int64_t)work : MAX_ELEMENTS;
}

static Printer begin(Kernel *kernel, Step *step, Launch *launch, const Tiling *tiling) {
    const ProductShape *shape = &tiling->product.shape;
    Printer printer = printer_begin(kernel, step, launch);
    launch_define(launch, "IS_GPU", "%d", tiling->target->shape == SHAPE_GPU);
    launch_define(launch, "IS_FLOAT", "%d", dtype_is_float(shape->dtype));
    launch_define(launch, "T_BYTES", "%d", (int)dtype_size(shape->dtype));
    text_line(&printer.types, "typedef %s T;", arithmetic_type(shape->dtype));
    printer_number(&printer, "point_count", kernel->index_type, kernel->row_count);
    printer_number(&printer, "column_count", kernel->index_type, shape->columns);
    printer_number(&printer, "run_count", kernel->index_type, tiling->runs);
    print_seeks(&printer);
    return printer;
}

/* The epilogue as `finish`: for a strip of totals on a CPU, and for a pack of them on a GPU. */
static void print_finish(Printer *printer, const Tiling *tiling, int width) {
    Body *epilogue = &printer->kernel->epilogue;
    int axis = tiling->product.right.line_axis;
    if (tiling->target->shape == SHAPE_CPU) {
        text_line(&printer->types, "typedef GLOBAL T Lanes;");
        printer->total = axis == NO_AXIS ? "lanes[lane]" : "lanes[lane + k]";
        int bytes = print_strip_loops(printer, epilogue, "finish", axis);
        launch_define(printer->launch, "STRIP", "%d",
                      bytes > LONG_STRIP_BYTES ? SHORT_STRIP : LONG_STRIP);
        return;
    }
    text_line(&printer->types, "typedef T Terms;");
    printer->total = "terms[k]";
    print_pack_function(printer, epilogue, "finish", axis, width);
}

static void print_stride(Printer *printer, const char *side, const char *what, int64_t stride) {
    const char *name = arena_format(printer->arena, "%s_%s_stride", side, what);
    if (stride == 1)
        launch_define(printer->launch, name, "1");
    else
        printer_number(printer, name, printer->kernel->index_type, stride);
}

static void print_operand(Printer *printer, const char *side, const Operand *operand) {
    print_stride(printer, side, "line", operand->line_stride);
    print_stride(printer, side, "depth", operand->depth_stride);
    launch_define(printer->launch, arena_format(printer->arena, "%s_runs_deep", side), "%d",
                  operand_runs_deep(operand));
    const char *array = print_value(printer, operand->load->operands[0]);
    const char *index = print_index(printer, index_of(operand->load), 0);
    text_line(&printer->functions, "FN GLOBAL const T *%s_at(PARAMETERS, const State *s) {", side);
    text_line(&printer->functions, "return (GLOBAL const T *)%s + (%s);", array, index);
    text_line(&printer->functions, "}\n");
}

static void print_operands_and_axes(Printer *printer, const Product *product) {
    const Body *interior = &printer->kernel->interior;
    for (int i = 0; i < interior->values.count; i++)
        if (interior->values.items[i]->opcode == IR_VARIABLE ||
            interior->values.items[i]->opcode == IR_START)
            interior->values.items[i]->name = print_value(printer, interior->values.items[i]);
    print_operand(printer, "left", &product->left);
    print_operand(printer, "right", &product->right);

    Text *out = &printer->functions;
    text_line(out, "FN void seek_in_batch(State *s, Index row, Index column) {");
    if (product->left.line_axis != NO_AXIS)
        text_line(out, "s->i%d = row;", product->left.line_axis);
    if (product->right.line_axis != NO_AXIS)
        text_line(out, "s->i%d = column;", product->right.line_axis);
    text_line(out, "}\n");
}

static void print_extents(Printer *printer, const Tiling *tiling) {
    const ProductShape *shape = &tiling->product.shape;
    bk_dtype index_type = printer->kernel->index_type;
    launch_define(printer->launch, "RUN", "%d", FOLD_BLOCK);
    launch_define(printer->launch, "IS_SPLIT", "%d", tiling->is_split);
    launch_define(printer->launch, "ADDS_RUNS", "%d", tiling->runs > 1 && !tiling->is_split);
    printer_number(printer, "row_count", index_type, shape->rows);
    printer_number(printer, "term_count", index_type, shape->depth);
    printer_number(printer, "tiles_down", index_type, divide_up(shape->rows, tiling->tile_rows));
    printer_number(printer, "tiles_across", index_type,
                   divide_up(shape->columns, tiling->tile_columns));
    printer_number(printer, "tile_count", index_type, tiling->tiles);
}

static int finish_width(const Tiling *tiling) {
    int width = (int)max_i64(tiling->finish_width, 1);
    while (tiling->product.shape.columns % width != 0)
        width /= 2;
    return width;
}

static void launch_tiles(Kernel *kernel, Step *step, const Tiling *tiling, int partials) {
    const Family *family = family_of(&tiling->variant);
    int64_t items = tiling->tiles * (tiling->is_split ? tiling->runs : 1);
    Launch *launch = schedule_launch(&step->schedule,
                                     arena_format(step->schedule.arena, "matmul_%s", family->name),
                                     min_i64(items, tiling->most_groups), tiling->group_size,
                                     work_of(kernel, kernel->term_count));
    Printer printer = begin(kernel, step, launch, tiling);
    for (int i = 0; i < family->parameter_count; i++)
        launch_define(launch, family->parameters[i].name, "%d", tiling->variant.values[i]);
    print_extents(&printer, tiling);
    print_operands_and_axes(&printer, &tiling->product);

    bool is_light = tiling->is_split || body_cost(&kernel->epilogue, ALL_AXES) <= UNROLLED_COST;
    launch_define(launch, "WIDTH", "%d", finish_width(tiling));
    launch_define(launch, "UNROLL_FINISH", is_light ? "UNROLL" : "_Pragma(\"unroll 1\")");
    if (tiling->is_split)
        printer_words(&printer, "partials", ARGUMENT_SCRATCH, partials);
    else
        print_finish(&printer, tiling, finish_width(tiling));
    launch_template(launch, matmul_common_text);
    product_family_of(&tiling->variant)->print(&printer, tiling);
    printer_end(&printer);
}

static void launch_sums(Kernel *kernel, Step *step, const Tiling *tiling, int partials) {
    const Target *target = tiling->target;
    bool is_gpu = target->shape == SHAPE_GPU;
    int group_size = is_gpu ? (int)min_i64(target->group_size, 64) : 1;
    int64_t per_group = is_gpu ? group_size : tiling->product.shape.columns;
    Launch *launch =
        schedule_launch(&step->schedule, "matmul_runs", divide_up(kernel->row_count, per_group),
                        group_size, work_of(kernel, tiling->runs * PRODUCTS_PER_WORK));
    Printer printer = begin(kernel, step, launch, tiling);
    launch_define(launch, "WIDTH", "1");
    printer_words(&printer, "partials", ARGUMENT_SCRATCH, partials);
    print_finish(&printer, tiling, 1);
    printer_end(&printer);
    launch_template(launch, matmul_runs_text);
}

bool schedule_product(Kernel *kernel, Step *step) {
    Tiling tiling = {.target = step->schedule.target};
    const ProductShape *shape = &tiling.product.shape;
    if (!product_find(kernel, &tiling.product))
        return false;
    /* A CPU would spend longer turning this operand on its side than multiplying it. */
    if (tiling.target->shape == SHAPE_CPU && shape->rows == 1 &&
        operand_runs_deep(&tiling.product.right))
        product_stand_up(&tiling.product);
    tiling.variant = variant_for(&step->schedule, shape);
    if (tiling.variant.family == NO_FAMILY)
        return false;

    product_family_of(&tiling.variant)->choose_tiles(&tiling);
    tiling.tiles = shape->batches * divide_up(shape->rows, tiling.tile_rows) *
                   divide_up(shape->columns, tiling.tile_columns);
    tiling.runs = block_count(kernel);
    tiling.is_split = tiling.runs > 1 && tiling.tiles < tiling.enough_tiles;
    if (!tiling.is_split) {
        launch_tiles(kernel, step, &tiling, 0);
        return true;
    }
    size_t bytes = (size_t)(tiling.runs * kernel->row_count) * dtype_size(shape->dtype);
    int partials = schedule_scratch(&step->schedule, bytes);
    launch_tiles(kernel, step, &tiling, partials);
    launch_sums(kernel, step, &tiling, partials);
    return true;
}
