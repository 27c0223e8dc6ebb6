"""PyTorch: torch.compile, on a GPU also replayed from a CUDA graph, or else its own routine."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

import torch

from . import formulas
from .cases import CAPTURED, Case, Forms, Run
from .formulas import Array, CgState, Lines

TRACES_AT_ONCE = 128


def compiled(function: Callable[..., Any]) -> Any:
    return torch.compile(function, dynamic=False, fullgraph=True)


def repeated(function: Callable[[Array], Array], start: Array, steps: int) -> Run:
    step = compiled(function)

    def run() -> list[Array]:
        state = start
        for _ in range(steps):
            state = step(state)
        return [state]

    return run


def padded(u: Array) -> Array:
    return torch.nn.functional.pad(u, (1, 1) * u.dim())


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

    def forms(self, run: Run, capturable: Run | None = None) -> Forms:
        yield "compile", run
        if self.on_gpu:
            yield f"compile, {CAPTURED}", replayed(capturable or run)

    def cg(self, multiply: Callable[[Array], Array], b: Array, steps: int) -> Forms:
        """A graph cannot branch, so that form is spared the test of the residual."""
        step = compiled(lambda state: formulas.cg_step(multiply, formulas.fusible_dot, state))

        def run(tests_residual: bool) -> list[Array]:
            state: CgState = torch.zeros_like(b), b.clone(), b.clone(), b @ b
            for _ in range(steps):
                if tests_residual and not state[3].item() > 0:
                    break
                state = step(state)
            return [state[0]]

        return self.forms(partial(run, True), partial(run, False))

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
