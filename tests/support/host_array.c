#include "support/host_array.h"

#include "graph/shape.h"
#include "support/framework.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A bool or an integer that a read failed to write must not pass for a zero. */
enum { UNWRITTEN = 0xA5 };

bk_status host_arrays_read(int count, const bk_array *arrays, HostArray *copies) {
    bk_destination *destinations = must_allocate((size_t)count, sizeof *destinations);
    for (int i = 0; i < count; i++) {
        HostArray *copy = &copies[i];
        *copy =
            (HostArray){bk_dtype_of(arrays[i]), bk_shape_of(arrays[i]), bk_size(arrays[i]), NULL};
        size_t bytes = (size_t)copy->count * bk_dtype_size(copy->dtype);
        copy->data = memset(must_allocate(bytes, 1), UNWRITTEN, bytes);
        destinations[i] = bk_into(copy->data, bytes);
    }
    bk_status status = bk_read_many(count, arrays, destinations);
    free(destinations);
    return status;
}

void host_arrays_free(int count, HostArray *copies) {
    for (int i = 0; i < count; i++) {
        free(copies[i].data);
        copies[i].data = NULL;
    }
}

static bool is_nan_at(const HostArray *array, int64_t i) {
    return (array->dtype == BK_F32 && isnan(((const float *)array->data)[i])) ||
           (array->dtype == BK_F64 && isnan(((const double *)array->data)[i]));
}

static int64_t next_difference(const HostArray *a, const HostArray *b, int64_t from) {
    size_t size = bk_dtype_size(a->dtype);
    for (int64_t i = from; i < a->count; i++) {
        size_t at = (size_t)i * size;
        if (memcmp((const char *)a->data + at, (const char *)b->data + at, size) != 0 &&
            !(is_nan_at(a, i) && is_nan_at(b, i)))
            return i;
    }
    return -1;
}

int64_t host_array_first_difference(const HostArray *actual, const HostArray *expected) {
    size_t bytes = (size_t)actual->count * bk_dtype_size(actual->dtype);
    if (memcmp(actual->data, expected->data, bytes) == 0)
        return -1;
    return next_difference(actual, expected, 0);
}

bool host_arrays_differ(const HostArray *actual, const HostArray *expected,
                        char how[DIFFERENCE_TEXT_SIZE]) {
    if (actual->dtype != expected->dtype || !shape_equal(&actual->shape, &expected->shape)) {
        snprintf(how, DIFFERENCE_TEXT_SIZE, "it is %s%s, not %s%s", bk_dtype_name(actual->dtype),
                 shape_text(&actual->shape).text, bk_dtype_name(expected->dtype),
                 shape_text(&expected->shape).text);
        return true;
    }
    int64_t first = host_array_first_difference(actual, expected), count = 0;
    if (first < 0)
        return false;
    for (int64_t i = first; i >= 0; i = next_difference(actual, expected, i + 1))
        count++;
    char value[ELEMENT_TEXT_SIZE], other_value[ELEMENT_TEXT_SIZE];
    snprintf(how, DIFFERENCE_TEXT_SIZE,
             "element %" PRId64 " of %s%s is %s, not %s (%" PRId64 " of %" PRId64 " differ)", first,
             bk_dtype_name(actual->dtype), shape_text(&actual->shape).text,
             element_text(actual->dtype, actual->data, first, value),
             element_text(expected->dtype, expected->data, first, other_value), count,
             actual->count);
    return true;
}

const char *element_text(bk_dtype dtype, const void *data, int64_t index,
                         char text[ELEMENT_TEXT_SIZE]) {
    switch (dtype) {
    case BK_BOOL:
    case BK_U8:
        snprintf(text, ELEMENT_TEXT_SIZE, "%d", ((const uint8_t *)data)[index]);
        break;
    case BK_I32:
        snprintf(text, ELEMENT_TEXT_SIZE, "%" PRId32, ((const int32_t *)data)[index]);
        break;
    case BK_U32:
        snprintf(text, ELEMENT_TEXT_SIZE, "%" PRIu32, ((const uint32_t *)data)[index]);
        break;
    case BK_I64:
        snprintf(text, ELEMENT_TEXT_SIZE, "%" PRId64, ((const int64_t *)data)[index]);
        break;
    case BK_U64:
        snprintf(text, ELEMENT_TEXT_SIZE, "%" PRIu64, ((const uint64_t *)data)[index]);
        break;
    case BK_F32:
        snprintf(text, ELEMENT_TEXT_SIZE, "%.9g", (double)((const float *)data)[index]);
        break;
    case BK_F64:
        snprintf(text, ELEMENT_TEXT_SIZE, "%.17g", ((const double *)data)[index]);
        break;
    }
    return text;
}
