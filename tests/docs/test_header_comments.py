"""Each public declaration has a comment: beside it, or above it with no blank line between."""

import re
import unittest
from pathlib import Path

HEADERS = Path(__file__).resolve().parents[2] / "include" / "beck"
LONGEST_COMMENT = 12
# Upper-case macros and macros.h are the machinery behind the rest.
DECLARATION = re.compile(
    r"BK_API |#define bk_|typedef |enum |static inline |(class|struct) \w+ [{:]"
)
COMMENT = re.compile(r"/\*|//")


def uncommented(text):
    is_covered = False
    for number, line in enumerate(text.splitlines(), 1):
        if not line.strip():
            is_covered = False
        elif COMMENT.match(line):
            is_covered = True
        elif DECLARATION.match(line) and not is_covered and not COMMENT.search(line):
            yield f"{number}: {line}"


def overlong(text):
    for comment in re.finditer(r"/\*.*?\*/", text, re.DOTALL):
        if comment[0].count("\n") >= LONGEST_COMMENT:
            yield f"{text.count(chr(10), 0, comment.start()) + 1}: a long comment"


class HeaderComments(unittest.TestCase):
    def test_the_check_tells_them_apart(self):
        text = "/* Both. */\nBK_API int a();\nBK_API int b();\n\nBK_API int c();\n"
        text += "#define bk_d 1 /* Beside. */\n"
        self.assertEqual(list(uncommented(text)), ["5: BK_API int c();"])
        self.assertEqual(len(list(overlong("/* a */ /*" + "\n" * LONGEST_COMMENT + "*/"))), 1)

    def test_headers(self):
        headers = sorted(set(HEADERS.rglob("*.h*")) - {HEADERS / "macros.h"})
        self.assertTrue(headers)
        faults = [
            f"{header.relative_to(HEADERS)}:{fault}"
            for header in headers
            for check in (uncommented, overlong)
            for fault in check(header.read_text())
        ]
        self.assertFalse(faults, "\n".join(["", __doc__, *faults]))


if __name__ == "__main__":
    unittest.main()
