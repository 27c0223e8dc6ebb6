"""symbols.py check|update LIBRARY...: holds the libraries' global names to symbols.txt."""

import subprocess
import sys
from pathlib import Path

LIST = Path(__file__).with_name("symbols.txt")
ADVICE = "If that is meant, run `cmake --build build --target update_symbols` and commit the list."


def global_names(library: str) -> set[str]:
    table = "--extern-only" if library.endswith(".a") else "--dynamic"
    command = ["nm", table, "--defined-only", "--portability", library]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    return {line.split()[0] for line in lines if line and not line.endswith(":")}


def main(action: str, libraries: list[str]) -> int:
    if action == "update":
        public = sorted(name for name in global_names(libraries[0]) if name.startswith("bk_"))
        LIST.write_text("".join(f"{name}\n" for name in public))
    listed = set(LIST.read_text().split())
    faults = []
    for library in libraries:
        names = global_names(library)
        for name in sorted(names ^ listed):
            verb = "lacks" if name in listed else "adds" if name.startswith("bk_") else "leaks"
            faults.append(f"{Path(library).name} {verb} {name}")
    if faults:
        print(*faults, ADVICE, sep="\n", file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], sys.argv[2:]))
