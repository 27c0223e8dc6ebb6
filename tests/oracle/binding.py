"""Beck's exported functions as functions of NumPy arrays, and the base of the oracle tests.

BECK_LIBRARY names the shared library. BECK_ORACLE_DEVICE chooses another device than `ref`.
"""

import ctypes as c
import os
import sys
import unittest

try:
    import numpy as np
except ImportError:
    print("skipped: NumPy is not installed")
    sys.exit(77)

DTYPES = [np.dtype(name) for name in ("?", "u1", "i4", "u4", "i8", "u8", "f4", "f8")]
END = -(2**63)


class Handle(c.Structure):
    _fields_ = (("id", c.c_uint64),)


class Shape(c.Structure):
    _fields_ = (("rank", c.c_int), ("dims", c.c_int64 * 8))


class Operand(c.Structure):
    _fields_ = (("kind", c.c_int), ("bits", c.c_uint64))


class Range(c.Structure):
    _fields_ = (("kind", c.c_int), ("start", c.c_int64), ("stop", c.c_int64), ("step", c.c_int64))


class Error(c.Structure):
    _fields_ = (("status", c.c_int), ("message", c.c_char * 1024))


class BeckError(Exception):
    pass


library = c.CDLL(os.environ["BECK_LIBRARY"])


def invoke(name, result, *arguments):
    function = getattr(library, f"bk_{name}")
    function.restype = result
    return function(*arguments)


context = invoke("open", Handle, os.environ.get("BECK_ORACLE_DEVICE", "ref").encode())
invoke("on_error", None, context, None, None)


def record(name, *arguments):
    """Calls bk_NAME_at. NumPy arrays among the arguments are copied to Beck."""
    arguments = [upload(x) if isinstance(x, np.ndarray) else x for x in arguments]
    return invoke(f"{name}_at", Handle, None, *arguments)


def pointer(x):
    return x.ctypes.data_as(c.c_void_p)


def shape(dims):
    return c.byref(Shape(len(dims), tuple(dims)))


def listed(kind, items):
    return len(items), (kind * len(items))(*items)


def upload(x):
    if isinstance(x, Handle):
        return x
    data = np.array(x, order="C")
    return record("from", context, DTYPES.index(x.dtype), shape(x.shape), pointer(data))


def handles(arrays):
    return listed(Handle, [upload(x) for x in arrays])


def operand(x):
    if isinstance(x, (np.ndarray, Handle)):
        return Operand(0, upload(x).id)
    if isinstance(x, float):
        return Operand(4, int(np.float64(x).view(np.uint64)))
    return Operand(1 if isinstance(x, bool) else 2 if x < 2**63 else 3, x % 2**64)


def apply(name, *operands):
    return record("apply", name.encode(), *listed(Operand, [operand(x) for x in operands]))


def subscripts(index):
    def convert(item):
        if item is None:
            return Range(2, 0, 0, 0)
        if isinstance(item, int):
            return Range(1, item, 0, 0)
        start, stop = (END if end is None else end for end in (item.start, item.stop))
        return Range(0, start, stop, item.step or 1)

    return listed(Range, [convert(item) for item in index])


REDUCTIONS = ["sum", "prod", "min", "max", "argmin", "argmax", "any", "all", "mean", "var", "norm"]


def reduce(name, x, axes=None, keep=False):
    axis_list = (0, None) if axes is None else listed(c.c_int, axes)
    return record("reduce", REDUCTIONS.index(name), x, c.c_bool(keep), *axis_list)


def download(x):
    extents = invoke("shape_of", Shape, x)
    out = np.empty(extents.dims[: extents.rank], DTYPES[invoke("dtype_of", c.c_int, x)])
    destination = (c.c_size_t * 2)(out.ctypes.data, out.nbytes)
    invoke("read_at", c.c_int, None, 1, c.byref(x), destination)
    error = Error()
    if invoke("take_error", c.c_int, context, c.byref(error)):
        raise BeckError(error.message.decode())
    return out


class OracleTest(unittest.TestCase):
    def setUp(self):
        self.rng = np.random.default_rng(list(self.id().encode()))
        self.addCleanup(record, "leave", invoke("enter", Handle, context), 0, None)
        self.addCleanup(lambda old: np.seterr(**old), np.seterr(all="ignore"))

    def integer(self, low, high):
        """From `low` to `high` inclusive."""
        return int(self.rng.integers(low, high + 1))

    def pick(self, items):
        return items[self.integer(0, len(items) - 1)]

    def dims(self, least_rank=0, most_rank=4, least_extent=0):
        rank = self.integer(least_rank, most_rank)
        return tuple(max(least_extent, self.pick([0, 1, 1, 2, 3, 3, 4, 5, 7])) for _ in range(rank))

    def array(self, dims, dtype=None):
        """Small whole numbers, whose sums are exact in any order."""
        dtype = self.pick(DTYPES) if dtype is None else np.dtype(dtype)
        low, high = {"b": (0, 2), "u": (0, 40)}.get(dtype.kind, (-20, 20))
        return np.array(self.rng.integers(low, high, dims), dtype)

    def check(self, result, expected, *case):
        """The same type, shape and bits, with all NaNs alike."""
        actual, expected = download(result), np.asarray(expected)
        self.assertEqual((actual.dtype, actual.shape), (expected.dtype, expected.shape), case)
        np.testing.assert_array_equal(actual, expected, str(case))
        if actual.dtype.kind == "f":
            signs = [np.signbit(x) & ~np.isnan(x) for x in (actual, expected)]
            np.testing.assert_array_equal(*signs, f"signs: {case}")
