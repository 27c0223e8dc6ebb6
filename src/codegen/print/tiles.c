#include "codegen/print/tiles.h"

#include "base/numbers.h"
#include "codegen/embedded.h"

int64_t count_tiles(const Kernel *kernel, Tiles tiles) {
    int64_t width = kernel->axes[kernel->axis_count - 1].extent;
    int64_t height = kernel->axes[tiles.axis].extent;
    return kernel->row_count / width / height * divide_up(width, tiles.width) *
           divide_up(height, tiles.height);
}

static void define_divisor(Printer *printer, const char *name, int64_t divisor) {
    launch_define(printer->launch, name, "%s", print_index_number(printer, divisor));
    launch_define(printer->launch, arena_format(printer->arena, "OVER_%s(x)", name), "%s",
                  print_quotient(printer, "(x)", divisor));
}

void print_tiles(Printer *printer, Tiles tiles) {
    const Kernel *kernel = printer->kernel;
    int64_t stride = 1;
    for (int axis = tiles.axis + 1; axis < kernel->axis_count; axis++)
        stride *= kernel->axes[axis].extent;
    launch_define(printer->launch, "TILE_WIDTH", "%d", tiles.width);
    launch_define(printer->launch, "TILE_HEIGHT", "%d", tiles.height);
    printer_number(printer, "full_width", kernel->index_type,
                   kernel->axes[kernel->axis_count - 1].extent);
    printer_number(printer, "full_height", kernel->index_type, kernel->axes[tiles.axis].extent);
    printer_number(printer, "line_stride", kernel->index_type, stride);
    int64_t width = kernel->axes[kernel->axis_count - 1].extent;
    define_divisor(printer, "ACROSS", divide_up(width, tiles.width));
    define_divisor(printer, "DOWN", divide_up(kernel->axes[tiles.axis].extent, tiles.height));
    define_divisor(printer, "BETWEEN", stride / width);
    launch_template(printer->launch, fused_tiles_text);
}
