/* Kirchhoff migration, which turns the echoes recorded along a surface into a picture of what lies
 * below. Distances are in pixels, and sound goes one pixel in a sample. */
#include "example.h"

enum { SCATTERERS = 3 };
static const float places[SCATTERERS][2] = {{0.25F, 0.25F}, {0.5F, 0.75F}, {0.75F, 0.5F}};

/* One trace for each place on the surface: a Ricker wavelet arrives from each scatterer. */
static bk_array record_echoes(bk_context cx, int64_t n) {
    bk_define(cx, "ricker", "s = t*t / 9; (1 - 2*s) * exp(-s)");
    return bk_formula("(places, n) ->"
                      "p = floor(places * n); receiver = arange(n, f32);"
                      "arrival = 2 * hypot(p[:, :1] - receiver, p[:, 1:]);"
                      "sum(ricker(arange(3*n, f32) - arrival[..., None]), 0)",
                      bk_from(cx, BK_F32, BK_SHAPE(SCATTERERS, 2), places), n);
}

/* Each pixel sums the samples that an echo from it would have reached. */
static bk_array migrate(bk_context cx, bk_array traces, int64_t n) {
    bk_scope s = bk_enter(cx);
    bk_array x = bk_iota(cx, BK_F32, n), z = bk_expand_dims(x, 1);
    bk_array image = bk_zeros(cx, BK_F32, BK_SHAPE(n, n));
    for (int64_t i = 0; i < n; i++) {
        bk_array time = bk_formula("dx = x - i; i32(2 * sqrt(dx*dx + z*z) + 0.5)", x, i, z);
        image = bk_add(image, bk_take_with(bk_slice(traces, BK_AT(i)), time, 0, BK_BOUNDS_FILL, 0));
        bk_keep(s, image, x, z);
    }
    return bk_leave(s, image);
}

static float pixel_in_plain_c(const float *traces, int64_t n, int64_t z, int64_t x) {
    float sum = 0;
    for (int64_t i = 0; i < n; i++) {
        float dx = (float)(x - i), depth = (float)z;
        sum += traces[i * 3 * n + (int64_t)(2 * sqrtf(dx * dx + depth * depth) + 0.5F)];
    }
    return sum;
}

int main(int argc, char **argv) {
    int64_t n = size_argument(argc, argv, "pixels a side", 64, 128);
    bk_context cx = bk_open(NULL);
    bk_array traces = record_echoes(cx, n);
    float *samples = copy_to_host(traces);
    bk_array image = migrate(cx, traces, n);
    write_picture("kirchhoff.pgm", image);

    float *pixels = copy_to_host(image);
    int64_t wrong = 0;
    for (int64_t i = 0; i < n * n; i += n / 64)
        wrong += pixels[i] != pixel_in_plain_c(samples, n, i / n, i % n);
    check("wrong pixels", (double)wrong, 0, 0);
    /* At a scatterer, the peaks of all n wavelets add up. */
    for (int i = 0; i < SCATTERERS; i++) {
        int64_t x = (int64_t)(places[i][0] * (float)n), z = (int64_t)(places[i][1] * (float)n);
        check("focus", pixels[z * n + x] / (double)n, 1, 0.1);
    }
    free(samples), free(pixels);
    return finish(cx, image);
}
