"""Loops written in C for the purpose, and compiled for this processor with OpenMP."""

import ctypes
import shutil
import subprocess
import tempfile

import numpy as np

from .cases import Case, Forms
from .eager import HostPeer
from .formulas import Array

FLAGS = ["-O3", "-march=native", "-fopenmp", "-shared", "-fPIC"]

# Rows go to threads, and neighbouring points to lanes.
ESCAPE_COUNTS = """
#include <stdint.h>

/* Several vectors hide each other's latency, and a test across lanes is too dear for each trip. */
enum { LANES = 32, TRIPS_PER_TEST = 8 };

/* An orbit that has left the disc never returns, so it may run on unmasked. */
static void count_lanes(const float *real, float imaginary, int width, int most, int32_t *counts) {
    float c[LANES], x[LANES] = {0}, y[LANES] = {0};
    int32_t count[LANES] = {0};
    for (int i = 0; i < LANES; i++)
        c[i] = real[i < width ? i : 0];
    for (int trips = 0, any = 1; any && trips < most;) {
        for (int k = 0; k < TRIPS_PER_TEST; k++)
#pragma omp simd
            for (int i = 0; i < LANES; i++) {
                float xx = x[i] * x[i], yy = y[i] * y[i];
                count[i] += xx + yy <= 4;
                y[i] = 2 * x[i] * y[i] + imaginary;
                x[i] = xx - yy + c[i];
            }
        trips += TRIPS_PER_TEST;
        any = 0;
#pragma omp simd reduction(| : any)
        for (int i = 0; i < LANES; i++)
            any |= count[i] == trips;
    }
    for (int i = 0; i < width; i++)
        counts[i] = count[i] < most ? count[i] : most;
}

void escape_counts(const float *real, const float *imaginary, int n, int most, int32_t *counts) {
#pragma omp parallel for schedule(dynamic)
    for (int64_t row = 0; row < n; row++)
        for (int at = 0; at < n; at += LANES)
            count_lanes(real + at, imaginary[row], n - at < LANES ? n - at : LANES, most,
                        counts + row * n + at);
}
"""


def load(source: str) -> ctypes.CDLL:
    with tempfile.TemporaryDirectory() as folder:
        library = f"{folder}/library.so"
        command = ["cc", *FLAGS, "-x", "c", "-", "-o", library]
        subprocess.run(command, input=source, text=True, check=True)
        return ctypes.CDLL(library)


class CPeer(HostPeer):
    def __init__(self, on_gpu: bool) -> None:
        if on_gpu or not shutil.which("cc"):
            raise ImportError("the C loops need a CPU and the compiler cc")
        self.version = subprocess.check_output(["cc", "--version"], text=True).splitlines()[0]

    def upload(self, x: Array) -> Array:
        return x

    def mandelbrot(self, case: Case, real: Array, imaginary: Array) -> Forms:
        function, counts = load(ESCAPE_COUNTS).escape_counts, np.empty((case.n, case.n), np.int32)

        def run() -> list[Array]:
            function(real.ctypes, imaginary.ctypes, case.n, case.steps, counts.ctypes)
            return [counts]

        yield "OpenMP", run
