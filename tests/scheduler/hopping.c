#include "scheduler/hopping.h"

#include "runtime/memory/pool.h"
#include "scheduler/pocl.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

const char *places[PLACES];

static void poison(const Block *block, size_t bytes) {
    const Device *device = block->device;
    void *junk = memset(device ? must_allocate(bytes, 1) : block->memory, 0xA5, bytes);
    if (!device)
        return;
    bk_error error;
    assert_true(device->backend->upload(device->driver, block->memory, junk, bytes, &error));
    free(junk);
}

bk_context open_hopping(uint64_t limit) {
    places[HOST] = "cpu";
    places[1] = pocl_device(0)->info.id;
    places[2] = pocl_device(1)->info.id;
    pool_observer = poison;
    use_device_file("@c@HOST @p@POCL @c FP64 @p FP64 Evergreen MemoryLimit=%" PRIu64,
                    limit ? limit : UINT64_C(1) << 40);
    return open_quietly("cpu");
}
