"""`beck tune` with compilers and kernels that misbehave, and with journals that are shared."""

import ctypes
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path
from unittest import mock

BECK, FAULTY_CC, LIBRARY = (sys.argv.pop(1) for _ in range(3))
PRODUCT = "f32:64"
SUM = "sum:f32:3x9000"
WATCHDOG = 6
ENTRY = "    kernel_body(group, groups"


class Workplace:
    """A cache folder, and the tool at work in it."""

    def __init__(self, folder):
        self.folder = Path(folder)
        self.cache = self.folder / "cache"
        self.environment = os.environ | {
            "BECK_CACHE_DIR": str(self.cache),
            "BECK_CC": FAULTY_CC,
            "BECK_DEVICE": "cpu",
            "TMPDIR": str(self.folder),
        }

    def start(self, *words, settings="", **variables):
        config = self.folder / f"{settings}.cfg"
        if not config.exists():
            config.write_text(f"@Host@HOST\n@Host Evergreen FP64 TimingTrials=2 {settings}\n")
        return subprocess.Popen(
            [BECK, *words, "--config", config],
            env=self.environment | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def run(self, *words, status=0, **variables):
        with self.start(*words, **variables) as process:
            output, messages = process.communicate(timeout=600)
        assert process.returncode == status, messages
        return output, messages

    def tune(self, shape, candidates, *words, **variables):
        limits = ["--budget", "9999", "--candidates", str(candidates)]
        output, messages = self.run("tune", shape, *limits, "--json", *words, **variables)
        return json.loads(output)[0], messages

    def journal(self):
        (path,) = self.cache.glob("*.journal")
        return path

    def variants(self, kind):
        """Those of the journal's entries of one kind."""
        texts = [path.read_text() for path in self.cache.glob("*.journal")]
        lines = [line.split(" ", 7) for text in texts for line in text.splitlines()]
        return [fields[7].partition(";")[0] for fields in lines if fields[2:3] == [kind]]


def source_of(variant):
    """Text that only this variant's kernels have."""
    return "\n".join("#define " + pair.replace("=", " ") for pair in variant.split()[1:])


class WorkplaceTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.place = Workplace(folder.name)


class FaultTest(WorkplaceTest):
    @classmethod
    def setUpClass(cls):
        """Learns which candidate comes first, and fills a cache with all kernels but that one's."""
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.primed = Workplace(folder.name)
        cls.primed.tune(PRODUCT, 1, "--budget", "0.001")
        cls.primed.tune(PRODUCT, 1, FAULT_BUILD="fail")
        (cls.victim,) = cls.primed.variants("rejected")
        cls.primed.tune(PRODUCT, 1)
        cls.primed.journal().unlink()

    def setUp(self):
        super().setUp()
        shutil.copytree(self.primed.cache, self.place.cache)

    def check_fault(self, words, candidates=2, **fault):
        result, messages = self.place.tune(
            PRODUCT, candidates, FAULT_ONLY=source_of(self.victim), **fault
        )
        self.assertEqual((result["tried"], result["rejected"]), (candidates, 1), messages)
        self.assertRegex(messages, f"rejected {self.victim}: .*{words}")
        self.assertEqual(self.place.variants("rejected"), [self.victim])
        self.assertEqual(len(self.place.variants("timed")), candidates)
        self.check_choice_and_journal()

    def check_choice_and_journal(self):
        result, messages = self.place.tune(PRODUCT, 1, "--budget", "0.001")
        self.assertNotIn("beck:", messages)
        self.assertGreater(result["resumed"], 0)
        self.assertIn(self.place.variants("chosen")[-1], self.place.variants("timed"))
        self.assertNotIn(self.victim, self.place.variants("timed"))
        self.assertEqual(self.place.variants("started").count(self.victim), 1)

    def test_a_compiler_that_hangs(self):
        self.check_fault("watchdog", 1, settings=f"Watchdog={WATCHDOG}", FAULT_BUILD="hang")

    def test_a_compiler_that_crashes(self):
        self.check_fault("killed by signal 11", FAULT_BUILD="crash")

    def check_kernel_fault(self, words, code, **options):
        self.check_fault(words, FAULT_REPLACE=ENTRY, FAULT_WITH=code + ENTRY, **options)

    def test_a_kernel_that_crashes(self):
        self.check_kernel_fault("its process was killed by signal", "__builtin_trap();")

    def test_a_kernel_that_hangs(self):
        spin = 'for (;;) __asm__ volatile("");'
        self.check_kernel_fault("it hung", spin, settings=f"Watchdog={WATCHDOG}")

    def test_a_kernel_that_writes_nothing(self):
        self.check_kernel_fault("differs from the interpreter", "return;")

    def check_lost_term(self, words, condition, **variables):
        count = "int terms = (int)LEAST(term_count - run * RUN, RUN)"
        self.check_fault(
            words, FAULT_REPLACE=count, FAULT_WITH=f"{count} - ({condition})", **variables
        )

    def test_a_kernel_that_is_wrong_on_ragged_shapes(self):
        self.check_lost_term("differs from the interpreter", "term_count % 8 != 0")

    def test_a_kernel_that_is_wrong_only_at_full_size(self):
        self.check_lost_term("differs from the others", "term_count == 64")

    def test_a_search_that_is_killed_skips_its_last_candidate(self):
        fault = {"FAULT_REPLACE": ENTRY, "FAULT_WITH": 'for (;;) __asm__ volatile("");' + ENTRY}
        words = ["tune", PRODUCT, "--budget", "9999", "--candidates", "1"]
        with self.place.start(*words, FAULT_ONLY=source_of(self.victim), **fault) as process:
            while self.victim not in self.place.variants("started"):
                self.assertIsNone(process.poll())
                time.sleep(0.02)
            process.kill()
            process.communicate(timeout=60)  # which ends only when the twin has died too
        result, _ = self.place.tune(PRODUCT, 1)
        self.assertEqual((result["resumed"], result["tried"], result["rejected"]), (1, 1, 0))
        self.check_choice_and_journal()


class JournalTest(WorkplaceTest):
    def test_a_broken_default_gives_way_and_programs_follow(self):
        shape = "column_sum:f32:50x3000"
        fault = {"FAULT_ONLY": "#define LANE_ROOM 1024", "FAULT_BUILD": "fail"}
        matrix = self.place.folder / "x.npy"
        self.place.run("eval", "f32(reshape(arange(156000), [52, 3000]))", "-o", matrix)
        formula = ["eval", "sum(x, 0)", f"x={matrix}"]
        result, _ = self.place.tune(shape, 7, **fault)
        self.assertIsNone(result["before"]["seconds"])
        _, messages = self.place.run(*formula, BECK_LOG="plans", **fault)
        self.assertIn("is tuned: " + result["after"]["variant"], messages)

    def test_nothing_is_recorded_when_the_compiler_never_works(self):
        _, messages = self.place.run("tune", SUM, status=1, FAULT_BUILD="fail")
        self.assertIn("cannot set up the trials", messages)
        self.assertEqual(self.place.variants("started"), [])

    def test_paranoid_bounds_the_error_under_fast_math(self):
        fault = {
            "BECK_FAST_MATH": "1",
            "FAULT_ONLY": "#define LANES",
            "FAULT_REPLACE": "{ return m_add_f32(a, b)",
            "FAULT_WITH": "{ return 0.01f + m_add_f32(a, b)",
        }
        _, messages = self.place.run("tune", SUM, status=1, settings="Paranoid=0.25", **fault)
        self.assertIn("differs from the interpreter", messages)
        result, _ = self.place.tune(SUM, 1, "--restart", settings="Paranoid=9999", **fault)
        self.assertEqual(result["rejected"], 0)

    def test_processes_share_a_journal(self):
        processes = [self.place.start("tune", SUM, "--budget", "9999") for _ in range(3)]
        for process in processes:
            output, messages = process.communicate(timeout=600)
            self.assertEqual(process.returncode, 0, messages)
            self.assertRegex(output, r"before ms +after ms.*\nsum:f32:3x9000 +\d")
        result, messages = self.place.tune(SUM, 9)
        self.assertNotIn("beck:", messages)
        self.assertEqual((result["resumed"], result["tried"]), (5, 0))
        self.assertEqual(len(self.place.variants("chosen")), 4)
        self.assertEqual(self.place.tune(SUM, 9, "--restart")[0]["tried"], 5)

    def test_damage_is_ignored_with_a_warning(self):
        self.place.tune(SUM, 2)
        lines = self.place.journal().read_text().splitlines(keepends=True)
        lines[2] = lines[2].replace("sum", "sun")
        self.place.journal().write_text("".join(lines)[:-9])
        _, messages = self.place.run("eval", "sum(arange(99))")
        self.assertIn(f"{self.place.journal()}:3: a damaged line is ignored (1 in all)", messages)
        self.assertEqual(self.place.tune(SUM, 1)[0]["resumed"], 2)
        self.assertIn("(2 in all)", self.place.run("eval", "sum(arange(99))")[1])

    def test_an_interruption_loses_nothing(self):
        with self.place.start("tune", PRODUCT, "--budget", "9999") as process:
            self.assertIn("default", process.stderr.readline())
            process.send_signal(signal.SIGINT)
            _, messages = process.communicate(timeout=600)
        self.assertEqual(process.returncode, 1)
        self.assertIn("the same command resumes", messages)
        self.assertEqual(self.place.variants("started"), self.place.variants("timed"))

    def test_bad_usage(self):
        for words, cause in [
            (["64x64"], "'64x64' is no shape"),
            (["--budget", "0"], "above 0"),
            (["--device", "ref"], "no kernels to tune"),
        ]:
            self.assertIn(cause, self.place.run("tune", *words, status=2)[1])

    @unittest.skipIf(LIBRARY == "none", "the library is sanitized")
    @mock.patch.dict(os.environ, LD_BIND_NOW="1")  # as hardened builds bind
    def test_a_library_that_was_loaded_by_hand_can_tune(self):
        library = ctypes.CDLL(shutil.copy(LIBRARY, self.place.folder / "a b:c.so"))
        library.bk_open.restype = ctypes.c_uint64
        library.bk_configure(b"cache_dir", bytes(self.place.cache), None)
        cx = ctypes.c_uint64(library.bk_open(b"cpu"))
        shapes = (ctypes.c_char_p * 1)(SUM.encode())
        self.assertEqual(library.bk_tune(cx, 1, shapes, None, ctypes.create_string_buffer(4096)), 0)
        self.assertEqual(library.bk_close(cx), 0)
        self.assertEqual(len(self.place.variants("chosen")), 1)


if __name__ == "__main__":
    unittest.main(verbosity=2)
