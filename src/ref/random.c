#include "ref/random.h"

#include <string.h>

#include "base/dtype.h"
#include "math/random.h"
#include "ref/each_draw.h"

enum { GROUP_BYTES = 16 };

typedef union {
    u32 as_u32[4];
    u64 as_u64[2];
    f32 as_f32[4];
    f64 as_f64[2];
    unsigned char bytes[GROUP_BYTES];
} Group;

typedef void Draw(u64 seed, u64 stream, u64 number, Group *group);

#define DEFINE_DRAW(name, type, place)                                        \
    static void draw_##name(u64 seed, u64 stream, u64 number, Group *group) { \
        random_group_##name(seed, stream, number, group->as_##type);          \
    }
DRAWS(DEFINE_DRAW)

#define DRAW_ENTRY(name, type, place) place = draw_##name,
static Draw *const draws[BK_THREEFRY + 1][BK_NORMAL + 1][DTYPE_COUNT] = {DRAWS(DRAW_ENTRY)};

static u64 word_at(const void *input) {
    u64 value;
    memcpy(&value, input, sizeof value);
    return value;
}

void ref_random(const Node *node, const void *const *inputs, void *result) {
    bk_generator generator = node->attributes.random.generator;
    Draw *draw = draws[generator][node->attributes.random.distribution][node->dtype];
    u64 seed = word_at(inputs[0]), stream = word_at(inputs[1]), number = word_at(inputs[2]);
    size_t size = dtype_size(node->dtype), total = (size_t)node->count * size;
    size_t skipped = (size_t)node->attributes.random.skip * size;
    for (size_t done = 0; done < total; number++, skipped = 0) {
        Group group;
        draw(seed, stream, number, &group);
        size_t taken = GROUP_BYTES - skipped < total - done ? GROUP_BYTES - skipped : total - done;
        memcpy((unsigned char *)result + done, group.bytes + skipped, taken);
        done += taken;
    }
}
