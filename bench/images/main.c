/*
 * Times gathers through unfiltered images against the same through buffers, and checks each result
 * against Beck's. docs/porting.md has the command and the figures.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/images/api.h"
#include "bench/stopwatch.h"
#include "bench/workload.h"

enum { RUNS = 9, TRIPS_A_LAUNCH = 256, SOURCE_BYTES = 1 << 14 };

extern const Workload kirchhoff;

static const Api *api;
static bk_context cx;
static const char *device;
static char kernels[SOURCE_BYTES];

void require(bool holds, const char *what) {
    if (holds)
        return;
    fprintf(stderr, "images: failed: %s\n", what);
    exit(EXIT_FAILURE);
}

/* A problem, as Beck states it and as kernels.cl does. */
typedef struct Case {
    const char *name;
    bk_array table, a, b;
    bk_array (*with_beck)(const struct Case *problem);
    int64_t outputs_a_thread;
    int32_t first, last, step; /* the kernel's last argument, in each launch */
    int repeats;               /* in one timed run, so that waiting for it counts for little */
} Case;

static int compare_times(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median_ms(double *seconds, int repeats) {
    qsort(seconds, RUNS, sizeof *seconds, compare_times);
    return 1e3 * seconds[RUNS / 2] / repeats;
}

static double time_beck(const Case *problem) {
    double seconds[RUNS];
    for (int run = 0; run < RUNS; run++) {
        double start = seconds_now();
        for (int i = 0; i < problem->repeats; i++) {
            bk_scope s = bk_enter(cx);
            bk_eval(problem->with_beck(problem));
            bk_discard(s);
        }
        bk_sync(cx);
        seconds[run] = seconds_now() - start;
    }
    return median_ms(seconds, problem->repeats);
}

static double time_making(Form form, Table table) {
    double seconds[RUNS];
    for (int run = 0; run < RUNS; run++) {
        double start = seconds_now();
        void *image = api->make_image(form, table);
        api->finish();
        seconds[run] = seconds_now() - start;
        api->drop_image(image);
    }
    return median_ms(seconds, 1);
}

static double time_reading(const Case *problem, Form form, Arguments arguments, int64_t count) {
    char source[2 * SOURCE_BYTES];
    snprintf(source, sizeof source, "%s%s%s", api->dialect,
             form == BUFFER ? "" : api->readers[form], kernels);
    void *kernel = api->compile(source, problem->name);
    size_t groups = (size_t)(count / problem->outputs_a_thread / GROUP_SIZE);
    double seconds[RUNS];
    for (int run = 0; run < RUNS; run++) {
        double start = seconds_now();
        for (int i = 0; i < problem->repeats; i++)
            for (arguments.number = problem->first; arguments.number <= problem->last;
                 arguments.number += problem->step)
                api->launch(kernel, groups, arguments);
        api->finish();
        seconds[run] = seconds_now() - start;
    }
    return median_ms(seconds, problem->repeats);
}

static void check_result(void *buffer, bk_array expected) {
    bk_memory memory = {device, buffer, api->release, buffer};
    bk_array found = bk_wrap(cx, BK_F32, bk_shape_of(expected), &memory, BK_NO_QUEUE);
    require(bk_value(bk_all(bk_eq(found, expected))) == 1, "the result equals Beck's");
}

static void measure(const Case *problem) {
    bk_array expected = problem->with_beck(problem);
    bk_memory in[3];
    const bk_array inputs[] = {problem->table, problem->a, problem->b};
    for (int i = 0; i < 3; i++)
        require(bk_expose(inputs[i], device, BK_NO_QUEUE, &in[i]) == BK_OK, "bk_expose");
    const bk_shape shape = bk_shape_of(problem->table);
    const Table table = {in[0].data, (size_t)shape.dims[1], (size_t)shape.dims[0]};
    printf("%-9s %5zu x %-5zu %7.3f", problem->name, table.height, table.width, time_beck(problem));

    for (Form form = BUFFER; form < FORMS; form++) {
        void *image = form == BUFFER ? table.buffer : api->make_image(form, table);
        if (!image) {
            printf(" %15s", "refused");
            continue;
        }
        int64_t count = bk_size(expected);
        void *out = api->allocate((size_t)count * sizeof(float));
        Arguments arguments = {image, in[1].data, in[2].data, out, (int32_t)table.width, 0};
        printf(" %7.3f", time_reading(problem, form, arguments, count));
        check_result(out, expected);
        if (form != BUFFER) {
            api->drop_image(image);
            printf(" + %5.3f", time_making(form, table));
        }
    }
    printf("\n");
    fflush(stdout);
    for (int i = 0; i < 3; i++)
        in[i].release(in[i].owner);
}

static bk_array migrate(const Case *problem) {
    bk_array image;
    const bk_shape shape = bk_shape_of(problem->table);
    kirchhoff.run(&(Problem){cx, {shape.dims[1] / 2, shape.dims[0]}, {problem->table}}, &image);
    return image;
}

static void measure_kirchhoff(SizeClass size_class) {
    bk_scope s = bk_enter(cx);
    Problem problem = {cx, kirchhoff.sizes[size_class], {{0}}};
    kirchhoff.prepare(&problem);
    int64_t n = problem.size.n, steps = problem.size.steps;
    bk_array receivers = bk_mul(bk_iota(cx, BK_F32, steps), (double)n / (double)steps);
    bk_array trips =
        bk_stack(1, bk_iota(cx, BK_U64, steps), bk_cast(bk_bitcast(receivers, BK_U32), BK_U64));
    measure(&(Case){"kirchhoff", problem.in[0], bk_iota(cx, BK_F32, n), trips, migrate, 8, 0,
                    (int32_t)steps - 1, TRIPS_A_LAUNCH, 1});
    bk_discard(s);
}

static bk_array gather(const Case *problem) {
    return bk_gather_with(problem->table, BK_BOUNDS_CLAMP, 0, problem->a, problem->b);
}

static void measure_gather(int32_t side, int64_t count) {
    bk_scope s = bk_enter(cx);
    measure(&(Case){"gather", bk_uniform(cx, bk_seed(1), BK_F32, BK_SHAPE(side, side)),
                    bk_randint(cx, bk_seed(2), BK_I32, BK_SHAPE(count), 0, side),
                    bk_randint(cx, bk_seed(3), BK_I32, BK_SHAPE(count), 0, side), gather, 4, side,
                    side, 1, 10});
    bk_discard(s);
}

int main(int argc, char **argv) {
    require(argc == 3 || argc == 4, "usage: images KERNELS cuda:N|opencl:N [small]");
    FILE *file = fopen(argv[1], "r");
    require(file && fread(kernels, 1, sizeof kernels - 1, file) > 0, "reading the kernels");
    fclose(file);
    device = argv[2];
    api = strncmp(device, "cuda", 4) == 0 ? &cuda_api : &opencl_api;
    require(api->open != NULL, "finding the CUDA toolkit when this was built");
    cx = bk_open(device);
    bk_native native;
    require(bk_get_native(cx, device, &native) == BK_OK, "opening the device");
    api->open(&native);

    bool is_small = argc == 4;
    printf("Median ms to read, and + to make the image\n%-23s %7s %7s %15s %15s %15s\n", "table",
           "Beck", "buffer", "1D image", "2D image", "2D copy");
    measure_kirchhoff(is_small ? SIZE_CPU : SIZE_GPU);
    for (int32_t side = 64; side <= (is_small ? 64 : 8192); side *= 2)
        measure_gather(side, INT64_C(1) << (is_small ? 12 : 26));
    return bk_close(cx) != BK_OK;
}
