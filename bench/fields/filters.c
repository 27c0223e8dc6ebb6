/* Filters of a colour image, n x n x 3 in u8: a separable Gaussian blur, an unsharp mask, and
 * Sobel's gradient of the blurred brightness. The edges reflect. */
#include <math.h>
#include <stdlib.h>

#include "bench/workload.h"

enum { SHARPENED, EDGES };
enum { CHANNELS = 3, RADIUS = 3 };
#define AMOUNT 0.5

static const double taps[2 * RADIUS + 1] = {1.0 / 64,  6.0 / 64, 15.0 / 64, 20.0 / 64,
                                            15.0 / 64, 6.0 / 64, 1.0 / 64};
static const double luma[CHANNELS] = {0.299, 0.587, 0.114};

static void prepare_filters(Problem *problem) {
    int64_t n = problem->size.n;
    bk_array noise = uniform_vector(problem->cx, 1, n * n * CHANNELS, 0, 256);
    problem->in[0] = bk_reshape(bk_cast(noise, BK_U8), BK_SHAPE(n, n, CHANNELS));
}

static bk_array blur(bk_array image, int64_t n) {
    bk_array p = bk_pad(image, BK_PAD_REFLECT, RADIUS, RADIUS, RADIUS, RADIUS, 0, 0);
    bk_array rows = bk_mul(taps[0], bk_slice(p, BK_RANGE(0, n)));
    for (int k = 1; k <= 2 * RADIUS; k++)
        rows = bk_add(rows, bk_mul(taps[k], bk_slice(p, BK_RANGE(k, k + n))));
    bk_array both = bk_mul(taps[0], bk_slice(rows, BK_ALL, BK_RANGE(0, n)));
    for (int k = 1; k <= 2 * RADIUS; k++)
        both = bk_add(both, bk_mul(taps[k], bk_slice(rows, BK_ALL, BK_RANGE(k, k + n))));
    return both;
}

static bk_array sobel(bk_array grey) {
    const bk_range before = BK_RANGE(0, -2), at = BK_RANGE(1, -1), after = BK_RANGE(2, BK_END);
    bk_array p = bk_pad(grey, BK_PAD_REFLECT, 1);
    bk_array dx = bk_sub(bk_slice(p, BK_ALL, after), bk_slice(p, BK_ALL, before));
    bk_array dy = bk_sub(bk_slice(p, after), bk_slice(p, before));
    dx = bk_add(bk_add(bk_slice(dx, before), bk_slice(dx, after)), bk_mul(2, bk_slice(dx, at)));
    dy = bk_add(bk_add(bk_slice(dy, BK_ALL, before), bk_slice(dy, BK_ALL, after)),
                bk_mul(2, bk_slice(dy, BK_ALL, at)));
    return bk_sqrt(bk_add(bk_square(dx), bk_square(dy)));
}

static void run_filters(const Problem *problem, bk_array *out) {
    bk_scope s = bk_enter(problem->cx);
    bk_array image = bk_cast(problem->in[0], BK_F32), blurred = blur(image, problem->size.n);
    bk_array sharpened = bk_add(image, bk_mul(AMOUNT, bk_sub(image, blurred)));
    out[SHARPENED] = bk_cast(bk_clip(sharpened, 0, 255), BK_U8);
    bk_array grey = bk_mul(luma[0], bk_slice(blurred, BK_ALL, BK_ALL, BK_AT(0)));
    for (int c = 1; c < CHANNELS; c++)
        grey = bk_add(grey, bk_mul(luma[c], bk_slice(blurred, BK_ALL, BK_ALL, BK_AT(c))));
    out[EDGES] = sobel(grey);
    bk_leave_at(BK_HERE, s, 2, out);
}

static int64_t reflected(int64_t i, int64_t n) {
    return i < n ? llabs(i) : 2 * (n - 1) - i;
}

static double blurred_at(const uint8_t *image, int64_t n, int64_t y, int64_t x, int channel) {
    double sum = 0;
    for (int i = -RADIUS; i <= RADIUS; i++)
        for (int j = -RADIUS; j <= RADIUS; j++) {
            int64_t pixel = reflected(y + i, n) * n + reflected(x + j, n);
            sum += taps[i + RADIUS] * taps[j + RADIUS] * image[pixel * CHANNELS + channel];
        }
    return sum;
}

static double sobel_at(const uint8_t *image, int64_t n, int64_t y, int64_t x) {
    double dx = 0, dy = 0;
    for (int i = -1; i <= 1; i++)
        for (int j = -1; j <= 1; j++)
            for (int c = 0; c < CHANNELS; c++) {
                double v = blurred_at(image, n, reflected(y + i, n), reflected(x + j, n), c);
                dx += luma[c] * v * j * (2 - abs(i));
                dy += luma[c] * v * i * (2 - abs(j));
            }
    return hypot(dx, dy);
}

/* In levels of brightness, beyond the one that truncation loses. */
static double filters_error(const Evidence *evidence) {
    const uint8_t *image = evidence->in[0], *sharpened = evidence->out[SHARPENED];
    const float *edges = evidence->out[EDGES];
    int64_t n = evidence->size.n;
    double error = 0;
    for (int64_t at = 0; at < n * n; at += sampling_stride(n * n, 20000)) {
        error = worse(error, fabs(edges[at] - sobel_at(image, n, at / n, at % n)));
        for (int c = 0; c < CHANNELS; c++) {
            double level = image[at * CHANNELS + c];
            level += AMOUNT * (level - blurred_at(image, n, at / n, at % n, c));
            error =
                worse(error, fabs(sharpened[at * CHANNELS + c] - fmin(fmax(level, 0), 255)) - 1);
        }
    }
    return error;
}

const Workload filters = {
    .name = "filters",
    .summary = "A Gaussian blur, an unsharp mask and Sobel's gradient of an n x n x 3 u8 image",
    .sizes = {{18, 0}, {3000, 0}, {6000, 0}},
    .work = {BYTES, 10, 2},
    .inputs = 1,
    .outputs = 2,
    .prepare = prepare_filters,
    .run = run_filters,
    .error = filters_error,
    .tolerance = 1e-2,
};
