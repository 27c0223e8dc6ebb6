"""The arithmetic that all peers spell alike. `xp` is numpy, cupy, jax.numpy or torch."""

import math
from collections.abc import Callable, Sequence
from typing import Any

Array = Any
CgState = tuple[Array, Array, Array, Array]  # x, r, p and r . r
Lines = Sequence[Array]
# scan(step, start, inputs, reverse) stacks each state that step(state, rows of inputs) makes.
Scan = Callable[[Callable[[Lines, Lines], Lines], Lines, Lines, bool], Lines]

RATE = 0.02
VOLATILITY = 0.3
SLOWNESS = 1.25
SOFTENING = 0.01
BATCH = 256
LEARNING_RATE = 0.5
PUT_SPOT, PUT_RATE, PUT_VOLATILITY = 0.9, 0.06, 0.2


def dense_matrix(i: Array) -> Array:
    return 1 / (1 + abs(i[:, None] - i))


def cg_step(multiply: Callable[[Array], Array], dot: Callable[..., Array], s: CgState) -> CgState:
    x, r, p, old = s
    ap = multiply(p)
    alpha = old / dot(p, ap)
    r = r - alpha * ap
    rr = dot(r, r)
    return x + alpha * p, r, r + (rr / old) * p, rr


def fusible_dot(a: Array, b: Array) -> Array:
    """Unlike a call of BLAS, a compiler can merge this with its neighbours."""
    return (a * b).sum()


def count_inside(xp: Any, x: Array, y: Array) -> Array:
    return (xp.sqrt(x * x + y * y) <= 1).sum()


def option_price(xp: Any, walk: Array, steps: int) -> Array:
    drift, shock = RATE - VOLATILITY**2 / 2, VOLATILITY / math.sqrt(steps) * walk
    up, down = xp.exp(drift + shock) - 1, xp.exp(drift - shock) - 1
    return math.exp(-RATE) / 2 * (xp.clip(up, 0, None) + xp.clip(down, 0, None)).mean()


def log_return(dates: int) -> tuple[float, float]:
    """The mean and the standard deviation, from one date of the put to the next."""
    return (PUT_RATE - PUT_VOLATILITY**2 / 2) / dates, PUT_VOLATILITY / math.sqrt(dates)


def put_payoff(xp: Any, log_growth: Array) -> Array:
    return xp.clip(1 - PUT_SPOT * xp.exp(log_growth), 0, None)


def determinant(a: Lines, b: Lines, c: Lines) -> Array:
    return sum([a[i] * (b[i - 2] * c[i - 1] - b[i - 1] * c[i - 2]) for i in range(3)])


def exercise(xp: Any, discount: float, value: Array, log_growth: Array) -> Array:
    """The paths' values one date earlier. Unlike a call of LAPACK, Cramer's rule can be fused."""
    x, later = put_payoff(xp, log_growth), discount * value
    powers = [xp.sign(x), x, x * x]
    m = [power.mean() for power in (*powers, powers[2] * x, powers[2] * powers[2])]
    b = [(power * later).mean() for power in powers]
    first, second, third = m[:3], m[1:4], m[2:]
    whole = determinant(first, second, third)
    constant = determinant(b, second, third) / whole
    linear, quadratic = determinant(first, b, third) / whole, determinant(first, second, b) / whole
    return xp.where((x > 0) & (x > constant + x * (linear + x * quadratic)), x, later)


def put_price(xp: Any, step: Callable[[float, Array, Array], Array], logs: Array) -> list[Array]:
    """`logs` has a row of log growths for each date, and `step` is `exercise`."""
    discount, value = math.exp(-PUT_RATE / len(logs)), put_payoff(xp, logs[-1])
    for date in range(len(logs) - 2, -1, -1):
        value = step(discount, value, logs[date])
    return [discount * value.mean()]


def normal_cdf(xp: Any, d: Array) -> Array:
    k = 1 / (1 + 0.2316419 * xp.abs(d))
    series = k * 1.330274429
    for term in (-1.821255978, 1.781477937, -0.356563782, 0.319381530):
        series = k * (term + series)
    tail = 1 / math.sqrt(2 * math.pi) * xp.exp(-0.5 * (d * d)) * series
    return xp.where(d > 0, 1 - tail, tail)


def black_scholes(xp: Any, spot: Array, strike: Array, years: Array) -> tuple[Array, Array]:
    spread = VOLATILITY * xp.sqrt(years)
    d1 = (xp.log(spot / strike) + (RATE + VOLATILITY**2 / 2) * years) / spread
    n1, n2 = normal_cdf(xp, d1), normal_cdf(xp, d1 - spread)
    discounted = strike * xp.exp(-RATE * years)
    return spot * n1 - discounted * n2, discounted * (1 - n2) - spot * (1 - n1)


def travel_time(xp: Any, x: Array, receiver: Array) -> Array:
    z, dx = x[:, None], x - receiver
    return SLOWNESS * xp.sqrt(z * z + dx * dx)


def sweep(padded: Array) -> Array:
    return 0.25 * ((padded[:-2, 1:-1] + padded[2:, 1:-1]) + (padded[1:-1, :-2] + padded[1:-1, 2:]))


def sweep_3d(u: Array, p: Array) -> Array:
    """`p` is `u` with a border of zeros."""
    z = p[:-2, 1:-1, 1:-1] + p[2:, 1:-1, 1:-1]
    y = p[1:-1, :-2, 1:-1] + p[1:-1, 2:, 1:-1]
    x = p[1:-1, 1:-1, :-2] + p[1:-1, 1:-1, 2:]
    return 0.25 * u + 0.125 * (z + y + x)


def cube(wave: Array) -> Array:
    return wave[:, None, None] * wave[:, None] * wave


def nearest_by_differences(points: Array, centres: Array) -> Array:
    d = points[:, None] - centres
    return (d * d).sum(2).argmin(1)


def nearest_by_product(points: Array, centres: Array) -> Array:
    return ((centres * centres).sum(1) - points @ (2 * centres.T)).argmin(1)


NEAREST = {"differences": nearest_by_differences, "product": nearest_by_product}


def means(members: Array, points: Array) -> Array:
    """`members` has a row of ones and zeros for each cluster."""
    return members @ points / members.sum(1)[:, None]


def forces(rsqrt: Callable[[Array], Array], *bodies: Array) -> list[Array]:
    dx, dy, dz = (position - position[:, None] for position in bodies[:3])
    inverse = rsqrt(SOFTENING + dx * dx + dy * dy + dz * dz)
    pull = (bodies[3] * inverse) * (inverse * inverse)
    return [(pull * d).sum(1) for d in (dx, dy, dz)]


def triad(dot: Callable[..., Array], x: Array, y: Array) -> tuple[Array, Array]:
    z = x + 3 * y
    return z, dot(z, z)


def python_scan(
    xp: Any, step: Callable[[Lines, Lines], Lines], state: Lines, inputs: Lines, reverse: bool
) -> Lines:
    order, states = -1 if reverse else 1, []
    for rows in list(zip(*inputs, strict=True))[::order]:
        state = step(state, rows)
        states.append(state)
    return [xp.stack(lines) for lines in zip(*states[::order], strict=True)]


def eliminate(before: Lines, rows: Lines) -> Lines:
    (c, d), (rate, right) = before, rows
    pivot = 1 + 2 * rate - rate * c
    return rate / pivot, (right + rate * d) / pivot


def substitute(after: Lines, rows: Lines) -> Lines:
    (x,), (c, d) = after, rows
    return (d + c * x,)


def explicit_half(xp: Any, u: Array, rates: Array) -> Array:
    """Along the first axis."""
    edge = xp.zeros_like(u[:1])
    padded = xp.concatenate([edge, u, edge])
    return u + rates * (padded[:-2] + padded[2:] - 2 * u)


def implicit_half(xp: Any, scan: Scan, right: Array, rates: Array) -> Array:
    """The Thomas algorithm along the first axis, on copies whose rows are contiguous."""
    rates, right = (x.ravel().reshape(x.shape) for x in (rates, right))
    zeros = xp.zeros_like(right[0]), xp.zeros_like(right[0])
    return scan(substitute, zeros[:1], scan(eliminate, zeros, (rates, right), False), True)[0]


def adi_step(xp: Any, scan: Scan, u: Array, rates: Array) -> list[Array]:
    u = implicit_half(xp, scan, explicit_half(xp, u.T, rates.T).T, rates)
    u = implicit_half(xp, scan, explicit_half(xp, u, rates).T, rates.T)
    return [u.T]


def descend(xp: Any, w: Array, x: Array, y: Array) -> Array:
    return w - LEARNING_RATE / BATCH * (x.T @ (1 / (1 + xp.exp(-(x @ w))) - y))


def train(step: Callable[..., Array], w: Array, x: Array, y: Array, steps: int) -> list[Array]:
    for i in range(steps):
        first = i * BATCH % len(x)
        w = step(w, x[first : first + BATCH], y[first : first + BATCH])
    return [w]
