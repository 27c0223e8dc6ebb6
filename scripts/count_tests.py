"""Counts the tests in CTest's JUnit reports: each cmocka case, and each other program as one."""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Literal
from xml.etree import ElementTree

Outcome = Literal["passed", "failed", "skipped"]
Result = tuple[str, Outcome]

ANNOUNCEMENT = re.compile(r"\[==========\] (?:.*: )?Running (\d+) test\(s\)")
CASE_LINE = re.compile(r"\[ +(RUN|OK|SKIPPED|FAILED|ERROR) +\] (.*)")
VERDICTS: dict[str, Outcome] = {
    "OK": "passed",
    "SKIPPED": "skipped",
    "FAILED": "failed",
    "ERROR": "failed",
}


def cmocka_cases(output: str) -> Iterator[Result]:
    """A case that was announced and has no verdict, as after a crash, has failed."""
    unstarted = sum(int(count) for count in ANNOUNCEMENT.findall(output))
    running = None
    for word, name in CASE_LINE.findall(output):
        if word == "RUN":
            if running is not None:
                yield running, "failed"
            running = name
            unstarted -= 1
        elif name == running:
            yield name, VERDICTS[word]
            running = None
    if running is not None:
        yield running, "failed"
    for _ in range(unstarted):
        yield "cases that never started", "failed"


def program_outcome(program: ElementTree.Element) -> Outcome:
    if program.get("status") == "run":
        return "passed"
    # CTest also marks a missing executable as skipped.
    skipped = program.find("skipped")
    if skipped is not None and skipped.get("message", "").startswith("SKIP_"):
        return "skipped"
    return "skipped" if program.get("status") == "disabled" else "failed"


def program_results(name: str, outcome: Outcome, output: str) -> Iterator[Result]:
    cases = list(cmocka_cases(output))
    yield from ((f"{name}: {case}", verdict) for case, verdict in cases)
    # A program can fail after its last case: a leak, a race, a crash at exit.
    is_explained = any(verdict == "failed" for _, verdict in cases)
    if outcome == "failed" and not is_explained:
        yield name, outcome
    elif not cases:
        yield name, "skipped" if ANNOUNCEMENT.search(output) else outcome


def report_results(report: Path) -> Iterator[Result]:
    if not report.exists():
        yield f"{report} was not written", "failed"
        return
    for program in ElementTree.parse(report).iter("testcase"):
        output = program.findtext("system-out", "")
        yield from program_results(program.get("name", ""), program_outcome(program), output)


def summarise(found: list[Result]) -> int:
    """Prints the failures and the totals, and returns an exit status."""
    for name in dict.fromkeys(name for name, outcome in found if outcome == "failed"):
        print(f"failed: {name}")
    count = Counter(outcome for _, outcome in found)
    print(f"{count['passed']} passed, {count['failed']} failed, {count['skipped']} skipped")
    return 1 if count["failed"] or not count["passed"] else 0


if __name__ == "__main__":
    sys.exit(summarise([found for path in sys.argv[1:] for found in report_results(Path(path))]))
