"""random_programs finds and reports faults that a compiler really puts into kernels."""

import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PROGRAM = sys.argv.pop(1)


def run_with(compiler_options, header=""):
    with tempfile.TemporaryDirectory() as folder:
        compiler = Path(folder, "compiler")
        compiler.write_text(f'#!/bin/sh\nexec cc "$@" -include "$0.h" {compiler_options}\n')
        compiler.chmod(0o755)
        Path(folder, "compiler.h").write_text(header)
        settings = {"BECK_CC": str(compiler), "BECK_CACHE_DIR": folder, "BECK_VERIFY": "off"}
        options = ["--devices", "cpu/1", "--failures", "1", "--elements", "100", "--shrink", "3"]
        return subprocess.run(
            [PROGRAM, *options],
            env=os.environ | settings,
            capture_output=True,
            text=True,
            check=False,
        )


class Detection(unittest.TestCase):
    def assert_reported(self, done, reason):
        self.assertEqual(done.returncode, 1, done.stdout + done.stderr)
        first = re.search(rf"FAILED: (seed \d+ on cpu/1): {reason}", done.stdout)
        self.assertTrue(first, done.stdout)
        self.assertRegex(done.stdout, rf"Shrunk, {first[1]}.*\nbk_scope scope.*\nbk_array v")

    def test_wrong_bits(self):
        self.assert_reported(run_with("-ffast-math"), r"v\d+: element \d+ of")

    def test_a_crash(self):
        header = "__attribute__((constructor)) static void crash(void) { __builtin_trap(); }\n"
        self.assert_reported(run_with("", header), "the process (crashed|ended with status)")


if __name__ == "__main__":
    unittest.main()
