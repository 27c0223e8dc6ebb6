/* What the measurement needs of CUDA and of OpenCL. An error ends the program. */
#pragma once

#include "beck/beck.h"

/* How a kernel reads a table. The images between these two ends share the buffer's memory. */
typedef enum { BUFFER, IMAGE_1D, IMAGE_2D, COPIED_IMAGE_2D, FORMS } Form;

/* Row-major f32 elements in a buffer of Beck's. */
typedef struct {
    void *buffer;
    size_t width, height;
} Table;

/* What every kernel takes. */
typedef struct {
    void *table, *a, *b, *out;
    int32_t width, number;
} Arguments;

enum { GROUP_SIZE = 256 };

typedef struct {
    const char *dialect;                   /* the definitions that the kernels rely on */
    const char *readers[FORMS];            /* those of TABLE and READ(x, y) */
    void (*open)(const bk_native *native); /* works in Beck's context and queue from here on */
    void *(*compile)(const char *source, const char *name);
    void (*launch)(void *kernel, size_t groups, Arguments arguments);
    void *(*make_image)(Form form, Table table); /* NULL if the driver refuses */
    void (*drop_image)(void *image);
    void *(*allocate)(size_t bytes);
    void (*release)(void *buffer);
    void (*finish)(void);
} Api;

extern const Api cuda_api, opencl_api;

void require(bool holds, const char *what);
