"""The steps of the grid workloads, as all peers spell them. `xp` is numpy, jax.numpy or torch."""

import itertools
from collections.abc import Callable, Sequence
from typing import Any

from .formulas import Array

Fields = Sequence[Array]
Unary = Callable[[Array], Array]

RELAXATION = 1.25
# D2Q9 and D3Q19, by rank. The list reversed has the opposite directions.
DIRECTIONS = {
    rank: [c for c in itertools.product((-1, 0, 1), repeat=rank) if sum(map(abs, c)) <= 2]
    for rank in (2, 3)
}
WEIGHTS = {
    rank: [by_length[sum(map(abs, c))] for c in DIRECTIONS[rank]]
    for rank, by_length in ((2, (4 / 9, 1 / 9, 1 / 36)), (3, (1 / 3, 1 / 18, 1 / 36)))
}

TAPS = (-205 / 72, 8 / 5, -1 / 5, 8 / 315, -1 / 560)
RADIUS, SOURCE_DEPTH, RECEIVER_DEPTH = 4, 4, 2

SWEEPS, COARSEST, JACOBI_WEIGHT = 2, 2, 0.8

GAMMA, STEP_OVER_SPACING = 1.4, 0.08
START_SHARES = (3 / 4, 1 / 3)  # of the second and third stages


def iterate(step: Callable[[Fields], Fields], state: Fields, steps: int) -> Fields:
    for _ in range(steps):
        state = step(state)
    return state


def signed_sum(signs: Sequence[int], terms: Fields) -> Array:
    def total(sign: int) -> Array:
        return sum([term for i, term in enumerate(terms) if signs[i] == sign])

    return total(1) - total(-1)


def collide(xp: Any, wall: Array, f: Fields) -> Fields:
    """Only a plane has walls."""
    rank, rho = f[0].ndim, sum(f)
    u = [signed_sum([c[axis] for c in DIRECTIONS[rank]], f) / rho for axis in range(rank)]
    rest = 1 - 1.5 * sum([component * component for component in u])
    relaxed = []
    for i, c in enumerate(DIRECTIONS[rank]):
        cu = signed_sum(c, u)
        gain = RELAXATION * WEIGHTS[rank][i] * rho * (rest + cu * (3 + 4.5 * cu))
        fluid = (1 - RELAXATION) * f[i] + gain
        relaxed.append(xp.where(wall, f[-1 - i], fluid) if rank == 2 else fluid)
    return relaxed


def stream(xp: Any, f: Fields) -> Fields:
    moved = []
    for i, c in enumerate(DIRECTIONS[f[0].ndim]):
        axes = [axis for axis, shift in enumerate(c) if shift]
        moved.append(xp.roll(f[i], [c[axis] for axis in axes], axes) if axes else f[i])
    return moved


def wave_step(
    u: Array, padded: Array, previous: Array, courant_squared: Array, damping: Array
) -> Array:
    """Without the source. `padded` is `u` with RADIUS zeros on each side."""
    n = len(u)

    def shifted(z: int, y: int, x: int) -> Array:
        z, y, x = z + RADIUS, y + RADIUS, x + RADIUS
        return padded[z : z + n, y : y + n, x : x + n]

    laplacian = 3 * TAPS[0] * u
    for k in range(1, RADIUS + 1):
        before = shifted(-k, 0, 0) + shifted(0, -k, 0) + shifted(0, 0, -k)
        after = shifted(k, 0, 0) + shifted(0, k, 0) + shifted(0, 0, k)
        laplacian = laplacian + TAPS[k] * (before + after)
    return (2 * u - (1 - damping) * previous + courant_squared * laplacian) / (1 + damping)


class Multigrid:
    """The halves of a V-cycle on one level. `pad` repeats the edges of a grid once."""

    def __init__(self, xp: Any, pad: Unary, arange: Callable[[int], Array], colours: int) -> None:
        self.xp, self.pad, self.arange, self.colours = xp, pad, arange, colours

    def neighbours(self, u: Array) -> Array:
        p = self.pad(u)
        return (p[:-2, 1:-1] + p[2:, 1:-1]) + (p[1:-1, :-2] + p[1:-1, 2:])

    def red_black(self, u: Array, f: Array) -> Array:
        """A compiler does better with a mask than with strided writes."""
        i = self.arange(u.shape[0])
        for colour in (0, 1):
            u = self.xp.where((i[:, None] + i) % 2 == colour, 0.25 * (self.neighbours(u) + f), u)
        return u

    def jacobi(self, u: Array, f: Array) -> Array:
        return (1 - JACOBI_WEIGHT) * u + JACOBI_WEIGHT / 4 * (self.neighbours(u) + f)

    def smooth(self, u: Array, f: Array) -> Array:
        for _ in range(SWEEPS):
            u = self.jacobi(u, f) if self.colours == 1 else self.red_black(u, f)
        return u

    def descend(self, u: Array, f: Array) -> tuple[Array, Array]:
        """The smoothed grid, and the next level's right-hand side."""
        u = self.smooth(u, f)
        r = f + (self.neighbours(u) - 4 * u)
        return u, (r[::2, ::2] + r[::2, 1::2]) + (r[1::2, ::2] + r[1::2, 1::2])

    def ascend(self, u: Array, f: Array, correction: Array) -> Array:
        half = correction.shape[0]
        corrected = u.reshape(half, 2, half, 2) + correction[:, None, :, None]
        return self.smooth(corrected.reshape(u.shape), f)

    def halves(self, n: int) -> tuple[Callable[..., Any], Callable[..., Any]]:
        """For a level of n x n."""
        return self.descend, self.ascend

    def cycle(self, u: Array, f: Array) -> Array:
        descend, ascend = self.halves(len(u))
        u, coarse = descend(u, f)
        correction = self.xp.zeros_like(coarse)
        return ascend(u, f, self.cycle(correction, coarse) if len(u) > COARSEST else correction)

    def solve(self, f: Array, cycles: int) -> Fields:
        return iterate(lambda u: [self.cycle(u[0], f)], [self.xp.zeros_like(f)], cycles)


def euler_step(xp: Any, pad: Unary, q: Fields) -> Fields:
    """`pad` repeats each end of a vector once."""
    padded = [pad(field) for field in q]
    density, momentum, energy = padded
    velocity = momentum / density
    pressure = (GAMMA - 1) * (energy - 0.5 * momentum * velocity)
    speed = xp.abs(velocity) + xp.sqrt(GAMMA * pressure / density)
    fastest = xp.maximum(speed[:-1], speed[1:])
    stepped = []
    for i, flux in enumerate(
        [momentum, momentum * velocity + pressure, (energy + pressure) * velocity]
    ):
        face = flux[:-1] + flux[1:] - fastest * (padded[i][1:] - padded[i][:-1])
        stepped.append(q[i] - STEP_OVER_SPACING / 2 * (face[1:] - face[:-1]))
    return stepped


def runge_kutta_step(xp: Any, pad: Unary, start: Fields) -> Fields:
    q = euler_step(xp, pad, start)
    for share in START_SHARES:
        q = [share * start[i] + (1 - share) * x for i, x in enumerate(euler_step(xp, pad, q))]
    return q
