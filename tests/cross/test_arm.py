"""test_arm.py BUILD_FOLDER PROCESSOR: an emulated Arm computes what this machine does."""

import json
import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from tools import need_tools

TOOLS = need_tools()

# For the compiler, for qemu, and an addition of vectors in assembly. The first would trap on SVE.
PROCESSORS = {
    "neon": ("neoverse-n1", "neoverse-n1", r"\bfadd\s+v\d+\.(4s|2d)"),
    "sve": ("neoverse-v1", "max,sve256=on,sme=off,pauth=off", r"\bfadd\s+z\d+\.[sd]"),
}
NATIVE = Path(sys.argv.pop(1))
PROCESSOR = sys.argv.pop(1)
ARM_CPU, QEMU_CPU, VECTOR_ADDITION = PROCESSORS[PROCESSOR]
HERE = Path(__file__).resolve().parent
EXAMPLES = sorted(path.stem for path in (HERE.parents[1] / "examples").glob("*.c"))

# qemu may hang if it forks while another of its threads holds a lock. On one core, Beck starts
# its compilers from one thread; BECK_THREADS still gives its kernels several.
CORES = sorted(os.sched_getaffinity(0))
os.sched_setaffinity(0, [CORES[list(PROCESSORS).index(PROCESSOR) % len(CORES)]])


def small_size(example):
    """As arguments: a third of the default that its usage gives, if it takes a size."""
    source = (HERE.parents[1] / "examples" / f"{example}.c").read_text()
    if "size_argument" not in source:
        return []
    done = subprocess.run([NATIVE / "examples" / example, "?"], capture_output=True, check=False)
    least, default = re.search(rb"at least (\d+); default (\d+)", done.stderr).groups()
    return [str(max(int(least), int(default) // 3))]


class Arm(unittest.TestCase):
    def run_in_folder(self, *command, **variables):
        """On cpu, with an empty cache. Gives the result and the folder."""
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        variables |= {"BECK_DEVICE": "cpu", "BECK_CACHE_DIR": str(folder / "cache")}
        options = {"capture_output": True, "text": True, "env": os.environ | variables}
        return subprocess.run(command, cwd=folder, check=False, **options), folder

    def emulate(self, program, *arguments, **variables):
        return self.run_in_folder(
            "qemu-aarch64",
            TOOLS / "beck-arm64" / program,
            *arguments,
            QEMU_LD_PREFIX=str(TOOLS / "arm64"),
            QEMU_CPU=QEMU_CPU,
            ARM_CPU=ARM_CPU,
            BECK_THREADS="3",
            BECK_CC=str(HERE / "arm_cc.sh"),
            **variables,
        )

    def fingerprint(self, done, folder):
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        self.assertEqual(done.stderr, "")  # as it would not be if a kernel had been worked around
        (hash_line,) = re.findall(r"^hash \w+$", done.stdout, re.MULTILINE)
        return hash_line, {path.name: path.read_bytes() for path in folder.glob("*.pgm")}

    def native_fingerprint(self, example):
        program = NATIVE / "examples" / example
        return self.fingerprint(*self.run_in_folder(program, *small_size(example)))

    def emulate_example(self, example, **variables):
        return self.emulate(f"examples/{example}", *small_size(example), **variables)

    def faulty_checks(self, *options, **variables):
        done, _ = self.emulate("beck", "doctor", "--json", *options, **variables)
        self.assertIn(done.returncode, (0, 1), done.stderr)
        (device,) = json.loads(done.stdout)["devices"]
        self.assertIn("Arm", device["name"])
        self.assertIn(device["verdict"], ("passed", "fault"))
        return {c["name"]: c["detail"] for c in device["checks"] if c["verdict"] == "fault"}

    def test_the_doctor_finds_no_fault(self):
        self.assertEqual(self.faulty_checks("--device", "cpu"), {})

    def test_examples_give_the_same_bits(self):
        self.assertTrue(EXAMPLES)
        for example in EXAMPLES:
            with self.subTest(example):
                emulated = self.fingerprint(*self.emulate_example(example))
                self.assertEqual(emulated, self.native_fingerprint(example))

    def test_kernels_use_the_vector_unit(self):
        _, folder = self.emulate_example("cg", ARM_OPTIONS="-save-temps=cwd -dumpdir ./")
        self.assertRegex("".join(p.read_text() for p in folder.glob("*.s")), VECTOR_ADDITION)

    def test_an_fma_that_rounds_twice_fails_both(self):
        unfused = (f"-D__builtin_{name}(a,b,c)=((a)*(b)+(c))" for name in ("fma", "fmaf"))
        careless = {"ARM_OPTIONS": " ".join(unfused)}
        self.assertIn("contraction", self.faulty_checks("--device", "cpu", "--quick", **careless))
        done, _ = self.emulate_example("black_scholes", BECK_VERIFY="off", **careless)
        self.assertIn("hash ", done.stdout)
        self.assertNotIn(self.native_fingerprint("black_scholes")[0], done.stdout)


if __name__ == "__main__":
    unittest.main()
