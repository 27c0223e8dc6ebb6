"""A few of write_kernels's kernels, which together have all that any of them has."""

import re
import subprocess
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

TEMPLATES = {
    path.stem: path.read_text()
    for folder in ("codegen", "primitives", "doctor")
    for path in (Path(__file__).resolve().parents[2] / "src" / folder).rglob("*.inc")
}
# A template counts as one for OpenCL's GPUs unless it matches this.
OTHER_TEMPLATES = re.compile(
    r"cpu_.*|.*_cpu|prelude_c|matmul_packed|matmul_vectors|scatter_owned|compact_count"
    r"|prelude_cuda|matmul_tensor"
)

FACT = re.compile(r"^// (\w+): (.*)$", re.MULTILINE)
FUNCTION = re.compile(r"^(?:COLD_)?FN \w+ (\w+)\(", re.MULTILINE)
SWITCH = re.compile(r"^#define (\w+ (?:[01]|[uif]\d+)|(?:STAGE|INDEX_BITS) \w+)$", re.MULTILINE)


@dataclass(frozen=True)
class Kernel:
    name: str
    source: str
    purpose: str
    variant: str
    tickets: str
    options: str
    cautious_options: str

    @classmethod
    def read(cls, path):
        source = path.read_text()
        return cls(path.stem, source, **dict(FACT.findall(source)))

    @cached_property
    def templates(self):
        return {name for name, text in TEMPLATES.items() if text in self.source}

    @cached_property
    def features(self):
        """Its functions, and the switches and parameters that it gives its templates."""
        kind = self.name.partition("-")[0]
        settings = SWITCH.findall(self.source) + self.variant.split() + [*self.templates]
        return {*FUNCTION.findall(self.source), *((kind, setting) for setting in settings)}

    def edited(self, pattern, replacement):
        source, count = re.subn(pattern, replacement, self.source)
        assert count > 0, f"{self.name} has nothing like {pattern}"
        return replace(self, source=source)

    def with_options(self, options):
        return replace(self, options=options)


def write_kernels(program, folder, max_group_size, has_f64):
    subprocess.run([program, folder, str(max_group_size), str(int(has_f64))], check=True)
    return [Kernel.read(path) for path in sorted(Path(folder).glob("*.cl"))]


def cover(kernels):
    """Chosen greedily."""
    wanted = set().union(*(kernel.features for kernel in kernels))
    chosen = []
    while wanted:
        chosen.append(max(kernels, key=lambda kernel: len(kernel.features & wanted)))
        wanted -= chosen[-1].features
    return chosen


def gpu_templates():
    return {name for name in TEMPLATES if not OTHER_TEMPLATES.fullmatch(name)}
