"""What the tests of formats share: files go through bk_load and bk_save by way of convert.c."""

import io
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

try:
    import numpy as np
    import scipy  # noqa: F401
except ImportError:
    print("skipped: needs NumPy and SciPy")
    sys.exit(77)

CONVERT = sys.argv.pop(1)


def npy(array, version=None):
    stream = io.BytesIO()
    np.lib.format.write_array(stream, array, version)
    return stream.getvalue()


class FormatTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def convert(self, contents, ending=".npy"):
        """For each content, or pair of one and a member, the file written or else the error."""
        words: list[str] = []
        for i, case in enumerate(contents):
            content, member = case if isinstance(case, tuple) else (case, "")
            source = self.folder / f"in{i}"
            source.write_bytes(content.encode() if isinstance(content, str) else content)
            words += [source.name + member, f"out{i}{ending}"]
        text = subprocess.check_output([CONVERT, *words], cwd=self.folder, text=True, timeout=120)
        self.assertEqual(len(text.splitlines()), len(contents))
        return [
            self.folder / target if line == "ok" else line
            for target, line in zip(words[1::2], text.splitlines(), strict=True)
        ]

    def read(self, *contents):
        results = self.convert(contents)
        self.assertEqual([result for result in results if isinstance(result, str)], [])
        return [np.load(result) for result in results]

    def assert_same(self, actual, expected):
        self.assertEqual((actual.dtype, actual.shape), (expected.dtype, expected.shape))
        self.assertEqual(actual.tobytes(), expected.tobytes())

    def assert_refused(self, cases):
        results = self.convert([content for content, _ in cases])
        for i, (result, (_, message)) in enumerate(zip(results, cases, strict=True)):
            with self.subTest(message):
                self.assertRegex(str(result), f"in{i}:?{message}")
