"""beck doctor passes sound devices, and names each fault that is injected from outside."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

BECK, LAYER = sys.argv.pop(1), sys.argv.pop(1)
FAULTY_CC = Path(__file__).resolve().parents[1] / "faults" / "faulty_cc.sh"
LARGE = os.environ.get("BECK_TEST_LARGE") == "1"

# Edits of a kernel's source, by the check that must notice.
MISCOMPILES = {
    "arithmetic": ("define hw_mul_f32(a, b) ", "define hw_mul_f32(a, b) 3 * "),
    "square root": ("define hw_sqrt_f64", "define hw_sqrt_f64(a) hw_sqrt_f32((f32)(a)) //"),
    "conversions": ("= cast_i64_f32(a)", "= (f32)(f64)a"),
    "loops": ("values[trip] = state;", "values[trip] = state + (trip >= 5);"),
    "atomics": ("out[1] = total;", "out[1] = total - words[7];"),
    "ordering": ("% count]) + step;", "% count]) + step + (step == 50);"),
}


class DoctorTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def beck(self, *words, **variables):
        return subprocess.run(
            [BECK, "doctor", *words],
            env=os.environ | variables,
            capture_output=True,
            text=True,
            timeout=1400,
            check=False,
        )

    def examine(self, device, *words, **variables):
        """The device's report, with its faults by name. Faulty kernels get a cache of their own."""
        if variables:
            variables["BECK_CACHE_DIR"] = tempfile.mkdtemp(dir=self.folder)
        done = self.beck("--json", "--device", device, *words, **variables)
        if done.returncode == 2 and "cannot be used" in done.stderr:
            self.skipTest(done.stderr)
        (report,) = json.loads(done.stdout)["devices"]
        faults = {c["name"]: c["detail"] for c in report["checks"] if c["verdict"] == "fault"}
        self.assertEqual(done.returncode, 1 if faults else 0, done.stderr)
        self.assertEqual(report["verdict"], "fault" if faults else "passed")
        return report, faults

    def with_compiler(self, script, *words):
        path = self.folder / "cc"
        path.write_text(script)
        path.chmod(0o700)
        return self.examine("cpu", "--quick", *words, BECK_CC=str(path))

    def with_layer(self, **variables):
        report, faults = self.examine("opencl:0", "--quick", OPENCL_LAYERS=LAYER, **variables)
        if not any(Path(LAYER).samefile(file["path"]) for file in report["files"]):
            self.skipTest("the OpenCL loader takes no layers")
        return faults

    def watchdog(self, seconds):
        path = self.folder / "devices.cfg"
        path.write_text(f"#device_definition\n@C@HOST\n#device_settings\n@C Watchdog={seconds}\n")
        return "--config", str(path)


class SoundDevices(DoctorTest):
    def test_every_device_passes_and_shows_its_files(self):
        done = self.beck("--json", *([] if LARGE else ["--quick"]))
        self.assertEqual(done.returncode, 0, done.stdout)
        result = json.loads(done.stdout)
        examined = [d for d in result["devices"] if d["verdict"] != "skipped"]
        self.assertEqual((result["examined"], result["faulty"]), (len(examined), 0))
        self.assertIn("cpu", [device["id"] for device in examined])
        for device in result["devices"]:
            self.assertEqual(bool(device["reason"]), device not in examined)
        for device in examined:
            for check in device["checks"][1:]:
                self.assertEqual(check["compared"] > 0, check["verdict"] == "passed", check)
            self.assertTrue(all(Path(file["path"]).is_file() for file in device["files"]))
            roles = {file["role"] for file in device["files"]}
            self.assertIn("compiler" if device["id"] == "cpu" else "driver", roles)
            self.assertEqual("driver" in roles, device["id"] != "cpu")

    def test_bad_usage_is_status_2(self):
        for words, variables, cause in [
            (["--device", "cpo"], {}, "did you mean 'cpu'"),
            (["--device", "cpu"], {"BECK_CC": "/no/such/cc"}, "/no/such/cc"),
            (["--quick"], {"BECK_THREADS": "many"}, "BECK_THREADS"),
        ]:
            done = self.beck("--json", *words, **variables)
            self.assertEqual(done.returncode, 2, done.stderr)
            self.assertIn(cause, json.loads(done.stdout)["error"])

    def test_the_interpreter_is_not_said_to_pass(self):
        done = self.beck("--device", "ref")
        self.assertEqual(done.returncode, 0)
        self.assertIn("0 examined", done.stdout)


class FaultyCompiler(DoctorTest):
    def test_each_miscompile_is_named(self):
        edits = "".join(f"s=${{s//'{old}'/'{new}'}}\n" for old, new in MISCOMPILES.values())
        report, faults = self.with_compiler(
            '#!/usr/bin/env bash\nfor f; do [[ $f == *.c ]] || continue\ns=$(<"$f")\n'
            f'{edits}echo "$s" >"$f"\ndone\nexec cc "$@"\n'
        )
        wrong = {check["name"] for check in report["checks"] if check["wrong"] > 0}
        self.assertLessEqual(MISCOMPILES.keys(), wrong, faults)
        self.assertRegex(faults["arithmetic"], r"^mul_f32\(0x\w{8}, 0x\w{8}\) is 0x\w{8}, not 0x")
        self.assertIn("sqrt_f64", faults["square root"])
        self.assertIn("trip count of 6,", faults["loops"])
        compilers = [file["path"] for file in report["files"] if file["role"] == "compiler"]
        self.assertTrue(Path(compilers[0]).samefile(self.folder / "cc"))
        self.assertGreater(len(compilers), 1, "the compiler behind the wrapper is shown")

    def test_fast_math_is_a_fault_though_a_retry_cures_it(self):
        _, faults = self.examine(
            "cpu", "--quick", BECK_CC=str(FAULTY_CC), FAULT_OPTIONS="-ffast-math", FAULT_CURE="-O0"
        )
        self.assertRegex(faults["contraction"], " is 0x.*, not 0x")
        self.assertNotIn("loops", faults)

    def test_a_failing_compiler_is_one_fault(self):
        done = self.beck("--device", "cpu", BECK_CC=str(FAULTY_CC), FAULT_BUILD="fail")
        self.assertEqual(done.returncode, 1)
        self.assertEqual(done.stdout.count("FAULT"), 1)
        self.assertIn("told to fail", done.stdout)
        self.assertIn("1 examined, 1 faulty", done.stdout)

    def misbehave(self, statement, *words):
        """The faults when the first kernel that is launched runs this statement."""
        variables = {
            "FAULT_REPLACE": "switch (step) {",
            "FAULT_WITH": statement + " switch (step) {",
        }
        return self.examine("cpu", "--quick", *words, BECK_CC=str(FAULTY_CC), **variables)[1]

    def test_a_crash_is_reported(self):
        self.assertIn("the process", self.misbehave("__builtin_trap();")["arithmetic"])

    @unittest.skipUnless(LARGE, "it waits; set BECK_TEST_LARGE=1")
    def test_a_kernel_that_never_ends_is_reported(self):
        faults = self.misbehave('for (;;) __asm__ volatile("");', *self.watchdog(10))
        self.assertIn("hung", faults["arithmetic"])


class FaultyOpencl(DoctorTest):
    def test_relaxed_math_in_pocl(self):
        flags = "-cl-fast-relaxed-math -cl-denorms-are-zero"
        report, faults = self.examine("opencl:0", "--quick", POCL_EXTRA_BUILD_FLAGS=flags)
        if "Portable Computing Language" not in report["driver"]:
            self.skipTest("the device is not PoCL's")
        self.assertRegex(faults["contraction"], " is 0x.*, not 0x")

    def test_lost_barriers_and_short_copies(self):
        faults = self.with_layer(
            FAULT_SHORT="copy",
            FAULT_REPLACE="ring[THREAD_ID] = value;\n        group_barrier();",
            FAULT_WITH="ring[THREAD_ID] = value;",
        )
        self.assertEqual(faults.keys(), {"copies", "barriers"})
        self.assertIn("within the device", faults["copies"])

    def test_a_lost_device(self):
        self.assertIn("CL_OUT_OF_RESOURCES", self.with_layer(FAULT_LOSE="1")["compiling"])


if __name__ == "__main__":
    unittest.main(verbosity=2)
