"""Each workload's inputs on the host, and a check of its answer that needs only NumPy."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from . import fields, references, stepping
from .formulas import BATCH, LEARNING_RATE, RATE, SLOWNESS, SOFTENING, VOLATILITY, Array

Run = Callable[[], Sequence[Array]]
# The ways in which a peer can write a workload, each with a name. The fastest counts.
Forms = Iterator[tuple[str, Run]]
# Ends the name of a form that compiles nothing of its own, and may spoil the process if it fails.
CAPTURED = "CUDA graph"


@dataclass(frozen=True)
class Case:
    n: int
    steps: int
    inputs: Sequence[Array]
    error: Callable[..., Any]  # of the outputs
    tolerance: float


@dataclass(frozen=True)
class SteppedCase(Case):
    """Its outputs are the last values of its first `changing` inputs."""

    step: fields.Step
    changing: int


def uniform(seed: int, shape: Any, low: float = 0, high: float = 1, dtype: Any = np.float32) -> Any:
    values = np.random.default_rng(seed).random(shape, dtype=dtype)
    values *= high - low
    values += low
    return values


def sample(count: int, samples: int) -> Array:
    return np.arange(0, count, count // samples | 1)


def cg_dense(n: int, steps: int) -> Case:
    """The input is the vector from which formulas.dense_matrix makes the matrix."""
    i = np.arange(n, dtype=np.float64)
    rows = 1 / (1 + abs(sample(n, 256)[:, None] - i))
    return Case(n, steps, [i, np.ones(n)], lambda x: abs(1 - rows @ x).max(), 1e-6)


def cg_sparse(n: int, steps: int) -> Case:
    """The matrix is in ELL form: five entries a row, padded with zeros."""
    row = np.arange(n * n, dtype=np.int32)
    i, j = np.divmod(row, n)
    inside = np.stack([i > 0, j > 0, i >= 0, j < n - 1, i < n - 1])
    columns = row + inside * np.array([[-n], [-1], [0], [1], [n]], dtype=np.int32)
    values = inside * np.array([[-1.0], [-1], [4], [-1], [-1]])
    b = (values * uniform(1, n * n, -1, 1)[columns]).sum(0)

    def error(x: Array) -> Any:
        return np.linalg.norm(b - (values * x[columns]).sum(0)) / np.linalg.norm(b)

    return Case(n, steps, [columns, values, b], error, 2e-5)


def pi(n: int, steps: int) -> Case:
    p = math.pi / 4
    return Case(n, steps, [], lambda count: abs(count - n * p) / math.sqrt(n * p * (1 - p)), 5)


def exact_call(spot: Any, strike: Any, years: Any) -> Any:
    def cdf(d: Any) -> Any:
        return np.vectorize(math.erfc)(-d / math.sqrt(2)) / 2

    spread = VOLATILITY * np.sqrt(years)
    d1 = (np.log(spot / strike) + RATE * years) / spread + spread / 2
    return spot * cdf(d1) - strike * np.exp(-RATE * years) * cdf(d1 - spread)


def option(n: int, steps: int) -> Case:
    return Case(n, steps, [], lambda price: abs(price - exact_call(1, 1, 1)) * n**0.5 / 0.12, 5)


def black_scholes(n: int, steps: int) -> Case:
    inputs = [uniform(1, n, 5, 30), uniform(2, n, 1, 100), uniform(3, n, 0.25, 10)]
    at = sample(n, 4096)
    spot, strike, years = (x[at].astype(np.float64) for x in inputs)
    call = exact_call(spot, strike, years)
    exact = np.stack([call, call - spot + strike * np.exp(-RATE * years)])
    return Case(n, steps, inputs, lambda c, p: abs(np.stack([c[at], p[at]]) - exact).max(), 1e-4)


def kirchhoff(n: int, steps: int) -> Case:
    """A peer may round a few travel times to the next sample, so the error is a mean."""
    traces = uniform(1, (steps, 2 * n))
    receivers = (np.arange(steps) * n / steps).astype(np.float32)
    z, x = np.divmod(sample(n * n, 1000), n)
    times = SLOWNESS * np.sqrt(z**2 + (x - receivers[:, None]) ** 2)
    exact = np.take_along_axis(traces, times.astype(np.int64), 1).sum(0, dtype=np.float64)
    inputs = [traces, receivers, np.arange(n, dtype=np.float32)]
    return Case(n, steps, inputs, lambda image: abs(image[z, x] / exact - 1).mean(), 1e-3)


def heat(rank: int, kept: float, n: int, steps: int) -> Case:
    """The start is an outer power of the input. A sweep keeps a share of each point's value."""
    k = math.pi * (n // 32 + 1) / (n + 1)
    wave = np.sin(k * np.arange(1, n + 1))
    at = np.unravel_index(sample(n**rank, 100000), (n,) * rank)
    exact = (kept + (1 - kept) * math.cos(k)) ** steps * np.prod([wave[i] for i in at], 0)
    return Case(n, steps, [wave.astype(np.float32)], lambda u: abs(u[at] - exact).max(), 1e-5)


def lbm(rank: int, n: int, steps: int) -> Case:
    """The check steps a periodic box around a corner, of which each step spoils one more layer."""
    weights, shape = stepping.WEIGHTS[rank], (n,) * rank
    f = [uniform(seed, shape, 0.9 * weight, 1.1 * weight) for seed, weight in enumerate(weights)]
    wall = np.isin(np.arange(n), (0, n - 1) if rank == 2 else ())[:, None]
    radius = steps + (64 if rank == 2 else 2)
    is_cut = 2 * radius < n
    line = np.arange(-radius, radius) if is_cut else np.arange(n)
    box, sound = np.ix_(*[line] * rank), (slice(steps, -steps) if is_cut else slice(None),) * rank
    start = np.stack([x[box] for x in f]).astype(np.float64)
    exact = references.lattice_boltzmann(start, wall[line], steps)

    def error(*found: Array) -> Any:
        triples = zip(found, exact, weights, strict=True)
        return np.max([abs(x[box] - y)[sound].max() / weight for x, y, weight in triples])

    return Case(n, steps, [wall, *f], error, 5e-5)


def wave_3d(n: int, steps: int) -> Case:
    """The check steps a cube around the source. As in wave.c, its cut sides reach only so far."""
    u, courant_squared = uniform(1, (n, n, n), -1, 1), uniform(2, (n, n, n), 0.05, 0.1)
    layer = np.maximum(abs(np.linspace(-1, 1, n, dtype=np.float32)) - 0.8, 0) ** 2
    fields = [u, courant_squared, layer[:, None, None] + (layer[:, None] + layer)]
    square = (0.25 * (np.arange(steps) - 6)) ** 2
    wavelet = ((1 - 2 * square) * np.exp(-square)).astype(np.float32)
    reach = steps // 3 + 12
    side = min(2 * (reach + 8), n)
    across = slice(n // 2 - side // 2, n // 2 - side // 2 + side)
    spoiled = reach if side < n else 0
    box, middle = (slice(side), across, across), slice(spoiled, side - spoiled)
    start, speeds, damping = (x[box].astype(np.float64) for x in fields)
    last, traces = references.waves(start, speeds, damping, wavelet)

    def error(found: Array, heard: Array) -> Any:
        inside = abs(found[box] - last)[: side - spoiled, middle, middle]
        return inside.max() + abs(heard[:, across] - traces)[:, middle].max()

    return Case(n, steps, [*fields, wavelet], error, 1e-4)


def multigrid(colours: int, n: int, steps: int) -> Case:
    """The coarse levels amplify rounding in proportion to n."""
    wave = np.cos(math.pi * (np.arange(n) + 0.5) / n).astype(np.float32)
    exact = np.zeros((n, n), np.float32)
    f = -references.residual(np.outer(wave, wave) + uniform(1, (n, n), -1, 1), exact)
    for _ in range(steps):
        references.v_cycle(exact, f, colours)
    return Case(n, steps, [f], lambda u: abs(u - exact).max() / n, 2e-6)


def shock_tube(n: int, steps: int) -> Case:
    sides = np.array([[1, 0.125], [0, 0], [1, 0.1]]) / [[1], [1], [stepping.GAMMA - 1]]
    start = sides.repeat([n // 2, n - n // 2], 1)
    exact = references.shock_tube(start, steps)

    def error(*found: Array) -> Any:
        return (abs(np.stack(found) - exact).sum(1) / abs(exact).sum(1)).max()

    return Case(n, steps, [field.astype(np.float32) for field in start], error, 1e-3)


def american(n: int, steps: int) -> Case:
    """In standard deviations, beyond what a parabola's rule forgoes."""
    exact = references.tree_price(steps)
    return Case(n, steps, [], lambda price: (abs(price - exact) - 4e-4) * n**0.5 / 0.08, 5)


def stepped_exactly(step: fields.Step, inputs: Sequence[Array], steps: int) -> Sequence[Array]:
    start = [x.astype(np.float64) for x in inputs]
    return fields.run(partial(step, fields.numpy_library()), start, steps)


def grid_case(step: fields.Step, reach: int, inputs: list[Array], steps: int) -> Case:
    """The check steps a square cut from a corner, of which each step spoils `reach` more layers."""
    n, spoiled = len(inputs[0]), reach * steps
    cut = max(n - 2 * spoiled - 64, 0)
    exact = stepped_exactly(step, [x[: len(x) - cut, : x.shape[1] - cut] for x in inputs], steps)
    sound = (slice(spoiled, n - cut - spoiled) if cut else slice(None),) * 2

    def error(*found: Array) -> Any:
        return np.max([abs(x[sound] - y[sound]).max() for x, y in zip(found, exact, strict=True)])

    return SteppedCase(n, steps, inputs, error, 1e-4, step, len(exact))


def shallow_water(n: int, steps: int) -> Case:
    start = [uniform(1, (n, n), 0.9, 1.1, np.float64), np.zeros((n, n + 1)), np.zeros((n + 1, n))]
    return grid_case(fields.shallow_water, 3, start, steps)


def phase_field(n: int, steps: int) -> Case:
    return grid_case(fields.phase_field, 2, [uniform(1, (n, n), -0.5, 0.5)], steps)


def elastic(n: int, steps: int) -> Case:
    ranges = [(-1, 1)] * 5 + [(0.15, 0.2)] * 3
    inputs = [uniform(seed, (n, n), *bounds) for seed, bounds in enumerate(ranges)]
    return grid_case(fields.elastic, 4, inputs, steps)


def ising(n: int, steps: int) -> Case:
    """The second input is the parity of a row or column. The error is as in ising.c."""

    def error(spins: Array) -> Any:
        return (abs(spins.mean() - fields.MAGNETISATION) - 1e-3) * n / 0.5

    inputs = [np.ones((n, n), np.int32), (np.arange(n) % 2).astype(np.int32)]
    return SteppedCase(n, steps, inputs, error, 5, fields.ising, 1)


def particles(n: int, steps: int) -> Case:
    start = [uniform(1, n, 0, fields.CELLS), uniform(2, n, -2, 2)]
    exact = stepped_exactly(fields.particles, start, steps)

    def error(x: Array, v: Array) -> Any:
        apart = abs(x - exact[0])
        return (np.minimum(apart, fields.CELLS - apart) + abs(v - exact[1])).mean()

    return SteppedCase(n, steps, start, error, 2e-3, fields.particles, 2)


def filters(n: int, steps: int) -> Case:
    """The check filters a corner. Truncation may lose a level of the first output."""
    picture = uniform(1, (n, n, 3), 0, 256).astype(np.uint8)
    sharpened, edges = fields.filters(fields.numpy_library(), picture[:260, :260])
    sound = slice(256), slice(256)

    def error(levels: Array, gradient: Array) -> Any:
        apart = abs(levels[sound].astype(np.int32) - sharpened[sound]).max() - 1
        return np.max([apart, abs(gradient[sound] - edges[sound]).max()])

    return Case(n, steps, [picture], error, 1e-2)


def kmeans(n: int, steps: int) -> Case:
    """A gap in each of four features parts 16 clusters. Centres start at corners."""
    points = uniform(1, (n, 8))
    is_far = points[:, :4] > 0.5
    points[:, :4] += is_far
    cluster = is_far @ (1 << np.arange(4))
    exact = np.stack([np.bincount(cluster, x) for x in points.T], 1) / np.bincount(cluster)[:, None]
    corners = 2 * (np.arange(16)[:, None] >> np.arange(8) & 1).astype(np.float32)
    return Case(n, steps, [points, corners], lambda centres: abs(centres - exact).max(), 1e-3)


def softmax(n: int, steps: int) -> Case:
    x, at = uniform(1, (n, 1024), -10, 10), sample(n, 100)
    e = np.exp(x[at].astype(np.float64))
    exact = e / e.sum(1)[:, None]
    return Case(n, steps, [x], lambda found: abs(found[at] / exact - 1).max(), 1e-5)


def adi(n: int, steps: int) -> Case:
    """The error is the residual of the step's factored form, as in adi.c."""
    u, rates = uniform(1, (n, n)), uniform(2, (n, n), 0.5, 1.5)

    def factored(x: Array, sign: int) -> Array:
        x = x.astype(np.float64)
        for axis in (1, 0):
            x = x + sign * rates * np.diff(x, 2, axis, prepend=0, append=0)
        return x

    right = factored(u, 1)
    return Case(n, steps, [u, rates], lambda v: abs(factored(v, -1) - right).max(), 1e-4)


def minibatch(n: int, steps: int) -> Case:
    """Against the same descent in f64."""
    x = uniform(1, (n, 64), -1, 1)
    y = (x @ uniform(2, 64, -1, 1) > uniform(3, n, -2, 2)).astype(np.float32)
    exact = np.zeros(64)
    for rows in np.arange(steps * BATCH).reshape(steps, BATCH) % n:
        miss = (1 + np.tanh(x[rows] @ exact / 2)) / 2 - y[rows]
        exact -= LEARNING_RATE / BATCH * (miss @ x[rows])
    return Case(n, steps, [np.zeros(64, np.float32), x, y], lambda w: abs(w - exact).max(), 1e-4)


def mandelbrot(n: int, steps: int) -> Case:
    """The error is the share of counts unlike those in f64. Some orbits are chaotic."""
    real, imaginary = (np.linspace(low, low + 3, n, dtype=np.float32) for low in (-2, -1.5))
    row, column = np.divmod(sample(n * n, 10000), n)
    c = real[column] + 1j * imaginary[row].astype(np.float64)
    z, exact = np.zeros_like(c), np.zeros(len(c), np.int32)
    for _ in range(steps):
        inside = abs(z) <= 2
        z, exact = np.where(inside, z * z + c, z), exact + inside
    inputs = [real, imaginary[:, None]]
    return Case(n, steps, inputs, lambda counts: (counts[row, column] != exact).mean(), 0.02)


def copy(n: int, steps: int) -> Case:
    x, at = uniform(1, n), sample(n, 1 << 16)
    return Case(n, steps, [x], lambda negated: abs(negated[at] + x[at]).max(), 0)


def nbody(n: int, steps: int) -> Case:
    inputs = [uniform(seed, n) for seed in range(4)]
    at, positions = sample(n, 64), np.stack(inputs[:3]).astype(np.float64)
    d = positions[:, None, :] - positions[:, at, None]
    exact = (inputs[3] * d * ((d * d).sum(0) + SOFTENING) ** -1.5).sum(2)
    return Case(n, steps, inputs, lambda *a: abs(np.stack(a)[:, at] - exact).max() / n, 1e-5)


def triad(n: int, steps: int) -> Case:
    x, y = (uniform(seed, n, dtype=np.float64) for seed in (1, 2))
    exact = x + 3 * y

    def error(z: Array, zz: Array) -> Any:
        return abs(z - exact).max() + abs(zz / (exact @ exact) - 1)

    return Case(n, steps, [x, y], error, 1e-10)


def product(n: int, left: tuple[int, ...], right: tuple[int, ...], dtype: Any = np.float32) -> Case:
    a, b = uniform(1, left, dtype=dtype), uniform(2, right, dtype=dtype)
    rows = a.reshape(-1, left[-1])
    columns = b.reshape(math.prod(left[:-2]), left[-1], -1)
    breadth = columns.shape[2]
    at = sample(len(rows) * breadth, 500)
    exact = [
        rows[i].astype(np.float64) @ columns[i // left[-2], :, j]
        for i, j in zip(*np.divmod(at, breadth), strict=True)
    ]
    tolerance = 1e-5 if dtype == np.float32 else 1e-13
    return Case(n, 0, [a, b], lambda c: abs(c.reshape(-1)[at] / exact - 1).max(), tolerance)


def sort(n: int, steps: int) -> Case:
    keys, at = uniform(1, n, -1, 1), sample(n - 1, 1 << 20)

    def error(order: Array) -> Any:
        first, second = order[at], order[at + 1]
        rising = (keys[first] < keys[second]) | ((keys[first] == keys[second]) & (first < second))
        return np.count_nonzero(~rising)

    return Case(n, steps, [keys], error, 0)


def scan(n: int, steps: int) -> Case:
    x, at = uniform(1, n, -1, 1), sample(n, 1 << 16)
    exact = np.cumsum(x, dtype=np.float64)[at]
    return Case(n, steps, [x], lambda sums: (abs(sums[at] - exact) / np.sqrt(at + 1)).max(), 1e-3)


# For each workload, the method of a peer that has it, and the maker of its case.
WORKLOADS: dict[str, tuple[str, Callable[[int, int], Case]]] = {
    "cg-dense-small": ("cg_dense", cg_dense),
    "cg-dense-loop": ("cg_dense", cg_dense),
    "cg-dense-large": ("cg_dense", cg_dense),
    "cg-sparse-small": ("cg_sparse", cg_sparse),
    "cg-sparse-large": ("cg_sparse", cg_sparse),
    "pi": ("pi", pi),
    "option": ("option", option),
    "black-scholes": ("black_scholes", black_scholes),
    "kirchhoff": ("kirchhoff", kirchhoff),
    "heat": ("heat", partial(heat, 2, 0)),
    "heat-3d": ("heat_3d", partial(heat, 3, 0.25)),
    "lbm-2d": ("lbm", partial(lbm, 2)),
    "lbm-3d": ("lbm", partial(lbm, 3)),
    "wave-3d": ("wave_3d", wave_3d),
    "multigrid": ("multigrid", partial(multigrid, 1)),
    "multigrid-rb": ("multigrid_rb", partial(multigrid, 2)),
    "shock-tube": ("shock_tube", shock_tube),
    "american": ("american", american),
    "kmeans": ("kmeans", kmeans),
    "softmax": ("softmax", softmax),
    "adi": ("adi", adi),
    "minibatch": ("minibatch", minibatch),
    "mandelbrot": ("mandelbrot", mandelbrot),
    "shallow-water": ("stepped", shallow_water),
    "phase-field": ("stepped", phase_field),
    "elastic": ("stepped", elastic),
    "ising": ("stepped", ising),
    "particles": ("stepped", particles),
    "filters": ("filters", filters),
    "copy": ("copy", copy),
    "nbody": ("nbody", nbody),
    "triad": ("triad", triad),
    "sgemm": ("gemm", lambda n, _: product(n, (n, n), (n, n))),
    "dgemm": ("gemm", lambda n, _: product(n, (n, n), (n, n), np.float64)),
    "sgemm-1000": ("gemm", lambda n, _: product(n, (n, n), (n, n))),
    "sgemm-4097": ("gemm", lambda n, _: product(n, (n, n), (n, n))),
    "sgemm-deep": ("gemm", lambda n, _: product(n, (64, n), (n, 64))),
    "sgemm-batched": ("gemm", lambda n, _: product(n, (n, 16, 16), (n, 16, 16))),
    "sgemv": ("gemm", lambda n, _: product(n, (n, n), (n,))),
    "sort": ("sort", sort),
    "scan": ("scan", scan),
}
