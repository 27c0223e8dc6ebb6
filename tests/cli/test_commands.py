"""The tool as a user runs it: output, files and exit status."""

import contextlib
import json
import os
import pty
import re
import subprocess
import sys
import tempfile
import unittest
import zipfile
from pathlib import Path
from unittest import mock
from xml.etree import ElementTree

BECK = sys.argv.pop(1)
COMPARE = Path(__file__).resolve().parents[2] / "bench" / "compare.py"
SPARSE = "%%MatrixMarket matrix coordinate real general\n"
DENSE = "%%MatrixMarket matrix array real general\n"
FILES = {
    "a.mtx": SPARSE + "3 3 5\n1 1 4\n1 2 1\n2 1 1\n2 2 3\n3 3 2\n",
    "b.mtx": DENSE + "3 1\n6\n7\n6\n",
    "sparse_b.mtx": SPARSE + "3 1 1\n3 1 6\n",
    "wide.mtx": SPARSE + "2 3 1\n1 1 1\n",
    "lopsided.mtx": SPARSE + "2 2 3\n1 1 2\n2 2 2\n2 1 1\n",
    "penalty.mtx": SPARSE.replace("general", "symmetric")
    + "4 4 7\n1 1 1e30\n2 1 -1\n2 2 2\n3 2 -1\n3 3 2\n4 3 -1\n4 4 1e30\n",
    "held.mtx": DENSE + "4 1\n1e30\n0\n0\n4e30\n",
    "nan.mtx": SPARSE + "1 1 1\n1 1 nan\n",
    "negative.mtx": DENSE + "1 1\n-1\n",
    "typo.mtx": SPARSE + "1 1 1\n1 1 l.5\n",
}
GPU_RESULTS = r"""<!-- gpu results -->
| workload | Beck | fastest peer | ratio |
| --- | --- | --- | --- |
| copy | 1 ms | 1 ms | 1.00 |
| heat/step | 1 ms | 3.25 ms | 3.25 |
| sort | failed | 1 ms | - |

- cuda:0: Card \<1\>
<!-- end of gpu results -->
"""


class CommandTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        for name, text in FILES.items():
            (self.folder / name).write_text(text)

    def run_program(self, words, status=0, text=""):
        done = subprocess.run(
            words,
            cwd=self.folder,
            env=os.environ | {"BECK_DEVICE": "ref"},
            input=text,
            capture_output=True,
            text=True,
            timeout=600,
            check=False,
        )
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def beck(self, line, status=0, text=""):
        return self.run_program([BECK, *line.split()], status, text)

    def json(self, line, status=0, text=""):
        return json.loads(self.beck(line + " --json", status, text).stdout)

    def assert_fails(self, line, status, words):
        with self.subTest(line):
            done = self.beck(line, status)
            self.assertIn(words, done.stderr)
            self.assertEqual(done.stdout, "")
            self.assertIn(words, self.json(line, status)["error"])


class Usage(CommandTest):
    def test_mistakes_are_named(self):
        self.assert_fails("slove a.mtx", 2, "did you mean 'solve'")
        self.assert_fails("solve", 2, "needs A")
        self.assert_fails("solve a.mtx b.mtx", 2, "did not expect 'b.mtx'")
        self.assert_fails("solve a.mtx --max-iters 3", 2, "did you mean '--max-iter'")
        self.assert_fails("solve a.mtx --tol -1", 2, "--tol takes a number")
        self.assert_fails("solve a.mtx --precond ilu", 2, "none|jacobi")
        self.assert_fails("solve a.mtx --device cuda:99", 2, "cuda:99")
        self.assert_fails("bench nbdy", 2, "did you mean 'nbody'")
        self.assert_fails("demo --grid 0", 2, "--grid")
        self.assert_fails("solve a.mtx --precond jacoby", 2, "did you mean 'jacobi'")
        self.assert_fails("solve a.mtx --device cpuu", 2, "did you mean 'cpu'")
        self.assert_fails("cache claer", 2, "did you mean 'clear'")
        self.assert_fails("devices --profile", 2, "no option '--profile'")

    def test_help(self):
        self.assertIn("solve", self.beck("--help").stdout)
        self.assertIn("--precond none|jacobi", self.beck("solve --help").stdout)
        commands = re.findall(r"^  ([a-z]+) ", self.beck("--help").stdout, re.MULTILINE)
        self.assertIn("doctor", commands)
        for command in commands:
            usage, summary, details, *_, options = self.beck(f"help {command}").stdout.split("\n\n")
            self.assertIn(f"beck {command}", usage)
            self.assertTrue(summary and details and "--json" in options)

    def test_devices(self):
        devices = self.json("devices")
        self.assertIn("ref", [device["id"] for device in devices if device["enabled"]])
        for device in devices:
            self.assertEqual(set(device), {"id", "backend", "name", "vendor", "enabled", "reason"})
            self.assertTrue(device["enabled"] or device["reason"])

    def test_device_file(self):
        (self.folder / "all.cfg").write_text(self.beck("devices --print-config").stdout)
        self.assertEqual(self.beck("devices --config all.cfg").stdout, self.beck("devices").stdout)

        (self.folder / "cpu.cfg").write_text("@c@HOST\n@c Images MemoryLimit=2G DisableInterpreter")
        self.assertIn("MemoryLimit=2G", self.beck("devices --config cpu.cfg").stdout)
        devices = self.json("devices --config cpu.cfg")
        self.assertEqual([device["id"] for device in devices if device["enabled"]], ["cpu"])

        (self.folder / "bad.cfg").write_text("@c@HOST\n@c Imagse")
        self.assertIn("bad.cfg:2: unknown word", self.beck("devices --config bad.cfg", 2).stderr)


class Insight(CommandTest):
    def test_profile(self):
        done = self.beck("eval a*a a=b.mtx --profile --json")
        self.assertEqual(json.loads(done.stdout)["stats"]["launches"], {"ref": 1})
        self.assertRegex(done.stderr, r"ref +kernel +mul +1 +[\d.]+ +[\d.]+ +72 ")

    def test_explain(self):
        line = "eval a/sum(a,0) a=b.mtx --device cpu"
        result = self.json(line + " --explain")
        self.assertIn("div(a1", result["explanation"])
        self.assertEqual(result["stats"]["launches"], {})
        self.assertIn("digraph", self.beck(line + " --graphviz").stdout)
        self.assert_fails(line + " --explain -o x.npy", 2, "nothing for -o")

    def test_history_as_a_table(self):
        result = self.json("solve a.mtx -b b.mtx --precond none --history h.csv")
        heading, *rows = [line.split(",") for line in (self.folder / "h.csv").read_text().split()]
        self.assertEqual(heading, ["iteration", "residual"])
        self.assertEqual([int(row[0]) for row in rows], [1, 2, 3])
        first = self.json("solve a.mtx -b b.mtx --precond none --max-iter 1", 1)
        self.assertAlmostEqual(float(rows[0][1]), first["residual"])
        plain = self.json("solve a.mtx -b b.mtx --precond none")
        self.assertEqual(result["residual"], plain["residual"])

    def test_history_as_a_plot(self):
        for options, status, count in ("--max-iter 0", 1, 1), ("--tol 0 --max-iter 2", 1, 3):
            self.beck(f"solve a.mtx --precond none --history h.svg {options}", status)
            curve = ElementTree.parse(self.folder / "h.svg").find("{*}polyline")
            points = [point.split(",") for point in curve.get("points").split()]
            self.assertEqual(len(points), count)
            self.assertTrue(all(0 < float(x) < 720 and 0 < float(y) < 440 for x, y in points))

    def test_history_refusals(self):
        self.assert_fails("solve a.mtx --history h.png", 2, ".csv or .svg")
        self.assert_fails("solve a.mtx --history no/h.csv", 2, "cannot write no/h.csv")
        (self.folder / "h.csv").write_text("old")
        self.assert_fails("solve typo.mtx --history h.csv", 2, "typo.mtx")
        self.assertEqual((self.folder / "h.csv").read_text(), "old")


class Solve(CommandTest):
    def solution(self):
        lines = (self.folder / "x.mtx").read_text().splitlines()
        return [round(float(line), 9) for line in lines[2:]]

    def test_solves_and_reports(self):
        report = self.json("solve a.mtx -b b.mtx -o x.mtx --precond none")
        self.assertEqual(self.solution(), [1, 2, 3])
        self.assertEqual(set(report), {"iterations", "converged", "residual", "stats"})
        self.assertEqual((report["iterations"], report["converged"]), (3, True))
        self.assertEqual(list(report["stats"].pop("launches")), ["ref"])
        counters = "kernels_compiled bytes_to_device bytes_from_device peak_bytes fallbacks"
        self.assertEqual(list(report["stats"]), [*counters.split(), "verify_failures"])

    def test_reads_a_pipe_and_a_sparse_right_side(self):
        done = self.beck("solve - -b sparse_b.mtx -o x.mtx", text=FILES["a.mtx"])
        self.assertEqual(self.solution(), [0, 0, 3])
        self.assertIn("Converged after 1 iteration:", done.stdout)
        self.assertEqual(done.stderr, "")

    def test_writes_x_when_not_converged(self):
        report = self.json("solve a.mtx --precond none --max-iter 1 -o x.mtx", 1)
        self.assertEqual((report["iterations"], report["converged"]), (1, False))
        self.assertEqual(self.solution(), [round(3 / 11, 9)] * 3)
        self.assertAlmostEqual(report["residual"], (42 / 3) ** 0.5 / 11)

    def test_a_penalty_hides_no_rows(self):
        self.beck("solve penalty.mtx -b held.mtx -o x.mtx")
        self.assertEqual(self.solution(), [1, 2, 3, 4])
        done = self.beck("solve penalty.mtx -b held.mtx --max-iter 1", 1)
        self.assertIn("hide others", done.stderr)

    def test_refusals_leave_the_output_alone(self):
        (self.folder / "x.npy").write_text("old")
        self.assert_fails("solve wide.mtx -o x.npy", 2, "not square")
        self.assert_fails("solve lopsided.mtx -o x.npy", 2, "not symmetric")
        self.assert_fails("solve nan.mtx -o x.npy", 2, "NaN")
        self.assert_fails("solve negative.mtx -o x.npy", 1, "not positive definite")
        self.assert_fails("solve typo.mtx -o x.npy", 2, "typo.mtx:3: the value 'l.5'")
        self.assert_fails("solve a.mtx -b absent.npy -o x.npy", 2, "absent.npy")
        self.assert_fails("solve a.mtx -o x.xlsx", 2, "must end in")
        self.assertEqual((self.folder / "x.npy").read_text(), "old")

    def test_shows_progress_on_a_terminal(self):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        words = [BECK, "solve", "a.mtx", "--device", "ref", "--json"]
        output = subprocess.check_output(words, cwd=self.folder, stderr=theirs, timeout=60)
        os.close(theirs)
        shown = b""
        with contextlib.suppress(OSError):
            while more := os.read(ours, 4096):
                shown += more
        self.assertIn(b"iteration 1, residual", shown)
        self.assertTrue(shown.endswith(b"\r\x1b[K"))
        self.assertTrue(json.loads(output)["converged"])


class Files(CommandTest):
    def test_the_residual_of_a_saved_solution_is_small(self):
        self.beck("eval arange(3.0)+1 -o b.npy")
        for x, b in (
            ("x.mtx", "b.npy"),
            ("x.csv", "b.npy"),
            ("x.npy", "b.mtx"),
            ("x.txt", "sparse_b.mtx"),
        ):
            self.beck(f"solve a.mtx -b {b} -o {x}")
            done = self.beck(f"eval norm(b-A@x)/norm(b) A=a.mtx b={b} x={x}")
            self.assertLess(float(done.stdout), 1e-14)

    def test_tables_and_members(self):
        (self.folder / "one.csv").write_text("4\n")
        self.beck("solve one.csv -o x.csv")
        self.assertEqual((self.folder / "x.csv").read_text(), "0.25\n")
        with zipfile.ZipFile(self.folder / "all.zip", "w") as archive:
            archive.writestr("A.csv", "a;b\r\n2,5;0\r\n0;4\r\n")
            archive.writestr("b.txt", "5\n2\n")
        self.assert_fails("solve all.zip", 2, "A.csv, b.txt")
        self.beck("solve all.zip/A.csv -b all.zip/b.txt -o x.csv")
        self.assertEqual((self.folder / "x.csv").read_text(), "2.0\n0.5\n")

    def test_an_input_is_never_overwritten(self):
        (self.folder / "soft.mtx").symlink_to("a.mtx")
        (self.folder / "hard.csv").hardlink_to(self.folder / "a.mtx")
        (self.folder / "here").symlink_to(".")
        with zipfile.ZipFile(self.folder / "zip.npy", "w") as archive:
            archive.writestr("a.mtx", FILES["a.mtx"])
        (self.folder / "cfg.txt").write_text("@c@HOST")
        before = {path: path.read_bytes() for path in self.folder.iterdir() if path.is_file()}
        for line in (
            "solve a.mtx -o a.mtx",
            f"solve a.mtx -o {self.folder}/here/./a.mtx",
            "solve a.mtx -o soft.mtx",
            "solve soft.mtx -o hard.csv",
            "solve a.mtx --history hard.csv",
            "solve a.mtx -b b.mtx -o b.mtx",
            "solve zip.npy/a.mtx -o zip.npy",
            "solve a.mtx --config cfg.txt -o cfg.txt",
            "eval A@b A=a.mtx b=b.mtx -o soft.mtx",
            "eval A A=zip.npy/a.mtx -o zip.npy",
        ):
            self.assert_fails(line, 2, "would overwrite the input")
        done = self.run_program(["sh", "-c", '"$0" solve - -o a.mtx < a.mtx', BECK], 2)
        self.assertIn("would overwrite the input", done.stderr)
        self.assertEqual(before, {path: path.read_bytes() for path in before})

    def test_two_outputs_are_two_files(self):
        (self.folder / "link.csv").symlink_to("x.csv")
        for history in "./x.csv", "link.csv":
            self.assert_fails(f"solve a.mtx -o x.csv --history {history}", 2, "are the same file")
        self.assertFalse((self.folder / "x.csv").exists())

    def test_the_trace_is_an_output(self):
        (self.folder / "soft.json").symlink_to("a.mtx")
        (self.folder / "cfg.txt").write_text("@c@HOST")
        with zipfile.ZipFile(self.folder / "a.zip", "w") as archive:
            archive.writestr("a.mtx", FILES["a.mtx"])
        before = {path: path.read_bytes() for path in self.folder.iterdir()}
        for trace, line in (
            ("a.mtx", "solve a.mtx"),
            ("a.mtx", "solve a.mtx --mpi"),
            ("a.mtx", "solve - < a.mtx"),
            ("soft.json", "solve a.mtx"),
            ("a.zip", "solve a.zip/a.mtx"),
            ("b.mtx", "solve a.mtx --rhs=b.mtx"),
            ("b.mtx", "solve a.mtx >> b.mtx"),
            ("./x.npy", "solve a.mtx -o x.npy"),
            ("h.csv", "solve a.mtx --history h.csv"),
            ("b.mtx", "eval 2*b b=b.mtx"),
            ("cfg.txt", "devices --config cfg.txt"),
        ):
            done = self.run_program(["sh", "-c", f'BECK_TRACE={trace} "$0" {line}', BECK], 2)
            self.assertIn(f"the trace {trace} would overwrite", done.stderr)
        self.assertEqual(before, {path: path.read_bytes() for path in self.folder.iterdir()})
        self.run_program(["env", "BECK_TRACE=t.json", BECK, "solve", "a.mtx", "-o", "x.npy"])
        self.assertTrue(json.loads((self.folder / "t.json").read_text()))

    def test_an_operand_may_be_updated_in_place(self):
        self.beck("eval 2*b b=b.mtx -o b.mtx")
        self.assertEqual(self.beck("eval b b=b.mtx").stdout, "12\n14\n12\n")

    def test_a_device_file_as_editors_save_it(self):
        text = "# The processor alone\n@c@HOST\n\nSome prose.\n\n@c MemoryLimit=2G\n"
        for end, encoding in ("\r", "utf-8"), ("\r\n", "utf-8-sig"), ("\r\n", "utf-16"):
            path = self.folder / "cpu.cfg"
            path.write_text(text, encoding, newline=end)
            self.assertIn("MemoryLimit=2G", self.beck("devices --config cpu.cfg").stdout)
            path.write_text(text + "Imagse", encoding, newline=end)
            self.assertIn(
                "cpu.cfg:7: unknown word", self.beck("devices --config cpu.cfg", 2).stderr
            )


class Measurements(CommandTest):
    def test_demo_covers_every_device(self):
        rows = self.json("demo --grid 24")
        self.assertEqual(len({(row["hash"], row["iterations"]) for row in rows}), 1)
        whole = {d["id"] for d in self.json("devices") if d["enabled"] and not d["reason"]}
        self.assertLessEqual(whole, {row["device"] for row in rows})
        self.assertIn(rows[0]["hash"], self.beck("demo --grid 24 --device ref").stdout)

    def test_bench_runs_the_named_workloads(self):
        rows = self.json("bench pi heat --seconds 0")
        self.assertEqual([row["workload"] for row in rows], ["pi", "heat"])
        for row in rows:
            self.assertGreater(min(row[key] for key in ("seconds", "launches", "peak_bytes")), 0)
            self.assertEqual(row["warm_plans"], 0)
        self.assertIn(rows[0]["hash"], self.beck("bench pi --seconds 0").stdout)

    def test_compare_times_a_peer_and_reports_a_missing_one(self):
        options = "--device ref --peers numpy,cupy --seconds 0 --jobs 4 --json all.json"
        done = self.run_program([sys.executable, COMPARE, "--beck", BECK, *options.split()])
        self.assertIn("cupy: missing", done.stdout)
        (comparison,) = json.loads((self.folder / "all.json").read_text())
        if "missing" in comparison["peers"][0]:
            self.skipTest("needs NumPy and SciPy")
        self.assertEqual(len(comparison["beck"]), len(self.json("bench --list")))
        for row in comparison["beck"]:
            if row["workload"] in ("record", "tiny-plan", "fma-f32", "fma-f64"):
                continue
            self.assertAlmostEqual(row["ratio"], row["fastest_peer"]["seconds"] / row["seconds"])

    def compare(self, options, status=0):
        return self.run_program([sys.executable, COMPARE, "--beck", BECK, *options.split()], status)

    def test_compare_publishes_a_loss_and_notices_other_bits(self):
        self.compare("scan --device ref,cpu --size tiny --peers none --seconds 0 --json all.json")
        (results,) = json.loads((self.folder / "all.json").read_text())
        first, second = results["beck"]
        rival = {"workload": "scan", "form": "<a|b>", "seconds": first["seconds"] / 4}
        results["peers"] = [{"name": "jax", "version": "1", "results": [rival]}]
        second["hash"] = "0"
        (self.folder / "all.json").write_text(json.dumps([results]))
        page = self.folder / "performance.md"
        stale = "<!-- cpu results -->\nstale\n<!-- end of cpu results -->\n"
        page.write_text(f"top\n{GPU_RESULTS}{stale}foot\n")

        done = self.compare("--read all.json --publish .", 1)
        self.assertIn("scan returned other bits on cpu", done.stderr)
        self.assertRegex(page.read_text(), r"(?s)^top\n.*\| 0.25 \| 0.85 missed \|.*\nfoot\n$")
        self.assertIn(r"jax: \<a\|b\>", page.read_text())
        self.assertNotIn("stale", page.read_text())
        self.assertIn(GPU_RESULTS, page.read_text())
        chart = page.with_suffix(".svg").read_text()
        for text in (">0.25x<", ">cuda:0: Card &lt;1&gt;<", ">3.25x<", ">failed<"):
            self.assertIn(text, chart)
        self.assertNotIn(">copy<", chart)

    def test_compare_judges_shares_of_copy_and_first_runs(self):
        self.compare("heat heat-3d --device ref --peers none --seconds 0 --json all.json")
        (results,) = json.loads((self.folder / "all.json").read_text())
        self.assertEqual([r["workload"] for r in results["beck"]], ["copy", "heat", "heat-3d"])
        jax = []
        for record, share, first in zip(results["beck"], (1, 1.5, 1.5), (1, 2, 0.5), strict=True):
            record.update(seconds=record["work"] / share, first_seconds=1)
            jax.append(record | {"form": "jit", "first_seconds": first})
        results["peers"] = [{"name": "jax", "version": "1", "results": jax}]
        (self.folder / "all.json").write_text(json.dumps([results]))
        shown = self.compare("--read all.json").stdout
        self.assertRegex(shown, r"heat/step .* 180% of copy missed +150% memory")
        self.assertRegex(shown, r"heat-3d/step .* 100% of copy met +150% memory")
        self.assertRegex(shown, r"heat .* 1 s +2 s +2.00 met")
        self.assertRegex(shown, r"heat-3d .* 1 s +500 ms +0.50 missed")

    def test_compare_runs_the_peers_once_for_all_spellings(self):
        self.compare("lbm-2d-stacked lbm-2d-slices --device ref --peers numpy --seconds 0 --json a")
        (results,) = json.loads((self.folder / "a").read_text())
        (peer,) = results["peers"]
        if "missing" in peer:
            self.skipTest("needs NumPy and SciPy")
        (rival,) = peer["results"]
        self.assertEqual(len(results["beck"]), 2)
        for record in results["beck"]:
            self.assertEqual(record["ratio"], rival["seconds"] / record["seconds"])

    def test_compare_runs_a_peer_only_where_it_has_a_form(self):
        self.compare("pi mandelbrot --device ref --peers c --seconds 0 --json all.json")
        (results,) = json.loads((self.folder / "all.json").read_text())
        (peer,) = results["peers"]
        if "missing" in peer:
            self.skipTest("needs NumPy and cc")
        self.assertEqual([record["workload"] for record in peer["results"]], ["mandelbrot"])
        self.assertNotIn("error", peer["results"][0])

    def test_compare_takes_the_fastest_round(self):
        self.compare("triad --device ref --peers numpy --seconds 0 --rounds 3 --json all.json")
        (results,) = json.loads((self.folder / "all.json").read_text())
        (beck,), (peer,) = results["beck"], results["peers"]
        if "missing" in peer:
            self.skipTest("needs NumPy and SciPy")
        rounds = [record["seconds"] for record in peer["results"]]
        self.assertEqual(len(rounds), 3)
        self.assertEqual(beck["ratio"], min(rounds) / beck["seconds"])

    def test_bench_takes_a_round_for_each_request(self):
        words = [BECK, "bench", "triad", "--device", "ref", "--seconds", "0", "--paced"]
        output = subprocess.check_output(words, input="\n\n\nagain\nagain\nagainst\n", text=True)
        self.assertEqual(output.splitlines().count("paused"), 6)

    def test_compare_outlives_a_peer_that_hangs(self):
        python = self.folder / "python"
        python.write_text("#!/bin/sh\nexec sleep 600\n")
        python.chmod(0o700)
        done = self.compare("pi --device ref --peers jax --python jax=./python --timeout 3")
        self.assertIn("jax: did not start; failed pi (process)", done.stdout)


class Cache(CommandTest):
    def test_shows_and_clears_its_entries_alone(self):
        (self.folder / (32 * "a" + ".kernel")).write_bytes(bytes(100))
        with mock.patch.dict(os.environ, BECK_CACHE_DIR=str(self.folder), BECK_CACHE_MIB="3"):
            shown = self.json("cache")
            self.assertEqual([shown[k] for k in ("entries", "bytes")], [1, 100])
            self.assertEqual(shown["limit_bytes"], 3 << 20)
            self.assert_fails("cache purge", 2, "neither show nor clear")
            self.folder.chmod(0o777)
            self.assertIn("other users can write", self.beck("cache").stdout)
            self.assert_fails("cache clear", 1, "other users can write")
            self.folder.chmod(0o700)
            self.assertEqual(self.json("cache clear")["entries"], 0)
        self.assertEqual({file.name for file in self.folder.iterdir()}, set(FILES))


if __name__ == "__main__":
    unittest.main(verbosity=2)
