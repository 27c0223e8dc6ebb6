"""Faults put into kernels from outside the library are caught, survived and reproduced."""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PROGRAM = sys.argv.pop(1)

MULTIPLY = r"s/^#define hw_mul_f32(a, b) .*/#define hw_mul_f32(a, b) (3 * (a) * (b))/"
SQUARE_ROOT = r"s/^#define hw_sqrt_f32 .*/#define hw_sqrt_f32(a) (1 \/ __builtin_sqrtf(a))/"
SIXTH_TRIP = r"s/trip < \([^;]*\);/trip < (\1 < 5 ? \1 : 5);/"
FUSED = r"s/^#define hw_fma_f32 .*/#define hw_fma_f32(a, b, c) ((a) * (b) + (c))/"
ADD = r"/^FN f32 add_f32(/,/}/s/return/return 1 +/"


def multiply_wrong_for(value):
    """A fault that no synthetic data meets."""
    return rf"s/^#define hw_mul_f32(a, b) .*/#define hw_mul_f32(a, b) ((a) == {value} ? 0 : (a) * (b))/"


class Case(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.settings = {
            "BECK_CACHE_DIR": str(self.folder / "cache"),
            "BECK_DEVICE": "cpu",
            "BECK_VERIFY": "first",
            "BECK_LOG": "warnings",
            "TMPDIR": str(self.folder),
        }

    def break_compiler(self, edit="", options="", only_if_optimising=False):
        spared = 'case " $* " in *" -O1 "*) exec cc "$@";; esac' if only_if_optimising else ""
        compiler = Path(tempfile.mkdtemp(dir=self.folder), "compiler")
        compiler.write_text(
            f"#!/bin/sh\n{spared}\n"
            f'for word; do case $word in *.c) sed -i {shlex.quote(edit)} "$word";; esac; done\n'
            f'exec cc "$@" {options}\n'
        )
        compiler.chmod(0o755)
        self.settings["BECK_CC"] = str(compiler)

    def run_subject(self, name, *sizes, **settings):
        done = subprocess.run(
            [PROGRAM, name, *map(str, sizes)],
            env=os.environ | self.settings | settings,
            capture_output=True,
            text=True,
            check=False,
        )
        if done.returncode == 77:
            self.skipTest(done.stderr)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.log = done.stderr
        self.stats = json.loads(done.stdout)
        return self.stats["outcome"]

    def expect(self, outcome, name, *sizes, **settings):
        self.assertEqual(self.run_subject(name, *sizes, **settings), outcome, self.log)

    def expect_caught(self, outcome, name, *sizes, **settings):
        self.expect(outcome, name, *sizes, **settings)
        self.assertGreater(self.stats["verify_failures"], 0)
        self.assertIn("wrong bits", self.log)

    def check_reproducer(self, without_fault):
        """It is built as its first line says."""
        source = Path(re.search(r"the reproducer is (\S+\.c)", self.log)[1])
        command = re.match(r"/\* (.*) && ", source.read_text())[1].split()
        subprocess.run([*command, "-Wall", "-Wextra", "-Werror"], cwd=source.parent, check=True)
        for settings, status in (({}, 1), (without_fault, 0)):
            environment = os.environ | self.settings
            environment.pop("CC", None)
            done = subprocess.run(
                ["./reproducer"],
                cwd=source.parent,
                env=environment | settings,
                capture_output=True,
                text=True,
                check=False,
            )
            self.assertEqual(done.returncode, status, done.stdout + done.stderr)


class Faults(Case):
    def check_fault(self, name, culprit):
        self.expect("wrong", name, 1000, BECK_VERIFY="off")
        self.expect_caught("refused", name, 1000)
        self.assertRegex(self.log, rf"shrunk, element \d+ of {culprit}")
        self.check_reproducer({"CC": "cc"})
        self.expect_caught("right", name, 1000, BECK_DEVICE="auto")
        self.assertGreater(self.stats["fallbacks"], 0)

    def test_a_multiply_off_by_three(self):
        self.break_compiler(MULTIPLY)
        self.check_fault("formula", "mul f32")

    def test_a_swapped_square_root(self):
        self.break_compiler(SQUARE_ROOT)
        self.check_fault("formula", "sqrt f32")

    def test_reassociation(self):
        self.break_compiler(options="-ffast-math")
        self.check_fault("compensated", "sub f32")

    def test_a_loop_wrong_from_its_sixth_trip(self):
        self.break_compiler(SIXTH_TRIP)
        self.expect("wrong", "loop", 1000, BECK_VERIFY="off")
        # Its trips are then made one by one, by a kernel that has no such loop.
        self.expect_caught("right", "loop", 1000)
        self.assertRegex(self.log, r"shrunk, element \d+ of add f32 \(.*\) after 6 trips")
        self.check_reproducer({"CC": "cc"})

    def test_a_fault_that_the_first_launch_hides(self):
        self.break_compiler(MULTIPLY)
        self.expect("right", "times_zero", 1000, BECK_VERIFY="off")
        self.expect_caught("refused", "times_zero", 1000)

    def test_templates(self):
        for name, edit in (("matmul", VECTORS), ("sparse", FUSED), ("scan", ADD), ("scatter_add", ADD)):
            with self.subTest(name):
                self.break_compiler(edit)
                self.expect_caught("refused", name, 600000)
                self.check_reproducer({"CC": "cc"})


class Samples(Case):
    def test_an_overwritten_input_is_restored_for_the_retry(self):
        self.break_compiler(multiply_wrong_for(999999), only_if_optimising=True)
        self.expect_caught("right", "in_place", 1000000)
        self.assertIn("program's data, element 999999 of add f32", self.log)
        self.check_reproducer({"CC": "cc"})

    def test_a_huge_input_is_lost_but_no_wrong_result_escapes(self):
        self.break_compiler(multiply_wrong_for(7999999), only_if_optimising=True)
        self.expect_caught("refused", "in_place", 8000000)
        self.assertIn("overwritten its input", self.log)
        self.expect_caught("right", "in_place", 8000000)

    def test_blocks_of_a_long_sum(self):
        self.break_compiler(multiply_wrong_for(999999))
        self.expect_caught("refused", "sum", 1000000)
        self.assertIn("block 244 of sum f32", self.log)
        self.check_reproducer({"CC": "cc"})

    def test_the_fold_of_those_blocks(self):
        self.break_compiler(r"s/i < count; i++)$/i < (count > 200 ? 200 : count); i++)/")
        self.expect_caught("refused", "sum", 1000000)
        self.assertIn("program's data, element 0 of sum f32", self.log)

    def test_all_checks_every_launch(self):
        self.break_compiler(multiply_wrong_for(1500), only_if_optimising=True)
        self.expect("wrong", "in_place", 1000, 2000)
        self.expect_caught("right", "in_place", 1000, 2000, BECK_VERIFY="all")
        self.assertRegex(self.log, r"kernel map .* element 1500 of add .* element 1500 of mul")

    def test_all_shows_an_element_that_is_never_written(self):
        self.break_compiler(r"s/end = LEAST(point + chunk, item_count)/& - (item_count == 77)/")
        self.expect_caught("refused", "times_zero", 1000, 77, BECK_VERIFY="all")
        self.assertIn("element 76 of mul f32 (77) is 0x7b7b7b7b", self.log.replace(",)", ")"))


class Verdicts(Case):
    def test_a_warm_run_checks_nothing(self):
        self.expect("right", "formula", 1000, 2000, BECK_LOG="plans")
        self.assertEqual(self.log.count("verified map on cpu: 3 small problems, 1000 samples"), 1)
        self.assertEqual(self.log.count("verified"), 1)
        self.expect("right", "formula", 1000, BECK_LOG="plans")
        self.assertNotIn("verified", self.log)
        self.assertEqual(self.stats["kernels_compiled"], 0)

    def test_fast_math_is_not_checked(self):
        self.run_subject("formula", 1000, BECK_LOG="plans", BECK_FAST_MATH="1")
        self.assertIn("compiled", self.log)
        self.assertNotIn("verified", self.log)

    def test_a_cautious_build_is_kept(self):
        self.break_compiler(MULTIPLY, only_if_optimising=True)
        self.expect_caught("right", "formula", 1000)
        self.expect_caught("right", "formula", 1000)
        self.assertEqual((self.stats["kernels_compiled"], self.stats["fallbacks"]), (0, 0))
        self.assertNotIn("reproducer", self.log)

    def test_quarantine_holds_even_with_verification_off(self):
        self.break_compiler(MULTIPLY)
        self.expect_caught("refused", "formula", 1000)
        self.expect_caught("refused", "formula", 1000, BECK_VERIFY="off")
        self.assertEqual(self.stats["kernels_compiled"], 0)


class Pocl(Case):
    def test_relaxed_math(self):
        self.settings |= {
            "BECK_DEVICE": "opencl:0",
            "POCL_EXTRA_BUILD_FLAGS": "-cl-fast-relaxed-math",
        }
        if self.run_subject("compensated", 1000, BECK_VERIFY="off") == "right":
            self.skipTest("opencl:0 is not PoCL")
        self.assertIn(self.run_subject("compensated", 1000), ("right", "refused"))
        self.assertGreater(self.stats["verify_failures"], 0)
        self.check_reproducer({"POCL_EXTRA_BUILD_FLAGS": ""})


if __name__ == "__main__":
    unittest.main()
