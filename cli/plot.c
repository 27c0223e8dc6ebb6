#include "plot.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

enum { WIDTH = 720, HEIGHT = 440, LEFT = 80, RIGHT = 690, TOP = 48, BOTTOM = 384, MOST_TICKS = 10 };

/* The axes: iterations from 0, and powers of ten. */
typedef struct {
    int64_t last, stride;
    int low, high, decades_apart;
} Axes;

/* The least of 1, 2, 5, 10, 20, ... that needs no more than MOST_TICKS to cover a span. */
static int64_t tick_stride(int64_t span) {
    int64_t power = 1;
    while (5 * power * MOST_TICKS < span)
        power *= 10;
    return power * MOST_TICKS >= span ? power : (2 * power * MOST_TICKS >= span ? 2 : 5) * power;
}

static Axes fit_axes(size_t count, const bk_cg_progress *points, double tolerance) {
    double least = tolerance > 0 ? fmin(tolerance, 0.1) : 0.1, most = fmax(tolerance, 1);
    for (size_t i = 0; i < count; i++) {
        least = points[i].residual > 0 ? fmin(least, points[i].residual) : least;
        most = fmin(fmax(most, points[i].residual), DBL_MAX);
    }
    Axes axes = {.last = count ? points[count - 1].iteration : 1,
                 .low = (int)ceil(log10(least)) - 1,
                 .high = (int)ceil(log10(most))};
    axes.stride = tick_stride(axes.last);
    axes.decades_apart = (int)tick_stride(axes.high - axes.low);
    return axes;
}

static double x_of(const Axes *axes, int64_t iteration) {
    return LEFT + (RIGHT - LEFT) * (double)iteration / (double)axes->last;
}

static double y_of(const Axes *axes, double decade) {
    double share = fmin(fmax((decade - axes->low) / (axes->high - axes->low), 0), 1);
    return BOTTOM - (BOTTOM - TOP) * share;
}

static void draw_line(FILE *file, double x1, double y1, double x2, double y2, const char *style) {
    fprintf(file, "<line x1=\"%.1f\" y1=\"%.1f\" x2=\"%.1f\" y2=\"%.1f\" %s/>\n", x1, y1, x2, y2,
            style);
}

static void begin_text(FILE *file, double x, double y, const char *anchor) {
    fprintf(file, "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\">", x, y, anchor);
}

static void draw_axes(FILE *file, const Axes *axes) {
    static const char grid[] = "stroke=\"#ddd\"";
    for (int64_t iteration = 0; iteration <= axes->last; iteration += axes->stride) {
        double x = x_of(axes, iteration);
        draw_line(file, x, TOP, x, BOTTOM, grid);
        begin_text(file, x, BOTTOM + 20, "middle");
        fprintf(file, "%" PRId64 "</text>\n", iteration);
    }
    for (int decade = axes->low; decade <= axes->high; decade++) {
        if (decade % axes->decades_apart != 0)
            continue;
        double y = y_of(axes, decade);
        draw_line(file, LEFT, y, RIGHT, y, grid);
        begin_text(file, LEFT - 8, y + 4, "end");
        fprintf(file, "1e%d</text>\n", decade);
    }
    fprintf(file, "<path d=\"M%d %dV%dH%d\" fill=\"none\" stroke=\"#444\"/>\n", LEFT, TOP, BOTTOM,
            RIGHT);
    begin_text(file, (LEFT + RIGHT) / 2.0, HEIGHT - 12, "middle");
    fputs("iteration</text>\n", file);
    begin_text(file, LEFT, TOP - 18, "start");
    fputs("Conjugate gradient: |b - Ax| / |b|, as its recurrence estimates it</text>\n", file);
}

/* Of the points in one column of pixels, only the highest, the lowest and the last can be seen. */
static void draw_curve(FILE *file, const Axes *axes, size_t count, const bk_cg_progress *points) {
    fprintf(file,
            "<polyline fill=\"none\" stroke=\"#1f5fa8\" stroke-width=\"1.5\" "
            "stroke-linejoin=\"round\" points=\"%d,%.1f",
            LEFT, y_of(axes, 0));
    double top = BOTTOM, bottom = TOP;
    for (size_t i = 0; i < count; i++) {
        double x = x_of(axes, points[i].iteration), y = y_of(axes, log10(points[i].residual));
        top = fmin(top, y);
        bottom = fmax(bottom, y);
        if (i + 1 < count && floor(x_of(axes, points[i + 1].iteration)) == floor(x))
            continue;
        if (top < bottom)
            fprintf(file, " %.1f,%.1f %.1f,%.1f", x, top, x, bottom);
        fprintf(file, "\n%.1f,%.1f", x, y);
        top = BOTTOM;
        bottom = TOP;
    }
    fputs("\"/>\n", file);
}

void plot_residuals(FILE *file, size_t count, const bk_cg_progress *points, double tolerance) {
    Axes axes = fit_axes(count, points, tolerance);
    fprintf(file,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
            "viewBox=\"0 0 %d %d\" font-family=\"sans-serif\" font-size=\"14\">\n"
            "<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n",
            WIDTH, HEIGHT, WIDTH, HEIGHT);
    draw_axes(file, &axes);
    if (tolerance > 0) {
        double y = y_of(&axes, log10(tolerance));
        draw_line(file, LEFT, y, RIGHT, y, "stroke=\"#b03030\" stroke-dasharray=\"6 4\"");
        begin_text(file, LEFT + 8, y - 6, "start");
        fprintf(file, "tolerance %g</text>\n", tolerance);
    }
    draw_curve(file, &axes, count, points);
    fputs("</svg>\n", file);
}
