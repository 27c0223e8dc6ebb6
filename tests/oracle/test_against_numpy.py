"""Promotion, views, gathers, reductions and products, on random cases, against NumPy."""

import ctypes as c
import itertools
import unittest

from binding import (
    DTYPES,
    BeckError,
    OracleTest,
    apply,
    download,
    handles,
    listed,
    np,
    operand,
    record,
    reduce,
    shape,
    subscripts,
    upload,
)

CASES = range(400)


def promoted(*dtypes):
    """NumPy's rule, except that integers never widen a float."""
    return np.result_type(*([t for t in dtypes if t.kind == "f"] or dtypes))


def arithmetic(dtype):
    return np.dtype("i4") if dtype.kind == "b" else dtype


class Promotion(OracleTest):
    def test_pairs_of_arrays(self):
        for s, t in itertools.product(DTYPES, repeat=2):
            a, b = self.array((3, 1, 5), s), self.array((4, 5), t)
            common, number = promoted(s, t), arithmetic(promoted(s, t))
            self.check(apply("sub", a, b), a.astype(number) - b.astype(number), s, t)
            self.check(apply("maximum", a, b), np.maximum(a, b).astype(common), s, t)
            self.check(apply("lt", a, b), a < b, s, t)
            self.check(apply("logical_and", a, b), np.logical_and(a, b), s, t)
            self.check(apply("select", a, a, b), np.where(a, a, b).astype(common), s, t)
            self.check(record("cast", abs(a), DTYPES.index(t)), abs(a).astype(t), s, t)

    def test_scalars(self):
        for t in DTYPES:
            a = self.array((6,), t)
            number, real = arithmetic(t), t if t.kind == "f" else np.dtype("f8")
            self.check(apply("mul", a, 9), a.astype(number) * number.type(9), t)
            self.check(apply("add", True, a), a.astype(number) + number.type(1), t)
            self.check(apply("mul", 0.1, a), a.astype(real) * real.type(0.1), t)
            self.check(apply("sqrt", a), np.sqrt(a.astype(real)), t)

    def test_broadcasting(self):
        for _ in CASES:
            whole = self.dims(most_rank=5)
            a, b = (
                self.array([self.pick([1, n]) for n in whole[self.integer(0, len(whole)) :]], "i4")
                for _ in range(2)
            )
            self.check(apply("sub", a, b), a - b, a.shape, b.shape)
            self.check(record("broadcast", a, shape(whole)), np.broadcast_to(a, whole), a.shape)

    def test_broadcasting_over_long_rows(self):
        a, b = self.array((3, 1, 700), "f8"), self.array((5, 1), "f8")
        self.check(apply("mul", a, b), a * b)


class Views(OracleTest):
    def source(self, x):
        """Either data or a pending value, which some views treat differently."""
        return self.pick([upload, lambda x: apply("maximum", x, x)])(x)

    def index(self, dims):
        def end():
            return self.pick([None, None, self.integer(-8, 8)])

        index = []
        for extent in dims[: self.integer(0, len(dims))]:
            if self.integer(0, 7) == 0:
                index.append(None)
            if extent and self.integer(0, 3) == 0:
                index.append(self.integer(-extent, extent - 1))
            else:
                index.append(slice(end(), end(), self.pick([None, None, None, 2, 3, -1, -2])))
        return tuple(index)

    def test_slices(self):
        for _ in range(2000):
            x = self.array(self.dims())
            index = self.index(x.shape)
            self.check(record("slice", x, *subscripts(index)), x[index], x.shape, index)
            dims = [self.pick([1, n, n]) for n in np.shape(x[index])]
            value = self.pick([1, self.array(dims, x.dtype), self.array(dims[1:], x.dtype)])
            expected = x.copy()
            expected[index] = value
            result = record("set_slice", x, c.byref(operand(value)), *subscripts(index))
            self.check(result, expected, x.shape, index)

    def test_rearrangements(self):
        for _ in CASES:
            x = self.array(self.dims(1, 5))
            axis, shift = self.integer(-x.ndim, x.ndim - 1), self.integer(-12, 12)
            order = self.rng.permutation(x.ndim).tolist()
            dims = [x.shape[i] for i in order] + [1] * self.integer(0, 2)
            for name, arguments, expected in [
                ("transpose", (), x.T),
                ("permute", listed(c.c_int, order), x.transpose(order)),
                ("flip", (axis,), np.flip(x, axis)),
                ("roll", (c.c_int64(shift), axis), np.roll(x, shift, axis)),
                ("expand_dims", (axis,), np.expand_dims(x, axis)),
                ("reshape", (shape(dims),), x.reshape(dims)),
                ("reshape", (shape([1, -1]),), x.reshape(1, x.size)),
            ]:
                self.check(record(name, self.source(x), *arguments), expected, name, x.shape)

    def test_diagonal(self):
        for _ in range(30):
            x = self.array(self.dims(2, 2))
            self.check(record("diagonal", x), np.diagonal(x), x.shape)

    def test_pads(self):
        def pad_axis(x, axis, widths, mode):
            """For widths beyond the extent, where NumPy's versions disagree."""
            n = x.shape[axis]
            period = [*range(n), *(range(n - 2, 0, -1) if mode == "reflect" else [])]
            return x.take(period, axis).take(range(-widths[0], n + widths[1]), axis, mode="wrap")

        for _ in CASES:
            for number, mode in enumerate(["constant", "edge", "reflect", "wrap"]):
                x = self.array(self.dims(1, 3, least_extent=int(number > 0)))
                most = [self.pick([9, max(n - 1, 0)]) for n in x.shape]
                widths = [(self.integer(0, limit), self.integer(0, limit)) for limit in most]
                if mode == "constant":
                    expected = np.pad(x, widths, constant_values=1)
                elif mode == "edge" or all(
                    max(w) < n for w, n in zip(widths, x.shape, strict=True)
                ):
                    expected = np.pad(x, widths, mode)
                else:
                    expected = x
                    for axis in range(x.ndim):
                        expected = pad_axis(expected, axis, widths[axis], mode)
                flat = listed(c.c_int64, [width for pair in widths for width in pair])
                result = record("pad", x, number, c.byref(operand(1)), *flat)
                self.check(result, expected, mode, x.shape, widths)

    def test_joins(self):
        for _ in CASES:
            dims = list(self.dims(1, 3))
            axis = self.integer(-len(dims), len(dims) - 1)
            dtypes = [self.pick(DTYPES), self.pick(DTYPES)]
            layers = [self.array(dims, self.pick(dtypes)) for _ in range(self.integer(1, 12))]
            pieces = []
            for layer in layers:
                dims[axis] = self.integer(0, 3)
                pieces.append(self.array(dims, layer.dtype))
            dtype = promoted(*(layer.dtype for layer in layers))
            for name, parts in [("stack", layers), ("concatenate", pieces)]:
                expected = getattr(np, name)(parts, axis).astype(dtype)
                self.check(record(name, axis, *handles(parts)), expected, name, dims, axis)


class Gathers(OracleTest):
    def indices(self, dims, extent):
        dtype = self.pick(DTYPES[1:6])
        margin = self.pick([0, 9])
        low = -margin if dtype.kind == "i" else 0
        return np.array(self.rng.integers(low, extent + margin, dims), dtype)

    def check_bounds(self, run, gather, x, indices):
        """`run(bounds, fill)` is Beck's and `gather(x, list)` NumPy's. `indices` is by axis."""
        pairs = [(i.astype("i8"), x.shape[axis]) for axis, i in indices.items()]
        clamped = gather(x, [np.clip(i, 0, n - 1) for i, n in pairs])
        wrapped = gather(x, [i % n for i, n in pairs])
        # Each indexed axis gains a border of False, to which every bad index is sent.
        mask = np.pad(np.ones(x.shape, bool), [(0, int(axis in indices)) for axis in range(x.ndim)])
        inside = gather(mask, [np.where((i >= 0) & (i < n), i, n) for i, n in pairs])
        fill = c.byref(operand(1))
        self.check(run(1, fill), clamped, x.shape, indices)
        self.check(run(2, fill), wrapped, x.shape, indices)
        self.check(run(3, fill), np.where(inside, clamped, x.dtype.type(1)), x.shape, indices)
        if inside.all():
            self.check(run(0, fill), clamped, x.shape, indices)
        else:
            self.assertRaisesRegex(BeckError, "out of range", download, run(0, fill))

    def check_take(self, name, dims_of_indices):
        x = self.array(self.dims(1, 3, least_extent=1))
        axis = self.integer(-x.ndim, x.ndim - 1)
        indices = self.indices(dims_of_indices(x.shape, axis % x.ndim), x.shape[axis])
        self.check_bounds(
            lambda *rule: record(name, x, indices, axis, *rule),
            lambda x, chosen: getattr(np, name)(x, chosen[0], axis),
            x,
            {axis % x.ndim: indices},
        )

    def test_take(self):
        for _ in CASES:
            self.check_take("take", lambda *_: self.dims(0, 3))

    def test_take_along_axis(self):
        def dims_of_indices(dims, axis):
            return [
                self.integer(0, 4) if i == axis or n == 1 else self.pick([1, n, n])
                for i, n in enumerate(dims)
            ]

        for _ in CASES:
            self.check_take("take_along_axis", dims_of_indices)

    def check_gather(self):
        x, joint = self.array(self.dims(1, 4, least_extent=1)), self.dims(0, 3)
        indices = [
            self.indices([self.pick([1, n]) for n in joint[self.integer(0, 1) :]], extent)
            for extent in x.shape[: self.integer(1, x.ndim)]
        ]
        self.check_bounds(
            lambda *rule: record("gather", x, *rule, *handles(indices)),
            lambda x, chosen: x[tuple(chosen)],
            x,
            dict(enumerate(indices)),
        )

    def test_gather(self):
        for _ in CASES:
            self.check_gather()


class Reductions(OracleTest):
    def axes(self, x):
        return tuple(self.rng.permutation(x.ndim)[: self.integer(0, x.ndim)].tolist())

    def test_exact_reductions(self):
        for _ in CASES:
            x = self.array(self.dims())
            axes, keep = self.pick([None, self.axes(x), self.axes(x)]), self.pick([False, True])
            small = np.array(np.sign(x + 0), x.dtype)
            for name in ["sum", "prod", "min", "max", "any", "all"]:
                values = small if name == "prod" and x.dtype.kind == "f" else x
                result = reduce(name, values, axes, keep)
                try:
                    expected = getattr(np, name)(values, axes, keepdims=keep)
                except ValueError:
                    self.assertRaisesRegex(BeckError, "no elements", download, result)
                else:
                    self.check(result, expected, name, x.shape, axes)

    def test_arg_extremes(self):
        for _ in range(1000):
            dims, dtype = self.dims(least_extent=1), self.pick(DTYPES + DTYPES[-2:])
            if dtype.kind == "f":
                tiny = np.finfo(dtype).tiny / 4
                values = [0.0, -0.0, tiny, -tiny, 1.5, -1.5, np.inf, -np.inf, np.nan, -np.nan]
            elif dtype.kind == "b":
                values = [False, True]
            else:
                values = [0, 1, np.iinfo(dtype).min, np.iinfo(dtype).max]
            palette = np.array([self.pick(values) for _ in range(3)], dtype)
            x = np.array(self.rng.choice(palette, dims))
            axes = sorted(self.axes(x))
            rows = np.moveaxis(x, axes, range(x.ndim - len(axes), x.ndim))
            rows = rows.reshape(*rows.shape[: x.ndim - len(axes)], -1)
            for name in ["argmin", "argmax"]:
                self.check(reduce(name, x, axes), getattr(np, name)(rows, -1), name, x, axes)

    def test_statistics(self):
        for _ in CASES:
            x = self.array(self.dims(least_extent=1))
            axes = self.axes(x)
            wide = x.astype("f8")
            for name, expected in [
                ("mean", wide.mean(axes)),
                ("var", wide.var(axes)),
                ("norm", np.sqrt(np.sum(wide * wide, axes))),
            ]:
                actual = download(reduce(name, x, axes))
                self.assertEqual(actual.dtype, x.dtype if x.dtype.kind == "f" else "f8")
                self.assertEqual(actual.shape, expected.shape)
                np.testing.assert_allclose(actual, expected, 16 * np.finfo(actual.dtype).eps)


class Products(OracleTest):
    def check_product(self, name, a, b, model):
        dtype = arithmetic(promoted(a.dtype, b.dtype))
        expected = np.array(model(a.astype(dtype), b.astype(dtype)) + dtype.type(0), dtype)
        self.check(record(name, a, b), expected, a.shape, b.shape)

    def test_dot(self):
        for _ in CASES:
            dims = self.dims()
            self.check_product("dot", self.array(dims), self.array(dims), np.vdot)

    def test_matmul(self):
        for _ in CASES:
            m, k, n = self.dims(3, 3)
            batch = self.pick([self.dims(0, 2), (2, 1, 2, 1, 3, 2)])
            left, right = (
                [self.pick([1, extent]) for extent in batch[self.pick([0, 0, 1, 6]) :]]
                for _ in range(2)
            )
            a = self.array(self.pick([[k], [*left, m, k], [*left, m, k]]))
            b = self.array(self.pick([[k], [*right, k, n], [*right, k, n]]))
            self.check_product("matmul", a, b, np.matmul)


if __name__ == "__main__":
    unittest.main()
