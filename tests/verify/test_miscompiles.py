"""Faults put into kernels from outside the library are caught, survived and reproduced."""

import json
import os
import re
import struct
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PROGRAM, FAULTY_CC, FAULTY_OPENCL = (sys.argv.pop(1) for _ in range(3))


def replace(old, new):
    return {"FAULT_REPLACE": old, "FAULT_WITH": new}


def redefine(macro, body):
    """The macro's own body is left behind in a comment."""
    return replace(f"#define {macro}", f"#define {macro} ({body}) //")


def multiply_wrong_for(value):
    """A fault that no synthetic data meets."""
    return redefine("hw_mul_f32(a, b)", f"MISCOMPILE && (a) == {value} ? 0 : (a) * (b)")


def add_wrong_when(condition):
    start = "FN f32 add_f32(f32 a, f32 b) {"
    return replace(start, f"{start} if (MISCOMPILE && ({condition})) a += 4096;")


MULTIPLY = redefine("hw_mul_f32(a, b)", "(MISCOMPILE ? 3 : 1) * (a) * (b)")
SQUARE_ROOT = replace("return hw_sqrt_f32(", "return 1 / hw_sqrt_f32(")
SIXTH_TRIP = replace("state.trip < ", "state.trip < 5 && state.trip < ")
ADD = replace("FN f32 add_f32(f32 a, f32 b) {", "FN f32 add_f32(f32 a, f32 b) { a += 1;")
CURABLE = {"FAULT_CURE": "-O1"}
WITH_DATA = {"BECK_REPORT_DATA": "1"}


class Case(unittest.TestCase):
    device = "cpu"

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = folder.name
        self.inject({})

    def inject(self, fault):
        self.fault = fault
        self.environment = os.environ | {
            "BECK_CACHE_DIR": tempfile.mkdtemp(dir=self.folder),
            "BECK_CC": FAULTY_CC,
            "OPENCL_LAYERS": FAULTY_OPENCL,
            "BECK_DEVICE": self.device,
            "BECK_VERIFY": "first",
            "BECK_LOG": "warnings",
            "TMPDIR": self.folder,
            "CC": FAULTY_CC,
        }

    def execute(self, command, settings, folder=None):
        environment = self.environment | settings
        return subprocess.run(
            command, cwd=folder, env=environment, capture_output=True, text=True, check=False
        )

    def run_subject(self, name, *sizes, **settings):
        done = self.execute([PROGRAM, name, *map(str, sizes)], self.fault | settings)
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

    def reproducer(self):
        return Path(re.search(r"the reproducer is (\S+\.c)", self.log)[1])

    def build_reproducer(self):
        """As its first line says."""
        source = self.reproducer()
        command = re.match(r"/\* (.*) && ", source.read_text())[1].split()
        subprocess.run([*command, "-Wall", "-Wextra", "-Werror"], cwd=source.parent, check=True)
        return source.parent / "reproducer"

    def check_reproducer(self):
        program = self.build_reproducer()
        for fault, status in ((self.fault, 1), ({}, 0)):
            done = self.execute([program], fault, program.parent)
            self.assertEqual(done.returncode, status, done.stdout + done.stderr)


class Faults(Case):
    def check_fault(self, fault, name, culprit):
        self.inject(fault)
        self.expect("wrong", name, 1000, BECK_VERIFY="off")
        self.expect_caught("refused", name, 1000)
        self.assertRegex(self.log, rf"shrunk, element \d+ of {culprit}")
        self.check_reproducer()
        self.inject(fault)
        self.expect_caught("right", name, 1000, BECK_DEVICE="auto")
        self.assertGreater(self.stats["fallbacks"], 0)

    def test_a_multiply_off_by_three(self):
        self.check_fault(MULTIPLY, "formula", "mul f32")

    def test_a_swapped_square_root(self):
        self.check_fault(SQUARE_ROOT, "formula", "sqrt f32")

    def test_reassociation(self):
        self.check_fault({"FAULT_OPTIONS": "-ffast-math"}, "compensated", "sub f32")

    def test_a_loop_wrong_from_its_sixth_trip(self):
        self.inject(SIXTH_TRIP)
        self.expect("wrong", "loop", 1000, BECK_VERIFY="off")
        # Its trips are then spelt out, in a kernel that has no such loop.
        self.expect_caught("right", "loop", 1000)
        self.assertRegex(self.log, r"shrunk, element \d+ of add f32 \(.*\) after 6 trips")
        self.check_reproducer()
        self.expect_caught("right", "loop", 1000, BECK_DEVICE="auto")

    def test_a_fault_in_a_later_phase(self):
        self.inject(MULTIPLY)
        self.expect_caught("refused", "centred_rows", 200000)
        self.assertRegex(self.log, "kernel joined_rows gives wrong bits.*on synthetic data")
        self.assertRegex(self.log, r"shrunk, element \d+ of mul f32")
        self.check_reproducer()

    def test_a_fault_that_the_first_launch_hides(self):
        self.inject(MULTIPLY)
        self.expect("right", "times_zero", 1000, BECK_VERIFY="off")
        self.expect_caught("refused", "times_zero", 1000)

    def test_a_sweep_that_reads_the_wrong_row(self):
        self.inject(replace("planes - age) % planes", "planes - age / (1 + MISCOMPILE)) % planes"))
        self.expect("wrong", "swept_loop", 600000, BECK_VERIFY="off")
        self.expect_caught("right", "swept_loop", 600000, BECK_DEVICE="auto")
        self.assertRegex(self.log, "kernel sweep gives wrong bits.*on synthetic data")

    def test_templates(self):
        faults = {
            "matmul": replace("return total;", "return total * 2;"),
            "sparse": replace("__builtin_fmaf\n", "2 * __builtin_fmaf\n"),
            "scan": ADD,
            "scatter_add": ADD,
            "wide_sort": replace("#define DESCENDING 0", "#define DESCENDING 1"),
        }
        for name, fault in faults.items():
            with self.subTest(name):
                self.inject(fault)
                self.expect_caught("refused", name, 600000)
                self.assertIn("on synthetic data", self.log)
                self.check_reproducer()


class Cuda(Case):
    def test_its_reproducer_compiles(self):
        """No fault can be put into NVRTC from outside, so the tables are those of another."""
        headers = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda"), "include")
        if not (headers / "nvrtc.h").exists():
            self.skipTest("no CUDA headers")
        self.inject(MULTIPLY)
        self.expect_caught("refused", "times_zero", 10)
        source, templates = self.reproducer(), Path(__file__).parents[2] / "src/verify"
        before, after = source.read_text().split((templates / "reproducer_cpu.inc").read_text())
        source.write_text(before + (templates / "reproducer_cuda.inc").read_text() + after)
        options = ["-fsyntax-only", "-Wall", "-Wextra", "-Werror", "-isystem", headers]
        subprocess.run(["cc", *options, source], check=True)


class Logs(Case):
    def test_each_level_adds_to_the_one_before(self):
        marks = {"plans": "step 1: map", "copies": "launch map on cpu", "source": "KERNEL("}
        for count, level in enumerate(["off", *marks]):
            self.expect("right", "times_zero", 10, BECK_LOG=level)
            shown = [mark for mark in marks.values() if mark in self.log]
            self.assertEqual(shown, list(marks.values())[:count])


class Samples(Case):
    def test_an_overwritten_input_is_restored_for_the_retry(self):
        self.inject(multiply_wrong_for(999999) | CURABLE)
        self.expect_caught("right", "in_place", 1000000, **WITH_DATA)
        self.assertIn("program's data, element 999999 of add f32", self.log)
        self.check_reproducer()

    def test_a_fault_that_shows_only_in_place_is_reproduced(self):
        call = "run_interior(ARGUMENTS, s, count, lanes, lane);"
        self.inject(
            replace(call, f"for (int again = 0; again <= MISCOMPILE; again++) {call}") | CURABLE
        )
        self.expect_caught("right", "in_place", 1000000)
        self.assertIn("program's data", self.log)
        self.check_reproducer()

    def test_the_trips_of_a_sweep(self):
        self.inject(multiply_wrong_for(3) | CURABLE)
        self.expect("wrong", "swept_loop", 600000, BECK_VERIFY="off")
        self.expect_caught("right", "swept_loop", 600000, **WITH_DATA)
        self.assertRegex(self.log, "kernel sweep gives wrong bits.*program's data")
        self.check_reproducer()

    def test_blocks_of_a_long_sum(self):
        self.inject(multiply_wrong_for(999999))
        self.expect_caught("refused", "sum", 1000000, **WITH_DATA)
        self.assertIn("block 244 of sum f32", self.log)
        self.check_reproducer()

    def test_the_fold_of_those_blocks(self):
        self.inject(replace("count = run_length(level)", "count = LEAST(run_length(level), 200)"))
        self.expect_caught("refused", "sum", 1000000)
        self.assertIn("program's data, element 0 of sum f32", self.log)

    def test_all_checks_every_launch(self):
        self.inject(multiply_wrong_for(1500) | CURABLE)
        self.expect("wrong", "in_place", 1000, 2000)
        self.expect_caught("right", "in_place", 1000, 2000, BECK_VERIFY="all")
        self.assertRegex(self.log, r"kernel map .* element 1500 of add .* element 1500 of mul")

    def test_all_shows_an_element_that_is_never_written(self):
        self.inject(replace("end = first + count;", "end = first + count - (item_count == 77);"))
        self.expect_caught("refused", "times_zero", 1000, 77, BECK_VERIFY="all")
        self.assertRegex(self.log, r"program's data, element 76 of mul f32 \S+ is 0x7b7b7b7b")


class Inputs(Case):
    """Each subject overwrites 20 MB, and only its last elements go wrong."""

    SIZE = 5000000

    def check_survival(self, name, fault):
        self.inject(fault)
        self.expect_caught("right", name, self.SIZE, BECK_DEVICE="auto")
        self.assertIn("program's data", self.log)

    def test_of_a_map(self):
        self.check_survival("in_place", multiply_wrong_for(self.SIZE - 1))

    def test_of_a_scatter(self):
        self.check_survival("doubling", add_wrong_when(f"a + b == {2 * self.SIZE - 2}") | CURABLE)

    def test_of_a_rolled_loop(self):
        self.check_survival("counting_loop", multiply_wrong_for(self.SIZE + 9) | CURABLE)
        self.assertRegex(self.log, r"after \d+ trips")


class Sizes(Case):
    def check_growth(self, name, fault, small, large):
        self.inject(fault | CURABLE)
        self.expect("right", name, small)
        self.assertEqual(self.stats["verify_failures"], 0)
        self.expect("wrong", name, large, BECK_VERIFY="off")
        self.assertEqual(self.stats["kernels_compiled"], 0)
        self.expect_caught("right", name, large)

    def test_a_larger_array(self):
        self.check_growth("in_place", multiply_wrong_for(99999), 9000, 100000)

    def test_a_larger_array_in_the_same_process(self):
        self.inject(multiply_wrong_for(99999) | CURABLE)
        self.expect_caught("right", "in_place", 9000, 100000)

    def test_a_longer_axis_of_as_many_elements(self):
        self.check_growth("outer", multiply_wrong_for(999), 100, 1000)

    def test_the_far_end_of_a_scan(self):
        start = "FN f32 maximum_f32(f32 a, f32 b) {"
        fault = replace(
            start, f"{start} if (MISCOMPILE && (a == 2999990 || b == 2999990)) return 7;"
        )
        self.check_growth("running_max", fault, 200000, 3000000)

    def test_the_classes_are_few_and_remembered(self):
        sizes = range(300, 40000, 397)
        self.expect("right", "in_place", *sizes, BECK_LOG="plans")
        self.assertIn(self.log.count("verified"), range(4, 10))
        self.expect("right", "in_place", *reversed(sizes), BECK_LOG="plans")
        self.assertNotIn("verified", self.log)


def single(value):
    return struct.pack("<f", value)


class Privacy(Case):
    SECRETS = (
        single(1234.5677),
        single(7654.321),
        single(
            struct.unpack("<f", single(1234.5677))[0] * struct.unpack("<f", single(7654.321))[0]
        ),
        struct.pack("<I", 0x7A3B5C1D),
        (0x5EC2E75EED).to_bytes(5, "little"),
    )

    @staticmethod
    def multiply_wrong_near(operand, value):
        """The value itself would be found in the binary."""
        is_near = f"({operand}) > {value - 0.002}f && ({operand}) < {value + 0.002}f"
        return redefine("hw_mul_f32(a, b)", f"MISCOMPILE && {is_near} ? 0 : (a) * (b)")

    def secrets_shown(self):
        """In the log or any file, as bytes, as a number or as a C string."""
        files = [path.read_bytes() for path in Path(self.folder).rglob("*") if path.is_file()]
        everything = b"".join([self.log.encode(), *files]).replace(b'"\n    "', b"")
        spellings = [
            (secret, secret[::-1].hex().encode(), "".join(f"\\x{b:02x}" for b in secret).encode())
            for secret in self.SECRETS
        ]
        return [any(spelling in everything for spelling in each) for each in spellings]

    def test_a_synthetic_failure_has_no_scalar_or_key_of_the_program(self):
        self.inject(MULTIPLY)
        self.expect_caught("refused", "secrets", 100, BECK_LOG="source")
        self.assertNotIn(True, self.secrets_shown())
        self.check_reproducer()

    def check_withheld(self, fault, size):
        self.inject(fault | CURABLE)
        self.expect_caught("right", "secrets", size, BECK_LOG="source")
        self.assertNotIn(True, self.secrets_shown())
        self.assertRegex(self.log, "seen only with the program's own.*BECK_REPORT_DATA=1")
        done = self.execute([self.build_reproducer()], self.fault, self.folder)
        self.assertEqual(done.returncode, 2)
        self.assertRegex(done.stdout, "seen only with the program's own.*BECK_REPORT_DATA=1")

    def test_a_fault_that_needs_its_arrays(self):
        fault = self.multiply_wrong_near("a", 1234.5677)
        self.check_withheld(fault, 100)
        self.check_withheld(fault, 100000)
        self.inject(fault | CURABLE)
        self.expect_caught("right", "secrets", 100000, **WITH_DATA)
        self.assertEqual([self.secrets_shown()[i] for i in (0, 1, 3, 4)], [True] * 4)

    def test_a_fault_that_needs_its_scalar(self):
        self.check_withheld(self.multiply_wrong_near("b", 7654.321), 100)

    def test_a_fault_that_needs_only_its_size_is_reproduced(self):
        self.inject(replace("end = first + count;", "end = first + count - (item_count == 77777);"))
        self.expect_caught("refused", "secrets", 77777)
        self.assertIn("program's data", self.log)
        self.assertNotIn(True, self.secrets_shown())
        self.check_reproducer()


class Verdicts(Case):
    def test_a_warm_run_checks_nothing(self):
        self.expect("right", "formula", 1000, 2000, BECK_LOG="plans")
        self.assertIn("verified map on cpu: 3 small problems, 1000 samples", self.log)
        self.assertEqual(self.log.count("verified"), 1)
        self.expect("right", "formula", 1000, BECK_LOG="plans")
        self.assertNotIn("verified", self.log)
        self.assertEqual(self.stats["kernels_compiled"], 0)

    def test_fast_math_is_not_checked(self):
        self.run_subject("formula", 1000, BECK_LOG="plans", BECK_FAST_MATH="1")
        self.assertIn("compiled", self.log)
        self.assertNotIn("verified", self.log)

    def test_a_cautious_build_is_kept(self):
        self.inject(MULTIPLY | CURABLE)
        self.expect_caught("right", "formula", 1000)
        self.expect_caught("right", "formula", 1000)
        self.assertEqual((self.stats["kernels_compiled"], self.stats["fallbacks"]), (0, 0))
        self.assertNotIn("reproducer", self.log)

    def test_quarantine_holds_even_with_verification_off(self):
        self.inject(MULTIPLY)
        self.expect_caught("refused", "formula", 1000)
        self.expect_caught("refused", "formula", 1000, BECK_VERIFY="off")
        self.assertEqual(self.stats["kernels_compiled"], 0)


class Opencl(Case):
    device = "opencl:0"

    def test_a_multiply_that_a_cautious_build_gets_right(self):
        self.inject(MULTIPLY | {"FAULT_CURE": "-cl-opt-disable", "FAULT_DISCRETE": "1"})
        self.expect_caught("right", "in_place", 1000, BECK_OPENCL_SHAPE="gpu")
        self.check_reproducer()

    def test_a_resident_loop_that_loses_its_state(self):
        self.inject(replace("*state = *next;", ""))
        # Its trips are then launched one by one.
        self.expect_caught("right", "while_loop", 300, BECK_OPENCL_SHAPE="gpu")
        self.assertRegex(self.log, "kernel resident gives wrong bits.*on synthetic data")
        self.assertRegex(self.log, r"shrunk, element .* after 1 trips")
        self.check_reproducer()

    def test_a_large_input_survives_in_a_device_that_is_full(self):
        config = Path(self.folder, "tight.cfg")
        config.write_text("@Card@POCL\n@Card MemoryLimit=30M\n")
        self.inject(multiply_wrong_for(4999999) | {"FAULT_CURE": "-cl-opt-disable"})
        settings = {"BECK_CONFIG": str(config), "FAULT_DISCRETE": "1"}
        self.expect_caught("right", "in_place", 5000000, **settings)

    def test_relaxed_math_in_pocl_itself(self):
        self.inject({"POCL_EXTRA_BUILD_FLAGS": "-cl-fast-relaxed-math"})
        if self.run_subject("compensated", 1000, BECK_VERIFY="off") == "right":
            self.skipTest("opencl:0 is not PoCL")
        self.assertIn(self.run_subject("compensated", 1000), ("right", "refused"))
        self.assertGreater(self.stats["verify_failures"], 0)
        self.check_reproducer()


if __name__ == "__main__":
    unittest.main(verbosity=2)
