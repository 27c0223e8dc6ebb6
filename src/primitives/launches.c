#include "primitives/launches.h"

#include <inttypes.h>

#include "base/dtype.h"
#include "base/numbers.h"
#include "codegen/embedded.h"

enum {
    MAX_GROUP_SIZE = 256,
    MAX_GPU_GROUPS = 1 << 20,
    GROUPS_PER_CORE = 8, /* so that a delayed core holds up little */
    RESERVED_LOCAL_BYTES = 256
};

Place scratch_place(Schedule *schedule, bk_dtype dtype, int64_t count) {
    return (Place){ARGUMENT_SCRATCH, schedule_scratch(schedule, (size_t)count * dtype_size(dtype))};
}

void pass_places(Launch *launch, int count, const Place *places) {
    for (int i = 0; i < count; i++)
        launch_memory(launch, places[i].kind, places[i].index);
}

void pass_numbers(Launch *launch, int count, const int64_t *numbers) {
    for (int i = 0; i < count; i++)
        launch_number(launch, BK_I64, numbers[i]);
}

void define_number(Launch *launch, const char *name, int64_t value) {
    launch_define(launch, name, "%" PRId64, value);
}

void define_type(Launch *launch, const char *name, bk_dtype dtype) {
    launch_define(launch, name, "%s", dtype_memory_type(dtype));
}

bk_dtype counting_type(int64_t count) {
    return count <= UINT32_MAX ? BK_U32 : BK_U64;
}

int fitting_group_size(const Target *target, size_t bytes_per_thread, size_t fixed_bytes) {
    int size = MAX_GROUP_SIZE;
    while (size > 1 && (size > target->max_group_size ||
                        (size_t)size * bytes_per_thread + fixed_bytes + RESERVED_LOCAL_BYTES >
                            (size_t)target->local_bytes))
        size /= 2;
    return size;
}

Launch *launch_groups(Schedule *schedule, const char *name, int64_t groups, int group_size,
                      int64_t work) {
    Launch *launch = schedule_launch(schedule, name, groups, group_size, work);
    define_number(launch, "GPU_SHAPED", is_gpu_shaped(schedule));
    launch_template(launch, primitive_common_text);
    return launch;
}

Launch *launch_items(Schedule *schedule, const char *name, int64_t items, int64_t work) {
    if (!is_gpu_shaped(schedule)) {
        int64_t most = (int64_t)schedule->target->compute_units * GROUPS_PER_CORE;
        return launch_groups(schedule, name, min_i64(items, most), 1, work);
    }
    int size = fitting_group_size(schedule->target, 0, 0);
    return launch_groups(schedule, name, min_i64(divide_up(items, size), MAX_GPU_GROUPS), size,
                         work);
}
