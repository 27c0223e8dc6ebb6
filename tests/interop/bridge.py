"""Beck's arrays in Python's DLPack protocol, through ctypes."""

import ctypes as c

VERSIONED, LEGACY = 0, 1
NAMES = (b"dltensor_versioned", b"dltensor")
USED_NAMES = (b"used_dltensor_versioned", b"used_dltensor")
NO_QUEUE = -1


class Handle(c.Structure):
    _fields_ = (("id", c.c_uint64),)


class Operand(c.Structure):
    _fields_ = (("kind", c.c_int), ("array", Handle))


class Error(c.Structure):
    _fields_ = (("status", c.c_int), ("message", c.c_char * 1024))


class BeckError(Exception):
    pass


def python_function(name, result, *parameters):
    return c.PYFUNCTYPE(result, *parameters)((name, c.pythonapi))


new_capsule = python_function("PyCapsule_New", c.py_object, c.c_void_p, c.c_char_p, c.c_void_p)
open_capsule = python_function("PyCapsule_GetPointer", c.c_void_p, c.py_object, c.c_char_p)
rename_capsule = python_function("PyCapsule_SetName", c.c_int, c.py_object, c.c_char_p)


class Context:
    def __init__(self, library, device):
        self.library = c.CDLL(library)
        self.library.bk_open.restype = Handle
        self.handle = self.library.bk_open(device.encode())
        self.library.bk_on_error(self.handle, None, None)
        self.call("check", c.c_int, self.handle)

    def call(self, name, result, *arguments):
        function = getattr(self.library, f"bk_{name}")
        function.restype = result
        value, error = function(*arguments), Error()
        if self.library.bk_take_error(self.handle, c.byref(error)):
            raise BeckError(error.message.decode())
        return value

    def close(self):
        self.library.bk_close(self.handle)

    def bytes_moved(self):
        stats = (c.c_uint64 * 64)()
        self.call("get_stats", c.c_int, self.handle, stats)
        return stats[4] + stats[5]

    def from_capsule(self, capsule, stream=NO_QUEUE):
        kind = VERSIONED if "versioned" in repr(capsule) else LEGACY
        tensor = c.c_void_p(open_capsule(capsule, NAMES[kind]))
        rename_capsule(capsule, USED_NAMES[kind])
        arguments = (None, self.handle, kind, tensor, c.c_void_p(stream))
        return Array(self, self.call("from_dlpack_at", Handle, *arguments))

    def formula(self, text, *arrays):
        operands = (Operand * len(arrays))(*(Operand(0, x.handle) for x in arrays))
        arguments = (None, self.handle, text.encode(), len(arrays), operands)
        return Array(self, self.call("formula_at", Handle, *arguments))


class Array:
    """`on` is where the array is exported: "host" or "cuda:0"."""

    def __init__(self, context, handle):
        self.context, self.handle, self.on = context, handle, "host"

    def release(self):
        self.context.call("release_at", None, None, self.handle)

    def __dlpack_device__(self):
        return (1 if self.on == "host" else 2, 0)

    def __dlpack__(self, *, stream=None, max_version=None, **_):
        """The capsule has no destructor, so it must be consumed."""
        kind = VERSIONED if max_version and max_version[0] >= 1 else LEGACY
        arguments = (None, self.handle, kind, self.on.encode(), c.c_void_p(stream))
        tensor = self.context.call("to_dlpack_at", c.c_void_p, *arguments)
        return new_capsule(tensor, NAMES[kind], None)
