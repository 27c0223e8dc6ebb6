/* Arrays copied to the host, and their comparison bit for bit. Nothing here fails a test. */
#pragma once

#include "beck/beck.h"

enum { ELEMENT_TEXT_SIZE = 64, DIFFERENCE_TEXT_SIZE = 512 };

typedef struct {
    bk_dtype dtype;
    bk_shape shape;
    int64_t count;
    void *data;
} HostArray;

/* Reads the arrays together. The copies are to be freed whatever the status. */
bk_status host_arrays_read(int count, const bk_array *arrays, HostArray *copies);
void host_arrays_free(int count, HostArray *copies);

/* The first element that differs between arrays of one type and size, or -1. NaNs are alike. */
int64_t host_array_first_difference(const HostArray *actual, const HostArray *expected);
/* Whether type, shape or bits differ, and if so how. */
bool host_arrays_differ(const HostArray *actual, const HostArray *expected,
                        char how[DIFFERENCE_TEXT_SIZE]);

/* Returns `text`. A float is printed with enough digits to tell it from any other. */
const char *element_text(bk_dtype dtype, const void *data, int64_t index,
                         char text[ELEMENT_TEXT_SIZE]);
