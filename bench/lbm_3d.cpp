/* D3Q19 in a periodic cube, against the C++ header. lbm.c has its inputs and its check. */
#include <array>

#include "beck/beck.hpp"
#include "bench/lbm.h"

namespace {

using beck::Array;
using Populations = std::array<Array, D3Q19>;

void collide_and_stream(Populations &f) {
    Array rho = f[0], ux = zeros_like(rho), uy = ux, uz = ux;
    for (std::size_t i = 1; i < f.size(); i++) {
        rho += f[i];
        ux += d3q19[i].x * f[i];
        uy += d3q19[i].y * f[i];
        uz += d3q19[i].z * f[i];
    }
    ux /= rho;
    uy /= rho;
    uz /= rho;
    const Array square = 1.5 * (ux * ux + uy * uy + uz * uz);
    for (std::size_t i = 0; i < f.size(); i++) {
        const Direction &c = d3q19[i];
        const Array cu = 3 * (c.x * ux + c.y * uy + c.z * uz);
        const Array equilibrium = c.weight * rho * (1 + cu + 0.5 * cu * cu - square);
        const Array relaxed = f[i] + RELAXATION * (equilibrium - f[i]);
        f[i] = roll(roll(roll(relaxed, c.z, 0), c.y, 1), c.x, 2);
    }
}

} // namespace

void run_lbm_3d(const Problem *problem, bk_array *out) {
    try {
        Populations f;
        std::transform(problem->in, problem->in + D3Q19, f.begin(), Array::hold);
        for (std::int64_t step = 0; step < problem->size.steps; step++)
            collide_and_stream(f);
        /* A cast to its own type gives a handle that the caller's scope owns. */
        std::transform(f.begin(), f.end(), out, [](const Array &x) { return bk_cast(x, BK_F32); });
    } catch (const beck::Error &error) {
        std::fill_n(out, D3Q19, bk_fail(problem->cx, error.status(), "%s", error.what()));
    }
}
