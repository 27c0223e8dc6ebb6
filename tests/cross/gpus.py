"""AMD's and Intel's compilers, and what the code that they make must look like."""

import os
import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from tools import need_tools


class CompileError(Exception):
    pass


def run(command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    if done.returncode != 0:
        raise CompileError(done.stdout + done.stderr)
    return done.stdout


def clang(source, *options):
    return run(["clang-15", "-x", "cl", "-O3", *options, "-S", "-o", "-", "-"], input=source)


def amd_options(processor):
    (libraries,) = Path("/usr/lib").glob("*/amdgcn/bitcode")
    target = ["--target=amdgcn-amd-amdhsa", f"-mcpu={processor}"]
    return [*target, f"--rocm-device-lib-path={libraries}"]


@dataclass(frozen=True)
class Gpu:
    name: str
    max_group_size: int
    has_f64: bool
    fence: str  # a pattern for a fence of device scope; the subclasses have the other patterns

    def fence_faults(self, code):
        """A fence must come between each ticket and the writes before it, and the reads after."""
        for side, traffic, offset in (("before", self.WRITE, -1), ("after", self.READ, 1)):
            pattern = f"(?P<fence>{self.fence})|(?P<ticket>{self.TICKET})|{traffic}|{self.BARRIER}"
            events = [None, *(match.lastgroup for match in re.finditer(pattern, code)), None]
            neighbours = {events[i + offset] for i, event in enumerate(events) if event == "ticket"}
            if neighbours != {"fence"}:
                yield f"no fence of device scope {side} a ticket"


class Intel(Gpu):
    TICKET = r"atomic int32 integer add|atomic_iadd\.ugm"
    WRITE = r"atomic int32 store|atomic_store\.ugm"
    READ = r"atomic int32 logical OR|atomic_or\.ugm"
    BARRIER = "signal barrier"

    def compile(self, kernel):
        root = need_tools() / "intel/usr"
        with tempfile.TemporaryDirectory() as folder:
            (libraries,) = root.glob("lib/*")
            environment = {**os.environ, "LD_LIBRARY_PATH": str(libraries)}
            Path(folder, "kernel.cl").write_text(kernel.source)
            build = ["compile", "-file", "kernel.cl", "-options", kernel.options]
            for arguments in (
                [*build, "-output", "kernel", "-output_no_suffix"],
                ["disasm", "-file", "kernel", "-dump", "dump"],
            ):
                command = [root / "bin/ocloc", *arguments, "-device", self.name]
                run(command, cwd=folder, env=environment)
            return "".join(path.read_text() for path in Path(folder).glob("dump/*.asm"))

    def arithmetic_faults(self, kernel, code):
        return ()


FMA = r"v_fma(c|ak|mk)?_f"
# The hardware only estimates reciprocals and roots. Each estimate must start one of these chains of
# dependent instructions: AMD's correctly rounded sequences, or a division of integers.
REFINEMENTS = {
    "v_rcp_f32": [
        [FMA, FMA, "v_mul_f32", FMA, FMA, FMA, "v_div_fmas_f32", "v_div_fixup_f32"],
        ["v_mul_f32", "v_mul_f32", "v_trunc_f32", "v_cvt_u32_f32"],
    ],
    "v_rcp_iflag_f32": [["v_mul_f32", "v_cvt_u32_f32|v_trunc_f32"]],
    "v_rcp_f64": [[FMA, FMA, FMA, FMA, "v_mul_f64", FMA, "v_div_fmas_f64", "v_div_fixup_f64"]],
    "v_sqrt_f32": [["v_add_(nc_)?u32", "v_(pk_)?fma", "v_cmp_.._f32"]],
    "v_rsq_f64": [["v_mul_f64", FMA, FMA, FMA, FMA, FMA, FMA]],
    "v_rsq_f32": [],
    "v_sqrt_f64": [],
}


@dataclass(frozen=True)
class Instruction:
    name: str
    writes: frozenset
    reads: frozenset

    @classmethod
    def parse(cls, name, operands):
        first, _, others = operands.partition(",")
        if name.startswith("v_cmp"):
            first, others = "", operands
        accumulates = re.match(r"v_(fmac|mac)_", name)
        return cls(name, registers(first), registers(operands if accumulates else others))


def registers(text):
    ranges = re.findall(r"\bv\[?(\d+)(?::(\d+))?", text)
    return frozenset(n for low, high in ranges for n in range(int(low), int(high or low) + 1))


def starts_chain(instructions, at, chain):
    if not chain:
        return True
    live = instructions[at].writes
    for later in range(at + 1, len(instructions)):
        user = instructions[later]
        is_link = live & user.reads and re.match(chain[0], user.name)
        if is_link and starts_chain(instructions, later, chain[1:]):
            return True
        live -= user.writes
        if not live:
            break
    return False


class Amd(Gpu):
    TICKET = r"global_atomic_add .* glc"
    WRITE = "global_store|global_atomic_swap"
    READ = "global_load.* glc|global_atomic_or"
    BARRIER = "s_barrier"

    def compile(self, kernel):
        code = clang(kernel.source, *amd_options(self.name), *kernel.options.split())
        for symbol in re.findall(r"(\w+)@(?:gotpc)?rel32", code):
            if f"\n{symbol}:" not in code:
                raise CompileError(f"{symbol} is undefined")
        return code

    def arithmetic_faults(self, kernel, code):
        unoptimised = ["-nogpulib", "-emit-llvm", "-Xclang", "-disable-llvm-passes"]
        ir = clang(kernel.source, *amd_options(self.name), *kernel.options.split(), *unoptimised)
        if re.search(r"llvm\.fmuladd|\bcontract\b", ir):
            yield "products and sums may be contracted"
        if re.findall(r"\.amdhsa_float_denorm_mode_\w+ (\d)", code) != ["3", "3"]:
            yield "subnormals are flushed"
        lines = re.findall(r"^\s+(v_\w+?)(?:_e32|_e64)? ([^;\n]*)", code, re.MULTILINE)
        instructions = [Instruction.parse(*line) for line in lines]
        for at, instruction in enumerate(instructions):
            chains = REFINEMENTS.get(instruction.name, [[]])
            if not any(starts_chain(instructions, at, chain) for chain in chains):
                yield f"{instruction.name} is not refined to the correctly rounded result"


# A fence waits for the thread's stores, and then empties the caches that are not the device's.
GFX9_FENCE = r"s_waitcnt vmcnt\(0\).*\s+buffer_wbinvl1_vol"
RDNA_FENCE = r"s_waitcnt_vscnt null, 0x0\s+buffer_gl0_inv\s+buffer_gl1_inv"
XE_FENCE = r"fence\.ugm\.\w+\.gpu"
GPUS = {
    gpu.name: gpu
    for gpu in (
        Amd("gfx90a", 256, True, GFX9_FENCE),
        Amd("gfx1030", 256, True, RDNA_FENCE),
        Intel("tgllp", 512, False, "global fence flushing L1"),
        Intel("dg2", 1024, False, XE_FENCE),
        Intel("pvc", 1024, True, XE_FENCE),
    )
}
