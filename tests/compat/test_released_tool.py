"""Command lines and formulas from the manual of 0.1.0, and files as that version wrote them."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

BECK = sys.argv.pop(1)
FILES = Path(__file__).parent / "files"
(JOURNAL,) = FILES.glob("*.journal")
PROCESSOR = r"Intel\(R\) Xeon\(R\) Processor (@ )?2\.00GHz"

# Over x = [[0, 1, 2], [3, 4, 250]] in f64, and the same as i in i32.
FORMULAS = {
    "sum(arange(101))": "5050",
    "1 + 2 * 3 << 1 | 1 ^ 0x10 & 48 /* in C's order */": "31",
    "(-i[1] / 2)": "-1 -2 -125",
    "(-i[1] % 2)": "-1 0 0",
    "i[0] > 0 && !(i[0] == 2) || false ? ~i[0] : 7": "7 -2 7",
    "u = x[0]; u[1:-1] = (u[:-2] + u[2:]) * 4 # in place": "0 8 2",
    "x[..., None][1, ::-2, 0]": "250 3",
    "x[[1, 0], [0, 2]]": "3 2",
    "x[x > 3]": "4 250",
    "x.T.shape[0]": "3",
    "x.size": "6",
    "x.ndim": "2",
    "len(x)": "2",
    "size(x, 1)": "3",
    "x.sum(0)[1]": "5",
    "ravel(x @ [1, 1, 0])": "1 7",
    "dot(x[0], x[0])": "5",
    "vdot(x[0], x[1])": "504",
    "diagonal(outer(x[0], x[0]))": "0 1 4",
    "round(2.5)": "3",
    "rint(2.5)": "2",
    "remainder(5.0, 3)": "-1",
    "pow(2, 10)": "1024",
    "power(4, 0.5)": "2",
    "where(true, 1, 2)": "1",
    "round(arctan2(1, 0) / pi * 100)": "50",
    "round(log(e))": "1",
    "isnan(nan)": "1",
    "isinf(-inf)": "1",
    "fma(2.0, 3, 4)": "10",
    "u8(x[1]) + u8(10)": "13 14 4",
    "astype(-1.9, i32)": "-1",
    "bitcast(float32(1), u32)": "1065353216",
    "sum(zeros(2, 3, f32) + ones(2, 3) + full([2, 3], 2) + eye(3)[:2])": "20",
    "sum(full_like(x, 2))": "12",
    "arange(1, 8, 3)": "1 4 7",
    "linspace(0, 1, 3)": "0 0.5 1",
    "sum(x, axis=0, keepdims=true)": "3 5 252",
    "prod(i[1])": "3000",
    "min(x)": "0",
    "argmax(x)": "5",
    "any(x)": "1",
    "all(x)": "0",
    "mean(x[0])": "1",
    "var([1, 3])": "1",
    "std([1, 5])": "2",
    "norm([3, 4])": "5",
    "norm([[3, 4], [5, 12]], axis=1)": "5 13",
    "cumsum(i[1])": "3 7 257",
    "cumprod([2, 3])": "2 6",
    "cummax([2, 1])": "2 2",
    "median(x[1])": "4",
    "quantile(x[0], 0.25)": "0.5",
    "sort([2, 3, 1], descending=true)": "3 2 1",
    "argsort([2, 3, 1])": "2 0 1",
    "bincount([1, 1], minlength=3)": "0 2 0",
    "clip(x[1], 4, 9)": "4 4 9",
    "square(i[0])": "0 1 4",
    "flatnonzero(x[0])": "1 2",
    "transpose(reshape(i, 3, 2))[0]": "0 2 4",
    "flip(i[0])": "2 1 0",
    "roll(i[0], 1)": "2 0 1",
    "expand_dims(i, 0).ndim": "3",
    "pad(i[0], 1, 'reflect')": "1 0 1 2 1",
    "pad([1], [1, 0], constant_values=9)": "9 1",
    "broadcast_to(7, [2])": "7 7",
    "concatenate([i[0], [9]])": "0 1 2 9",
    "stack([i[0], i[1]], 1)[2]": "2 250",
    "take(i[1], [-1, 3], mode='wrap')": "250 3",
    "take_along_axis(i, [[1], [0]], 1)": "1 3",
    "scatter(i[0], [0], [9])": "9 1 2",
    "scatter_add(i[0], [1, 1], [2, 2])": "0 5 2",
    "random_bits(0, 1, u32)": "1713891541",
    "randint(1, 0, 100, 3)": "89 71 87",
    "permutation(1, 4)": "3 1 2 0",
}
SIX = "0 1 2 3 4 250"
SPECIALS = "1.5 -0 inf nan 4.94065645841247e-324 0.1"
# A vector in Matrix Market's form is written as a column, and either shape will do.
SAVED = {
    **{
        f"{name}.npy": (name, [2, 3], SIX)
        for name in ("u8", "i32", "u32", "i64", "u64", "f32", "f64")
    },
    "bool.npy": ("bool", [2, 3], "0 1 1 1 1 1"),
    "specials.npy": ("f64", [6], SPECIALS),
    "scalar.npy": ("f32", [], "0.25"),
    "empty.npy": ("i32", [0, 3], ""),
    "cube.npy.gz": ("i64", [2, 3, 4], " ".join(map(str, range(24)))),
    "dense.mtx": ("f64", [2, 3], SIX),
    "specials.mtx": ("f64", None, SPECIALS),
    "scalar.mtx": ("f64", None, "0.25"),
    "integers.mtx.gz": ("i64", [2, 2], "-9007199254740993 1 2 3"),
    "unsigned.mtx": ("u64", [2, 2], "18446744073709551615 1 2 3"),
    "sparse.mtx": ("f64", [3, 3], "2 -1 0 -1 2 -1 0 -1 2"),
}


class Case(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.environment = os.environ | {"BECK_DEVICE": "ref"}

    def beck(self, *words, status=0, **variables):
        environment = self.environment | variables
        done = subprocess.run(
            [BECK, *words], cwd=FILES, env=environment, capture_output=True, text=True, check=False
        )
        self.assertEqual(done.returncode, status, done.stderr)
        self.messages = done.stderr
        return done.stdout

    def json(self, *words, **variables):
        return json.loads(self.beck(*words, "--json", **variables))

    def values(self, *words, **variables):
        return " ".join(self.beck("eval", *words, **variables).split())

    def host_only(self):
        """A device file under which no driver is needed."""
        path = self.folder / "host.cfg"
        path.write_text("@Host@HOST\n")
        return path

    def cpu(self):
        return next(
            device
            for device in self.json("devices", "--config", self.host_only())
            if device["id"] == "cpu"
        )


class Commands(Case):
    def test_formulas(self):
        for formula, expected in FORMULAS.items():
            with self.subTest(formula):
                self.assertEqual(self.values(formula, "x=f64.npy", "i=i32.npy"), expected)

    def test_solve(self):
        x, history = self.folder / "x.npy", self.folder / "history.csv"
        options = ["--precond", "none", "--tol", "1e-10", "--max-iter", "9", "--history", history]
        result = self.json("solve", "sparse.mtx", "-b", "b.npy", "-o", x, *options)
        self.assertEqual((result["converged"], result["iterations"]), (True, 3))
        self.assertLessEqual({"launches", "peak_bytes", "verify_failures"}, set(result["stats"]))
        self.assertEqual(history.read_text().splitlines()[:2], ["iteration,residual", "1,0.5"])
        check = "rint(x), norm(b - A @ x) / norm(b) < 1e-10"
        found = [
            self.values(part, "A=sparse.mtx", "b=b.npy", f"x={x}") for part in check.split(", ")
        ]
        self.assertEqual(found, ["1 2 3", "1"])
        self.assertIn(
            "Converged after 2 iterations", self.beck("solve", "sparse.mtx") + self.messages
        )
        self.beck("solve", "sparse.mtx", "--max-iter", "1", status=1)
        self.beck("solve", "dense.mtx", status=2)

    def test_an_array_is_updated_in_its_own_file(self):
        u = shutil.copy(FILES / "b.npy", self.folder)
        self.beck("eval", "u[1:-1] = (u[:-2] + u[2:]) / 2", f"u={u}", "-o", u)
        self.assertEqual(self.values("u", f"u={u}"), "0 2 4")

    def test_the_other_commands(self):
        self.assertIn(
            "digraph", self.beck("eval", "--graphviz", "x / sum(x)", "x=f64.npy", "--device", "cpu")
        )
        self.assertIn("heat", self.beck("bench", "--list"))
        (demo,) = self.json("demo", "--grid", "4", "--device", "ref")
        self.assertLess(demo["residual"], 1e-8)
        self.assertEqual(self.json("cache", "clear", BECK_CACHE_DIR=self.folder)["entries"], 0)
        self.assertIn(".TH", self.beck("man"))


class Files(Case):
    def test_saved_arrays_open_whole(self):
        for name, (dtype, shape, values) in SAVED.items():
            with self.subTest(name):
                facts = self.json("eval", "x", f"x={name}")
                self.assertEqual(facts["dtype"], dtype)
                self.assertIn(shape, (None, facts["shape"]))
                self.assertEqual(self.values("ravel(x)", f"x={name}"), values)

    def test_device_files_take_effect(self):
        printed = self.folder / "printed.cfg"
        word = max(re.findall(r"\w+", self.cpu()["name"]), key=len)
        printed.write_text(re.sub(PROCESSOR, word, (FILES / "printed.cfg").read_text()))
        settings = "Evergreen FP64 Paranoid=0.25 SearchTrials=2 TimingTrials=5 Watchdog=77"
        settings += " Priority=3 MemoryLimit=4M"
        for path in (FILES / "written.cfg", printed):
            lines = self.beck("devices", "--print-config", "--config", path).splitlines()
            (line,) = (line for line in lines if line.startswith("@cpu "))
            self.assertLessEqual(set(settings.split()), set(line.split()))
            self.assertIn("DisableInterpreter", lines)


class Journal(Case):
    """The file keeps its name and entries. Only its title is made that of this machine."""

    CHOICES = (
        ("sum(reshape(x, 3, 9000), 1)", 27000, "chunks GROUPS_PER_UNIT=16 TILE_BYTES=4096"),
        ("sum(reshape(x, 50, 3000), 0)", 150000, "chunks GROUPS_PER_UNIT=8 TILE_BYTES=2048"),
    )

    def setUp(self):
        super().setUp()
        self.cache = self.folder / "cache"
        self.cache.mkdir()
        self.compiler = Path(shutil.which("cc")).resolve()
        self.environment |= {
            "BECK_CACHE_DIR": self.cache,
            "BECK_CC": self.compiler,
            "BECK_DEVICE": "cpu",
            "BECK_THREADS": "2",
        }
        self.name = self.cpu()["name"]

    def install(self, name=None, units=2):
        title, entries = JOURNAL.read_text().split("\n", 1)
        title = re.sub(
            r"for .*: 2 units",
            f"for {name or self.name}, with {self.compiler}: {units} units",
            title,
        )
        (self.cache / JOURNAL.name).write_text(f"{title}\n{entries}")
        return f"{title}\n{entries}"

    def choice(self, index):
        formula, count, _ = self.CHOICES[index]
        x = self.folder / "x.npy"
        self.beck("eval", f"ones({count}, f32)", "-o", x, "--device", "ref")
        total = sum(map(float, self.values(formula, f"x={x}", BECK_LOG="plans").split()))
        self.assertEqual(total, count)
        self.assertNotIn("journal", self.messages)
        return next(iter(re.findall("is tuned: (.*)", self.messages)), None)

    def test_its_choices_stay_in_force_and_a_search_only_adds_to_it(self):
        text = self.install()
        self.assertEqual(self.choice(0), self.CHOICES[0][2])
        (result,) = self.json("tune", "sum:f32:3x9000", "--budget", "0.001")
        self.assertEqual(result["resumed"], 2)
        (journal,) = self.cache.glob("*.journal")
        self.assertTrue(journal.read_text().startswith(text))
        self.assertEqual(self.choice(1), self.CHOICES[1][2])

    def test_it_serves_its_own_device_however_the_processors_were_counted(self):
        del self.environment["BECK_THREADS"]
        self.install(units=4096)
        self.assertEqual(self.choice(0), self.CHOICES[0][2])
        self.install(name="Another processor", units=4096)
        self.assertIsNone(self.choice(0))


if __name__ == "__main__":
    unittest.main()
