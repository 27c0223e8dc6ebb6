"""Exchanges tensors with PyTorch on a GPU. Usage: test_with_torch.py LIBRARY"""

import sys
import unittest

from bridge import Context

try:
    import torch
except ImportError:
    print("skipped: PyTorch is not installed")
    sys.exit(77)

COUNT = 1 << 22


def hold_up_stream():
    """For about 0.2 s, so that whatever fails to wait for the stream runs too soon."""
    torch.cuda._sleep(400_000_000)


class WithTorch(unittest.TestCase):
    def setUp(self):
        self.beck = Context(sys.argv[1], "cuda:0")
        self.addCleanup(self.beck.close)

    def borrow(self, x):
        capsule = torch.utils.dlpack.to_dlpack(x)
        return self.beck.from_capsule(capsule, torch.cuda.current_stream().cuda_stream)

    def lend(self, array):
        array.on = "cuda:0"
        return torch.from_dlpack(array)

    def plus_one(self, dying):
        result = self.beck.formula("x + 1", dying)
        dying.release()
        return result

    def test_every_type_returns_in_the_same_memory(self):
        for name in "bool", "uint8", "int32", "int64", "float32", "float64":
            x = torch.arange(6, device="cuda").reshape(2, 3).to(getattr(torch, name))
            back = self.lend(self.borrow(x))
            self.assertEqual((back.dtype, back.shape), (x.dtype, x.shape))
            self.assertEqual(back.data_ptr(), x.data_ptr())
        self.assertEqual(self.beck.bytes_moved(), 0)

    def test_any_strides_and_alignment(self):
        x = torch.arange(37 * 41, device="cuda", dtype=torch.float32).reshape(37, 41)
        flat = x.flatten()
        for view in x.T, x[1:], x[::2, 3:9], x[2].expand(5, 41), flat[3:], flat[1:2], x[:0]:
            result = self.lend(self.plus_one(self.borrow(view)))
            self.assertTrue(torch.equal(result, view + 1))
        self.assertEqual(self.beck.bytes_moved(), 0)

    def test_beck_reads_after_the_stream_and_writes_nothing(self):
        for stream in torch.cuda.default_stream(), torch.cuda.Stream():
            with torch.cuda.stream(stream):
                x = torch.zeros(COUNT, device="cuda")
                for value in 1, 2:  # the first trip compiles
                    hold_up_stream()
                    x.fill_(value)
                    result = self.lend(self.plus_one(self.borrow(x)))
                    self.assertEqual((result - x).sum().item(), COUNT)
                    self.assertEqual(result.min().item(), value + 1)

    def test_the_stream_reads_after_beck(self):
        stream = torch.cuda.Stream()
        for value in 1, 2:
            x = torch.full((COUNT,), value, device="cuda")
            hold_up_stream()
            borrowed = self.borrow(x)  # which holds up Beck's stream too
            with torch.cuda.stream(stream):
                result = self.lend(self.beck.formula("x * 3", borrowed))
                self.assertEqual(result.min().item(), 3 * value)

    def test_memory_is_reused_only_after_the_stream_has_done(self):
        array = self.plus_one(self.borrow(torch.zeros(COUNT, device="cuda")))
        for value in 1, 2, 3:
            lent = self.lend(array)
            hold_up_stream()
            copy = lent.clone()
            del lent
            array = self.plus_one(array)
            self.lend(array)
            self.assertEqual(copy.max().item(), value)

    def test_torch_gets_its_memory_back(self):
        before = torch.cuda.memory_allocated()
        array = self.borrow(torch.ones(COUNT, device="cuda"))
        self.assertGreater(torch.cuda.memory_allocated(), before)
        self.assertEqual(torch.from_dlpack(self.beck.formula("sum(x)", array)).item(), COUNT)
        array.release()
        self.assertEqual(torch.cuda.memory_allocated(), before)


if __name__ == "__main__":
    if not torch.cuda.is_available():
        print("skipped: PyTorch has no GPU")
        sys.exit(77)
    unittest.main(argv=sys.argv[:1], verbosity=2)
