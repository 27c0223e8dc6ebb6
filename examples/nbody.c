/* A cloud of bodies falling together. All pairs come from broadcasting, and are never stored. */
#include "example.h"

static const double softening = 0.01, dt = 0.01;
enum { STEPS = 10 };

/* Positions, velocities and accelerations have a row for each of x, y and z. */
static bk_array acceleration(bk_array position, bk_array mass) {
    return bk_formula(
        "(p, mass, softening) ->"
        "dx = p[0] - p[0, :, None]; dy = p[1] - p[1, :, None]; dz = p[2] - p[2, :, None];"
        "inverse = rsqrt(dx*dx + dy*dy + dz*dz + softening);"
        "pull = mass * inverse * inverse * inverse;"
        "[sum(pull * dx, 1), sum(pull * dy, 1), sum(pull * dz, 1)]",
        position, mass, softening);
}

static bk_array fall(bk_context cx, bk_array position, bk_array mass) {
    bk_scope s = bk_enter(cx);
    bk_array velocity = bk_zeros_like(position);
    for (int step = 0; step < STEPS; step++) {
        velocity = bk_fma(dt, acceleration(position, mass), velocity);
        position = bk_fma(dt, velocity, position);
        bk_keep(s, position, velocity);
    }
    return bk_leave(s, position);
}

static void fall_in_plain_c(int64_t n, double *p, const double *mass) {
    double *velocity = allocate(3 * n, sizeof *velocity);
    for (int step = 0; step < STEPS; step++) {
        for (int64_t i = 0; i < n; i++) {
            for (int64_t j = 0; j < n; j++) {
                double d[] = {p[j] - p[i], p[n + j] - p[n + i], p[2 * n + j] - p[2 * n + i]};
                double square = d[0] * d[0] + d[1] * d[1] + d[2] * d[2] + softening;
                for (int axis = 0; axis < 3; axis++)
                    velocity[axis * n + i] += dt * mass[j] * d[axis] / (square * sqrt(square));
            }
        }
        for (int64_t i = 0; i < 3 * n; i++)
            p[i] += dt * velocity[i];
    }
    free(velocity);
}

int main(int argc, char **argv) {
    int64_t n = size_argument(argc, argv, "bodies", 2, 300);
    bk_context cx = bk_open(NULL);
    bk_array start = bk_normal(cx, bk_seed(6), BK_F64, BK_SHAPE(3, n));
    bk_array mass = bk_div(bk_uniform(cx, bk_seed(7), BK_F64, BK_SHAPE(n)), n);
    double *expected = copy_to_host(start), *masses = copy_to_host(mass);
    bk_array end = fall(cx, start, mass);

    fall_in_plain_c(n, expected, masses);
    double *found = copy_to_host(end), error = 0;
    for (int64_t i = 0; i < 3 * n; i++)
        error += fabs(found[i] - expected[i]);
    check("mean error", error / (double)(3 * n), 0, 1e-14);
    free(expected), free(masses), free(found);
    return finish(cx, end);
}
