"""Times Beck's square matrix products beside CLBlast's, on one OpenCL device."""

import argparse
import ctypes
import json
import random
import statistics
import subprocess
import time
from ctypes import byref, c_double, c_float, c_size_t, c_uint, c_uint64, c_void_p
from pathlib import Path

ALL_DEVICES, DEVICE_NAME, COPY_HOST_DATA = 0xFFFFFFFF, 0x102B, 0x21
ROW_MAJOR, NOT_TRANSPOSED = 101, 111
MOST = 16


def check(status: int, action: str) -> None:
    if status != 0:
        raise SystemExit(f"cannot {action}: status {status}")


def find_device(cl: ctypes.CDLL, name: str) -> c_void_p:
    platforms, devices, count = (c_void_p * MOST)(), (c_void_p * MOST)(), c_uint()
    check(cl.clGetPlatformIDs(MOST, platforms, byref(count)), "list the platforms")
    for platform in platforms[: count.value]:
        if cl.clGetDeviceIDs(
            c_void_p(platform), c_uint64(ALL_DEVICES), MOST, devices, byref(count)
        ):
            continue
        for device in map(c_void_p, devices[: count.value]):
            text = ctypes.create_string_buffer(256)
            cl.clGetDeviceInfo(device, DEVICE_NAME, c_size_t(len(text)), text, None)
            if text.value.decode().strip() == name:
                return device
    raise SystemExit(f"OpenCL has no device named {name}")


def clblast_seconds(name: str, is_double: bool, n: int) -> float:
    """The median of five warm products."""
    cl, blas = ctypes.CDLL("libOpenCL.so.1"), ctypes.CDLL("libclblast.so.1")
    for maker in (cl.clCreateContext, cl.clCreateCommandQueue, cl.clCreateBuffer):
        maker.restype = c_void_p
    device = find_device(cl, name)
    context = c_void_p(cl.clCreateContext(None, 1, byref(device), None, None, None))
    queue = c_void_p(cl.clCreateCommandQueue(context, device, c_uint64(0), None))
    real = c_double if is_double else c_float
    data = bytes((real * n)(*(random.random() for _ in range(n)))) * n
    flags, size, zero = c_uint64(COPY_HOST_DATA), c_size_t(n), c_size_t(0)
    a, b, c = (
        (c_void_p(cl.clCreateBuffer(context, flags, c_size_t(len(data)), data, None)), zero, size)
        for _ in range(3)
    )
    gemm = blas.CLBlastDgemm if is_double else blas.CLBlastSgemm
    shape = (ROW_MAJOR, NOT_TRANSPOSED, NOT_TRANSPOSED, size, size, size)
    times = []
    for _ in range(6):
        start = time.perf_counter()
        check(gemm(*shape, real(1), *a, *b, real(0), *c, byref(queue), None), "multiply")
        check(cl.clFinish(queue), "wait for the product")
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="opencl:0")
    parser.add_argument("--beck", type=Path, default=Path("build/beck"))
    options = parser.parse_args()

    def ask(*arguments: str) -> str:
        return subprocess.check_output([options.beck, *arguments, "--json"], text=True)

    name = next(d["name"] for d in json.loads(ask("devices")) if d["id"] == options.device)
    print(name)
    for row in json.loads(ask("bench", "sgemm", "dgemm", "--device", options.device)):
        theirs = clblast_seconds(name, row["workload"] == "dgemm", row["n"])
        print(
            f"{row['workload']} at {row['n']}: Beck {row['seconds'] * 1e3:.3g} ms, "
            f"CLBlast {theirs * 1e3:.3g} ms, ratio {theirs / row['seconds']:.2f}"
        )


if __name__ == "__main__":
    main()
