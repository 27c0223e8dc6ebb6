/* Pi and conjugate gradient in PeakStream's style. twins.c has the same in C. */
#pragma once

#include <cmath>

#include "beck/peakstream.hpp"

extern "C" {
#include "twins.h"
}

using namespace beck::peakstream;

inline float pi_in_peakstream(std::size_t points) {
    RNGf32 generator(RNG_DEFAULT, 7);
    Arrayf32 x = rng_uniform_make(generator, points, 1, 0.0, 1.0);
    Arrayf32 y = rng_uniform_make(generator, points, 1, 0.0, 1.0);
    Arrayf32 is_inside = sqrt(x * x + y * y) <= 1.0F;
    Arrayf32 pi = 4.0F * sum(is_inside) / points;
    return pi.read_scalar();
}

inline int cg_in_peakstream(const Arrayf32 &A, const Arrayf32 &b, std::size_t n, float tolerance,
                            int limit, float *solution) {
    Arrayf32 x = zeros_f32(n), r = b, p = b, rr = dot_product(r, r);
    int count = 0;
    for (; count < limit && rr.read_scalar() > tolerance * tolerance; count++) {
        Arrayf32 Ap = matmul(A, p), alpha = rr / dot_product(p, Ap), old = rr;
        x += alpha * p;
        r -= alpha * Ap;
        rr = dot_product(r, r);
        p = r + rr / old * p;
    }
    x.read1(solution, n * sizeof *solution);
    return count;
}

/* A dense system whose condition number grows with n squared, so that CG takes many steps. */
struct System {
    explicit System(std::size_t unknowns) : n(unknowns), A(n * n), b(n) {
        for (std::size_t i = 0; i < n; i++) {
            A[i * n + i] = 2.01F;
            if (i > 0)
                A[i * n + i - 1] = A[(i - 1) * n + i] = -1;
            b[i] = std::sin(static_cast<float>(i * i));
        }
    }

    double worst_residual(const std::vector<float> &x) const {
        double worst = 0;
        for (std::size_t i = 0; i < n; i++) {
            double residual = b[i];
            for (std::size_t j = 0; j < n; j++)
                residual -= double{A[i * n + j]} * x[j];
            worst = std::fabs(residual) <= worst ? worst : std::fabs(residual);
        }
        return worst;
    }

    std::size_t n;
    std::vector<float> A, b;
};
