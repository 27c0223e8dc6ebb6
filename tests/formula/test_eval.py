"""`beck eval` against NumPy. The argument is the tool's path."""

import gzip
import io
import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np

BECK = str(Path(sys.argv.pop(1)).resolve())
RANDOM = np.random.default_rng(1)
ARRAYS: dict[str, np.ndarray] = {
    "x": RANDOM.normal(size=(4, 5)),
    "t": RANDOM.normal(size=(3, 4, 5)).astype(np.float32),
    "v": RANDOM.normal(size=5),
    "i": np.array([2, 0, 2, 1]),
}

# NumPy reads these the same way.
SHARED = """
    x + v * 2 - -x / 3; x @ v; x.T @ x; t @ x.T; dot(v, v); dot(2, v); vdot(x, x); outer(v, i)
    (x > 0) & (x < 1) | (x == x[0, 0]); i << 2 ^ 5; ~i; i % 2; where(x > 0, x, v)
    sqrt(abs(x)); exp(t); power(abs(x), v); arctan2(x, v); maximum(x, 0); square(x)
    clip(x, -0.5, 0.5); clip(x, None, 0); floor(x * 3); less_equal(x, v); float32(x); int32(x * 9)
    sum(x); sum(x, 0); sum(t, (0, 2)); sum(x, axis=-1, keepdims=True); x.sum(1); prod(x, 0)
    min(x); max(t, 1); argmin(x); argmax(x, 1); any(x > 1, 0); all(x > -1, 1)
    mean(i); var(x, 0); std(x); norm(v); median(x, 1); median(x); quantile(x, [0.1, 0.6], 0)
    cumsum(x); cumsum(x, 1); cumprod(x, 0); sort(x); sort(x, 0); sort(x, None); argsort(x, 0)
    bincount(i); bincount(i, x[:, 0], minlength=5); flatnonzero(x > 0)
    x[1:-1, :]; x[::-1, ::2]; x[-1]; x[1, 2]; x[3:1]; x[:99, -99:]; x[3:0:-2]; x[None, :, 1]
    t[..., 1]; t[1, ..., None]; x[i]; x[:, i]; x[i, i]; x[[1, 0]]; x[x > 0]; x[:, v > 0]
    t[i, :, i]; t[:, i, i]; t[:, 1, i]; t[1, :, i]; t[:, i[:, None], i]; t[None, ..., i]; x[i > 0]
    transpose(t); transpose(t, (1, 0, 2)); reshape(x, (2, -1)); x.reshape(5, 4); ravel(t)
    broadcast_to(v, (2, 5)); expand_dims(x, 1); flip(x); flip(x, 1); roll(x, 2); roll(x, -1, 0)
    pad(x, 1); pad(x, (1, 2), 'edge'); pad(x, ((0, 1), (2, 0)), mode='reflect'); pad(v, 2, 'wrap')
    pad(v, 1, constant_values=7); concatenate((x, x), 1); stack([v, v * 2], axis=1); diagonal(x)
    take(x, i); take(x, i, 1); take(v, i * 4, mode='wrap'); take_along_axis(x, i[:, None], 1)
    zeros((2, 3)); ones(3, int32); full((2,), 7); zeros_like(t); full_like(i, 3); linspace(-1, 2, 7)
    eye(3); eye(2, 3); arange(5); arange(9, 2, -3); arange(0, 1, 0.25); arange(3, 3)
    linspace(1, 2, 1); array([[1, 2], [3, 4]]); array([1, 2.5]); array([v, v]); x.astype(float32)
    array(x.shape); x.size * x.ndim + len(x) + x.shape[1]; zeros(x.shape, t.dtype); pi * e
"""

DIFFERENT = {
    "x > 0 && v > 0 || !i[1]": "ones((4, 5), bool)",
    "x > 0 ? x : v < 0 ? 1 : 2": "where(x > 0, x, where(v < 0, 1, 2))",
    "(i - 3) / 2": "array([0, -1, 0, -1])",
    "x % 0.5": "fmod(x, 0.5)",
    "a = x * 2; b = a + 1; a * b;": "x * 2 * (x * 2 + 1)",
    "f32(i) / 4": "float32(i) / 4",
    "cummax(v)": "maximum.accumulate(v)",
    "sort(v, descending=true)": "sort(v)[::-1]",
    "bitcast(x, u64)": "x.view(uint64)",
    "scatter_add(zeros(3), i, x[:, 0])": "bincount(i, x[:, 0])",
    "scatter(zeros(3), i, x[:, 0])": "x[[1, 3, 2], 0]",
    "take(v, i * 3, mode='fill', fill_value=9)": "array([9, v[0], 9, v[3]])",
    "sort(permutation(1, 2, 6))": "array([range(6)] * 2)",
    "u = uniform(1, 4, 999, f32); [min(u) >= 0, max(u) < 1, mean(u) > 0.45]": "ones(3, bool)",
    "rint(std(normal(1, 999)))": "1.0",
    "r = randint(1, 3, 6, 99); [min(r), max(r)]": "array([3, 5])",
}

UPDATES = """
    x[1:-1, 1:-1] = 0; x[0] = v; x[::-2, 1] = x[:2, 0]; x[x > 0] = 1; x[i > 0] = v; x[i > 0] = 2
    x[:, [3, 1]] = x[:, :2]; x[[0, 1], [4, 2]] = [7, 8]; t[:, [1, 0], 2] = t[:, 2:, 0]
"""


def cases(text):
    return [case.strip() for line in text.split("\n") for case in line.split(";") if case.strip()]


def numpy_names():
    others = {"min": np.min, "max": np.max, "abs": np.abs, "norm": np.linalg.norm}
    return vars(np) | others | {name: array.copy() for name, array in ARRAYS.items()}


class InFolder(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        for name, array in ARRAYS.items():
            np.save(self.folder / f"{name}.npy", array)

    def run_eval(self, *words, status=0, device="ref", stdin=b""):
        command = [BECK, "eval", *words, "--device", device]
        done = subprocess.run(
            command, cwd=self.folder, input=stdin, capture_output=True, check=False
        )
        self.assertEqual(done.returncode, status, done.stderr.decode())
        return (done.stderr if status else done.stdout).decode()


class Language(InFolder):
    def check(self, formula, expected):
        with self.subTest(formula):
            self.run_eval(formula, *(f"{name}={name}.npy" for name in ARRAYS), "-o", "out.npy")
            actual, expected = np.load(self.folder / "out.npy"), np.asarray(expected)
            self.assertEqual((actual.dtype, actual.shape), (expected.dtype, expected.shape))
            tolerance = 1e-5 if expected.dtype == np.float32 else 1e-13
            np.testing.assert_allclose(actual, expected, rtol=tolerance, atol=tolerance)

    def test_what_numpy_writes_the_same_way(self):
        for formula in cases(SHARED):
            self.check(formula, eval(formula, numpy_names()))

    def test_what_numpy_writes_differently(self):
        for formula, in_numpy in DIFFERENT.items():
            self.check(formula, eval(in_numpy, numpy_names()))

    def test_assignment_to_subscripts(self):
        for formula in cases(UPDATES):
            names = numpy_names()
            exec(formula, names)
            self.check(formula, names[formula[0]])


class CommandLine(InFolder):
    def test_printing(self):
        for formula, text in {
            "1 + 2": "3\n",
            "-0.1": "-0.1\n",
            "f32(0.1)": "0.1\n",
            "[0.1 + 0.2, -inf, -nan, -0.0]": "0.30000000000000004\n-inf\nnan\n-0\n",
            "u64(0) - 1": "18446744073709551615\n",
            "eye(2) > 0": "1 0\n0 1\n",
            "reshape(arange(4), 2, 1, 2)": "0 1\n\n2 3\n",
            "zeros(2, 0)": "",
        }.items():
            self.assertEqual(self.run_eval(formula), text)

    def test_printed_numbers_read_back_exactly(self):
        printed = self.run_eval("-x", "x=x.npy")
        np.testing.assert_array_equal(np.loadtxt(io.StringIO(printed)), -ARRAYS["x"])

    def test_json_tells_of_work_done(self):
        report = json.loads(self.run_eval("sum(t * t, 1)", "t=t.npy", "--json", device="cpu"))
        self.assertEqual(list(report), ["dtype", "shape", "stats"])
        self.assertEqual((report["dtype"], report["shape"]), ("f32", [3, 5]))
        self.assertEqual(report["stats"]["launches"], {"cpu": 1})

    def test_sparse_matrix_from_a_gzipped_pipe(self):
        matrix = b"%%MatrixMarket matrix coordinate real general\n2 2 2\n1 2 3\n2 1 0.5\n"
        for formula, text in {
            "A @ [1.0, 2]": "6\n0.5\n",
            "A @ [[1.0], [2]]": "6\n0.5\n",
            "A": "0 3\n0.5 0\n",
            "A + A.T": "0 3.5\n3.5 0\n",
        }.items():
            self.assertEqual(self.run_eval(formula, "A=-", stdin=gzip.compress(matrix)), text)

    def test_an_input_may_be_the_output(self):
        self.assertEqual(self.run_eval("x * 2", "x=x.npy", "-o", "x.npy"), "")
        np.testing.assert_array_equal(np.load(self.folder / "x.npy"), ARRAYS["x"] * 2)

    def test_bad_usage_or_input_is_status_2(self):
        for words, message in [
            (["x +* 2", "x=x.npy"], "beck: formula, column 4: expected a value before '*'\n"),
            (["x + i", "x=x.npy", "i=i.npy"], "column 3: add of f64 (4, 5), i64 (4)"),
            (["x + y", "x=x.npy"], "column 5: unknown name 'y'"),
            (["x", "x=missing.npy"], "missing.npy"),
            (["x", "+", "1"], "expected name=FILE, not '+'"),
            (["x", "x=x.npy", "x=v.npy"], "'x' is given two values"),
            (["1", "2x=x.npy"], "'2x' is no name"),
            (["1", "-o", "out.xyz"], "out.xyz"),
            (["(" * 50000], "nested more than 128 deep"),
        ]:
            self.assertIn(message, self.run_eval(*words, status=2))

    def test_a_failed_computation_is_status_1_and_spares_the_output(self):
        for output in ([], ["--json"], ["-o", "x.npy"]):
            message = self.run_eval("v[i * 3]", "v=v.npy", "i=i.npy", *output, status=1)
            self.assertIn("column 2", message)
        np.testing.assert_array_equal(np.load(self.folder / "x.npy"), ARRAYS["x"])


if __name__ == "__main__":
    unittest.main()
