"""test_gpu_code.py WRITE_KERNELS GPU: that GPU's compiler makes sound code of Beck's kernels."""

import sys
import tempfile
import unittest

from gpus import GPUS, Amd, CompileError
from kernels import cover, gpu_templates, write_kernels
from tools import need_tools

need_tools()
PROGRAM, GPU = sys.argv.pop(1), GPUS[sys.argv.pop(1)]
with tempfile.TemporaryDirectory() as folder:
    KERNELS = write_kernels(PROGRAM, folder, GPU.max_group_size, GPU.has_f64)

EXACT_OPTION = "-cl-fp32-correctly-rounded-divide-sqrt"
only_amd = unittest.skipUnless(isinstance(GPU, Amd), "only AMD's code is read for this")


def faults(kernel):
    code = GPU.compile(kernel)
    assert code, "the compiler gave no code"
    found = set(GPU.fence_faults(code)) if kernel.tickets == "1" else set()
    if "#define FAST_MATH 1" not in kernel.source:
        found.update(GPU.arithmetic_faults(kernel, code))
    return sorted(found)


def probe(formula, dtype="f32"):
    (kernel,) = (k for k in KERNELS if k.purpose == formula and f"GLOBAL {dtype} * out" in k.source)
    return kernel


def with_fence(kernel, fence):
    return kernel.edited(r"(?m)^(#define device_fence\(\)).*", rf"\1 {fence}")


def with_contraction(kernel):
    careless = kernel.edited("#pragma OPENCL FP_CONTRACT OFF", "")
    return careless.with_options(f"{kernel.options} -ffp-contract=fast")


class Kernels(unittest.TestCase):
    def test_every_template_is_reached(self):
        reached = set().union(*(kernel.templates for kernel in KERNELS))
        self.assertEqual(reached, gpu_templates())

    def test_all_compile_to_sound_code(self):
        chosen = cover(KERNELS)
        with_tickets = sum(kernel.tickets == "1" for kernel in chosen)
        print(f"{len(chosen)} kernels stand for {len(KERNELS)}; {with_tickets} draw tickets")
        self.assertGreater(with_tickets, 0)
        for kernel in chosen:
            with self.subTest(kernel.name, purpose=kernel.purpose, variant=kernel.variant):
                self.assertEqual(faults(kernel), [])

    def test_a_cautious_build_keeps_its_fences(self):
        kernel = probe("sum(x)")
        self.assertRegex(GPU.compile(kernel.with_options(kernel.cautious_options)), GPU.fence)

    @only_amd
    def test_products_are_not_fused(self):
        for dtype in ("f32", "f64"):
            kernel, fused = probe("x * x + x", dtype), rf"v_(pk_)?f?ma[cd]?_{dtype}"
            self.assertNotRegex(GPU.compile(kernel), fused)
            self.assertRegex(GPU.compile(with_contraction(kernel)), fused)


class Controls(unittest.TestCase):
    """Each check passes a kernel, and fails it once it is spoilt."""

    def assert_spoils(self, kernel, spoil, *complaints):
        self.assertEqual(faults(kernel), [])
        found = faults(spoil(kernel))
        self.assertEqual(len(found), len(complaints), found)
        for fault, complaint in zip(found, complaints, strict=True):
            self.assertIn(complaint, fault)

    def test_a_kernel_that_does_not_compile(self):
        with self.assertRaisesRegex(CompileError, "absent"):
            faults(with_fence(probe("sum(x)"), "absent"))

    @only_amd
    def test_the_fence_of_opencl_1_2(self):
        self.assert_spoils(
            probe("sum(x)"),
            lambda kernel: with_fence(kernel, "mem_fence(CLK_GLOBAL_MEM_FENCE)"),
            "after a ticket",
            "before a ticket",
        )

    def test_a_fence_too_early_or_missing(self):
        """The doctor's kernel has no barrier, which on Intel's GPUs is such a fence too."""
        (tickets,) = (kernel for kernel in KERNELS if kernel.purpose == "atomics")
        for edit, complaint in (
            ((r"(publish_u32\(words.*)\s+(device_fence\(\);)", r"\2 \1"), "before a ticket"),
            ((r"(return;\s+)device_fence\(\);", r"\1"), "after a ticket"),
        ):
            self.assert_spoils(tickets, lambda kernel, edit=edit: kernel.edited(*edit), complaint)

    @only_amd
    def test_contraction(self):
        self.assert_spoils(probe("x * x + x"), with_contraction, "contracted")

    @only_amd
    def test_flushed_subnormals(self):
        self.assert_spoils(
            probe("x * x + x"),
            lambda kernel: kernel.with_options(f"{kernel.options} -cl-denorms-are-zero"),
            "flushed",
        )

    @only_amd
    def test_roots_without_the_option(self):
        self.assert_spoils(
            probe("sqrt(x)"),
            lambda kernel: kernel.with_options(kernel.options.replace(EXACT_OPTION, "")),
            "v_sqrt_f32",
        )

    @only_amd
    def test_estimated_roots_of_f64(self):
        self.assert_spoils(
            probe("sqrt(x)", "f64"),
            lambda kernel: kernel.edited(r" sqrt\(\(f64\)", " __builtin_amdgcn_sqrt((f64)"),
            "v_sqrt_f64",
        )

    @only_amd
    def test_estimated_quotients(self):
        for dtype in ("f32", "f64"):
            kernel = probe("3 / x", dtype)
            self.assertEqual(faults(kernel), [])
            unsafe = kernel.with_options("-cl-unsafe-math-optimizations")
            self.assertRegex(" ".join(faults(unsafe)), rf"v_rcp_\w*{dtype} is not refined")


if __name__ == "__main__":
    unittest.main(verbosity=2)
