"""BECK_TRACE: the file is whole JSON that a viewer can lay out, however the program ends."""

import collections
import decimal
import json
import os
import resource
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PROGRAM = os.path.abspath(sys.argv.pop(1))
SKIP = 77


def limit_file_size():
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))


class Traces(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def launch(self, device, manner, trace="trace.json", status=0, prepare=None, **variables):
        done = subprocess.run(
            [PROGRAM, device, manner],
            cwd=self.folder,
            env=os.environ | {"BECK_TRACE": trace} | variables,
            preexec_fn=prepare,
            capture_output=True,
            text=True,
            timeout=600,
            check=False,
        )
        if done.returncode == SKIP:
            self.skipTest(f"no {device}")
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def spans(self, kind, name="trace.json"):
        """The spans of one kind, each with the names of its process and track."""
        events = json.loads((self.folder / name).read_text(), parse_float=decimal.Decimal)
        names = {(e["name"], e["tid"]): e["args"]["name"] for e in events if e["ph"] == "M"}
        spans, ends = [e for e in events if e["ph"] == "X"], collections.defaultdict(int)
        for span in spans:
            self.assertGreaterEqual(span["dur"], 0)
            self.assertGreaterEqual(span["ts"], ends[span["tid"]], "a track overlaps itself")
            ends[span["tid"]] = span["ts"] + span["dur"]
            span["device"] = names["process_name", span["pid"]].split()[0]
            span["track"] = names["thread_name", span["tid"]]
        return [span for span in spans if span["cat"] == kind]

    def assert_has_all(self, done, device, track, name="trace.json"):
        places = [(span["device"], span["track"]) for span in self.spans("kernel", name)]
        self.assertGreater(len(places), 0)
        self.assertEqual(places, [(device, track)] * int(done.stdout))

    def test_threads_on_the_host(self):
        done = self.launch("cpu", "threads", BECK_CACHE_DIR=str(self.folder / "cache"))
        self.assert_has_all(done, "cpu", "host thread")
        self.assertEqual(len({span["tid"] for span in self.spans("kernel")}), 4)
        self.assertIn("beck_map", [span["name"] for span in self.spans("compile")])

    def check_queue(self, device):
        self.assert_has_all(self.launch(device, "threads"), device, "queue")
        self.assertEqual([span["args"]["bytes"] for span in self.spans("copy")], [16384] * 4)
        self.assert_has_all(self.launch(device, "unclosed"), device, "queue")

    def test_the_queue_of_opencl(self):
        self.check_queue("opencl:0")

    def test_the_queue_of_cuda(self):
        self.check_queue("cuda:0")

    def test_an_opencl_queue_from_before_the_setting_is_timed_by_the_host(self):
        done = self.launch("opencl:0", "late", trace="")
        self.assert_has_all(done, "opencl:0", "host thread", "late.json")

    def test_a_forked_child_gets_a_file_of_its_own(self):
        self.assert_has_all(self.launch("ref", "fork"), "ref", "host thread")
        (other,) = self.folder.glob("trace.json.*")
        self.assertEqual(len(self.spans("kernel", other.name)), 400)

    def test_a_sudden_end_loses_only_the_last_events(self):
        done = self.launch("ref", "killed")
        self.assertLess(len(self.spans("kernel")), int(done.stdout))

    def test_a_full_disk_ends_the_trace_but_not_the_program(self):
        done = self.launch("ref", "threads", prepare=limit_file_size)
        self.assertIn("trace.json ends early", done.stderr)
        self.assertIn(len(self.spans("kernel")), range(1, int(done.stdout)))

    def test_a_bad_path_is_an_error(self):
        for path, cause in ("no/trace.json", "No such file"), ("/dev/null", "not a regular file"):
            message = self.launch("ref", "unclosed", path, status=1).stderr
            self.assertIn(f"cannot write {path}", message)
            self.assertIn(cause, message)


if __name__ == "__main__":
    unittest.main(verbosity=2)
