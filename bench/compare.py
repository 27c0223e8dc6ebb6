#!/usr/bin/env python3
"""Runs `beck bench` and its peers one after another, and prints both times and their ratio.

The ratio is the fastest peer's time over Beck's: above 1, Beck is faster. The status is 1 if Beck
fails a workload or its devices return different bits.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
CPU_PEERS, GPU_PEERS = ["numpy", "jax", "torch"], ["jax", "torch", "cupy"]

Record = dict[str, Any]


def comma_list(text: str) -> list[str]:
    return [word for word in text.split(",") if word]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("workloads", nargs="*", metavar="WORKLOAD", help="as in `beck bench --list` (all)")
    add("--device", type=comma_list, action="extend", metavar="ID,...", help="(cuda:0, else cpu)")
    add(
        "--peers", type=comma_list, metavar="NAME,...", help="numpy, jax, torch, cupy or none (all)"
    )
    add("--size", choices=["tiny", "cpu", "gpu"], help="(those that suit the device)")
    add("--seconds", type=float, default=0.25, help="how long to repeat each (0.25)")
    add("--fast-math", action="store_true", help="also time Beck with BECK_FAST_MATH=1")
    add("--timeout", type=float, default=1800, help="seconds for each peer's whole run (1800)")
    add("--beck", metavar="PATH", help="the tool (build/beck, else the one on the path)")
    add("--json", type=Path, metavar="FILE", help="also write every measurement there")
    options = parser.parse_intermixed_args()
    if options.peers == ["none"]:
        options.peers = []
    for name in set(options.peers or []) - {*CPU_PEERS, *GPU_PEERS}:
        parser.error(f"there is no peer '{name}'")
    wanted = options.beck
    options.beck = shutil.which(wanted or HERE.parent / "build" / "beck")
    if not options.beck and not wanted:
        options.beck = shutil.which("beck")
    if not options.beck:
        parser.error(f"cannot run {wanted or 'build/beck'}: run ./dev build, or give --beck")
    return options


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def duration(seconds: float | None) -> str:
    if seconds is None:
        return "-"
    unit, scale = ("us", 1e6) if seconds < 1e-3 else ("ms", 1e3) if seconds < 1 else ("s", 1)
    return f"{seconds * scale:.4g} {unit}"


def announce(who: str, record: Record) -> None:
    """Progress, which is also all that is left of a run that is cut short."""
    outcome = record.get("error") or duration(record["seconds"])
    form = f" ({record['form']})" if "form" in record else ""
    say(f"  {who} {record['workload']}{form}: {outcome}")


def ask_beck(beck: str, words: Sequence[str], **variables: str) -> list[Record]:
    done = subprocess.run(
        [beck, *words, "--json"], stdout=subprocess.PIPE, env=os.environ | variables, check=False
    )
    if done.returncode == 2:
        sys.exit(2)  # The tool has said what is wrong.
    try:
        return list(json.loads(done.stdout))
    except ValueError:
        return [{"error": f"beck ended with status {done.returncode}"}]


def bench_words(options: argparse.Namespace, device: str) -> list[str]:
    size = ["--size", options.size] if options.size else []
    return ["bench", "--device", device, "--seconds", str(options.seconds), *size]


def time_beck(options: argparse.Namespace, device: str, job: Record) -> Record:
    """A process and an empty kernel cache for each workload, so that its first run is cold."""
    words = [*bench_words(options, device), job["workload"]]
    with tempfile.TemporaryDirectory() as cache:
        record = job | ask_beck(options.beck, words, BECK_CACHE_DIR=cache, BECK_FAST_MATH="0")[0]
    announce(f"beck {device}", record)
    if options.fast_math:
        fast = ask_beck(options.beck, words, BECK_FAST_MATH="1")[0]
        record["fast_math_seconds"] = fast.get("seconds")
    return record | {"device": device}


def peer_lines(options: argparse.Namespace, name: str, jobs: list[Record]) -> Iterator[Record]:
    """A process for each peer, so that none holds memory or threads while another is timed."""
    settings = {"NVIDIA_TF32_OVERRIDE": "0", "XLA_PYTHON_CLIENT_PREALLOCATE": "false"}
    command = [sys.executable, "-B", "-m", "peers", name, str(options.seconds)]
    with subprocess.Popen(
        command, cwd=HERE, env=os.environ | settings, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as process:
        assert process.stdin and process.stdout
        watchdog = threading.Timer(options.timeout, process.kill)
        watchdog.daemon = True
        watchdog.start()
        with process.stdin:
            process.stdin.write(json.dumps(jobs).encode())
        yield from map(json.loads, process.stdout)
        watchdog.cancel()
    if process.returncode:
        yield {"failure": f"it crashed or ran out of time, with status {process.returncode}"}


def time_peer(options: argparse.Namespace, name: str, jobs: list[Record]) -> Record:
    peer: Record = {"name": name, "results": []}
    for record in peer_lines(options, name, jobs):
        if "workload" in record:
            announce(name, record)
            peer["results"].append(record)
        else:
            peer |= record
    return peer


def best_form(peer: Record, workload: str) -> Record:
    """A later form may reuse what the first compiled, so the first run is that of the first."""
    timed = [r for r in peer["results"] if r["workload"] == workload and "seconds" in r]
    if not timed:
        return {}
    return {**min(timed, key=lambda r: r["seconds"]), "first_seconds": timed[0]["first_seconds"]}


def with_ratio(record: Record, peers: list[Record]) -> Record:
    forms = [best_form(peer, record["workload"]) | {"peer": peer["name"]} for peer in peers]
    fastest = min((f for f in forms if "seconds" in f), key=lambda f: f["seconds"], default=None)
    if not fastest or "seconds" not in record:
        return record
    return record | {"fastest_peer": fastest, "ratio": fastest["seconds"] / record["seconds"]}


def peer_cell(peer: Record, workload: str) -> str:
    seconds = best_form(peer, workload).get("seconds")
    if seconds is None and any(r["workload"] == workload for r in peer["results"]):
        return "failed"
    return "missing" if "missing" in peer else duration(seconds)


def table_row(record: Record, peers: list[Record]) -> dict[str, str]:
    timed, fastest = "seconds" in record, record.get("fastest_peer", {})
    row = {
        "workload": record["workload"] + ("/step" if record["per_step"] else ""),
        "device": record["device"],
        "beck": duration(record["seconds"]) if timed else "failed",
    }
    if "fast_math_seconds" in record:
        row["fast math"] = duration(record["fast_math_seconds"])
    return row | {
        **{peer["name"]: peer_cell(peer, record["workload"]) for peer in peers},
        "ratio": f"{record['ratio']:.2f}" if fastest else "-",
        "fastest peer": f"{fastest['peer']}: {fastest['form']}" if fastest else "-",
        "first run": duration(record.get("first_seconds")),
        "peer's first": duration(fastest.get("first_seconds")),
        "peak MiB": f"{record['peak_bytes'] / 2**20:.0f}" if timed else "-",
        "launches": str(record.get("launches", "-")),
        "hash": record.get("hash", "-"),
    }


def print_comparison(records: list[Record], peers: list[Record]) -> None:
    rows = [table_row(record, peers) for record in records]
    widths = {key: max(len(key), *(len(row[key]) for row in rows)) for key in rows[0]}
    print()
    for row in [{key: key for key in widths}, *rows]:
        print("  ".join(row[key].ljust(width) for key, width in widths.items()).rstrip())
    print()
    for device in dict.fromkeys(record["device"] for record in records):
        ratios = [r["ratio"] for r in records if r["device"] == device and "ratio" in r]
        if ratios:
            mean = statistics.geometric_mean(ratios)
            print(f"{device}: geometric mean of {len(ratios)} ratios {mean:.2f}")
    for peer in peers:
        notes = [peer[key] for key in ("version", "missing", "failure") if key in peer]
        print(f"{peer['name']}: {'missing: ' if 'missing' in peer else ''}{'; '.join(notes)}")
    sys.stdout.flush()


def compare(options: argparse.Namespace, devices: list[str], jobs: list[Record]) -> Record:
    records = [time_beck(options, device, job) for job in jobs for device in devices]
    suited = GPU_PEERS if jobs[0]["on_gpu"] else CPU_PEERS
    names = suited if options.peers is None else options.peers
    peers = [time_peer(options, name, jobs) for name in names]
    records = [with_ratio(record, peers) for record in records]
    print_comparison(records, peers)
    return {"beck": records, "peers": peers}


def faults(records: list[Record]) -> Iterator[str]:
    hashes: dict[tuple[str, int, int], str] = {}
    for r in records:
        if "error" in r:
            yield f"{r['workload']} failed on {r['device']}: {r['error']}"
        elif hashes.setdefault((r["workload"], r["n"], r["steps"]), r["hash"]) != r["hash"]:
            yield f"{r['workload']} returned other bits on {r['device']}"


def default_device(beck: str) -> str:
    gpus = (d["id"] for d in ask_beck(beck, ["devices"]) if d["enabled"] and d["backend"] == "cuda")
    return next(gpus, "cpu")


def main() -> int:
    options = parse_arguments()
    # Devices that get the same jobs share one run of the peers.
    groups: dict[str, list[str]] = {}
    for device in options.device or [default_device(options.beck)]:
        jobs = ask_beck(options.beck, [*bench_words(options, device), "--list", *options.workloads])
        groups.setdefault(json.dumps(jobs), []).append(device)
    comparisons = [compare(options, devices, json.loads(jobs)) for jobs, devices in groups.items()]
    if options.json:
        options.json.write_text(json.dumps(comparisons, indent=1) + "\n", encoding="utf-8")
    found = list(faults([record for each in comparisons for record in each["beck"]]))
    for fault in found:
        say(fault)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
