"""Checks that includes point one way, from each layer to those before it."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

PUBLIC = "include/beck"
# Folders of one layer may include each other.
CORE = [
    "base",
    "os",
    "math",
    "graph",
    "ref",
    "transform",
    "codegen",
    "primitives",
    "backend",
    "plan",
    "runtime verify",
    "functions",
    "api formula",
]
LAYERS = [[PUBLIC], *([f"src/{name}" for name in layer.split()] for layer in CORE)]
LIBRARY = [folder for layer in LAYERS for folder in layer]
CLIENT = [PUBLIC, "src/base", "src/os"]

# What each folder may include besides its own files.
ALLOWED = {folder: LIBRARY[: LIBRARY.index(layer[-1]) + 1] for layer in LAYERS for folder in layer}
ALLOWED |= {
    "src/doctor": LIBRARY,
    "src/tune": LIBRARY,
    "src/shard": LIBRARY,
    "src/mpi": [PUBLIC],
    "src/functions": CLIENT,
    "src/io": CLIENT,
    "src/solve": CLIENT,
    "bench": [PUBLIC],
    "cli": [*CLIENT, "bench"],
    "examples": [PUBLIC],
}

INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')
SUFFIXES = {".c", ".h", ".inc", ".cpp", ".hpp"}


def layer_of(root: Path, file: Path) -> str:
    parts = file.relative_to(root).parts
    return "/".join(parts[:2]) if parts[0] in ("src", "include") else parts[0]


def resolve(root: Path, includer: Path, name: str) -> Path | None:
    """The project's file that an include names. A generated header counts as its folder's."""
    for folder in (includer.parent, root / "include", root / "src", root, root / "tests"):
        if (folder / name).is_file() and (folder / name).resolve().is_relative_to(root):
            return (folder / name).resolve()
    is_generated = name.partition("/")[0] == "codegen"
    return root / "src" / name if is_generated else None


def faults(root: Path, file: Path) -> Iterator[str]:
    layer, shown = layer_of(root, file), file.relative_to(root)
    if layer not in ALLOWED:
        yield f"{shown}: {layer} has no place among the layers"
        return
    for number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), 1):
        match = INCLUDE.match(line)
        target = resolve(root, file, match[1]) if match else None
        if target and layer_of(root, target) not in (layer, *ALLOWED[layer]):
            yield f"{shown}:{number}: {layer} may not include {target.relative_to(root)}"


def main(root: Path) -> int:
    tops = sorted({layer.partition("/")[0] for layer in ALLOWED})
    files = [file for top in tops for file in sorted((root / top).rglob("*"))]
    found = [fault for file in files if file.suffix in SUFFIXES for fault in faults(root, file)]
    for fault in found:
        print(fault, file=sys.stderr)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1] if len(sys.argv) > 1 else ".").resolve()))
