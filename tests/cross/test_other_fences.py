"""The OpenCL prelude's fence on the compilers that test_gpu_code.py leaves out."""

import unittest

from gpus import amd_options, clang
from kernels import TEMPLATES
from tools import need_tools

need_tools()

SOURCE = f"""
#define FN static inline
typedef uint u32;
{TEMPLATES["prelude_opencl"]}
void announce(__global u32 *words, u32 value) {{
    publish_u32(words + 1, value);
    device_fence();
    atomic_add_u32(words, 1);
}}
"""


def code_for(*options):
    return clang(SOURCE, "-cl-std=CL1.2", *options)


class Fences(unittest.TestCase):
    def test_arm_processors(self):
        self.assertRegex(code_for("--target=aarch64-linux-gnu"), r"dmb\s+ish\n")

    def test_nvidia_cards_under_clang(self):
        self.assertIn("membar.gl", code_for("--target=nvptx64-nvidia-nvcl"))

    def test_an_unknown_compiler_waits_for_the_exchange(self):
        """AMD's stands in for one, since it would otherwise make the exchange a mere store."""
        code = code_for(*amd_options("gfx90a"), "-U__AMDGCN__")
        self.assertRegex(code, r"(?s)global_atomic_swap [^\n]* glc.*vmcnt\(0\).*global_atomic_add")


if __name__ == "__main__":
    unittest.main()
