#include "runtime/memory/image.h"

#include <stdlib.h>

#include "backend/images.h"
#include "base/numbers.h"

struct Image {
    Memory *handle;
    Block *copy; /* of borrowed memory that the driver has refused, as for its alignment; or NULL */
};

static void image_free(Image *image, const Device *device) {
    if (image->handle)
        device->backend->imaging->destroy(device->driver, image->handle);
    if (image->copy)
        pool_return(image->copy);
    free(image);
}

static Memory *create_handle(const Block *block, size_t bytes, bk_error *error) {
    const Device *device = block->device;
    int64_t words = min_i64((int64_t)(bytes / sizeof(uint32_t)), device->info.max_image_words);
    return device->backend->imaging->create(device->driver, block->memory, (size_t)words, error);
}

static void show_borrowed(Image *image, const Block *block, size_t bytes, bk_error *error) {
    Device *device = block->device;
    image->handle = create_handle(block, bytes, &(bk_error){0});
    if (image->handle)
        return;
    image->copy = pool_take(device, bytes, error);
    if (image->copy &&
        device->backend->copy(device->driver, image->copy->memory, block->memory, bytes, error))
        image->handle = create_handle(image->copy, bytes, error);
}

static Image *image_new(const Block *block, size_t bytes, bk_error *error) {
    Image *image = calloc(1, sizeof *image);
    if (!image) {
        (void)FAIL_NO_MEMORY(error);
        return NULL;
    }
    if (block->give_back)
        show_borrowed(image, block, bytes, error);
    else
        image->handle = create_handle(block, pool_block_bytes(block), error);
    if (image->handle)
        return image;
    image_free(image, block->device);
    return NULL;
}

Memory *block_image(Block *block, size_t bytes, bk_error *error) {
    Image *image = block->image;
    if (image)
        return image->handle;
    Image *made = image_new(block, bytes, error);
    if (!made)
        return NULL;
    if (atomic_compare_exchange_strong(&block->image, &image, made))
        return made->handle;
    image_free(made, block->device); /* a context that shares the block was quicker */
    return image->handle;
}

void block_drop_image(Block *block) {
    Image *image = atomic_exchange(&block->image, NULL);
    if (image)
        image_free(image, block->device);
}
