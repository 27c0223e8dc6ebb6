#include "codegen/schedule.h"

#include <string.h>

#include "base/dtype.h"
#include "codegen/print/images.h"

bool schedule_fits_device(const Schedule *schedule) {
    for (int i = 0; i < schedule->launches.count; i++)
        if (schedule->launches.items[i]->arguments.count > target_argument_limit(schedule->target))
            return false;
    return true;
}

Target schedule_target_for_any_size(const Schedule *schedule) {
    Target target = *schedule->target;
    bool depends_on_size = schedule->is_tuned || schedule->work.kind == WORK_PRODUCT ||
                           schedule->work.kind == WORK_STENCIL || schedule->work.kind == WORK_SWEEP;
    target.forced_variant = depends_on_size ? schedule->variant : (Variant){.family = NO_FAMILY};
    target.stream_kib = schedule->streams ? 1 : 0;
    for (int i = 0; i < schedule->launches.count; i++)
        if (launch_count_images(schedule->launches.items[i]) > 0)
            target.least_image_words = 0;
    return target;
}

Launch *schedule_launch(Schedule *schedule, const char *name, int64_t groups, int group_size,
                        int64_t work) {
    Launch *launch = ARENA_NEW(schedule->arena, Launch, 1);
    *launch = (Launch){.name = name,
                       .definitions = text_new(schedule->arena),
                       .undefinitions = text_new(schedule->arena),
                       .groups = groups,
                       .group_size = group_size,
                       .work = work};
    text_line(&launch->definitions, "#define GROUP_SIZE %d", group_size);
    LIST_PUSH(schedule->arena, schedule->launches, launch);
    return launch;
}

int schedule_scratch(Schedule *schedule, size_t bytes) {
    LIST_PUSH(schedule->arena, schedule->scratch_bytes, bytes);
    return schedule->scratch_bytes.count - 1;
}

void launch_template(Launch *launch, const char *text) {
    int count = 0;
    while (count < MAX_TEMPLATES && launch->templates[count])
        count++;
    if (count < MAX_TEMPLATES)
        launch->templates[count] = text;
    else
        text_add(&launch->definitions, "#error The kernel has more than MAX_TEMPLATES templates\n");
}

void launch_define(Launch *launch, const char *name, const char *format, ...) {
    text_format(&launch->definitions, "#define %s ", name);
    va_list arguments;
    va_start(arguments, format);
    text_format_list(&launch->definitions, format, arguments);
    va_end(arguments);
    text_add(&launch->definitions, "\n");
    text_format(&launch->undefinitions, "#undef %.*s\n", (int)strcspn(name, "("), name);
}

void launch_memory(Launch *launch, ArgumentKind kind, int index) {
    LIST_PUSH(launch->definitions.arena, launch->arguments,
              (Argument){.kind = kind, .index = index});
}

void launch_number(Launch *launch, bk_dtype dtype, int64_t value) {
    uint64_t bits = (uint64_t)value & (UINT64_MAX >> (64 - 8 * dtype_size(dtype)));
    LIST_PUSH(launch->definitions.arena, launch->arguments,
              (Argument){.kind = ARGUMENT_NUMBER, .dtype = dtype, .bits = bits});
}
