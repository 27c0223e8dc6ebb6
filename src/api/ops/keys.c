/* Keys and their derivation, as docs/random.md defines it. */
#include "api/ops/keys.h"

#include "api/context.h"
#include "api/loops.h"
#include "api/ops/build.h"
#include "base/dtype.h"
#include "math/random/generators.h"

/* Changes the seed, so that a derived key is not made of bits that its parent's draws show. */
#define DERIVATION_MARK 0x6a09e667f3bcc908UL

/* Set in the generator of a key whose seed and stream are ids of arrays. A bk_key then has just the
 * four members that docs/random.md shows. */
#define HOLDS_ARRAYS 0x100U

enum { GROUP_BYTES = 16 };

static bool holds_arrays(const bk_key *key) {
    return ((unsigned)key->generator & ~(unsigned)BK_THREEFRY) == HOLDS_ARRAYS;
}

bool bk_key_arrays(const bk_key *key, bk_array arrays[2]) {
    if (!key || !holds_arrays(key))
        return false;
    arrays[0].id = key->seed;
    arrays[1].id = key->stream;
    return true;
}

/* Messages speak of the key, since the program never saw its arrays. */
static Node *call_key_word(Call *call, uint64_t id) {
    if (!call_bind(call, id, "key") || !call_context(call, (bk_context){call->context->id}))
        return NULL;
    Node *word = handles_find(&call->context->handles, id);
    if (word && word->dtype == BK_U64 && word->shape.rank == 0)
        return word;
    return call_fail(call, BK_ERROR_HANDLE, "the key %s",
                     id_is_poison(id) ? "is the result of an operation that failed"
                                      : "was made from an array, and has been released with the "
                                        "arrays of its scope");
}

Key call_key(Call *call, const bk_key *key) {
    Key nodes = {0};
    if (!key) {
        call_check_pointer(call, key, "the key");
    } else if (holds_arrays(key)) {
        nodes.generator = (bk_generator)((unsigned)key->generator ^ HOLDS_ARRAYS);
        nodes.seed = call_key_word(call, key->seed);
        nodes.stream = call_key_word(call, key->stream);
        nodes.offset = key->offset;
    } else if ((unsigned)key->generator > BK_THREEFRY) {
        call_fail(call, BK_ERROR_ARGUMENT, "%d is no generator", (int)key->generator);
    } else {
        nodes.generator = key->generator;
        nodes.seed = build_term(call, TERM(key->seed), BK_U64);
        nodes.stream = build_term(call, TERM(key->stream), BK_U64);
        nodes.offset = key->offset;
    }
    return nodes;
}

/* The key's offset counts from the start of `group`, and stays within it. */
static Node *draw_from_group(Call *call, const Key *key, Node *group, bk_distribution distribution,
                             bk_dtype dtype, const bk_shape *shape) {
    Node *node =
        build_node(call, NODE_RANDOM, dtype, shape, 3, (Node *[]){key->seed, key->stream, group});
    if (node) {
        node->attributes.random.generator = key->generator;
        node->attributes.random.distribution = distribution;
        node->attributes.random.skip = (int32_t)key->offset;
    }
    return node;
}

Node *build_draw(Call *call, const Key *key, bk_distribution distribution, bk_dtype dtype,
                 const bk_shape *shape) {
    call_check_key_changes(call, key->seed);
    uint64_t group_size = GROUP_BYTES / dtype_size(dtype);
    Node *group = build_term(call, TERM(key->offset / group_size), BK_U64);
    Key rest = *key;
    rest.offset %= group_size;
    return draw_from_group(call, &rest, group, distribution, dtype, shape);
}

/* A generator permutes its counters, so no two steps give one key. */
static bk_key derive_numbers(bk_key key, uint64_t step) {
    u64 seed = key.seed ^ DERIVATION_MARK;
    RandomBlock block = key.generator == BK_THREEFRY ? random_block_threefry(seed, key.stream, step)
                                                     : random_block_philox(seed, key.stream, step);
    key.seed = block.low;
    key.stream = block.high;
    return key;
}

/* The same block. As two scalars, its words are fused into the kernels that draw from them. */
static void derive_nodes(Call *call, Key key, Node *step, Node *words[2]) {
    key.seed = APPLY(call, bit_xor, key.seed, (uint64_t)DERIVATION_MARK);
    for (key.offset = 0; key.offset < 2; key.offset++)
        words[key.offset] = draw_from_group(call, &key, step, BK_BITS, BK_U64, &BK_SCALAR_SHAPE);
}

static bool is_number(const bk_operand *step) {
    return step && step->kind != BK_OPERAND_ARRAY && (unsigned)step->kind <= BK_OPERAND_FLOAT;
}

/* As C converts it, but defined for every float. */
static uint64_t number_of(const bk_operand *step) {
    if (step->kind != BK_OPERAND_FLOAT)
        return step->as.u;
    return step->as.f > 0 && step->as.f < 0x1p64 ? (uint64_t)step->as.f : 0;
}

static Node *build_step(Call *call, Term step) {
    if (call_failed(call))
        return NULL;
    if (term_is_scalar(&step))
        return build_term(call, TERM(number_of(&step.scalar)), BK_U64);
    if (dtype_is_float(step.node->dtype))
        return call_fail(call, BK_ERROR_TYPE, "the step should be of an integer type");
    if (step.node->count != 1)
        return call_fail(call, BK_ERROR_SHAPE, "the step should have one element");
    return build_reshape(call, build_cast(call, step.node, BK_U64), &BK_SCALAR_SHAPE);
}

bk_key bk_fold_in_at(const char *site, const bk_key *key, const bk_operand *step) {
    if (key && !holds_arrays(key) && is_number(step))
        return derive_numbers(*key, number_of(step));

    Call call;
    call_begin(&call, site, "fold_in");
    Term term = call_operand(&call, step);
    Key parent = call_key(&call, key);
    Node *words[2];
    derive_nodes(&call, parent, build_step(&call, term), words);
    bk_array arrays[2];
    call_finish_many(&call, 2, words, arrays);
    return (bk_key){(bk_generator)((unsigned)parent.generator | HOLDS_ARRAYS), arrays[0].id,
                    arrays[1].id, parent.offset};
}
