"""What follows from the measurements: ratios, targets, ceilings and faults."""

from collections.abc import Iterator
from typing import Any

Record = dict[str, Any]

# The least ratio that each workload aims for.
GPU_TARGETS = {
    "cg-dense-small": 1.2,
    "cg-dense-loop": 3.0,
    "cg-dense-large": 1.0,
    "cg-sparse-small": 2.0,
    "cg-sparse-large": 1.1,
    "pi": 3.0,
    "option": 2.5,
    "black-scholes": 1.1,
    "kirchhoff": 1.2,
    "heat": 1.1,
    "nbody": 0.8,
    "sgemm": 0.85,
    "dgemm": 0.7,
    "sort": 0.7,
    "scan": 0.7,
    "adi": 20.0,
    "minibatch": 1.5,
    "mandelbrot": 0.7,
}
CPU_TARGETS = dict.fromkeys([*GPU_TARGETS, "triad"], 0.85)
CPU_TARGETS |= {"adi": 3.0, "minibatch": 1.5, "mandelbrot": 0.7}
CPU_MEAN_TARGET = 2.0

# For each unit of work, the workloads whose best rate, by anyone, is taken for the ceiling.
CEILINGS = {
    "bytes": ["copy"],
    "f32 operations": ["fma-f32", "sgemm"],
    "f64 operations": ["fma-f64", "dgemm"],
}
PROBES = [workloads[0] for workloads in CEILINGS.values()]


def duration(seconds: float | None) -> str:
    if seconds is None:
        return "-"
    scales = (("ns", 1e9), ("us", 1e6), ("ms", 1e3), ("s", 1))
    unit, scale = next((each for each in scales if seconds * each[1] < 999.5), scales[-1])
    return f"{seconds * scale:.3g} {unit}"


def forms_of(peer: Record, workload: str) -> list[Record]:
    return [r | {"peer": peer["name"]} for r in peer["results"] if r["workload"] == workload]


def fastest(records: list[Record]) -> Record:
    return min((r for r in records if "seconds" in r), key=lambda r: r["seconds"], default={})


def complete(results: Record) -> None:
    """Adds each ratio and target, and the ceilings."""
    rates: dict[str, list[float]] = {unit: [] for unit in CEILINGS}
    for record in results["beck"]:
        name, unit = record["workload"], record["work_unit"]
        rival = fastest([form for peer in results["peers"] for form in forms_of(peer, name)])
        record["target"] = (GPU_TARGETS if record["on_gpu"] else CPU_TARGETS).get(name)
        if rival:
            record["fastest_peer"] = rival
        if rival and "seconds" in record:
            record["ratio"] = rival["seconds"] / record["seconds"]
        if name in CEILINGS.get(unit, []):
            rates[unit] += [
                record["work"] / r["seconds"] for r in (record, rival) if "seconds" in r
            ]
    results["ceilings"] = {unit: max(found) for unit, found in rates.items() if found}


def main_records(results: Record) -> list[Record]:
    """Those of the first device."""
    return [r for r in results["beck"] if r["device"] == results["devices"][0]["id"]]


def faults(comparisons: list[Record]) -> Iterator[str]:
    hashes: dict[tuple[str, int, int], str] = {}
    for results in comparisons:
        for r in results["beck"]:
            if "error" in r:
                yield f"{r['workload']} failed on {r['device']}: {r['error']}"
            elif hashes.setdefault((r["workload"], r["n"], r["steps"]), r["hash"]) != r["hash"]:
                yield f"{r['workload']} returned other bits on {r['device']}"
        for r in results["fast_math"]:
            if "error" in r:
                yield f"{r['workload']} failed on {r['device']} with fast math: {r['error']}"
