"""The programs of bench/fields, as all peers spell them."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .formulas import Array
from .stepping import Fields

WATER_STEP, CORIOLIS = 0.2, 0.01
MIXTURE_STEP, STIFFNESS = 0.01, 0.5
INNER_TAP, OUTER_TAP = 9 / 8, -1 / 24
TEMPERATURE = 1.8
MAGNETISATION = (1 - math.sinh(2 / TEMPERATURE) ** -4) ** (1 / 8)
CELLS, PARTICLE_STEP = 1024, 0.1
BLUR = tuple(math.comb(6, k) / 64 for k in range(7))
LUMA, AMOUNT = (0.299, 0.587, 0.114), 0.5


@dataclass(frozen=True)
class Library:
    """What the libraries spell differently."""

    xp: Any
    cast: Callable[[Array, Any], Array]
    pad: Callable[[Array, int, int, str], Array]  # by rows and columns, in a mode of NumPy's
    deposit: Callable[[Array, Array], Array]  # the sum of the weights in each of CELLS
    chances: Callable[[Array, Any], Array]  # uniform, one for each element, in a numbered trip


def numpy_pad(x: Array, rows: int, columns: int, mode: Any, xp: Any = np) -> Array:
    return xp.pad(x, [(rows, rows), (columns, columns), (0, 0)][: x.ndim], mode)


def numpy_library() -> Library:
    random = np.random.default_rng(1)
    return Library(
        np,
        np.ndarray.astype,
        numpy_pad,
        lambda cells, weights: np.bincount(cells, weights, CELLS).astype(weights.dtype),
        lambda x, _: random.random(x.shape, np.float32),
    )


# Takes the fields that change and then those that do not, and returns the former.
Step = Callable[[Library, Fields, Any], Fields]


def shallow_water(library: Library, fields: Fields, trip: Any) -> Fields:
    """A compiler fuses a pad with zeros better than an assignment to a slice."""

    def corner_sum(a: Array) -> Array:
        return (a[:-1, :-1] + a[:-1, 1:]) + (a[1:, :-1] + a[1:, 1:])

    (h, u, v), where = fields, library.xp.where
    du = CORIOLIS / 4 * corner_sum(v) - WATER_STEP * (h[:, 1:] - h[:, :-1])
    u = u + library.pad(du, 0, 1, "constant")
    dv = CORIOLIS / 4 * corner_sum(u) + WATER_STEP * (h[1:] - h[:-1])
    v = v - library.pad(dv, 1, 0, "constant")
    p = library.pad(h, 1, 1, "edge")
    east = u * where(u > 0, p[1:-1, :-1], p[1:-1, 1:])
    north = v * where(v > 0, p[:-1, 1:-1], p[1:, 1:-1])
    return [h - WATER_STEP * (east[:, 1:] - east[:, :-1] + north[1:] - north[:-1]), u, v]


def around(xp: Any, a: Array) -> Array:
    return (xp.roll(a, 1, 0) + xp.roll(a, -1, 0)) + (xp.roll(a, 1, 1) + xp.roll(a, -1, 1))


def phase_field(library: Library, fields: Fields, trip: Any) -> Fields:
    (c,) = fields
    potential = c * c * c - c - STIFFNESS * (around(library.xp, c) - 4 * c)
    return [c + MIXTURE_STEP * (around(library.xp, potential) - 4 * potential)]


def elastic(library: Library, fields: Fields, trip: Any) -> Fields:
    vx, vz, sxx, szz, sxz, buoyancy, lame, mu = fields
    n = len(vx)

    def difference(at: Callable[[int], Array]) -> Array:
        return INNER_TAP * (at(2) - at(1)) + OUTER_TAP * (at(3) - at(0))

    def dx(a: Array, side: int) -> Array:
        p = library.pad(a, 0, 2, "constant")
        return difference(lambda k: p[:, side + k : side + k + n])

    def dz(a: Array, side: int) -> Array:
        p = library.pad(a, 2, 0, "constant")
        return difference(lambda k: p[side + k : side + k + n])

    vx = vx + buoyancy * (dx(sxx, 1) + dz(sxz, 0))
    vz = vz + buoyancy * (dx(sxz, 0) + dz(szz, 1))
    exx, ezz, exz = dx(vx, 0), dz(vz, 0), dz(vx, 1) + dx(vz, 1)
    pressure = lame * (exx + ezz)
    return [vx, vz, sxx + pressure + 2 * mu * exx, szz + pressure + 2 * mu * ezz, sxz + mu * exz]


def ising(library: Library, fields: Fields, trip: Any) -> Fields:
    (spins, line), xp = fields, library.xp
    chance = library.chances(spins, trip)
    for colour in (0, 1):
        odds = xp.exp(-2 / TEMPERATURE * library.cast(spins * around(xp, spins), xp.float32))
        spins = xp.where(((line[:, None] ^ line) == colour) & (chance < odds), -spins, spins)
    return [spins]


def particles(library: Library, fields: Fields, trip: Any) -> Fields:
    (x, v), xp = fields, library.xp
    below = xp.floor(x)
    share, left = x - below, library.cast(below, xp.int32) % CELLS
    right = (left + 1) % CELLS
    density = library.deposit(left, 1 - share) + library.deposit(right, share)
    excess = CELLS / len(x) * density - 1
    field = xp.cumsum(excess, 0) - 0.5 * excess
    field = field - field.mean()
    v = v + PARTICLE_STEP * ((1 - share) * field[left] + share * field[right])
    return [(x + PARTICLE_STEP * v) % CELLS, v]


def filters(library: Library, picture: Array) -> Fields:
    xp, n = library.xp, len(picture)
    image = library.cast(picture, xp.float32)
    p = library.pad(image, 3, 3, "reflect")
    rows: Array = sum([tap * p[k : k + n] for k, tap in enumerate(BLUR)])
    blurred: Array = sum([tap * rows[:, k : k + n] for k, tap in enumerate(BLUR)])
    sharpened = library.cast(xp.clip(image + AMOUNT * (image - blurred), 0, 255), xp.uint8)
    p = library.pad(
        sum([share * blurred[:, :, c] for c, share in enumerate(LUMA)]), 1, 1, "reflect"
    )
    dx, dy = p[:, 2:] - p[:, :-2], p[2:] - p[:-2]
    dx, dy = dx[:-2] + dx[2:] + 2 * dx[1:-1], dy[:, :-2] + dy[:, 2:] + 2 * dy[:, 1:-1]
    return [sharpened, xp.sqrt(dx * dx + dy * dy)]


def run(step: Callable[[Fields, int], Fields], inputs: Fields, steps: int) -> Fields:
    state: Fields = []
    for trip in range(steps):
        state = step([*state, *inputs[len(state) :]], trip)
    return state
