"""Times one peer on one workload: `python -m peers NAME SECONDS JOB`.

JOB is an entry of `beck bench --list --json`. Prints a line of JSON for the peer's version or
absence, then one for each form in each round. It pauses where `beck bench --paced` does.
"""

import gc
import importlib
import json
import os
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

PEERS = {
    "numpy": ("eager", "NumpyPeer"),
    "cupy": ("eager", "CupyPeer"),
    "jax": ("with_jax", "JaxPeer"),
    "torch": ("with_torch", "TorchPeer"),
    "c": ("with_c", "CPeer"),
}
FEWEST_RUNS, MOST_RUNS = 3, 1000

Record = dict[str, Any]


def describe(error: Exception) -> str:
    return f"{type(error).__name__}: {' '.join(str(error).split())[:400]}"


class Trial:
    """One form of the workload. After a failure its other steps do nothing."""

    def __init__(self, peer: Any, case: Any, form: str, run: Any) -> None:
        self.peer, self.case, self.run = peer, case, run
        self.record: Record = {"form": form}
        self.unchecked: Sequence[Any] = ()

    def attempt(self, *steps: Callable[[], None]) -> None:
        for step in steps:
            try:
                if "error" not in self.record:
                    step()
            except Exception as error:
                self.record["error"] = describe(error)

    def timed(self) -> tuple[float, Sequence[Any]]:
        start = time.perf_counter()
        outputs = self.run()
        self.peer.wait(outputs)
        return time.perf_counter() - start, outputs

    def start(self) -> None:
        if "first_seconds" not in self.record:
            self.record["first_seconds"], self.unchecked = self.timed()

    def check(self) -> None:
        if not self.unchecked:
            return
        error = float(self.case.error(*map(self.peer.download, self.unchecked)))
        self.unchecked = ()
        self.peer.forget()
        if not error <= self.case.tolerance:
            raise ValueError(f"its error is {error:g}, and may be {self.case.tolerance:g}")

    def repeat(self, seconds: float, trips: int) -> None:
        times: list[float] = []
        end = time.perf_counter() + seconds
        while len(times) < FEWEST_RUNS or (len(times) < MOST_RUNS and time.perf_counter() < end):
            times.append(self.timed()[0])
        self.record["seconds"] = statistics.median(times) / trips
        self.peer.forget()


class Channel:
    """Standard output as it was. Whatever the libraries print goes to standard error."""

    def __init__(self) -> None:
        self.file = os.fdopen(os.dup(1), "w")
        os.dup2(2, 1)

    def report(self, record: Record) -> None:
        print(json.dumps(record), file=self.file, flush=True)

    def pause(self) -> bool:
        """Whether another round is wanted."""
        print("paused", file=self.file, flush=True)
        line = sys.stdin.readline()
        if not line:
            sys.exit(1)
        return line == "again\n"


def measure(channel: Channel, peer: Any, cases: Any, job: Record, seconds: float) -> None:
    method, make_case = cases.WORKLOADS[job["workload"]]
    case = make_case(job["n"], job["steps"])
    inputs = [peer.upload(x) for x in case.inputs]
    trials = [Trial(peer, case, *form) for form in getattr(peer, method)(case, *inputs)]
    peer.wait(inputs)
    channel.pause()
    trials[0].attempt(trials[0].start)
    channel.pause()
    for trial in trials:
        if not trial.record["form"].endswith(cases.CAPTURED):
            trial.attempt(trial.start, trial.check)
    gc.collect()
    gc.freeze()  # A compiler leaves millions of objects, which no timed run should visit.
    channel.pause()
    trials.sort(key=lambda each: each.record["form"].endswith(cases.CAPTURED))
    trips = job["steps"] if job["per_step"] else 1
    while True:
        for trial in trials:
            trial.attempt(trial.start, trial.check, partial(trial.repeat, seconds, trips))
            channel.report(trial.record)
        trials = [trial for trial in trials if "error" not in trial.record]
        if not channel.pause():
            return


def main(name: str, seconds: float, job: Record) -> None:
    channel = Channel()
    module, class_name = PEERS[name]
    try:
        cases = importlib.import_module("peers.cases")  # which needs NumPy
        if job["workload"] not in cases.WORKLOADS:
            return
        peer = getattr(importlib.import_module(f"peers.{module}"), class_name)(job["on_gpu"])
    except ImportError as error:
        channel.report({"missing": str(error)})
        return
    channel.report({"version": peer.version})
    if not hasattr(peer, cases.WORKLOADS[job["workload"]][0]):
        return
    try:
        measure(channel, peer, cases, job, seconds)
    except Exception as error:
        channel.report({"form": "setup", "error": describe(error)})


if __name__ == "__main__":
    main(sys.argv[1], float(sys.argv[2]), json.loads(sys.argv[3]))
