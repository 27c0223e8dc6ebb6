"""A second statement of the orders of accumulation, which Beck must match bit for bit."""

import ctypes as c
import ctypes.util
import unittest

from binding import DTYPES, OracleTest, context, np, pointer, record, reduce

FLOATS = DTYPES[-2:]
LENGTHS = [1, 2, 3, 63, 64, 65, 127, 128, 129, 1000, 4095, 4096, 4097, 3 * 4096 + 77]
libm = c.CDLL(ctypes.util.find_library("m"))


def fma(a, b, addend):
    function, kind = (libm.fmaf, c.c_float) if a.dtype == "f4" else (libm.fma, c.c_double)
    function.restype, function.argtypes = kind, [kind] * 3
    return np.array(np.frompyfunc(function, 3, 1)(a, b, addend), a.dtype)


def lane_rows(x, padding):
    """The terms as (step, block, lane)."""
    lanes = 128 if x.dtype == "f4" else 64
    block = min(4096, -(-x.size // lanes) * lanes)
    padded = np.pad(x.ravel(), (0, -x.size % block), constant_values=padding)
    return padded.reshape(-1, block // lanes, lanes).swapaxes(0, 1)


def fold(x, y=None, combine=np.add):
    """The sum or product of `x`, or its dot product with `y`, before the final +0."""
    rows = lane_rows(x, combine.identity)
    lanes = np.full(rows.shape[1:], combine.identity, x.dtype)
    for row, other in zip(rows, rows if y is None else lane_rows(y, 0), strict=True):
        lanes = combine(lanes, row) if y is None else fma(row, other, lanes)
    while lanes.shape[1] > 1:
        lanes = combine(*np.hsplit(lanes, 2))
    return lanes[0, 0] if lanes.size == 1 else fold(lanes, combine=combine)


def total(x, y=None):
    return fold(x, y) + x.dtype.type(0)


def chains(a, b, run):
    """An fma chain along the first axis for each run."""
    results = []
    for first in range(0, len(a), run):
        chain = np.zeros((), a.dtype)
        for x, y in zip(a[first : first + run], b[first : first + run], strict=True):
            chain = fma(x, y, chain)
        results.append(chain)
    return np.array(results, a.dtype)


class Orders(OracleTest):
    def noise(self, dims, dtype):
        """Magnitudes spread widely enough that any other order rounds differently."""
        return (self.rng.normal(size=dims) * 2 ** self.rng.uniform(-8, 8, dims)).astype(dtype)

    def test_the_model_tells_orders_apart(self):
        rows = self.noise((20, 5000), "f4")
        self.assertGreater(sum(total(x) != total(x[::-1]) for x in rows), 5)

    def test_sum_product_and_dot(self):
        for dtype in FLOATS:
            for n in LENGTHS:
                x, y = self.noise(n, dtype), self.noise(n, dtype)
                near_one = self.rng.uniform(0.99, 1.01, n).astype(dtype)
                self.check(reduce("sum", x), total(x), n)
                self.check(reduce("prod", near_one), fold(near_one, combine=np.multiply), n)
                self.check(record("dot", x, y), total(x, y), n)

    def test_statistics(self):
        for dtype in FLOATS:
            x = self.noise(5000, dtype)
            mean = total(x) / dtype.type(x.size)
            self.check(reduce("mean", x), mean)
            self.check(reduce("var", x), total(x - mean, x - mean) / dtype.type(x.size))
            self.check(reduce("norm", x), np.sqrt(total(x, x)))

    def test_three_levels(self):
        x = np.resize(self.noise(100_003, "f4"), 4096 * (4096 + 300) + 5)
        self.check(reduce("sum", x), total(x))

    def test_reduced_axes_are_taken_in_row_major_order(self):
        for dtype in FLOATS:
            x = self.noise((70, 3, 90), dtype)
            self.check(reduce("sum", x, (2, 0)), [total(x[:, j]) for j in range(3)])

    def test_matrix_and_vector(self):
        for dtype in FLOATS:
            a, v = self.noise((3, 4200), dtype), self.noise(4200, dtype)
            expected = [total(row, v) for row in a]
            self.check(record("matmul", a, v), expected)
            self.check(record("matmul", v, a.T), expected)

    def test_matrices(self):
        for dtype in FLOATS:
            for k in [1, 130, 4096, 3 * 4096 + 9]:
                a, b = self.noise((2, k), dtype), self.noise((k, 1 + k % 2), dtype)
                expected = sum(chains(a.T[:, :, None], b, 4096), dtype.type(0))
                self.check(record("matmul", a, b), expected, k)

    def test_sparse_rows(self):
        lengths = [0, 1, 5, 128, 129, 256, 257, 700, 2, 300, 128 * 66 + 1, 130] + [3] * 40
        for dtype in FLOATS:
            v = self.noise(9000, dtype)
            columns = [np.sort(self.rng.choice(v.size, n, replace=False)) for n in lengths]
            values = [self.noise(n, dtype) for n in lengths]
            expected = [
                total(chains(row, v[at], 128)) if row.size else dtype.type(0)
                for row, at in zip(values, columns, strict=True)
            ]
            csr = [
                np.cumsum([0, *lengths]),
                np.concatenate(columns).astype("i4"),
                np.concatenate(values),
            ]
            extents = c.c_int64(len(lengths)), c.c_int64(v.size)
            matrix = record(
                "sparse_from_csr", context, DTYPES.index(dtype), *extents, *map(pointer, csr)
            )
            self.check(record("matmul", matrix, v), expected)

    def test_no_result_is_minus_zero(self):
        for dtype in FLOATS:
            tiny = np.full((128, 128), np.finfo(dtype).tiny, dtype)
            zero = dtype.type(0)
            self.check(reduce("sum", -tiny * zero), zero)
            self.check(reduce("sum", np.array(-zero)), zero)
            self.check(record("dot", tiny[0], -tiny[0]), zero)
            self.check(record("matmul", tiny[:2], -tiny), tiny[:2] * zero)


if __name__ == "__main__":
    unittest.main()
