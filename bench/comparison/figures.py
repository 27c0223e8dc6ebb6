"""What follows from the measurements: ratios, targets, ceilings and faults."""

from collections.abc import Iterator
from typing import Any

Record = dict[str, Any]

# Other spellings of a workload. They share its targets, and its run of the peers.
SPELLINGS = {"lbm-2d-stacked": "lbm-2d", "lbm-2d-slices": "lbm-2d"}

# Programs from other fields, which no target shaped. They aim for a mean, with none far behind.
OTHER_FIELDS = ["shallow-water", "phase-field", "elastic", "ising", "particles", "filters"]
OTHER_FIELDS_MEAN_TARGETS = {"gpu": 2.0, "cpu": 3.0}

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
    "nbody": 0.8,
    "sgemm": 0.85,
    "dgemm": 0.7,
    "sort": 0.7,
    "scan": 0.7,
    "heat": 3.0,
    "heat-3d": 1.7,
    "lbm-3d": 1.0,
    "wave-3d": 2.7,
    "multigrid": 1.5,
    "multigrid-rb": 1.5,
    "shock-tube": 2.0,
    "adi": 20.0,
    "mandelbrot": 0.7,
    "softmax": 1.0,
    "american": 1.8,
    "minibatch": 1.5,
    **dict.fromkeys(OTHER_FIELDS, 0.9),
}
CPU_TARGETS = {
    **{name: 0.85 for name in GPU_TARGETS if name.startswith("cg-")},
    **dict.fromkeys(["pi", "option", "black-scholes", "kirchhoff", "nbody", "triad"], 0.85),
    **dict.fromkeys(["sgemm", "dgemm", "sort", "scan"], 0.85),
    "lbm-2d": 3.0,
    "lbm-3d": 3.0,
    "wave-3d": 3.0,
    "multigrid": 2.0,
    "multigrid-rb": 2.0,
    "shock-tube": 1.5,
    "adi": 3.0,
    "mandelbrot": 0.7,
    "american": 3.0,
    "minibatch": 1.5,
    **dict.fromkeys(OTHER_FIELDS, 0.9),
}
# The least share of the copy's bandwidth, for a read and a write of the state on each step.
GPU_COPY_TARGETS = {"lbm-2d": 0.8}
CPU_COPY_TARGETS = {"heat": 1.8, "heat-3d": 1.0}
# The least speed on OpenCL over that on CUDA.
OPENCL_TARGETS = {"cg-dense-small": 0.5, "cg-dense-loop": 0.5}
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


def canonical(workload: str) -> str:
    return SPELLINGS.get(workload, workload)


def copy_target(job: Record) -> float | None:
    targets = GPU_COPY_TARGETS if job["on_gpu"] else CPU_COPY_TARGETS
    return targets.get(canonical(job["workload"]))


def forms_of(peer: Record, workload: str) -> list[Record]:
    name = canonical(workload)
    return [r | {"peer": peer["name"]} for r in peer["results"] if r["workload"] == name]


def fastest(records: list[Record]) -> Record:
    return min((r for r in records if "seconds" in r), key=lambda r: r["seconds"], default={})


def complete(results: Record) -> None:
    """Adds each ratio and target, and the ceilings."""
    rates: dict[str, list[float]] = {unit: [] for unit in CEILINGS}
    for record in results["beck"]:
        name, unit = record["workload"], record["work_unit"]
        rival = fastest([form for peer in results["peers"] for form in forms_of(peer, name)])
        record["target"] = (GPU_TARGETS if record["on_gpu"] else CPU_TARGETS).get(canonical(name))
        record["copy_target"] = copy_target(record)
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
