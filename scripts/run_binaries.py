"""Runs built test programs side by side, on a machine that has neither CTest nor the build tree."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from count_tests import Outcome, Result, program_results, summarise

OUTCOMES: dict[int, Outcome] = {0: "passed", 77: "skipped"}
QUIET_LINES = ("[ RUN      ]", "[       OK ]", "[  SKIPPED ]", "skipped: ")


@dataclass
class Run:
    name: str
    outcome: Outcome
    output: str
    seconds: float


def listed_tests(folder: Path, patterns: list[str]) -> dict[str, list[str]]:
    """The command of each test that the build listed in the folder."""
    lines = (line.split() for line in (folder / "tests.txt").read_text().splitlines())
    return {
        name: [str(folder.absolute() / program), *arguments]
        for name, program, *arguments in lines
        if any(fnmatch(name, pattern) for pattern in patterns)
    }


def run(name: str, command: list[str], timeout: float) -> Run:
    if not Path(command[0]).exists():
        return Run(name, "skipped", "skipped: its program is not in the folder\n", 0)
    start = time.monotonic()
    # A file rather than a pipe, which a child that outlives the program would hold open.
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        try:
            status = subprocess.call(
                command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, timeout=timeout
            )
            outcome, ending = OUTCOMES.get(status, "failed"), f"status {status}"
        except subprocess.TimeoutExpired:
            outcome, ending = "failed", f"stopped after {timeout:g} s"
        log.seek(0)
        return Run(name, outcome, f"{log.read()}{ending}\n", time.monotonic() - start)


def report(done: Run, logs: Path | None) -> None:
    print(f"{done.name}: {done.outcome} in {done.seconds:.1f} s")
    if done.outcome == "failed":
        lines = [line for line in done.output.splitlines() if not line.startswith(QUIET_LINES)]
        print(*(f"    {line}" for line in lines[-30:]), sep="\n")
    if logs:
        logs.mkdir(parents=True, exist_ok=True)
        (logs / f"{done.name}.log").write_text(done.output)
    sys.stdout.flush()


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, epilog="BECK_TEST_DEVICES chooses the configurations."
    )
    parser.add_argument("folder", type=Path, help="a copy of build/tests/bin")
    parser.add_argument("patterns", nargs="*", default=["*"], help="which tests, as in '*field*'")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--timeout", type=float, default=480, help="seconds for each program")
    parser.add_argument("--logs", type=Path, help="a folder for each program's whole output")
    options = parser.parse_args()

    tests = listed_tests(options.folder, options.patterns)
    results: list[Result] = []
    with ThreadPoolExecutor(options.jobs) as pool:
        runs = [pool.submit(run, name, command, options.timeout) for name, command in tests.items()]
        for future in as_completed(runs):
            done = future.result()
            report(done, options.logs)
            results += program_results(done.name, done.outcome, done.output)
    return summarise(results)


if __name__ == "__main__":
    sys.exit(main())
