#!/usr/bin/env python3
"""Times `beck bench` and its peers, and prints both times and their ratio.

The ratio is the fastest peer's time over Beck's: above 1, Beck is faster. The status is 1 if Beck
fails a workload or its devices return different bits. docs/performance.md has the method.
"""

import argparse
import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from comparison import tables
from comparison.chart import chart
from comparison.contest import CPU_PEERS, GPU_PEERS, Contest, bench_command, say
from comparison.figures import Record, complete, copy_target, faults

ROOT = Path(__file__).resolve().parents[1]


def comma_list(text: str) -> list[str]:
    return [word for word in text.split(",") if word]


def peer_python(text: str) -> tuple[str, str]:
    name, _, wanted = text.partition("=")
    path = shutil.which(wanted)
    if not path:
        raise argparse.ArgumentTypeError(f"'{text}' is not a peer, '=' and a program")
    return name, os.path.abspath(path)


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("workloads", nargs="*", metavar="WORKLOAD", help="as in `beck bench --list` (all)")
    add("--device", type=comma_list, action="extend", metavar="ID,...", help="(cuda:0, else cpu)")
    add("--peers", type=comma_list, metavar="NAME,...", help="numpy, jax, torch, cupy, c or none")
    add("--python", type=peer_python, action="append", metavar="PEER=PATH", help="(this Python)")
    add("--size", choices=["tiny", "cpu", "gpu"], help="(those that suit the device)")
    add("--seconds", type=float, default=0.25, help="how long to repeat each (0.25)")
    add("--rounds", type=int, default=1, help="turns at that for each; its fastest counts (1)")
    add("--fast-math", action="store_true", help="also time BECK_FAST_MATH=1 on the first device")
    add("--jobs", type=int, help="workloads prepared at once (half the cores for a GPU, else 1)")
    add("--budget", type=float, help="seconds to aim for: when late, first runs share the machine")
    add("--timeout", type=float, default=600, help="seconds for a stage of a process (600)")
    add("--beck", metavar="PATH", help="the tool (build/beck, else the one on the path)")
    add("--json", type=Path, metavar="FILE", help="write every measurement there as it arrives")
    add("--read", type=Path, action="append", metavar="FILE", help="show such a file; run nothing")
    add("--publish", type=Path, metavar="FOLDER", help="update performance.md and .svg there")
    return parser


def parse_arguments() -> argparse.Namespace:
    parser = make_parser()
    options = parser.parse_intermixed_args()
    options.python = dict(options.python or [])
    if options.peers == ["none"]:
        options.peers = []
    for name in {*(options.peers or []), *options.python} - {*CPU_PEERS, *GPU_PEERS}:
        parser.error(f"there is no peer '{name}'")
    for name in ("rounds", "jobs", "budget", "timeout"):
        if getattr(options, name) is not None and not getattr(options, name) > 0:
            parser.error(f"--{name} must be positive")
    found = shutil.which(options.beck or ROOT / "build" / "beck")
    found = found or shutil.which(options.beck or "beck")
    if not found and not options.read:
        parser.error(f"cannot run {options.beck or 'build/beck'}: run ./dev build, or give --beck")
    options.beck = found and os.path.abspath(found)
    return options


def ask(command: list[str]) -> list[Record]:
    done = subprocess.run(command, stdout=subprocess.PIPE, check=False)
    if done.returncode:
        sys.exit(2)  # The tool has said what is wrong.
    return list(json.loads(done.stdout))


def repeating_command(options: argparse.Namespace, devices: list[str]) -> str:
    """Without the options that name this machine's files."""
    words = ["./dev", "bench", *options.workloads, "--device", ",".join(devices)]
    for name in ("size", "seconds", "rounds", "jobs", "budget"):
        if getattr(options, name) != make_parser().get_default(name):
            words += [f"--{name}", str(getattr(options, name))]
    if options.peers is not None:
        words += ["--peers", ",".join(options.peers) or "none"]
    return shlex.join(words + ["--fast-math"] * options.fast_math)


def measure(options: argparse.Namespace) -> list[Record]:
    known = {d["id"]: d for d in ask([options.beck, "devices", "--json"]) if d["enabled"]}
    default = next((name for name, device in known.items() if device["backend"] == "cuda"), "cpu")
    # Devices that get the same jobs share one run of the peers.
    groups: dict[str, list[str]] = {}
    for device in dict.fromkeys(options.device or [default]):
        command = [*bench_command(options, device), "--list", *options.workloads]
        jobs = ask(command)
        if options.workloads and any(map(copy_target, jobs)):
            jobs = ask([*command, "copy"])
        groups.setdefault(json.dumps(jobs), []).append(device)
    comparisons: list[Record] = []

    def save() -> None:
        complete(comparisons[-1])
        if options.json:
            draft = options.json.with_name(options.json.name + ".part")
            draft.write_text(json.dumps(comparisons, indent=1) + "\n", encoding="utf-8")
            draft.replace(options.json)

    for listing, devices in groups.items():
        contest = Contest(options, devices, json.loads(listing), save)
        contest.results |= {
            "command": repeating_command(options, devices),
            "devices": [known.get(name, {"id": name, "name": name}) for name in devices],
            "cores": len(os.sched_getaffinity(0)),
        }
        comparisons.append(contest.results)
        save()
        contest.run()
    return comparisons


def publish(comparisons: list[Record], folder: Path) -> None:
    path = folder / "performance.md"
    page = path.read_text(encoding="utf-8")
    for results in comparisons:
        page = tables.filled(page, results)
    path.write_text(page, encoding="utf-8")
    path.with_suffix(".svg").write_text(chart(list(tables.published(page))), encoding="utf-8")


def main() -> int:
    options = parse_arguments()
    comparisons = [] if options.read else measure(options)
    for path in options.read or []:
        comparisons += json.loads(path.read_text(encoding="utf-8"))
    for results in comparisons:
        complete(results)
        print(tables.as_text(results), flush=True)
    if options.publish:
        publish([results for results in comparisons if results["beck"]], options.publish)
    found = list(faults(comparisons))
    for fault in found:
        say(fault)
    return 1 if found else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (OSError, ValueError) as error:
        sys.exit(f"compare.py: {error}")
