"""NumPy with SciPy on the CPU, and CuPy on the GPU: one operation at a time."""

import inspect
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from . import fields, formulas, stepping
from .cases import Case, Forms, SteppedCase
from .formulas import Array
from .stepping import RADIUS, RECEIVER_DEPTH, SOURCE_DEPTH, Fields

ESCAPE_COUNTS = """
extern "C" __global__ void escape_counts(const float *real, const float *imaginary, int n, int most,
                                         int *counts) {
    int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
    if (column >= n || row >= n)
        return;
    float a = real[column], b = imaginary[row], x = 0, y = 0;
    int count = 0;
    for (; count < most && x * x + y * y <= 4; count++) {
        float next = x * x - y * y + a;
        y = 2 * x * y + b;
        x = next;
    }
    counts[row * n + column] = count;
}
"""


def csr_arrays(columns: Array, values: Array) -> tuple[Array, Array, Array]:
    """An ELL matrix as values, columns and row starts."""
    stored = values.T != 0
    starts = np.concatenate([[0], np.cumsum(stored.sum(1))]).astype(np.int32)
    return values.T[stored], columns.T[stored], starts


def pad_edges(x: Array) -> Array:
    """np.pad takes longer to read its arguments than to pad a small array."""
    if x.ndim == 1:
        return np.concatenate([x[:1], x, x[-1:]])
    p = np.empty((len(x) + 2, len(x) + 2), x.dtype)
    p[1:-1, 1:-1], p[0, 1:-1], p[-1, 1:-1] = x, x[0], x[-1]
    p[:, 0], p[:, -1] = p[:, 1], p[:, -2]
    return p


class StridedMultigrid(stepping.Multigrid):
    def red_black(self, u: Array, f: Array) -> Array:
        """In place."""
        n = len(u)
        for colour in (0, 1):
            p = self.pad(u)
            for i, j in ((0, colour), (1, 1 - colour)):
                rows, columns = slice(i + 1, n + 1, 2), slice(j + 1, n + 1, 2)
                vertical = p[i:n:2, columns] + p[i + 2 :: 2, columns]
                horizontal = p[rows, j:n:2] + p[rows, j + 2 :: 2]
                u[i::2, j::2] = 0.25 * (vertical + horizontal + f[i::2, j::2])
        return u


class EagerPeer:
    def __init__(self, xp: Any) -> None:
        self.xp = xp
        self.random = xp.random.default_rng(1)

    def upload(self, x: Array) -> Array:
        return self.xp.asarray(x)

    def cg(self, matrix: Array, b: Array, steps: int) -> list[Array]:
        state = self.xp.zeros_like(b), b, b, b @ b
        for _ in range(steps):
            if not state[3] > 0:
                break
            state = formulas.cg_step(matrix.dot, self.xp.dot, state)
        return [state[0]]

    def cg_dense(self, case: Case, i: Array, b: Array) -> Forms:
        yield "loop", partial(self.cg, formulas.dense_matrix(i), b, case.steps)

    def pi(self, case: Case) -> Forms:
        draw = partial(self.random.random, case.n, dtype=np.float32)
        yield "plain", lambda: [formulas.count_inside(self.xp, draw(), draw())]

    def option(self, case: Case) -> Forms:
        def run() -> list[Array]:
            walk = self.xp.zeros(case.n, np.float32)
            for _ in range(case.steps):
                walk += self.random.standard_normal(case.n, dtype=np.float32)
            return [formulas.option_price(self.xp, walk, case.steps)]

        yield "loop", run

    def black_scholes(self, case: Case, *inputs: Array) -> Forms:
        yield "plain", partial(formulas.black_scholes, self.xp, *inputs)

    def kirchhoff(self, case: Case, traces: Array, receivers: Array, x: Array) -> Forms:
        def run() -> list[Array]:
            image = self.xp.zeros((case.n, case.n), np.float32)
            for t in range(case.steps):
                time = formulas.travel_time(self.xp, x, receivers[t])
                image += traces[t].take(time.astype(np.int32))
            return [image]

        yield "loop", run

    def heat(self, case: Case, wave: Array) -> Forms:
        start = self.xp.pad(wave[:, None] * wave, 1)

        def run() -> list[Array]:
            padded = start.copy()
            for _ in range(case.steps):
                padded[1:-1, 1:-1] = formulas.sweep(padded)
            return [padded[1:-1, 1:-1]]

        yield "loop", run

    def heat_3d(self, case: Case, wave: Array) -> Forms:
        start = self.xp.pad(formulas.cube(wave), 1)

        def run() -> list[Array]:
            padded = start.copy()
            u = padded[1:-1, 1:-1, 1:-1]
            for _ in range(case.steps):
                u[...] = formulas.sweep_3d(u, padded)
            return [u]

        yield "loop", run

    def kmeans(self, case: Case, points: Array, start: Array) -> Forms:
        def run() -> list[Array]:
            centres, clusters = start, self.xp.arange(len(start))[:, None]
            for _ in range(case.steps):
                members = clusters == formulas.nearest_by_product(points, centres)
                centres = formulas.means(members.astype(np.float32), points)
            return [centres]

        yield "product", run

    def softmax(self, case: Case, x: Array) -> Forms:
        def run() -> list[Array]:
            e = x - x.max(1, keepdims=True)
            self.xp.exp(e, out=e)
            e /= e.sum(1, keepdims=True)
            return [e]

        yield "in place", run

    def adi(self, case: Case, *inputs: Array) -> Forms:
        scan = partial(formulas.python_scan, self.xp)
        yield "loop", partial(formulas.adi_step, self.xp, scan, *inputs)

    def minibatch(self, case: Case, w: Array, x: Array, y: Array) -> Forms:
        step = partial(formulas.descend, self.xp)
        yield "loop", partial(formulas.train, step, w, x, y, case.steps)

    def copy(self, case: Case, x: Array) -> Forms:
        negated = self.xp.empty_like(x)
        yield "in place", lambda: [self.xp.negative(x, out=negated)]

    def nbody(self, case: Case, *bodies: Array) -> Forms:
        yield "plain", partial(formulas.forces, lambda x: 1 / self.xp.sqrt(x), *bodies)

    def triad(self, case: Case, x: Array, y: Array) -> Forms:
        yield "plain", partial(formulas.triad, self.xp.dot, x, y)

    def gemm(self, case: Case, a: Array, b: Array) -> Forms:
        yield "BLAS", lambda: [a @ b]

    def sort(self, case: Case, keys: Array) -> Forms:
        yield "plain", lambda: [self.xp.argsort(keys, kind="stable")]

    def scan(self, case: Case, x: Array) -> Forms:
        yield "plain", lambda: [self.xp.cumsum(x)]


class HostPeer:
    def download(self, x: Array) -> Array:
        return x

    def wait(self, outputs: Sequence[Array]) -> None:
        """A call has finished when it returns."""

    def forget(self) -> None:
        """Nothing is kept."""


class NumpyPeer(EagerPeer, HostPeer):
    def __init__(self, on_gpu: bool) -> None:
        import scipy.sparse.linalg

        if on_gpu:
            raise ImportError("NumPy does not run on a GPU")
        super().__init__(np)
        self.sparse = scipy.sparse
        self.version = f"NumPy {np.__version__}, SciPy {scipy.__version__}"

    def lbm(self, case: Case, wall: Array, *start: Array) -> Forms:
        def step(f: Fields) -> Fields:
            return stepping.stream(np, stepping.collide(np, wall, f))

        yield "loop", partial(stepping.iterate, step, start, case.steps)

    def wave_3d(self, case: Case, start: Array, *inputs: Array) -> Forms:
        *medium, wavelet = inputs

        def run() -> list[Array]:
            u, previous, middle, traces = start, start, case.n // 2, []
            for amplitude in wavelet:
                u, previous = stepping.wave_step(u, np.pad(u, RADIUS), previous, *medium), u
                u[SOURCE_DEPTH, middle, middle] += amplitude
                traces.append(u[RECEIVER_DEPTH, middle].copy())
            return [u, np.stack(traces)]

        yield "loop", run

    def multigrid(self, case: Case, f: Array, colours: int = 1) -> Forms:
        yield (
            "loop",
            partial(StridedMultigrid(np, pad_edges, np.arange, colours).solve, f, case.steps),
        )

    def multigrid_rb(self, case: Case, f: Array) -> Forms:
        return self.multigrid(case, f, 2)

    def shock_tube(self, case: Case, *start: Array) -> Forms:
        step = partial(stepping.runge_kutta_step, np, pad_edges)
        yield "loop", partial(stepping.iterate, step, start, case.steps)

    def stepped(self, case: SteppedCase, *inputs: Array) -> Forms:
        step = partial(case.step, fields.numpy_library())
        yield "loop", partial(fields.run, step, inputs, case.steps)

    def filters(self, case: Case, picture: Array) -> Forms:
        yield "plain", partial(fields.filters, fields.numpy_library(), picture)

    def american(self, case: Case) -> Forms:
        mean, deviation = formulas.log_return(case.steps)

        def run() -> list[Array]:
            logs = self.random.standard_normal((case.steps, case.n), dtype=np.float32)
            logs *= deviation
            logs += mean
            for date in range(1, case.steps):
                logs[date] += logs[date - 1]
            return formulas.put_price(np, partial(formulas.exercise, np), logs)

        yield "loop", run

    def mandelbrot(self, case: Case, real: Array, imaginary: Array) -> Forms:
        def run() -> list[Array]:
            c = (real + 1j * imaginary).ravel()
            z, at, counts = np.zeros_like(c), np.arange(c.size), np.full(c.size, case.steps)
            for trip in range(case.steps):
                inside = z.real * z.real + z.imag * z.imag <= 4
                if not inside.all():
                    counts[at[~inside]] = trip
                    z, c, at = z[inside], c[inside], at[inside]
                z *= z
                z += c
            return [counts.reshape(case.n, case.n)]

        yield "shrinking", run

    def cg_sparse(self, case: Case, columns: Array, values: Array, b: Array) -> Forms:
        matrix, cg = self.sparse.csr_matrix(csr_arrays(columns, values)), self.sparse.linalg.cg
        tolerance = {"rtol" if "rtol" in inspect.signature(cg).parameters else "tol": 0}
        yield "SciPy cg", lambda: cg(matrix, b, atol=0, maxiter=case.steps, **tolerance)[:1]


class CupyPeer(EagerPeer):
    def __init__(self, on_gpu: bool) -> None:
        import cupy
        import cupyx.scipy.sparse

        if not on_gpu:
            raise ImportError("CuPy runs only on a GPU")
        super().__init__(cupy)
        self.sparse = cupyx.scipy.sparse
        self.version = f"CuPy {cupy.__version__}"

    def download(self, x: Array) -> Array:
        return self.xp.asnumpy(x)

    def wait(self, outputs: Sequence[Array]) -> None:
        self.xp.cuda.Device().synchronize()

    def forget(self) -> None:
        self.xp.get_default_memory_pool().free_all_blocks()

    def cg_sparse(self, case: Case, columns: Array, values: Array, b: Array) -> Forms:
        arrays = tuple(self.upload(x) for x in csr_arrays(*case.inputs[:2]))
        matrix = self.sparse.csr_matrix(arrays, shape=(b.size, b.size))
        yield "cuSPARSE loop", partial(self.cg, matrix, b, case.steps)

    def black_scholes(self, case: Case, *inputs: Array) -> Forms:
        def prices(spot: Array, strike: Array, years: Array) -> tuple[Array, Array]:
            return formulas.black_scholes(self.xp, spot, strike, years)

        yield from super().black_scholes(case, *inputs)
        yield "fuse", partial(self.xp.fuse(prices), *inputs)

    def mandelbrot(self, case: Case, real: Array, imaginary: Array) -> Forms:
        kernel, side = self.xp.RawKernel(ESCAPE_COUNTS, "escape_counts"), 16
        blocks = (case.n + side - 1) // side

        def run() -> list[Array]:
            counts = self.xp.empty((case.n, case.n), np.int32)
            arguments = real, imaginary, np.int32(case.n), np.int32(case.steps), counts
            kernel((blocks, blocks), (side, side), arguments)
            return [counts]

        yield "RawKernel", run
