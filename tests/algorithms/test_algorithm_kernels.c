/*
 * The kernels against the interpreter, at the sizes where their methods change. The quick cases
 * share few kernels; BECK_TEST_LARGE=1 adds every type and odd devices.
 */
#include <stdlib.h>

#include "algorithms/fixture.h"
#include "base/dtype.h"
#include "base/numbers.h"
#include "graph/promotion.h"

static Node node_of(NodeKind kind, bk_dtype dtype, bk_shape shape, int input_count, Node **inputs) {
    return (Node){.kind = kind,
                  .dtype = dtype,
                  .shape = shape,
                  .count = shape_count(&shape),
                  .inputs = inputs,
                  .input_count = input_count};
}

static Node primitive_of(Primitive primitive, bk_dtype dtype, bk_shape shape, int input_count,
                         Node **inputs) {
    Node node = node_of(NODE_PRIMITIVE, dtype, shape, input_count, inputs);
    node.attributes.primitive = primitive;
    return node;
}

static Node data_of(bk_dtype dtype, bk_shape shape) {
    return node_of(NODE_DATA, dtype, shape, 0, NULL);
}

static void *sample_data(const Node *node, SampleKind kind) {
    Dice dice = dice_for((uint64_t)node->count, kind);
    void *data = must_allocate(node_bytes(node), 1);
    for (int64_t i = 0; i < node->count; i++)
        sample_store(node->dtype, kind, &dice, data, i);
    return data;
}

static void check_unary(const Fixture *fixture, const Node *node, SampleKind kind) {
    void *data = sample_data(node->inputs[0], kind);
    check_node(fixture, node, (const void *[]){data});
    free(data);
}

typedef enum { INCLUSIVE, EXCLUSIVE } Ends;

/* Along the middle axis. */
static void check_scan(const Fixture *fixture, Fold fold, Ends ends, bk_dtype dtype,
                       bk_shape shape) {
    Node source = data_of(dtype, shape);
    Node scan = primitive_of(PRIMITIVE_scan, fold <= FOLD_PRODUCT ? sum_type(dtype) : dtype, shape,
                             1, (Node *[]){&source});
    scan.attributes.scan.fold = fold;
    scan.attributes.scan.axis = 1;
    scan.attributes.scan.exclusive = ends == EXCLUSIVE;
    SampleKind kinds[] = {SAMPLE_MODERATE, SAMPLE_POSITIVE, SAMPLE_SPIKED, SAMPLE_SCALED};
    check_unary(fixture, &scan, kinds[fold]);
}

enum { VALUES = 0, POSITIONS = 1, DESCENDING = 2 };

static void check_sort(const Fixture *fixture, int form, bk_dtype dtype, bk_shape shape,
                       SampleKind kind) {
    Node source = data_of(dtype, shape);
    Node sort = primitive_of(PRIMITIVE_sort, form & POSITIONS ? BK_I64 : dtype, shape, 1,
                             (Node *[]){&source});
    sort.attributes.sort.gives_indices = form & POSITIONS;
    sort.attributes.sort.descending = form & DESCENDING;
    check_unary(fixture, &sort, kind);
}

static void check_compact(const Fixture *fixture, int form, bk_dtype dtype, int64_t count,
                          int percent) {
    Node mask = data_of(BK_BOOL, BK_SHAPE(count));
    Node values = data_of(dtype, mask.shape);
    Dice dice = dice_for(1, 0);
    uint8_t *flags = must_allocate((size_t)count, 1);
    int64_t kept = 0;
    for (int64_t i = 0; i < count; i++) {
        flags[i] = i == count / 2 || dice_chance(&dice, percent);
        kept += flags[i];
    }
    Node compact = primitive_of(PRIMITIVE_compact, dtype, BK_SHAPE(kept), form == VALUES ? 2 : 1,
                                (Node *[]){&mask, &values});
    void *data = sample_data(&values, SAMPLE_BITS);
    check_node(fixture, &compact, (const void *[]){flags, data});
    free(flags);
    free(data);
}

enum { REPLACES = 0, ADDS = 1, ONE_VALUE = 2, WIDE_TARGETS = 4 };

/* A third of the targets go to each of two neighbours, and a few are dropped. */
static void *crowded_targets(const Node *targets, int64_t size) {
    Dice dice = dice_for((uint64_t)size, 0);
    void *data = must_allocate(node_bytes(targets), 1);
    for (int64_t i = 0; i < targets->count; i++) {
        int64_t target = dice_chance(&dice, 66) ? (size - dice_below(&dice, 2)) / 2
                                                : dice_between(&dice, 0, size - 1);
        target = dice_chance(&dice, 3) ? -1 : target;
        if (targets->dtype == BK_I64)
            ((int64_t *)data)[i] = target;
        else
            ((int32_t *)data)[i] = (int32_t)target;
    }
    return data;
}

static void check_scatter(const Fixture *fixture, int form, bk_dtype dtype, int64_t size,
                          int64_t count) {
    Node base = data_of(dtype, BK_SHAPE(size));
    Node targets = data_of(form & WIDE_TARGETS ? BK_I64 : BK_I32, BK_SHAPE(count));
    Node values = data_of(dtype, BK_SHAPE(form & ONE_VALUE ? 1 : count));
    Node scatter =
        primitive_of(PRIMITIVE_scatter, dtype, base.shape, 3, (Node *[]){&base, &targets, &values});
    scatter.attributes.scatter.adds = form & ADDS;
    void *data[] = {sample_data(&base, SAMPLE_TIES), crowded_targets(&targets, size),
                    sample_data(&values, dtype_is_float(dtype) ? SAMPLE_MODERATE : SAMPLE_BITS)};
    check_node(fixture, &scatter, (const void *const *)data);
    for (int i = 0; i < COUNT_OF(data); i++)
        free(data[i]);
}

static void small_scan_cases(const Fixture *fixture) {
    static const int64_t lengths[] = {1, 3, 16, 17, 75, 256, 257, 4096, 4097};
    for (int i = 0; i < COUNT_OF(lengths); i++) {
        int64_t rows = 1 + 900 / lengths[i];
        check_scan(fixture, FOLD_SUM, INCLUSIVE, BK_F32, BK_SHAPE(rows, lengths[i], 1));
        check_scan(fixture, FOLD_SUM, EXCLUSIVE, BK_F32, BK_SHAPE(1 + i % 2, lengths[i], 2));
    }
    check_scan(fixture, FOLD_SUM, EXCLUSIVE, BK_F32, BK_SHAPE(2, 260, 9));
}

static void small_sort_cases(const Fixture *fixture) {
    static const int64_t lengths[] = {2, 16, 17, 75, 129, 257, 2048, 2049, 3841};
    for (int i = 0; i < COUNT_OF(lengths); i++)
        check_sort(fixture, POSITIONS, BK_F32, BK_SHAPE(1 + 2100 / lengths[i], lengths[i]),
                   i % 2 ? SAMPLE_EDGES : SAMPLE_BITS);
}

static void small_scatter_cases(const Fixture *fixture) {
    check_scatter(fixture, ADDS, BK_I64, 100, 9000);
    check_scatter(fixture, REPLACES, BK_F32, 40, 100);
    check_scatter(fixture, ADDS, BK_F32, 1000, 100);
    check_scatter(fixture, ADDS, BK_F32, 1, 9000);
}

static void small_compact_cases(const Fixture *fixture) {
    check_compact(fixture, VALUES, BK_F32, 1, 0);
    check_compact(fixture, VALUES, BK_F32, 4000, 50);
}

static void long_cases(const Fixture *fixture) {
    check_scan(fixture, FOLD_SUM, INCLUSIVE, BK_F32, BK_SHAPE(1, 1200000, 1));
    check_scan(fixture, FOLD_SUM, INCLUSIVE, BK_F32, BK_SHAPE(3, 65537, 1));
    check_scan(fixture, FOLD_SUM, EXCLUSIVE, BK_F32, BK_SHAPE(1, 70000, 3));
    check_scan(fixture, FOLD_SUM, EXCLUSIVE, BK_F32, BK_SHAPE(1, 66000, 8));
    check_scan(fixture, FOLD_SUM, EXCLUSIVE, BK_F32, BK_SHAPE(2, 40, 600));
    check_sort(fixture, POSITIONS, BK_F32, BK_SHAPE(37, 1025), SAMPLE_EDGES);
    check_sort(fixture, POSITIONS, BK_F32, BK_SHAPE(1, 200000), SAMPLE_BITS);
    check_sort(fixture, POSITIONS, BK_F32, BK_SHAPE(3, 70000), SAMPLE_TIES);
    check_scatter(fixture, ADDS, BK_F32, 200, 100000);
    check_scatter(fixture, ADDS, BK_F32, 600000, 100000);
    check_compact(fixture, VALUES, BK_F32, 100000, 1);
}

static void type_cases(const Fixture *fixture, bk_dtype dtype) {
    for (Fold fold = FOLD_SUM; fold <= FOLD_MAX; fold++) {
        check_scan(fixture, fold, (fold + (unsigned)dtype) % 2, dtype, BK_SHAPE(1, 70000, 1));
        check_scan(fixture, fold, (fold + (unsigned)dtype + 1) % 2, dtype, BK_SHAPE(2, 300, 10));
    }
    for (int form = 0; form <= (POSITIONS | DESCENDING); form++) {
        check_sort(fixture, form, dtype, BK_SHAPE(40, 75), SAMPLE_EDGES);
        check_sort(fixture, form, dtype, BK_SHAPE(2, 5000), SAMPLE_EDGES);
        check_sort(fixture, form, dtype, BK_SHAPE(1, 70000), SAMPLE_BITS);
    }
    check_compact(fixture, dtype == BK_I64 ? POSITIONS : VALUES, dtype, 10000, 99);
    for (int form = 0; form <= (ADDS | ONE_VALUE | WIDE_TARGETS); form++) {
        if (dtype == BK_BOOL && form & ADDS)
            continue;
        check_scatter(fixture, form, dtype, 256, 20000);
        check_scatter(fixture, form, dtype, 1 << 21, 20000);
    }
}

/* One of each kernel text's other branches: 64 bits, bytes, free order, values rather
 * than places. */
static void variant_cases(const Fixture *fixture) {
    check_scan(fixture, FOLD_PRODUCT, INCLUSIVE, BK_F64, BK_SHAPE(3, 200, 1));
    check_scan(fixture, FOLD_MAX, EXCLUSIVE, BK_I32, BK_SHAPE(3, 200, 10));
    check_sort(fixture, VALUES | DESCENDING, BK_F64, BK_SHAPE(30, 75), SAMPLE_EDGES);
    check_sort(fixture, VALUES, BK_I64, BK_SHAPE(1, 5000), SAMPLE_BITS);
    check_sort(fixture, POSITIONS | DESCENDING, BK_U8, BK_SHAPE(1, 5000), SAMPLE_BITS);
    check_compact(fixture, POSITIONS, BK_I64, 3000, 99);
    check_scatter(fixture, ADDS | ONE_VALUE | WIDE_TARGETS, BK_U32, 7, 5000);
    check_scatter(fixture, REPLACES, BK_F32, 1 << 20, 2000);
}

static void small_cases(const Fixture *fixture) {
    small_scan_cases(fixture);
    small_sort_cases(fixture);
    small_scatter_cases(fixture);
    small_compact_cases(fixture);
}

static void run_here(void (*cases)(const Fixture *)) {
    Fixture fixture = current_fixture();
    cases(&fixture);
}

static void small_arrays_match(bk_context cx) {
    (void)cx;
    run_here(small_cases);
}

static void long_arrays_match(bk_context cx) {
    (void)cx;
    Fixture fixture = current_fixture();
    long_cases(&fixture);
    /* One core scans a line whole, and many cut it up. */
    fixture.target.compute_units = fixture.target.compute_units > 2 ? 1 : 7;
    long_cases(&fixture);
}

static void small_variants_match(bk_context cx) {
    (void)cx;
    run_here(variant_cases);
}

static void need_large_tests(void) {
    if (!wants_large_tests())
        skip_because("BECK_TEST_LARGE is not 1");
}

static void every_type_matches(bk_context cx) {
    (void)cx;
    need_large_tests();
    Fixture fixture = current_fixture();
    for (bk_dtype dtype = BK_BOOL; dtype <= BK_F64; dtype++)
        type_cases(&fixture, dtype);
}

static void limits_of_the_device_change_nothing(bk_context cx) {
    (void)cx;
    need_large_tests();
    static const int group_sizes[] = {1, 8, 100};
    for (int i = 0; i < COUNT_OF(group_sizes); i++) {
        Fixture fixture = current_fixture();
        fixture.target.max_group_size = group_sizes[i];
        fixture.target.compute_units = 3 + 4 * i;
        fixture.target.local_bytes = 16 << 10;
        fixture.target.vector_bytes = 16 << i;
        small_cases(&fixture);
        long_cases(&fixture);
        variant_cases(&fixture);
    }
}

static void nvrtc_compiles_them(bk_context cx) {
    (void)cx;
    Fixture fixture = nvrtc_fixture();
    small_cases(&fixture);
    variant_cases(&fixture);
    for (bk_dtype dtype = BK_BOOL; wants_large_tests() && dtype <= BK_F64; dtype++)
        type_cases(&fixture, dtype);
}

int main(void) {
    unsigned costly = wants_large_tests() ? CONFIGS_COMPILED : CONFIGS_NATIVE;
    const DeviceTest tests[] = {
        ON_COMPILED_CONFIGS(small_arrays_match),           ON_CONFIGS(long_arrays_match, costly),
        ON_CONFIGS(small_variants_match, costly),          ON_EACH_KIND(every_type_matches),
        ON_EACH_KIND(limits_of_the_device_change_nothing), ON_REF(nvrtc_compiles_them),
    };
    return run_device_tests(tests);
}
