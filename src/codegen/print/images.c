#include "codegen/print/images.h"

#include "base/dtype.h"
#include "codegen/ir/accesses.h"
#include "codegen/ir/index.h"

/* An image spares a gather the arithmetic of its address, which shows only in a loop: without one,
 * the kernel waits for memory either way. A phase may read what its own launch has written, which
 * an image need not show. */
static bool may_gain(const Kernel *kernel, const Target *target) {
    return target->shape == SHAPE_GPU && kernel->loop && !target->joins_steps &&
           kernel->row_length == 0;
}

/* An array that is gathered from is never overwritten in place. */
bool suits_image(const Value *load, const Kernel *kernel, const Target *target) {
    if (target->most_image_words == 0 || !may_gain(kernel, target) ||
        dtype_size(load->dtype) != sizeof(uint32_t) || !is_gather(load, kernel->axis_count - 1))
        return false;
    Range reach = index_range(load->operands[1]);
    return reach.high < target->most_image_words &&
           reach.high - reach.low + 1 >= target->least_image_words;
}

int launch_count_images(const Launch *launch) {
    int count = 0;
    for (int i = 0; i < launch->arguments.count; i++)
        count += launch->arguments.items[i].kind == ARGUMENT_IMAGE;
    return count;
}
