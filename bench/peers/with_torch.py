"""PyTorch: torch.compile, on a GPU also replayed from a CUDA graph, or else its own routine."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

import torch

from . import fields, formulas, stepping
from .cases import CAPTURED, Case, Forms, Run, SteppedCase
from .formulas import Array, CgState, Lines
from .stepping import RADIUS, RECEIVER_DEPTH, SOURCE_DEPTH

TRACES_AT_ONCE = 128


def compiled(function: Callable[..., Any], dynamic: bool | None = False) -> Any:
    return torch.compile(function, dynamic=dynamic, fullgraph=True)


def repeated(function: Callable[[Array], Array], start: Array, steps: int) -> Run:
    step = compiled(function)

    def run() -> list[Array]:
        state = start
        for _ in range(steps):
            state = step(state)
        return [state]

    return run


def padded(u: Array, width: int = 1) -> Array:
    return torch.nn.functional.pad(u, (width, width) * u.dim())


def pad_edges(u: Array) -> Array:
    return torch.nn.functional.pad(u[None], (1, 1) * u.dim(), mode="replicate")[0]


def pad_plane(x: Array, rows: int, columns: int, mode: str) -> Array:
    """PyTorch pads the last two axes of three."""
    planes = x[None] if x.dim() == 2 else x.permute(2, 0, 1)
    widths, mode = (columns, columns, rows, rows), "replicate" if mode == "edge" else mode
    planes = torch.nn.functional.pad(planes, widths, mode)
    return planes[0] if x.dim() == 2 else planes.permute(1, 2, 0)


LIBRARY = fields.Library(
    torch,
    lambda x, dtype: x.to(dtype),
    pad_plane,
    lambda cells, weights: weights.new_zeros(fields.CELLS).index_add(0, cells, weights),
    lambda x, _: torch.rand(x.shape, device=x.device),
)


class CompiledMultigrid(stepping.Multigrid):
    """A whole cycle takes minutes to compile. So the finest level, with three quarters of the
    work, is compiled for its size, and the others share kernels."""

    def __init__(self, n: int, colours: int, device: str) -> None:
        super().__init__(
            torch, pad_edges, lambda count: torch.arange(count, device=device), colours
        )
        self.n, self.finest = n, (compiled(self.descend), compiled(self.ascend))
        # With None a size becomes an argument once it has changed, and constants never do.
        self.others = compiled(self.descend, dynamic=None), compiled(self.ascend, dynamic=None)

    def halves(self, n: int) -> tuple[Callable[..., Any], Callable[..., Any]]:
        return self.finest if n == self.n else self.others


def replayed(run: Run) -> Run:
    """Captures a whole run in a CUDA graph when first called."""

    @cache
    def capture() -> tuple[Any, Sequence[Array]]:
        stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
        stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(stream):
            run()
        torch.cuda.synchronize()
        with torch.cuda.graph(graph, stream=stream):
            outputs = run()
        return graph, outputs

    def replay() -> Sequence[Array]:
        graph, outputs = capture()
        graph.replay()
        return outputs

    return replay


class TorchPeer:
    def __init__(self, on_gpu: bool) -> None:
        if on_gpu and not torch.cuda.is_available():
            raise ImportError("this PyTorch sees no GPU")
        torch.set_float32_matmul_precision("highest")
        torch.set_grad_enabled(False)
        torch.manual_seed(1)
        self.on_gpu = on_gpu
        self.device = "cuda" if on_gpu else "cpu"
        self.version = f"PyTorch {torch.__version__}"

    def upload(self, x: Array) -> Array:
        return torch.from_numpy(x).to(self.device)

    def download(self, x: Array) -> Array:
        return x.cpu().numpy()

    def wait(self, outputs: Sequence[Array]) -> None:
        if self.on_gpu:
            torch.cuda.synchronize()

    def forget(self) -> None:
        if self.on_gpu:
            torch.cuda.empty_cache()

    def forms(self, run: Run) -> Forms:
        yield "compile", run
        if self.on_gpu:
            yield f"compile, {CAPTURED}", replayed(run)

    def cg(self, multiply: Callable[[Array], Array], b: Array, steps: int) -> Forms:
        """A graph cannot branch, so it could not test the residual."""
        step = compiled(lambda state: formulas.cg_step(multiply, formulas.fusible_dot, state))

        def run() -> list[Array]:
            state: CgState = torch.zeros_like(b), b.clone(), b.clone(), b @ b
            for _ in range(steps):
                if not state[3].item() > 0:
                    break
                state = step(state)
            return [state[0]]

        yield "compile", run

    def cg_dense(self, case: Case, i: Array, b: Array) -> Forms:
        matrix = formulas.dense_matrix(i)
        return self.cg(lambda p: matrix @ p, b, case.steps)

    def cg_sparse(self, case: Case, columns: Array, values: Array, b: Array) -> Forms:
        return self.cg(lambda p: (values * p[columns]).sum(0), b, case.steps)

    def pi(self, case: Case) -> Forms:
        n, device = case.n, self.device

        def run() -> list[Array]:
            x, y = torch.rand(n, device=device), torch.rand(n, device=device)
            return [formulas.count_inside(torch, x, y)]

        return self.forms(compiled(run))

    def option(self, case: Case) -> Forms:
        n, steps, device = case.n, case.steps, self.device

        def run() -> list[Array]:
            return [
                formulas.option_price(torch, torch.randn(steps, n, device=device).sum(0), steps)
            ]

        yield from self.forms(compiled(run))
        if not self.on_gpu:
            yield "eager", run  # whose generator is vectorised

    def black_scholes(self, case: Case, *inputs: Array) -> Forms:
        return self.forms(compiled(lambda: formulas.black_scholes(torch, *inputs)))

    def kirchhoff(self, case: Case, traces: Array, receivers: Array, x: Array) -> Forms:
        def add_traces(image: Array, some: Array, positions: Array) -> Array:
            times = formulas.travel_time(torch, x, positions[:, None, None]).int()
            rows = torch.arange(len(some), device=some.device)[:, None, None]
            return image + some[rows, times].sum(0)

        step = compiled(add_traces)

        def run() -> list[Array]:
            image = torch.zeros(case.n, case.n, device=self.device)
            for t in range(0, case.steps, TRACES_AT_ONCE):
                image = step(
                    image, traces[t : t + TRACES_AT_ONCE], receivers[t : t + TRACES_AT_ONCE]
                )
            return [image]

        return self.forms(run)

    def heat(self, case: Case, wave: Array) -> Forms:
        start = wave[:, None] * wave
        return self.forms(repeated(lambda u: formulas.sweep(padded(u)), start, case.steps))

    def heat_3d(self, case: Case, wave: Array) -> Forms:
        start = formulas.cube(wave)
        return self.forms(repeated(lambda u: formulas.sweep_3d(u, padded(u)), start, case.steps))

    def lbm(self, case: Case, wall: Array, *start: Array) -> Forms:
        """The steps are cut between collision and streaming, where a trip can be one kernel."""
        first = compiled(lambda f: stepping.collide(torch, wall, f))
        step = compiled(lambda f: stepping.collide(torch, wall, stepping.stream(torch, f)))
        last = compiled(lambda f: stepping.stream(torch, f))
        return self.forms(lambda: last(stepping.iterate(step, first(list(start)), case.steps - 1)))

    def wave_3d(
        self, case: Case, start: Array, speeds: Array, damping: Array, wavelet: Array
    ) -> Forms:
        middle, before = case.n // 2, start.clone()  # One tensor twice would be compiled apart.

        def advance(u: Array, previous: Array, amplitude: Array) -> tuple[Array, Array]:
            new = stepping.wave_step(u, padded(u, RADIUS), previous, speeds, damping)
            i = torch.arange(len(u), device=u.device)
            is_source = (i == SOURCE_DEPTH)[:, None, None] & (i == middle)[:, None] & (i == middle)
            new = torch.where(is_source, new + amplitude, new)
            return new, new[RECEIVER_DEPTH, middle].clone()

        step, amplitudes = compiled(advance), [amplitude.clone() for amplitude in wavelet]

        def run() -> list[Array]:
            u, previous, traces = start, before, []
            for amplitude in amplitudes:
                (u, trace), previous = step(u, previous, amplitude), u
                traces.append(trace)
            return [u, torch.stack(traces)]

        return self.forms(run)

    def multigrid(self, case: Case, f: Array, colours: int = 1) -> Forms:
        grids = CompiledMultigrid(case.n, colours, self.device)
        return self.forms(partial(grids.solve, f, case.steps))

    def multigrid_rb(self, case: Case, f: Array) -> Forms:
        return self.multigrid(case, f, 2)

    def shock_tube(self, case: Case, *start: Array) -> Forms:
        step = compiled(lambda q: stepping.runge_kutta_step(torch, pad_edges, q))
        return self.forms(partial(stepping.iterate, step, list(start), case.steps))

    def stepped(self, case: SteppedCase, *inputs: Array) -> Forms:
        step = compiled(lambda arrays: case.step(LIBRARY, arrays, None))
        return self.forms(partial(fields.run, lambda arrays, _: step(arrays), inputs, case.steps))

    def filters(self, case: Case, picture: Array) -> Forms:
        return self.forms(compiled(lambda: fields.filters(LIBRARY, picture)))

    def american(self, case: Case) -> Forms:
        step = compiled(lambda discount, value, row: formulas.exercise(torch, discount, value, row))

        def run() -> list[Array]:
            returns = torch.empty(case.steps, case.n, device=self.device)
            returns.normal_(*formulas.log_return(case.steps))
            return formulas.put_price(torch, step, returns.cumsum(0))

        return self.forms(run)

    def kmeans(self, case: Case, points: Array, start: Array) -> Forms:
        def stepper(nearest: Callable[..., Array]) -> Callable[[Array], Array]:
            def step(centres: Array) -> Array:
                clusters = torch.arange(len(centres), device=centres.device)[:, None]
                return formulas.means((clusters == nearest(points, centres)).float(), points)

            return step

        for name, nearest in formulas.NEAREST.items():
            for form, run in self.forms(repeated(stepper(nearest), start, case.steps)):
                yield f"{name}, {form}", run

    def softmax(self, case: Case, x: Array) -> Forms:
        yield "eager", lambda: [torch.softmax(x, 1)]
        yield from self.forms(compiled(lambda: [torch.softmax(x, 1)]))

    def adi(self, case: Case, *inputs: Array) -> Forms:
        steps = {step: compiled(step) for step in (formulas.eliminate, formulas.substitute)}

        def scan(step: Any, start: Lines, rows: Lines, reverse: bool) -> Lines:
            return formulas.python_scan(torch, steps[step], start, rows, reverse)

        return self.forms(partial(formulas.adi_step, torch, scan, *inputs))

    def minibatch(self, case: Case, w: Array, x: Array, y: Array) -> Forms:
        step = compiled(lambda w, x, y: formulas.descend(torch, w, x, y))
        return self.forms(partial(formulas.train, step, w, x, y, case.steps))

    def copy(self, case: Case, x: Array) -> Forms:
        negated = torch.empty_like(x)
        yield "in place", lambda: [torch.neg(x, out=negated)]

    def nbody(self, case: Case, *bodies: Array) -> Forms:
        return self.forms(compiled(lambda: formulas.forces(torch.rsqrt, *bodies)))

    def triad(self, case: Case, x: Array, y: Array) -> Forms:
        return self.forms(compiled(lambda: formulas.triad(formulas.fusible_dot, x, y)))

    def gemm(self, case: Case, a: Array, b: Array) -> Forms:
        yield "BLAS", lambda: [a @ b]

    def sort(self, case: Case, keys: Array) -> Forms:
        yield "eager", lambda: [torch.argsort(keys, stable=True)]

    def scan(self, case: Case, x: Array) -> Forms:
        yield "eager", lambda: [torch.cumsum(x, 0)]
