"""What a formula spells as NumPy does gives NumPy's value or an error, and never another value.

The names come from NumPy itself, so a function that formulas gain is tried without being listed.
"""

import ctypes as c
import inspect
import itertools
import os
import random
import re
import unittest
import warnings

from binding import (
    BeckError,
    Handle,
    Operand,
    OracleTest,
    context,
    download,
    invoke,
    listed,
    np,
    operand,
    record,
)

TRIALS = 1000 if os.environ.get("BECK_TEST_LARGE") else 40
RANDOM = np.random.default_rng(1)
ARRAYS = {
    "v": np.array([0.5, -2.5, 3.0]),
    "w": np.array([np.nan, -np.inf, -0.0]),
    "i": np.array([2, 0, 1]),
    "j": np.array([-7, 70, 3]),
    "m": np.array([True, False, True]),
    "A": RANDOM.normal(size=(3, 3)),
    "B": RANDOM.integers(0, 3, size=(2, 3)),
    "T": RANDOM.normal(size=(3, 3, 3)),
    "s": np.array(1),
}
NUMBERS = ["0", "1", "2", "-1", "-3", "0.5", "-2.5", "inf", "None", "True", "False"]
LISTS = ["()", "(0, 1)", "(2, 1)", "[1, 0]", "[[1, 2], [0, 1]]", "(v, v)", "[A, A]", "[m, ~m]"]
WORDS = ["int32", "float64", "'wrap'", "'clip'", "'edge'", "'reflect'", "'constant'", "'fro'"]
ARGUMENTS = [*ARRAYS, *NUMBERS, *LISTS, *WORDS]
SUBSCRIPTS = [*ARRAYS, *NUMBERS, *LISTS, ":", "1:", "::-2", "...", "A > 0", "(1,)", "(None, i)"]

# Spellings of C and OpenCL, which keep their meaning there.
OF_C = {"round", "remainder", "sign", "fmod", "pow", "select"}
# Calls for which NumPy's value is undefined or an accident.
ACCIDENTS = [
    r"^add\((m|True|\[m, ~m\]), (m|True|\[m, ~m\])\)",  # C's sum of bools is a number
    r"\b(w|inf)\b.*int32|^(int\d+|full_like)\(.*\b(w|inf)\b|^uint",  # a cast out of range
    r"^dot\(.*\b(w|inf)\b",  # a BLAS takes 0 * nan for 0
    r"^(quantile|median)\(.*\b(w|inf)\b",  # it interpolates from inf to NaN
    r"^power\(w, 0.5",  # some versions take a root
    r"^argsort\((\(v, v\)|\[A, A\])",  # the order of ties
    r"\(\).*ddof=-",  # the spread of no elements
    r"^broadcast_to\(.*, \w, -?\w\)",  # it takes a second extent for the flag `subok`
    r"^linspace\(.*, (int32|float64)[,)]",  # and a type for the flag `endpoint`
    r"^(var|std)\(.*None, s[,)]",  # and an array for `out`
]
NOT_COMPARED = re.compile("|".join(ACCIDENTS))

# These must have values.
VALUES = """
    norm(A, 1); norm(A, -1); norm(A, inf); norm(A, -inf); norm(A, 'fro'); norm(A, None, 0)
    norm(j, 1); norm(v, 2); norm(v, 3); norm(v, 0.5); norm(v, -2); norm(v, inf); norm(A, 3, 1, True)
    norm(T, 1, (2, 0)); norm(T, ord=inf, axis=(0, 1), keepdims=True); norm(T); norm(v[:0], 3)
    norm(j, 0); norm(A, None, 1, 0); sum(A, 0, keepdims=True); bitwise_not(j); w ** 0.5; v ** 0
    A[(0, 1)]; A[(0, 1),]; A[(0, 1), :]; A[[0, 1]]; A[()]; T[(i, 1, None)]; T[B.shape[0], B.ndim]
    A[nonzero(A > 0)]; nonzero(T > 0); nonzero(m)[0]; concatenate([A, v], None)
    dot(T[:2], T[:, :, :2]); dot(A, T); dot(v, T); dot(T, v); dot(s, A); dot(T[None], T[:, None])
    var(A, 0, ddof=1); std(A, ddof=1); sort(A, None); pad(A, 1, constant_values=(1, 2))
    pad(B, ((1, 0), (2, 1)), constant_values=((1, 2), (3, 4))); linspace(0, 1, 4, False)
    linspace(-3, 3, 5, dtype=int32); linspace(0, 1, 1, endpoint=False); left_shift(j, j)
    right_shift(j, j); j // 2; j // j[::-1]; v // 0.3; w // v; v // w; mod(j, -4); mod(v, w); j ** 3
    2 ** i; j ** i; v ** -2; 2.0 ** j; power(j, 9); floor_divide(j, i); fmod(j, 4); m ** 2
"""

NAMES = listed(c.c_char_p, [name.encode() for name in ARRAYS])
_, OPERANDS = listed(Operand, [operand(array) for array in ARRAYS.values()])
NUMPY = vars(np) | {"norm": np.linalg.norm, "min": np.min, "max": np.max, "abs": np.abs}


def in_beck(text):
    scope = invoke("enter", Handle, context)
    try:
        return download(record("formula_named", context, text.encode(), *NAMES, OPERANDS))
    finally:
        record("leave", scope, 0, None)


def in_numpy(text):
    """None where NumPy refuses, or gives a type that Beck lacks."""
    names = {name: array.copy() for name, array in ARRAYS.items()}
    *update, result = text.split("; ")
    try:
        exec("".join(update), NUMPY, names)
        value = np.asarray(eval(result, NUMPY, names))
    except Exception:
        return None
    return value if value.dtype.kind in "biuf" and value.dtype != np.float16 else None


def is_function(name):
    try:
        in_beck(f"{name}()")
    except BeckError as error:
        return "unknown function" not in str(error)
    return True


def keywords(function):
    try:
        return list(inspect.signature(function).parameters)
    except ValueError:
        return ["dtype", "axis", "step", "weights", "minlength"]


class NumpyNames(OracleTest):
    def setUp(self):
        super().setUp()
        warnings.simplefilter("ignore")
        self.compared, self.differences = 0, []

    def tearDown(self):
        if self.differences:
            self.fail("\n".join(self.differences[:: len(self.differences) // 60 + 1]))

    def compare(self, text):
        """Whether Beck has a value."""
        try:
            actual = in_beck(text)
        except BeckError:
            return False
        expected = None if NOT_COMPARED.search(text) else in_numpy(text)
        if expected is not None:
            self.compared += 1
            tolerance = 4 * np.finfo(expected.dtype).resolution if expected.dtype.kind == "f" else 0
            if actual.shape != expected.shape or not np.allclose(
                actual, expected, tolerance, tolerance, equal_nan=True
            ):
                self.differences.append(f"{text}: {actual.tolist()}, not {expected.tolist()}"[:200])
        return True

    def explore(self, name):
        """Adds arguments to calls, and keeps to those that have values as soon as some do."""
        function, starts = NUMPY[name], [[]]
        is_ufunc = isinstance(function, np.ufunc)
        named = [] if is_ufunc else [f"{key}={x}" for key in keywords(function) for x in ARGUMENTS]
        dice = random.Random(name)
        for _ in range(function.nin + 1 if is_ufunc else 5):
            additions = ARGUMENTS + dice.sample(named, min(len(named), len(ARGUMENTS)))
            calls = [[*start, x] for start in starts for x in additions]
            calls = dice.sample(calls, min(len(calls), TRIALS))
            good = [call for call in calls if self.compare(f"{name}({', '.join(call)})")]
            starts = good or [call for call in calls if "=" not in call[-1]]

    def test_values(self):
        for text in (case.strip() for case in VALUES.strip().replace("\n", ";").split(";")):
            self.assertIsNotNone(in_numpy(text), text)
            self.assertTrue(self.compare(text), text)

    def test_functions(self):
        names = [name for name, x in NUMPY.items() if callable(x) and name not in OF_C]
        names = [name for name in names if is_function(name)]
        self.assertGreater(len(names), 120)
        for name in names:
            self.explore(name)
        self.assertGreater(self.compared, 10 * TRIALS)

    def test_operators(self):
        for a, symbol, b in itertools.product(
            [*ARRAYS, "(-3)", "2.5"], ["//", "**", "@"], [*ARRAYS, "0", "3", "-2", "0.5"]
        ):
            self.compare(f"{a} {symbol} {b}")
        self.assertGreater(self.compared, 200)

    def test_subscripts(self):
        for _ in range(20 * TRIALS):
            x = self.pick("vATT")
            place = f"{x}[{', '.join(self.pick(SUBSCRIPTS) for _ in range(self.integer(1, 3)))}]"
            if self.compare(place):
                self.compare(f"{place} = {self.pick(['7', '-v', '-A', f'-{place}'])}; {x}")
        self.assertGreater(self.compared, 3 * TRIALS)


if __name__ == "__main__":
    unittest.main()
