"""Runs shard_cases, the tool and the benchmark under mpirun, on this machine alone."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np
import scipy.sparse

if len(sys.argv) < 6 or not shutil.which(sys.argv[1]):
    print("skipped: MPI is not installed")
    sys.exit(77)

MPIRUN, BECK, CASES, STARTS, BENCH = (sys.argv.pop(1) for _ in range(5))
DATA = Path(os.environ.get("BECK_TEST_DATA", "../shared/data"))
SCALING = Path(__file__).resolve().parents[2] / "bench" / "mpi" / "scaling.py"
# Open MPI's settings, which other implementations ignore.
os.environ |= {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
}
IS_LARGE = os.environ.get("BECK_TEST_LARGE") == "1"
IS_SANITIZED = "ASAN_OPTIONS" in os.environ
if IS_SANITIZED:
    os.environ["ASAN_OPTIONS"] += ":detect_leaks=0"  # Open MPI leaks in plug-ins that it unloads

BANNER = "%%MatrixMarket matrix "
FILES = {
    "symmetric.mtx": BANNER
    + "coordinate real symmetric\n3 3 5\n1 1 4\n3 1 1\n2 2 3\n3 3 2\n3 1 1\n",
    "general.mtx": BANNER + "array real general\n3 2\n1\n2\n3\n4\n5\n6\n",
    "triangle.mtx": BANNER + "array real symmetric\n3 3\n9\n2\n3\n8\n1\n7\n",
    "skew.mtx": BANNER + "array integer skew-symmetric\n3 3\n1\n2\n3\n",
    "vector.mtx": "%%MatrixMarket vector coordinate real general\n3 2\n1 5\n3 7\n",
}
BAD_FILES = {
    "1 1 1\n2 2 1\n3 3 l.5\n": (2, "bad.mtx:5"),
    "1 1 1\n2 2 1\n3 3 nan\n": (2, "a NaN or an infinity in row 3"),
    "1 1 1\n2 2 1\n3 3 -1\n": (1, "diagonal holds -1 in row 3"),
    "1 1 1\n2 2 1\n3 3 1\n3 1 0.01\n": (2, "not symmetric"),
}


def launch(*groups, status=0):
    """Each group is a number of ranks and their command."""
    words = [str(word) for count, *command in groups for word in [":", "-n", count, *command]]
    done = subprocess.run(
        [MPIRUN, *words[1:]], capture_output=True, text=True, timeout=300, check=False
    )
    if done.returncode != status:
        raise AssertionError(f"{words} gave {done.returncode}:\n{done.stdout}{done.stderr}")
    return done


class RanksTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name, text):
        (self.folder / name).write_text(text)
        return self.folder / name

    def test_operations(self):
        files = [self.write(name, text) for name, text in FILES.items()]
        table = np.arange(9000, dtype=np.int16).reshape(1000, 3, 3)
        for name, array in ("rows.npy", table), ("columns.npy", np.asfortranarray(table)):
            np.save(self.folder / name, array)
            files.append(self.folder / name)
        np.savetxt(self.folder / "table.csv", np.arange(18000.0).reshape(9000, 2), delimiter=",")
        np.savez(self.folder / "dense.npz", data=np.arange(9000.0))
        scipy.sparse.save_npz(self.folder / "sparse.npz", scipy.sparse.eye(9000, format="csc"))
        files += [self.folder / name for name in ("table.csv", "dense.npz", "sparse.npz")]
        for ranks in (1, 2, 3, 5) if IS_LARGE else (2, 5):
            launch([ranks, CASES, "ref", "ops_*", *files])

    def test_programs(self):
        for ranks in (1, 2, 3, 5) if IS_LARGE else (1, 3):
            launch([ranks, CASES, "cpu" if IS_LARGE or ranks == 3 else "ref", "programs_*"])

    def test_different_back_ends(self):
        listing = subprocess.run([BECK, "devices", "--json"], capture_output=True, check=True)
        usable = {
            d["backend"]: d["id"] for d in reversed(json.loads(listing.stdout)) if d["enabled"]
        }
        launch(*([1, CASES, device, "programs_*"] for device in usable.values()))

    def test_costs(self):
        launch([3, CASES, "cpu", "costs_*"])

    def test_errors(self):
        launch([3, CASES, "ref", "errors_*"])

    def test_starting(self):
        for pattern in "world_*", "program_*":
            launch([1, STARTS, pattern])

    def test_a_launcher_of_another_mpi(self):
        """The tool's MPI finds itself alone, and the variable is what MPICH's launcher leaves."""
        matrix = self.write("symmetric.mtx", FILES["symmetric.mtx"])
        words = ["env", "-u", "OMPI_COMM_WORLD_SIZE", "PMI_SIZE=4", *self.solve(matrix)]
        self.assert_refusal([[1, *words]], 2, "MPI sees one rank, but PMI_SIZE=4")

    def assert_same_solution(self, words, rank_counts):
        path = self.folder / "x.npy"
        words = [BECK, "solve", *words, "--json", "-o", path]
        alone = subprocess.run(words, capture_output=True, check=False)
        expected, solution = json.loads(alone.stdout), path.read_bytes()
        for ranks in rank_counts:
            path.unlink()
            report = json.loads(launch([ranks, *words, "--mpi"], status=alone.returncode).stdout)
            self.assertEqual(report["ranks"], ranks)
            self.assertEqual(report["iterations"], expected["iterations"])
            self.assertEqual(report["residual"], expected["residual"])
            self.assertEqual(path.read_bytes(), solution)

    def test_solving_a_stiffness_matrix(self):
        matrix = DATA / "spd" / "bcsstk18.mtx"
        if not matrix.exists():
            self.skipTest(f"{matrix} is missing")
        options = ["--device", "cpu"] if IS_LARGE else ["--device", "ref", "--max-iter", "20"]
        self.assert_same_solution([matrix, *options], [1, 2, 3, 5])

    def test_solving_with_more_ranks_than_rows(self):
        b = self.write("vector.mtx", FILES["vector.mtx"])
        for name in "symmetric.mtx", "triangle.mtx":
            matrix = self.write(name, FILES[name])
            self.assert_same_solution([matrix, "-b", b, "--device", "ref"], [5])

    def assert_refusal(self, groups, status, words):
        done = launch(*groups, status=status)
        self.assertIn(words, json.loads(done.stdout)["error"])
        self.assertEqual(done.stderr.count("beck: "), 1)

    def solve(self, matrix):
        return [BECK, "solve", "--mpi", "--json", "--device", "ref", matrix]

    def test_bad_files(self):
        for entries, (status, words) in BAD_FILES.items():
            size = f"coordinate real general\n3 3 {len(entries.splitlines())}\n"
            matrix = self.write("bad.mtx", BANNER + size + entries)
            self.assert_refusal([[3, *self.solve(matrix)]], status, words)

    def test_a_file_that_one_rank_lacks(self):
        matrix = self.write("symmetric.mtx", FILES["symmetric.mtx"])
        groups = [[2, *self.solve(matrix)], [1, *self.solve(self.folder / "absent.mtx")]]
        self.assert_refusal(groups, 2, f"rank 2: {self.folder}/absent.mtx: cannot read")

    @unittest.skipIf(IS_SANITIZED or not shutil.which("prlimit"), "memory cannot be limited")
    def test_a_rank_that_runs_out_of_memory(self):
        rows, limit = 10_000_000, 100 << 20
        size = f"coordinate real general\n{rows} {rows} 1\n1 1 1\n"
        words = self.solve(self.write("large.mtx", BANNER + size))
        groups = [[1, *words], [1, "prlimit", f"--data={limit}", *words]]
        self.assert_refusal(groups, 1, "rank 1: ")

    def test_the_tool_does_not_load_mpi_unasked(self):
        environment = os.environ | {"LD_DEBUG": "files"}
        matrix = self.write("symmetric.mtx", FILES["symmetric.mtx"])
        words = [BECK, "solve", "--device", "ref", matrix]
        done = subprocess.run(words, env=environment, capture_output=True, text=True, check=True)
        self.assertIn("libc.so", done.stderr)
        self.assertNotIn("libmpi", done.stderr)

    @unittest.skipUnless(IS_LARGE, "it compiles many kernels")
    def test_the_benchmark(self):
        options = ["--side", "100", "--iterations", "4", "--ranks", "2", "--threads", "2"]
        words = [sys.executable, SCALING, "--program", BENCH, "--mpirun", MPIRUN, *options]
        self.assertIn(b"the same bits", subprocess.check_output(words))


if __name__ == "__main__":
    unittest.main(verbosity=2)
