#include "cases.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/dtype.h"
#include "support/device_tests.h"

enum { MAX_EDGES = 2048, RANDOM_CASES = 4099, MANY_RANDOM_CASES = 1 << 16 };

Wide integer_at(const HostArray *array, int64_t i) {
    switch (array->dtype) {
    case BK_I32:
        return ((const int32_t *)array->data)[i];
    case BK_U32:
        return ((const uint32_t *)array->data)[i];
    case BK_I64:
        return ((const int64_t *)array->data)[i];
    case BK_U64:
        return ((const uint64_t *)array->data)[i];
    default:
        return ((const uint8_t *)array->data)[i];
    }
}

double float_at(const HostArray *array, int64_t i) {
    return array->dtype == BK_F32 ? ((const float *)array->data)[i]
                                  : ((const double *)array->data)[i];
}

static void *address_of(const HostArray *array, int64_t i) {
    return (char *)array->data + (size_t)i * dtype_size(array->dtype);
}

void set_integer(HostArray *array, int64_t i, Wide value) {
    uint64_t bits = (uint64_t)value & (array->dtype == BK_BOOL ? 1 : UINT64_MAX);
    memcpy(address_of(array, i), &bits, dtype_size(array->dtype));
}

void set_float(HostArray *array, int64_t i, double value) {
    if (array->dtype == BK_F32)
        ((float *)array->data)[i] = (float)value;
    else
        ((double *)array->data)[i] = value;
}

static HostArray new_array(bk_dtype type, int64_t count) {
    return (HostArray){type, {1, {count}}, count, must_allocate((size_t)count, dtype_size(type))};
}

static void add_integers(HostArray *edges, Wide size) {
    set_integer(edges, edges->count++, size);
    set_integer(edges, edges->count++, -size);
}

static void add_floats(HostArray *edges, double size) {
    set_float(edges, edges->count++, size);
    set_float(edges, edges->count++, -size);
}

static void add_integer_edges(HostArray *edges, int arity) {
    int width = 8 * (int)dtype_size(edges->dtype);
    const int powers[] = {1, width / 2, width - 1, width};
    for (size_t i = 0; i < sizeof powers / sizeof *powers; i++)
        for (int step = -1; step <= 1; step++)
            add_integers(edges, ((Wide)1 << powers[i]) + step);
    /* Shift counts, and exponents at the ends of both float types. */
    const int counts[] = {7,   8,   31,  32,  33,   63,   64,   127,
                          128, 149, 150, 277, 1023, 1074, 1075, 2098};
    for (size_t i = 0; arity < 3 && i < sizeof counts / sizeof *counts; i++)
        add_integers(edges, counts[i]);
    /* Ties of both float types and their neighbours, which catch a cast that rounds twice. */
    for (int power = 0; arity == 1 && power < width; power++) {
        Wide top = (Wide)1 << power;
        for (int step = -1; step <= 1; step++) {
            add_integers(edges, top + step);
            add_integers(edges, top + (top >> FLT_MANT_DIG) + step);
            add_integers(edges, top + (3 * top >> FLT_MANT_DIG) + step);
            add_integers(edges, top + (top >> DBL_MANT_DIG) + step);
        }
    }
}

static void add_neighbourhood(HostArray *edges, double size) {
    bool single = edges->dtype == BK_F32;
    add_floats(edges, size);
    add_floats(edges, single ? nextafterf((float)size, 0) : nextafter(size, 0));
    add_floats(edges, single ? nextafterf((float)size, INFINITY) : nextafter(size, INFINITY));
}

static void add_float_edges(HostArray *edges, int arity) {
    bool single = edges->dtype == BK_F32;
    add_floats(edges, NAN);
    add_neighbourhood(edges, single ? FLT_TRUE_MIN : DBL_TRUE_MIN);
    add_neighbourhood(edges, 1);
    add_neighbourhood(edges, single ? FLT_MAX : DBL_MAX);
    add_floats(edges, 0.1);
    if (arity == 3)
        return;
    const double sizes[] = {single ? FLT_MIN : DBL_MIN, 0.5, 1.5, 2.5, 3, 255, 256};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
        add_neighbourhood(edges, sizes[i]);
    if (arity == 2)
        return;
    for (int power = 1; power <= 65; power++)
        add_neighbourhood(edges, ldexp(1, power));
    /* Ties of the cast from f64 to f32. */
    const double ties[] = {0x1p-150, 0x3p-150, 1 + 0x1p-24, 1 + 0x3p-24, 0x1.ffffffp127};
    for (size_t i = 0; !single && i < sizeof ties / sizeof *ties; i++)
        add_neighbourhood(edges, ties[i]);
}

/* The more operands there are, the fewer values each gets. */
static HostArray edges_of(bk_dtype type, int arity) {
    HostArray edges = new_array(type, MAX_EDGES);
    edges.count = 0;
    if (dtype_is_float(type))
        add_float_edges(&edges, arity);
    else
        add_integer_edges(&edges, arity);
    return edges;
}

static uint64_t next_random(uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    uint64_t mixed = (*state ^ *state >> 32) * 0x9e3779b97f4a7c15U;
    return mixed ^ mixed >> 29;
}

/* Integers of every length, and floats that are either any bits or near enough to interact. */
static void set_random(HostArray *array, int64_t i, uint64_t *state) {
    int64_t bits = (int64_t)next_random(state);
    int choice = (int)(next_random(state) % 64);
    if (!dtype_is_float(array->dtype))
        set_integer(array, i, bits >> choice);
    else if (choice >= 32)
        memcpy(address_of(array, i), &bits, dtype_size(array->dtype));
    else
        set_float(array, i, ldexp((double)bits, -40 - choice));
}

static Cases cases_of(int arity, const bk_dtype *types) {
    HostArray edges[MAX_ARITY];
    int64_t combinations = 1, period = 1;
    for (int k = 0; k < arity; k++) {
        edges[k] = edges_of(types[k], arity);
        combinations *= edges[k].count;
    }
    Cases cases = {.arity = arity, .count = combinations};
    cases.count += wants_large_tests() ? MANY_RANDOM_CASES : RANDOM_CASES;
    uint64_t state = 1;
    for (int k = 0; k < arity; period *= edges[k++].count) {
        HostArray *operand = &cases.operands[k];
        *operand = new_array(types[k], cases.count);
        cases.data[k] = operand->data;
        for (int64_t i = 0; i < combinations; i++)
            memcpy(address_of(operand, i), address_of(&edges[k], i / period % edges[k].count),
                   dtype_size(types[k]));
        for (int64_t i = combinations; i < cases.count; i++)
            set_random(operand, i, &state);
    }
    host_arrays_free(arity, edges);
    return cases;
}

Cases cases_for_op(Op op, bk_dtype type) {
    bk_dtype types[MAX_ARITY];
    for (int k = 0; k < MAX_ARITY; k++)
        types[k] = op_operand_type(op, k, type);
    return cases_of(op_infos[op].arity, types);
}

Cases cases_for_cast(bk_dtype from) {
    return cases_of(1, &from);
}

void cases_free(Cases *cases) {
    host_arrays_free(cases->arity, cases->operands);
}

HostArray results_for(const Cases *cases, bk_dtype type) {
    return new_array(type, cases->count);
}

void expect_same_results(const char *what, const Cases *cases, HostArray *actual,
                         HostArray *expected) {
    int64_t i = host_array_first_difference(actual, expected);
    if (i >= 0) {
        char operands[MAX_ARITY][ELEMENT_TEXT_SIZE] = {""}, results[2][ELEMENT_TEXT_SIZE];
        for (int k = 0; k < cases->arity; k++)
            element_text(cases->operands[k].dtype, cases->data[k], i, operands[k]);
        fail_with("%s of %s %s %s (%s) gives the %s %s, not %s", what, operands[0], operands[1],
                  operands[2], bk_dtype_name(cases->operands[cases->arity - 1].dtype),
                  bk_dtype_name(actual->dtype),
                  element_text(actual->dtype, actual->data, i, results[0]),
                  element_text(actual->dtype, expected->data, i, results[1]));
    }
    free(actual->data);
    free(expected->data);
}
