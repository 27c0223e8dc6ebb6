"""The public headers, as a strict user's compiler sees them."""

import shutil
import subprocess
import unittest
from pathlib import Path

INCLUDE = Path(__file__).resolve().parents[2] / "include"
WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Wshadow", "-Werror"]

PROGRAM = """
#include <beck/beck.h>

double use(bk_context cx, size_t n, const float *data, float *out);
double use(bk_context cx, size_t n, const float *data, float *out) {
    int rows = 4;
    bk_scope scope = bk_enter(cx);
    bk_array x = bk_from(cx, BK_F32, BK_SHAPE(rows, (int64_t)n), data);
    bk_array at = bk_randint(cx, bk_fold_in(bk_seed(1), 2), BK_I32, BK_SHAPE(3), 0, rows);
    bk_array y = bk_select(bk_gt(x, 0.5F), bk_mul(n, x), bk_add(bk_zeros_like(x), true));
    y = bk_set_slice(y, bk_scalar(cx, BK_F32, 'a'), BK_AT(0), BK_STEP(1, BK_END, 2));
    y = bk_concatenate(0, bk_pad(y, BK_PAD_EDGE, 1, rows, 0, 0), bk_pad_with(x, 1U, 0));
    y = bk_matmul(bk_permute(bk_take(y, at, 0), 1, 0), bk_gather(x, at));
    y = bk_sub(y, bk_reduce_keeping(BK_MEAN, bk_add(y, bk_normal(cx, bk_seed(1), BK_F32,
                                                                 bk_shape_of(y))), 0));
    bk_keep(scope, x, y);
    bk_eval(x, y);
    bk_read(bk_flatten(bk_leave(scope, y)), out, n * sizeof *out);
    return bk_true(bk_all(y)) ? bk_value(bk_sum(y, 0, 1)) : 0;
}
"""


class Headers(unittest.TestCase):
    def compile(self, compiler, source, *options):
        if not shutil.which(compiler):
            self.skipTest(f"{compiler} is not installed")
        language = ["-xc++", "-std=c++17"] if "++" in compiler else ["-xc", "-std=c11"]
        command = [compiler, *language, *WARNINGS, f"-I{INCLUDE}", *options, "-"]
        result = subprocess.run(command, input=source, capture_output=True, text=True, check=False)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout

    def test_gcc(self):
        self.compile("gcc", PROGRAM, "-fsyntax-only")

    def test_gcc_as_cpp(self):
        self.compile("g++", PROGRAM, "-fsyntax-only")

    def test_clang(self):
        self.compile("clang", PROGRAM, "-fsyntax-only")

    def test_clang_as_cpp(self):
        self.compile("clang++", PROGRAM, "-fsyntax-only")

    def test_each_header_of_beck_h_stands_alone(self):
        lines = (INCLUDE / "beck/beck.h").read_text().splitlines()
        includes = [line for line in lines if line.startswith("#include")]
        self.assertGreater(len(includes), 10)
        for line in includes:
            self.compile("cc", line + "\n", "-fsyntax-only")

    def test_nesting_expands_linearly(self):
        def size(depth):
            nested = "bk_add(" * depth + "x" + ", 1)" * depth
            return len(self.compile("cc", f"#include <beck/beck.h>\n{nested}\n", "-E", "-P"))

        self.assertLess(size(16) - size(8), 2 * (size(8) - size(0)))


if __name__ == "__main__":
    unittest.main(verbosity=2)
