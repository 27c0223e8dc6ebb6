/* What the schedules of this folder share: naming memory, and sizing launches. */
#pragma once

#include "codegen/schedule.h"

/* Memory that a launch can name. */
typedef struct {
    ArgumentKind kind;
    int index;
} Place;

static inline Place input_place(int index) {
    return (Place){ARGUMENT_INPUT, index};
}

static inline Place output_place(void) {
    return (Place){ARGUMENT_OUTPUT, 0};
}

Place scratch_place(Schedule *schedule, bk_dtype dtype, int64_t count);

/* Appends the listed arguments. All numbers are i64. */
#define PASS_PLACES(launch, ...) pass_places(launch, BK_LIST(Place, __VA_ARGS__))
#define PASS_NUMBERS(launch, ...) pass_numbers(launch, BK_LIST(int64_t, __VA_ARGS__))
void pass_places(Launch *launch, int count, const Place *places);
void pass_numbers(Launch *launch, int count, const int64_t *numbers);

void define_number(Launch *launch, const char *name, int64_t value);
/* Names the type of such elements in memory. */
void define_type(Launch *launch, const char *name, bk_dtype dtype);

static inline bool is_gpu_shaped(const Schedule *schedule) {
    return schedule->target->shape == SHAPE_GPU;
}

/* The narrower of u32 and u64 that holds `count`. */
bk_dtype counting_type(int64_t count);

/* The most threads, a power of two up to 256, whose local memory fits the device. */
int fitting_group_size(const Target *target, size_t bytes_per_thread, size_t fixed_bytes);

/* A launch of primitive_common.inc, to which the caller adds templates. */
Launch *launch_groups(Schedule *schedule, const char *name, int64_t groups, int group_size,
                      int64_t work);
/* The same, for a kernel that takes independent items with FOR_EACH_ITEM. */
Launch *launch_items(Schedule *schedule, const char *name, int64_t items, int64_t work);
