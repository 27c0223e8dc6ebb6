"""Exchanges arrays with NumPy through DLPack. Usage: test_with_numpy.py LIBRARY"""

import sys
import unittest
import weakref

from bridge import BeckError, Context

try:
    import numpy as np
except ImportError:
    print("skipped: NumPy is not installed")
    sys.exit(77)

IS_VERSIONED = np.lib.NumpyVersion(np.__version__) >= "2.1.0"


class WithNumpy(unittest.TestCase):
    def setUp(self):
        self.beck = Context(sys.argv[1], "cpu")
        self.addCleanup(self.beck.close)

    def borrow(self, x):
        return self.beck.from_capsule(
            x.__dlpack__(max_version=(1, 0)) if IS_VERSIONED else x.__dlpack__()
        )

    def test_every_type_returns_in_the_same_memory(self):
        for dtype in ["u1", "i4", "u4", "i8", "u8", "f4", "f8"] + ["?"] * IS_VERSIONED:
            x = np.arange(6).reshape(2, 1, 3).astype(dtype)
            for array in self.borrow(x), self.beck.from_capsule(x.__dlpack__()):
                back = np.from_dlpack(array)
                self.assertEqual((back.dtype, back.shape), (x.dtype, x.shape))
                self.assertEqual(back.ctypes.data, x.ctypes.data)
                self.assertFalse(back.flags.writeable)

    def test_any_strides(self):
        x = np.arange(120.0).reshape(4, 5, 6)
        repeated = np.lib.stride_tricks.as_strided(x, (3, 4, 2), (0, 8, 8))
        views = [x.T, x.transpose(1, 2, 0), x[1:, ::2, 1:4], x[::-1, 2, ::-3], x[:, None, 2]]
        for view in [*views, repeated, x[1, 2, 3, ...], x[:, :0], x[2:3, 1:2, 4:5]]:
            result = np.from_dlpack(self.beck.formula("x * 2", self.borrow(view)))
            self.assertEqual(result.shape, view.shape)
            np.testing.assert_array_equal(result, view * 2)

    def test_memory_lasts_as_long_as_either_side_needs_it(self):
        x = np.arange(100_000, dtype="f4")
        alive, borrowed = weakref.ref(x), self.borrow(x)
        pending = self.beck.formula("x + 1", borrowed)
        del x
        borrowed.release()
        self.assertIsNotNone(alive())
        result = np.from_dlpack(pending)
        self.assertIsNone(alive())

        later = self.beck.formula("x + 1", pending)
        pending.release()
        self.assertEqual(np.from_dlpack(later)[-1], 100_001)
        np.testing.assert_array_equal(result, np.arange(1, 100_001))

    def test_an_unknown_type_is_refused_and_let_go(self):
        x = np.ones(3, "f2")
        with self.assertRaisesRegex(BeckError, "16 bits"):
            self.borrow(x)
        self.assertEqual(sys.getrefcount(x), 2)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
