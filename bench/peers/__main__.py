"""Times one peer: `python -m peers NAME SECONDS`, with `beck bench --json` on standard input.

Prints a line of JSON for the peer's version or absence, then one for each form of each workload.
"""

import gc
import importlib
import json
import os
import statistics
import sys
import time
from collections.abc import Iterator, Sequence
from typing import Any

PEERS = {
    "numpy": ("eager", "NumpyPeer"),
    "cupy": ("eager", "CupyPeer"),
    "jax": ("with_jax", "JaxPeer"),
    "torch": ("with_torch", "TorchPeer"),
}
FEWEST_RUNS, MOST_RUNS = 3, 1000

Record = dict[str, Any]


def describe(error: Exception) -> str:
    return f"{type(error).__name__}: {' '.join(str(error).split())[:400]}"


def measure(peer: Any, case: Any, run: Any, seconds: float) -> Record:
    def timed() -> tuple[float, Sequence[Any]]:
        start = time.perf_counter()
        outputs = run()
        peer.wait(outputs)
        return time.perf_counter() - start, outputs

    first, outputs = timed()
    error = float(case.error(*map(peer.download, outputs)))
    if not error <= case.tolerance:
        return {"error": f"the answer is wrong: its error is {error:g}, not {case.tolerance:g}"}
    del outputs
    times: list[float] = []
    while len(times) < FEWEST_RUNS or (len(times) < MOST_RUNS and sum(times) < seconds):
        times.append(timed()[0])
    return {"seconds": statistics.median(times), "first_seconds": first}


def measure_forms(peer: Any, job: Record, seconds: float) -> Iterator[Record]:
    workloads = importlib.import_module("peers.cases").WORKLOADS  # which needs NumPy
    if job["workload"] not in workloads:
        return
    method, make_case = workloads[job["workload"]]
    case = make_case(job["n"], job["steps"])
    for form, run in getattr(peer, method)(case, *map(peer.upload, case.inputs)):
        try:
            record = measure(peer, case, run, seconds)
        except Exception as error:
            record = {"error": describe(error)}
        if job["per_step"] and "seconds" in record:
            record["seconds"] /= job["steps"]
        yield {"form": form, **record}


def main(name: str, seconds: float) -> None:
    # Whatever the libraries print goes to standard error.
    results = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)

    def report(record: Record) -> None:
        print(json.dumps(record), file=results, flush=True)

    jobs = json.load(sys.stdin)
    module, class_name = PEERS[name]
    try:
        peer = getattr(importlib.import_module(f"peers.{module}"), class_name)(jobs[0]["on_gpu"])
    except ImportError as error:
        report({"missing": str(error)})
        return
    report({"version": peer.version})
    for job in jobs:
        try:
            for record in measure_forms(peer, job, seconds):
                report({"workload": job["workload"], **record})
        except Exception as error:
            report({"workload": job["workload"], "form": "setup", "error": describe(error)})
        gc.collect()
        peer.forget()


if __name__ == "__main__":
    main(sys.argv[1], float(sys.argv[2]))
