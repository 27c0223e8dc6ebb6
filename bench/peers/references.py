"""Answers for the checks that must take the steps themselves. They share only constants with the
peers, and all but multigrid's are in f64."""

import math

import numpy as np

from . import stepping
from .formulas import PUT_RATE, PUT_SPOT, PUT_VOLATILITY, Array
from .stepping import GAMMA, RADIUS, RECEIVER_DEPTH, SOURCE_DEPTH


def lattice_boltzmann(f: Array, wall: Array, steps: int) -> Array:
    """In a periodic box, with the directions along the first axis."""
    axes = tuple(range(f.ndim - 1))
    c = np.array(stepping.DIRECTIONS[len(axes)], np.float64)
    weights = np.reshape(stepping.WEIGHTS[len(axes)], (-1,) + (1,) * len(axes))
    for _ in range(steps):
        rho = f.sum(0)
        u = np.tensordot(c.T, f, 1) / rho
        cu = np.tensordot(3 * c, u, 1)
        equilibrium = weights * rho * (1 - 1.5 * (u * u).sum(0) + cu + cu * cu / 2)
        f = np.where(wall, f[::-1], f + stepping.RELAXATION * (equilibrium - f))
        f = np.stack([np.roll(x, shift, axes) for x, shift in zip(f, c.astype(int), strict=True)])
    return f


def waves(u: Array, courant_squared: Array, damping: Array, wavelet: Array) -> tuple[Array, Array]:
    """The last field and the traces, for a source below the middle of this cube."""
    middle, previous, traces = len(u) // 2, u, []
    second = sum(stepping.TAPS[abs(k)] * np.eye(len(u), k=k) for k in range(-RADIUS, RADIUS + 1))
    for amplitude in wavelet:
        laplacian = np.tensordot(second, u, 1) + second @ u + u @ second
        change = 2 * (u - previous) + courant_squared * laplacian
        u, previous = previous + change / (1 + damping), u
        u[SOURCE_DEPTH, middle, middle] += amplitude
        traces.append(u[RECEIVER_DEPTH, middle])
    return u, np.stack(traces)


def residual(u: Array, f: Array) -> Array:
    r = f.copy()
    for field, sums in ((u, r), (u.T, r.T)):
        flux = np.diff(field, axis=0)
        sums[:-1] += flux
        sums[1:] -= flux
    return r


def v_cycle(u: Array, f: Array, colours: int) -> Array:
    """In place."""
    quarters = [np.s_[i::2, j::2] for i, j in ((0, 0), (1, 1), (0, 1), (1, 0))]
    passes = [[np.s_[:]]] if colours == 1 else [quarters[:2], quarters[2:]]

    def smooth() -> None:
        for parts in passes * stepping.SWEEPS:
            r = residual(u, f)
            for part in parts:
                u[part] += (stepping.JACOBI_WEIGHT if colours == 1 else 1) / 4 * r[part]

    smooth()
    if len(u) > stepping.COARSEST:
        r = residual(u, f)
        coarse = sum(r[part] for part in quarters)
        correction = v_cycle(np.zeros_like(coarse), coarse, colours)
        for part in quarters:
            u[part] += correction
    smooth()
    return u


def shock_tube(q: Array, steps: int) -> Array:
    """Density, momentum and energy are its rows."""

    def change(q: Array) -> Array:
        q = np.hstack([q[:, :1], q, q[:, -1:]])
        velocity = q[1] / q[0]
        pressure = (GAMMA - 1) * (q[2] - q[1] * velocity / 2)
        flux = q * velocity
        flux[1:] += pressure, pressure * velocity
        speed = abs(velocity) + np.sqrt(GAMMA * pressure / q[0])
        faces = flux[:, :-1] + flux[:, 1:] - np.maximum(speed[:-1], speed[1:]) * np.diff(q)
        return -stepping.STEP_OVER_SPACING / 2 * np.diff(faces)

    for _ in range(steps):
        first = change(q)
        both = first + change(q + first)
        q = q + (both + 4 * change(q + both / 4)) / 6
    return q


def tree_price(dates: int, levels_a_date: int = 40) -> float:
    """Of the put, by a binomial tree."""
    levels = dates * levels_a_date
    jump, growth = PUT_VOLATILITY / math.sqrt(levels), math.exp(PUT_RATE / levels)
    up = (growth - math.exp(-jump)) / (2 * math.sinh(jump))
    value = np.zeros(levels + 2)
    for level in range(levels, -1, -1):
        value = (up * value[1:] + (1 - up) * value[:-1]) / growth
        if level > 0 and level % levels_a_date == 0:
            value = np.maximum(value, 1 - PUT_SPOT * np.exp(jump * np.arange(-level, level + 1, 2)))
    return float(value[0])
