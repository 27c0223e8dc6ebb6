"""Where ./dev cross has put its tools."""

import os
import sys
from pathlib import Path


def need_tools():
    """Their folder. Without one the test is skipped."""
    if "BECK_CROSS" not in os.environ:
        print("skipped: ./dev cross runs this")
        sys.exit(77)
    return Path(os.environ["BECK_CROSS"])
