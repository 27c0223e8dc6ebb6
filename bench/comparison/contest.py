"""Runs Beck and its peers on some devices that get the same jobs, and gathers their records."""

import json
import math
import os
import sys
import tempfile
import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import partial

from .figures import Record, canonical, duration
from .turns import Contestant, run_heat

CPU_PEERS, GPU_PEERS = ["numpy", "jax", "torch", "c"], ["jax", "torch", "cupy"]
MOST_AT_ONCE = 8  # workloads, of which each takes several gigabytes of the GPU
PEER_SETTINGS = {
    "NVIDIA_TF32_OVERRIDE": "0",
    "CUPY_TF32": "0",
    "XLA_PYTHON_CLIENT_PREALLOCATE": "false",
    "JAX_ENABLE_COMPILATION_CACHE": "false",
    "TORCHINDUCTOR_COMPILE_THREADS": "1",  # A pool might still be starting during a timing.
}
GPU_PEER_SETTINGS = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def announce(who: str, record: Record) -> None:
    outcome = record.get("error") or duration(record["seconds"])
    form = f" ({record['form']})" if "form" in record else ""
    say(f"  {who} {record['workload']}{form}: {outcome}")


def bench_command(options: Namespace, device: str) -> list[str]:
    size = ["--size", options.size] if options.size else []
    seconds = str(options.seconds)
    return [options.beck, "bench", "--json", "--device", device, "--seconds", seconds, *size]


def ending(status: int) -> str:
    return f"it crashed or ran out of time, with status {status}"


class Contest:
    def __init__(
        self, options: Namespace, devices: list[str], jobs: list[Record], save: Callable[[], None]
    ) -> None:
        self.options, self.devices, self.jobs, self.save = options, devices, jobs, save
        self.on_gpu = jobs[0]["on_gpu"]
        suited = GPU_PEERS if self.on_gpu else CPU_PEERS
        names = suited if options.peers is None else options.peers
        self.results: Record = {
            "beck": [],
            "fast_math": [],
            "peers": [{"name": name, "results": []} for name in names],
        }

    def hear_beck(self, kind: str, job: Record, contestant: Contestant) -> None:
        status = contestant.status()
        if status is None or any(job.items() <= r.items() for r in self.results[kind]):
            return
        try:
            record = json.loads("".join(contestant.lines))[0]
        except (ValueError, IndexError):
            record = {"error": ending(status)}
        record |= job | {"first_run_alone": contestant.first_run_alone}
        announce(f"{kind} {job['device']}", record)
        self.results[kind].append(record)
        self.save()

    def hear_peer(self, peer: Record, job: Record, contestant: Contestant) -> None:
        records = [json.loads(line) for line in contestant.lines]
        contestant.lines.clear()
        crash = {"workload": job["workload"], "form": "process"}
        status = contestant.status()
        if status and not any(crash.items() <= r.items() for r in peer["results"]):
            records.append(crash | {"error": ending(status)})
        for record in records:
            if "form" in record:
                record.update(workload=job["workload"], first_run_alone=contestant.first_run_alone)
                announce(peer["name"], record)
                peer["results"].append(record)
            else:
                peer |= record
        self.save()

    def beck(self, kind: str, device: str, job: Record, caches: str) -> Contestant:
        """Beck's kernel cache and the drivers' are empty, so that the first run is cold."""
        cache = tempfile.mkdtemp(dir=caches)
        settings = {
            "BECK_FAST_MATH": str(int(kind == "fast_math")),
            "BECK_CACHE_DIR": f"{cache}/beck",
            "POCL_CACHE_DIR": f"{cache}/pocl",
            "CUDA_CACHE_DISABLE": "1",
        }
        return Contestant(
            [*bench_command(self.options, device), "--paced", job["workload"]],
            os.environ | settings,
            partial(self.hear_beck, kind, job | {"device": device}),
            times_first_run=kind == "beck" and device == self.devices[0],
        )

    def contestants(self, job: Record, caches: str) -> Iterator[Contestant]:
        for device in self.devices:
            yield self.beck("beck", device, job, caches)
        if self.options.fast_math:
            yield self.beck("fast_math", self.devices[0], job, caches)
        workload = canonical(job["workload"])
        if job is next(each for each in self.jobs if canonical(each["workload"]) == workload):
            yield from self.peers(job | {"workload": workload})

    def peers(self, job: Record) -> Iterator[Contestant]:
        for peer in self.results["peers"]:
            name, seconds = peer["name"], str(self.options.seconds)
            python = self.options.python.get(name, sys.executable)
            if "missing" not in peer:
                yield Contestant(
                    [python, "-B", "-m", "peers", name, seconds, json.dumps(job)],
                    os.environ | PEER_SETTINGS | (GPU_PEER_SETTINGS if self.on_gpu else {}),
                    partial(self.hear_peer, peer, job),
                    times_first_run=name == "jax",
                )

    def run(self) -> None:
        suited = min(math.ceil(self.results["cores"] / 2), MOST_AT_ONCE) if self.on_gpu else 1
        at_once = self.options.jobs or suited
        budget, start = self.options.budget or math.inf, time.monotonic()
        for done in range(0, len(self.jobs), at_once):
            jobs, spent = self.jobs[done : done + at_once], time.monotonic() - start
            say(f"{spent:.0f} s: {' '.join(job['workload'] for job in jobs)}")
            with tempfile.TemporaryDirectory() as caches:
                run_heat(
                    [each for job in jobs for each in self.contestants(job, caches)],
                    min(self.options.timeout, budget / 3),
                    has_time=not done or spent < budget * done / len(self.jobs),
                    rounds=self.options.rounds,
                )
