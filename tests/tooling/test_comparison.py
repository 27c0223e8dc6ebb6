"""bench/compare.py from end to end, on a tiny workload beside NumPy."""

import importlib.util
import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

BECK = sys.argv.pop(1)
COMPARE = Path(__file__).resolve().parents[2] / "bench" / "compare.py"
GPU_RESULTS = """<!-- gpu results -->
| workload | Beck | fastest peer | ratio |
| --- | --- | --- | --- |
| copy | 1 ms | 1 ms | 1.00 |
| heat/step | 1 ms | 3.25 ms | 3.25 |
| sort | failed | 1 ms | - |

- cuda:0: Card \\<1\\>
<!-- end of gpu results -->
"""


@unittest.skipUnless(importlib.util.find_spec("scipy"), "it needs NumPy and SciPy")
class Comparison(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        with tempfile.TemporaryDirectory() as name:
            page, results = Path(name, "performance.md"), Path(name, "results.json")
            page.write_text(GPU_RESULTS + "<!-- cpu results -->\n<!-- end of cpu results -->\n")
            command = [sys.executable, "-B", COMPARE, "triad", "--beck", BECK, "--device", "cpu"]
            command += ["--size", "tiny", "--seconds", "0.01", "--peers", "numpy", "--rounds", "3"]
            subprocess.run([*command, "--json", results, "--publish", name], check=True)
            cls.page, cls.chart = page.read_text(), page.with_suffix(".svg").read_text()
            [cls.results] = json.loads(results.read_text())

    def test_the_ratio_is_to_the_peers_fastest_round(self):
        [beck], [peer] = self.results["beck"], self.results["peers"]
        rounds = [record["seconds"] for record in peer["results"]]
        self.assertEqual(len(rounds), 3)
        self.assertEqual(beck["ratio"], min(rounds) / beck["seconds"])
        self.assertIn(f">{beck['ratio']:.2f}x<", self.chart)

    def test_another_machines_results_stay_in_the_page_and_the_chart(self):
        self.assertIn(GPU_RESULTS, self.page)
        for text in (">cuda:0: Card &lt;1&gt;<", ">heat<", ">3.25x<", ">failed<"):
            self.assertIn(text, self.chart)
        self.assertNotIn(">copy<", self.chart)

    def test_beck_takes_a_round_for_each_request(self):
        command = [BECK, "bench", "triad", "--device", "ref", "--seconds", "0.01", "--paced"]
        lines = "\n\n\nagain\nagain\nagainst\n"
        done = subprocess.run(command, input=lines, capture_output=True, text=True, check=True)
        self.assertEqual(done.stdout.splitlines().count("paused"), 6)


if __name__ == "__main__":
    unittest.main()
