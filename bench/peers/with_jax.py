"""JAX, with each workload in one jitted function and its loops on the device."""

import math
from collections.abc import Callable, Sequence
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

from . import fields, formulas, stepping
from .cases import Case, Forms, Run, SteppedCase
from .formulas import BATCH, Array, CgState, Lines
from .stepping import RADIUS, RECEIVER_DEPTH, SOURCE_DEPTH, Fields


def jitted(function: Callable[..., Sequence[Array]], *inputs: Array) -> Run:
    return partial(jax.jit(function), *inputs)


def gather(x: Array, indices: Array) -> Array:
    return x.at[indices].get(mode="promise_in_bounds")


def cg(multiply: Callable[[Array], Array], b: Array, steps: int) -> list[Array]:
    def goes_on(carry: tuple[Array, CgState]) -> Array:
        return (carry[0] < steps) & (carry[1][3] > 0)

    def step(carry: tuple[Array, CgState]) -> tuple[Array, CgState]:
        return carry[0] + 1, formulas.cg_step(multiply, jnp.vdot, carry[1])

    return [lax.while_loop(goes_on, step, (0, (jnp.zeros_like(b), b, b, b @ b)))[1][0]]


def sweeps(sweep: Callable[[Array], Array], start: Array, steps: int) -> Forms:
    def run(u: Array, unroll: int) -> list[Array]:
        return [lax.fori_loop(0, steps, lambda _, u: sweep(u), u, unroll=unroll)]

    # Two sweeps a trip spare the copy that carrying one buffer needs.
    for unroll in (1, 2):
        yield f"fori_loop by {unroll}", jitted(partial(run, unroll=unroll), start)


def apart(state: Fields, unroll: int) -> Fields:
    """XLA would fuse unrolled steps, and compute the earlier anew for each neighbour."""
    parted: Fields = lax.optimization_barrier(list(state)) if unroll > 1 else list(state)
    return parted


def iterate(step: Callable[[Fields], Fields], start: Fields, steps: int, unroll: int = 1) -> Fields:
    def body(_: Array, state: Fields) -> Fields:
        return apart(step(state), unroll)

    last: Fields = lax.fori_loop(0, steps, body, list(start), unroll=unroll)
    return last


def pad_edges(x: Array) -> Array:
    return jnp.pad(x, 1, "edge")


def scan_states(
    unroll: int, step: Callable[[Lines, Lines], Lines], start: Lines, inputs: Lines, reverse: bool
) -> Lines:
    def body(state: Lines, rows: Lines) -> tuple[Lines, Lines]:
        state = step(state, rows)
        return state, state

    states: Lines = lax.scan(body, start, tuple(inputs), reverse=reverse, unroll=unroll)[1]
    return states


class LoopedMultigrid(stepping.Multigrid):
    """On a CPU XLA would fuse a cycle's sweeps, and compute the earlier anew for each neighbour."""

    def smooth(self, u: Array, f: Array) -> Array:
        sweep = self.jacobi if self.colours == 1 else self.red_black
        return lax.fori_loop(0, stepping.SWEEPS, lambda _, u: sweep(u, f), u)


LIBRARY = fields.Library(
    jnp,
    jnp.astype,
    partial(fields.numpy_pad, xp=jnp),
    lambda cells, weights: jnp.bincount(cells, weights, length=fields.CELLS),
    lambda x, trip: jax.random.uniform(jax.random.fold_in(jax.random.key(1), trip), x.shape),
)


class JaxPeer:
    def __init__(self, on_gpu: bool) -> None:
        jax.config.update("jax_default_matmul_precision", "highest")
        if not on_gpu:
            jax.config.update("jax_platforms", "cpu")
        elif jax.default_backend() == "cpu":
            raise ImportError("this JAX sees no GPU")
        self.wait([jnp.arange(2) + 1])  # Starting the compiler is no part of a first run.
        self.version = f"JAX {jax.__version__}"

    def upload(self, x: Array) -> Array:
        """Only a workload in f64 pays for 64-bit counts and indices."""
        if x.dtype == np.float64:
            jax.config.update("jax_enable_x64", True)
        return jax.device_put(x)

    def download(self, x: Array) -> Array:
        return np.asarray(x)

    def wait(self, outputs: Sequence[Array]) -> None:
        jax.block_until_ready(outputs)

    def forget(self) -> None:
        """JAX has no way to return the memory that it keeps."""

    def cg_dense(self, case: Case, i: Array, b: Array) -> Forms:
        def run(matrix: Array, b: Array) -> list[Array]:
            return cg(lambda p: matrix @ p, b, case.steps)

        yield "while_loop", jitted(run, jax.jit(formulas.dense_matrix)(i), b)

    def cg_sparse(self, case: Case, *inputs: Array) -> Forms:
        def run(columns: Array, values: Array, b: Array) -> list[Array]:
            def multiply(p: Array) -> Array:
                return sum(values[k] * gather(p, columns[k]) for k in range(len(values)))

            return cg(multiply, b, case.steps)

        yield "while_loop on ELL", jitted(run, *inputs)

    def pi(self, case: Case) -> Forms:
        def run(key: Array) -> list[Array]:
            x, y = (jax.random.uniform(k, (case.n,), jnp.float32) for k in jax.random.split(key))
            return [formulas.count_inside(jnp, x, y)]

        yield "jit", jitted(run, jax.random.key(1))

    def option(self, case: Case) -> Forms:
        def run(key: Array) -> list[Array]:
            def step(t: Array, walk: Array) -> Array:
                return walk + jax.random.normal(jax.random.fold_in(key, t), (case.n,), jnp.float32)

            walk = lax.fori_loop(0, case.steps, step, jnp.zeros(case.n, jnp.float32), unroll=4)
            return [formulas.option_price(jnp, walk, case.steps)]

        yield "fori_loop", jitted(run, jax.random.key(1))

    def black_scholes(self, case: Case, *inputs: Array) -> Forms:
        yield "jit", jitted(partial(formulas.black_scholes, jnp), *inputs)

    def kirchhoff(self, case: Case, *inputs: Array) -> Forms:
        def migrate(trace: Array, receiver: Array, x: Array) -> Array:
            return gather(trace, formulas.travel_time(jnp, x, receiver).astype(jnp.int32))

        def loop(traces: Array, receivers: Array, x: Array) -> list[Array]:
            def step(t: Array, image: Array) -> Array:
                return image + migrate(traces[t], receivers[t], x)

            zeros = jnp.zeros((case.n, case.n), jnp.float32)
            return [lax.fori_loop(0, case.steps, step, zeros, unroll=16)]

        def mapped(traces: Array, receivers: Array, x: Array) -> list[Array]:
            return [jax.vmap(migrate, (0, 0, None))(traces, receivers, x).sum(0)]

        yield "fori_loop", jitted(loop, *inputs)
        yield "vmap", jitted(mapped, *inputs)

    def heat(self, case: Case, wave: Array) -> Forms:
        return sweeps(lambda u: formulas.sweep(jnp.pad(u, 1)), wave[:, None] * wave, case.steps)

    def heat_3d(self, case: Case, wave: Array) -> Forms:
        start = formulas.cube(wave)
        return sweeps(lambda u: formulas.sweep_3d(u, jnp.pad(u, 1)), start, case.steps)

    def lbm(self, case: Case, *inputs: Array) -> Forms:
        collide, stream = partial(stepping.collide, jnp), partial(stepping.stream, jnp)

        def pushing(wall: Array, *f: Array) -> Fields:
            return iterate(lambda f: stream(collide(wall, f)), f, case.steps)

        def pulling(wall: Array, *f: Array) -> Fields:
            """The same steps, cut where a trip can be one kernel."""
            first = apart(collide(wall, f), 2)
            return stream(iterate(lambda f: collide(wall, stream(f)), first, case.steps - 1, 2))

        yield "fori_loop", jitted(pushing, *inputs)
        yield "fori_loop by 2, pulling", jitted(pulling, *inputs)

    def wave_3d(self, case: Case, *inputs: Array) -> Forms:
        def run(unroll: int, start: Array, speeds: Array, damping: Array, wavelet: Array) -> Fields:
            def step(state: Fields, amplitude: Array) -> tuple[Fields, Array]:
                (u, previous), middle = state, case.n // 2
                new = stepping.wave_step(u, jnp.pad(u, RADIUS), previous, speeds, damping)
                (new,) = apart([new.at[SOURCE_DEPTH, middle, middle].add(amplitude)], unroll)
                return [new, u], new[RECEIVER_DEPTH, middle]

            (last, _), traces = lax.scan(step, [start, start], wavelet, unroll=unroll)
            return [last, traces]

        for unroll in (1, 2):
            yield f"scan by {unroll}", jitted(partial(run, unroll), *inputs)

    def multigrid(self, case: Case, right: Array, colours: int = 1) -> Forms:
        def run(kind: type[stepping.Multigrid], f: Array) -> Fields:
            grids = kind(jnp, pad_edges, jnp.arange, colours)
            return iterate(lambda u: [grids.cycle(u[0], f)], [jnp.zeros_like(f)], case.steps)

        if jax.default_backend() != "cpu":
            yield "fori_loop", jitted(partial(run, stepping.Multigrid), right)
        yield "fori_loop, sweeps in loops", jitted(partial(run, LoopedMultigrid), right)

    def multigrid_rb(self, case: Case, f: Array) -> Forms:
        return self.multigrid(case, f, 2)

    def shock_tube(self, case: Case, *start: Array) -> Forms:
        step = partial(stepping.runge_kutta_step, jnp, pad_edges)
        for unroll in (1, 8):
            run = partial(iterate, step, steps=case.steps, unroll=unroll)
            yield f"fori_loop by {unroll}", jitted(run, start)

    def stepped(self, case: SteppedCase, *inputs: Array) -> Forms:
        def run(unroll: int, *arrays: Array) -> Fields:
            def body(trip: Array, state: Fields) -> Fields:
                return apart(case.step(LIBRARY, [*state, *arrays[case.changing :]], trip), unroll)

            start = list(arrays[: case.changing])
            last: Fields = lax.fori_loop(0, case.steps, body, start, unroll=unroll)
            return last

        for unroll in (1, 2):
            yield f"fori_loop by {unroll}", jitted(partial(run, unroll), *inputs)

    def filters(self, case: Case, picture: Array) -> Forms:
        yield "jit", jitted(partial(fields.filters, LIBRARY), picture)

    def american(self, case: Case) -> Forms:
        mean, deviation = formulas.log_return(case.steps)
        discount = math.exp(-formulas.PUT_RATE / case.steps)

        def step(value: Array, row: Array) -> tuple[Array, None]:
            return formulas.exercise(jnp, discount, value, row), None

        def by_scan(x: Array) -> Array:
            return scan_states(1, lambda sums, rows: [sums[0] + rows[0]], [0 * x[0]], [x], False)[0]

        def run(accumulate: Callable[[Array], Array], key: Array) -> list[Array]:
            logs = accumulate(mean + deviation * jax.random.normal(key, (case.steps, case.n)))
            value, _ = lax.scan(step, formulas.put_payoff(jnp, logs[-1]), logs[:-1], reverse=True)
            return [discount * value.mean()]

        yield "cumsum, scan", jitted(partial(run, partial(jnp.cumsum, axis=0)), jax.random.key(1))
        yield "two scans", jitted(partial(run, by_scan), jax.random.key(1))

    def kmeans(self, case: Case, *inputs: Array) -> Forms:
        def run(nearest: Callable[..., Array], points: Array, start: Array) -> list[Array]:
            def step(_: Array, centres: Array) -> Array:
                members = jax.nn.one_hot(nearest(points, centres), len(centres), axis=0)
                return formulas.means(members, points)

            return [lax.fori_loop(0, case.steps, step, start)]

        for name, nearest in formulas.NEAREST.items():
            yield name, jitted(partial(run, nearest), *inputs)

    def softmax(self, case: Case, x: Array) -> Forms:
        yield "jit", jitted(lambda x: [jax.nn.softmax(x, 1)], x)

    def adi(self, case: Case, *inputs: Array) -> Forms:
        for unroll in (1, 8):
            run = partial(formulas.adi_step, jnp, partial(scan_states, unroll))
            yield f"scan by {unroll}", jitted(run, *inputs)

    def minibatch(self, case: Case, *inputs: Array) -> Forms:
        def run(unroll: int, start: Array, x: Array, y: Array) -> list[Array]:
            def step(i: Array, w: Array) -> Array:
                window = (lax.dynamic_slice_in_dim(a, i * BATCH % case.n, BATCH) for a in (x, y))
                return formulas.descend(jnp, w, *window)

            return [lax.fori_loop(0, case.steps, step, start, unroll=unroll)]

        for unroll in (1, 8):
            yield f"fori_loop by {unroll}", jitted(partial(run, unroll), *inputs)

    def mandelbrot(self, case: Case, *inputs: Array) -> Forms:
        """An orbit that has left the disc never returns, so only the count needs a mask."""

        def run(real: Array, imaginary: Array) -> list[Array]:
            def goes_on(state: Lines) -> Array:
                trips, x, y, _ = state
                return (trips < case.steps) & (x * x + y * y <= 4).any()

            def step(state: Lines) -> Lines:
                trips, x, y, counts = state
                inside = x * x + y * y <= 4
                return trips + 1, x * x - y * y + real, 2 * x * y + imaginary, counts + inside

            zero = jnp.zeros((case.n, case.n), jnp.float32)
            return [lax.while_loop(goes_on, step, (0, zero, zero, zero.astype(jnp.int32)))[3]]

        yield "while_loop", jitted(run, *inputs)

    def copy(self, case: Case, x: Array) -> Forms:
        yield "jit", jitted(lambda x: [-x], x)

    def nbody(self, case: Case, *bodies: Array) -> Forms:
        yield "jit", jitted(partial(formulas.forces, lax.rsqrt), *bodies)

    def triad(self, case: Case, x: Array, y: Array) -> Forms:
        yield "jit", jitted(partial(formulas.triad, jnp.vdot), x, y)

    def gemm(self, case: Case, a: Array, b: Array) -> Forms:
        yield "jit", jitted(lambda a, b: [a @ b], a, b)

    def sort(self, case: Case, keys: Array) -> Forms:
        yield "jit", jitted(lambda keys: [jnp.argsort(keys, stable=True)], keys)

    def scan(self, case: Case, x: Array) -> Forms:
        yield "jit", jitted(lambda x: [jnp.cumsum(x)], x)
