"""The scripts that judge the project must be able to fail it."""

import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SCRIPTS = Path(__file__).resolve().parents[2] / "scripts"
UNITTEST_CASES = """
import unittest
class Cases(unittest.TestCase):
    def test_passes(self): pass
    def test_fails(self): self.fail()
    def test_asks(self): self.skipTest("it isn't\\n installed\\n")
    @unittest.skip("no GPU")
    def test_marked(self): pass
    def test_talks(self): print("hello", flush=True); self.skipTest("no GPU")
unittest.main()
"""


def run(*command):
    return subprocess.run(command, capture_output=True, text=True, check=False)


def cmocka_output(announced, **verdicts):
    lines = [f"[==========] Running {announced} test(s)."]
    for name, verdict in verdicts.items():
        lines.append(f"[ RUN      ] {name} [cpu/1]")
        if verdict:
            lines.append(f"[ {verdict:>8} ] {name} [cpu/1]")
    repeated = {name: word for name, word in verdicts.items() if word in ("FAILED", "SKIPPED")}
    return "\n".join(lines + [f"[ {word:>8} ] {name} [cpu/1]" for name, word in repeated.items()])


class InFolder(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text)


class CountTests(InFolder):
    def report(self, output, ending, program="sh"):
        """The lines and the status for one program that CTest really runs."""
        self.write("output", output + "\n")
        self.write(
            "CTestTestfile.cmake",
            f'add_test(one {program} -c "cat output && {ending}")\n'
            "set_tests_properties(one PROPERTIES SKIP_RETURN_CODE 77)\n",
        )
        run("ctest", "--test-dir", self.folder, "--output-junit", "tests.xml")
        done = run(sys.executable, SCRIPTS / "count_tests.py", self.folder / "tests.xml")
        return [line.strip() for line in done.stdout.splitlines()], done.returncode

    def count(self, *arguments):
        lines, status = self.report(*arguments)
        return lines[-1], status

    def unittest_report(self, options):
        self.write("cases.py", UNITTEST_CASES)
        return self.report("", f"{sys.executable} cases.py {options}")[0]

    def test_cases_count_once(self):
        output = cmocka_output(4, a="OK", b="SKIPPED", c="FAILED", d="OK")
        self.assertEqual(self.count(output, "exit 1"), ("2 passed, 1 failed, 1 skipped", 1))

    def test_a_crash_fails_the_cases_left(self):
        output = cmocka_output(3, a="OK", b=None)
        self.assertEqual(self.count(output, "kill -9 $$"), ("1 passed, 2 failed, 0 skipped", 1))

    def test_a_failure_after_the_last_case(self):
        output = cmocka_output(1, a="OK")
        self.assertEqual(self.count(output, "exit 23"), ("1 passed, 1 failed, 0 skipped", 1))

    def test_other_programs_count_as_one(self):
        self.assertEqual(self.count("", "exit 0"), ("1 passed, 0 failed, 0 skipped", 0))
        self.assertEqual(self.count("", "exit 77"), ("0 passed, 0 failed, 1 skipped", 1))

    def test_a_program_whose_cases_were_all_filtered_out(self):
        self.assertEqual(
            self.count(cmocka_output(0), "exit 0"), ("0 passed, 0 failed, 1 skipped", 1)
        )

    def test_a_missing_program_fails(self):
        self.assertEqual(self.count("", "exit 0", "./absent"), ("0 passed, 1 failed, 0 skipped", 1))

    def test_skipped_cases_by_reason(self):
        output = cmocka_output(5, a="SKIPPED", b="SKIPPED", c="OK", d="SKIPPED", e="SKIPPED")
        for name, reason in {"a": "no f64", "b": "no GPU", "c": "a part", "e": "no GPU"}.items():
            start = f"[ RUN      ] {name} [cpu/1]\n"
            output = output.replace(start, f"{start}skipped: {reason}\n")
        expected = [
            "2 skipped: no GPU",
            "1 skipped: no f64",
            "1 skipped: no reason given by one: d [cpu/1]",
            "1 passed, 0 failed, 4 skipped",
        ]
        self.assertEqual(self.report(output, "exit 0"), (expected, 0))

    def test_skipped_programs_by_reason(self):
        self.assertEqual(self.report("skipped: no MPI", "exit 77")[0][0], "1 skipped: no MPI")
        self.assertEqual(self.report("", "exit 77")[0][0], "1 skipped: no reason given by one")

    def test_unittest_cases_by_reason(self):
        *reasons, failure, totals = self.unittest_report("-v")
        self.assertEqual(reasons, ["2 skipped: no GPU", "1 skipped: it isn't installed"])
        self.assertIn("failed: one: test_fails", failure)
        self.assertEqual(totals, "1 passed, 1 failed, 3 skipped")

    def test_unittest_cases_without_reasons_still_count(self):
        reason, _, totals = self.unittest_report("")
        self.assertIn("3 skipped: no reason given by one", reason)
        self.assertEqual(totals, "1 passed, 1 failed, 3 skipped")


class RunBinaries(InFolder):
    def test_outcomes_are_counted(self):
        scripts = {
            "test_cases": f"echo '{cmocka_output(2, a='OK', b='SKIPPED')}'",
            "test_fails": "echo the reason; exit 1",
            "test_hangs": "exec sleep 60",
            "test_skips": "exit $1",
            "other": "exit 1",
        }
        for name, text in scripts.items():
            self.write(name, f"#!/bin/sh\n{text}\n")
            (self.folder / name).chmod(0o755)
        listed = ["a test_cases", "b test_fails", "c test_hangs", "d test_skips 77", "e absent"]
        self.write("tests.txt", "\n".join(listed))
        done = run(sys.executable, SCRIPTS / "run_binaries.py", self.folder, "--timeout", "2")
        self.assertIn("the reason", done.stdout)
        self.assertEqual(done.stdout.splitlines()[-1], "1 passed, 2 failed, 3 skipped")
        self.assertEqual(done.returncode, 1)


class CheckIncludes(InFolder):
    def check(self, includer, included):
        for header in ("include/beck/beck.h", "src/base/text.h", "src/plan/plan.h"):
            self.write(header, "")
        self.write(includer, f'#include <stdio.h>\n#include "{included}"\n')
        done = run(sys.executable, SCRIPTS / "check_includes.py", self.folder)
        (self.folder / includer).unlink()
        self.assertEqual(done.returncode, 1 if done.stderr else 0)
        return done.stderr

    def test_allowed(self):
        self.assertEqual(self.check("src/plan/a.c", "base/text.h"), "")
        self.assertEqual(self.check("src/io/a.c", "base/text.h"), "")
        self.assertEqual(self.check("cli/a.c", "beck/beck.h"), "")
        self.assertEqual(self.check("cli/a.c", "base/text.h"), "")

    def test_refused(self):
        self.assertIn("src/graph/a.c:2: ", self.check("src/graph/a.c", "plan/plan.h"))
        self.assertIn("src/plan/plan.h", self.check("src/base/a.c", "../plan/plan.h"))
        self.assertIn("src/codegen/", self.check("src/ref/a.c", "codegen/embedded.h"))
        self.assertIn("src/plan/plan.h", self.check("src/io/a.c", "plan/plan.h"))
        self.assertIn("src/plan/plan.h", self.check("cli/a.c", "plan/plan.h"))
        self.assertIn("src/base/text.h", self.check("bench/a.c", "base/text.h"))
        self.assertIn("no place", self.check("src/extra/a.c", "base/text.h"))


@unittest.skipUnless(shutil.which("dpkg"), "this is no Debian")
class UnpackPackages(InFolder):
    def test_it_spares_a_folder_that_is_not_its_own(self):
        self.write("precious", "")
        done = run(SCRIPTS / "unpack_packages.sh", self.folder, "libc6")
        self.assertEqual(done.returncode, 2)
        self.assertIn("is not this script's", done.stderr)
        self.assertTrue((self.folder / "precious").exists())


if __name__ == "__main__":
    unittest.main()
