/* A running count of the mask says where each chunk's values go. */
#include "base/dtype.h"
#include "base/numbers.h"
#include "codegen/embedded.h"
#include "primitives/primitives.h"
#include "primitives/scan/scan.h"

enum { MASK, VALUES };
enum { CPU_CHUNK = 4096 };

static Launch *launch_chunks(Schedule *schedule, const char *name, int64_t count, int64_t chunk,
                             Place ends) {
    Launch *launch = launch_items(schedule, name, divide_up(count, chunk), count);
    define_number(launch, "CHUNK", chunk);
    define_type(launch, "INDEX", counting_type(count));
    PASS_NUMBERS(launch, count);
    PASS_PLACES(launch, input_place(MASK), ends);
    return launch;
}

void compact_schedule(Schedule *schedule, const Node *node) {
    int64_t count = node->inputs[MASK]->count;
    int64_t chunk = is_gpu_shaped(schedule) ? 1 : CPU_CHUNK;
    int64_t chunks = divide_up(count, chunk);
    bk_dtype index_type = counting_type(count);
    Place ends = scratch_place(schedule, index_type, chunks);

    /* For chunks of one element, the mask is its own count. */
    if (chunk > 1)
        launch_template(launch_chunks(schedule, "compact_count", count, chunk, ends),
                        compact_count_text);
    add_scan(schedule, &(Scan){.fold = FOLD_SUM,
                               .source_type = chunk > 1 ? index_type : BK_BOOL,
                               .type = index_type,
                               .outer = 1,
                               .length = chunks,
                               .inner = 1,
                               .source = chunk > 1 ? ends : input_place(MASK),
                               .result = ends});

    bool has_values = node->input_count > VALUES;
    Launch *launch = launch_chunks(schedule, "compact", count, chunk, ends);
    define_type(launch, "T", dtype_bits_type(node->dtype));
    define_number(launch, "HAS_VALUES", has_values);
    launch_template(launch, compact_move_text);
    PASS_PLACES(launch, input_place(has_values ? VALUES : MASK), output_place());
}
