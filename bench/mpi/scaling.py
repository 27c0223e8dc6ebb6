"""Strong scaling: single-threaded ranks beside one process with as many threads."""

import argparse
import json
import os
import shlex
import subprocess
import sys

HEADER = (
    "| Run | CG ms | Launches | Exchanges | Bytes received | Arrays MB | Resident MB "
    "| Heat ms | Pi ms |"
)


def measure(words: list[str], threads: int) -> dict[str, float]:
    environment = os.environ | {"BECK_DEVICE": "cpu", "BECK_THREADS": str(threads)}
    done = subprocess.run(words, env=environment, stdout=subprocess.PIPE, text=True, check=True)
    figures: dict[str, float] = json.loads(done.stdout)
    return figures


def row(name: str, run: dict[str, float]) -> str:
    return (
        f"| {name} | {1e3 * run['cg_seconds']:.3f} | {run['launches']:.0f} "
        f"| {run['exchanges']:.0f} | {run['bytes_received']:.0f} | {run['array_bytes'] / 1e6:.1f} "
        f"| {run['resident_bytes'] / 1e6:.0f} | {1e3 * run['heat_seconds']:.3f} "
        f"| {1e3 * run['pi_seconds']:.1f} |"
    )


def counts(text: str) -> list[int]:
    return [int(word) for word in text.split(",") if word]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default="build/bench_ranks")
    parser.add_argument("--mpirun", default="mpirun", help="the launcher and its options")
    parser.add_argument("--side", default="2048", help="of the Poisson grid")
    parser.add_argument("--iterations", default="40")
    parser.add_argument("--ranks", type=counts, default=[1, 2, 4, 8])
    parser.add_argument("--threads", type=counts, default=[1, 8])
    options = parser.parse_args()
    size = [options.side, options.iterations]

    print(HEADER, "|---" * (HEADER.count("|") - 1) + "|", sep="\n")
    hashes = set()
    runs = [(f"{n} threads", [options.program, "--alone"], n) for n in options.threads]
    launcher = shlex.split(options.mpirun)
    runs += [(f"{n} ranks", [*launcher, "-n", str(n), options.program], 1) for n in options.ranks]
    for name, words, threads in runs:
        run = measure(words + size, threads)
        hashes.add(run["hash"])
        print(row(name.removesuffix("s") if name.startswith("1 ") else name, run), flush=True)
    print("All runs gave the same bits." if len(hashes) == 1 else "THE RESULTS DIFFER.")
    return len(hashes) != 1


if __name__ == "__main__":
    sys.exit(main())
