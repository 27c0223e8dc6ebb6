"""Counts CTest's JUnit reports: each cmocka or unittest case, and each other program as one."""

import ast
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple
from xml.etree import ElementTree

Outcome = Literal["passed", "failed", "skipped"]


class Result(NamedTuple):
    name: str
    outcome: Outcome
    reason: str = ""  # for skipping, if the test gave one


ANNOUNCEMENT = re.compile(r"\[==========\] (?:.*: )?Running (\d+) test\(s\)")
CASE_LINE = re.compile(r"\[ +(RUN|OK|SKIPPED|FAILED|ERROR) +\] (.*)")
REASON_LINE = re.compile(r"^skipped: (.*)", re.MULTILINE)
UNITTEST_TOTALS = re.compile(r"^Ran (\d+) tests? in .*\n\n(?:OK|FAILED)(.*)", re.MULTILINE)
UNITTEST_FAILURE = re.compile(r"^={70}\n(?:FAIL|ERROR|UNEXPECTED SUCCESS): (.*)", re.MULTILINE)
UNITTEST_REASON = re.compile(
    r"""(?:^|\.\.\. )skipped ('(?:[^'\\\n]|\\.)*'|"[^"\n]*")$""", re.MULTILINE
)
VERDICTS: dict[str, Outcome] = {
    "OK": "passed",
    "SKIPPED": "skipped",
    "FAILED": "failed",
    "ERROR": "failed",
}


def last_reason(output: str) -> str:
    reasons: list[str] = REASON_LINE.findall(output)
    return reasons[-1] if reasons else ""


def cmocka_cases(output: str) -> Iterator[Result]:
    """A case that was announced and has no verdict, as after a crash, has failed."""
    unstarted = sum(int(count) for count in ANNOUNCEMENT.findall(output))
    running, start = None, 0
    for line in CASE_LINE.finditer(output):
        word, name = line.groups()
        if word == "RUN":
            if running is not None:
                yield Result(running, "failed")
            running, start = name, line.end()
            unstarted -= 1
        elif name == running:
            yield Result(name, VERDICTS[word], last_reason(output[start : line.start()]))
            running = None
    if running is not None:
        yield Result(running, "failed")
    yield from [Result("cases that never started", "failed")] * unstarted


def unittest_cases(output: str) -> Iterator[Result]:
    """Only a verbose run gives reasons. A subtest that fails or skips counts as a case."""
    totals = UNITTEST_TOTALS.search(output)
    if not totals:
        return
    skipped = sum(int(count) for count in re.findall(r"skipped=(\d+)", totals[2]))
    failures = UNITTEST_FAILURE.findall(output)
    reasons = (ast.literal_eval(quoted) for quoted in UNITTEST_REASON.findall(output))
    yield from (Result(name, "failed") for name in failures)
    yield from (Result("a case", "skipped", next(reasons, "")) for _ in range(skipped))
    yield from [Result("a case", "passed")] * (int(totals[1]) - len(failures) - skipped)


def program_outcome(program: ElementTree.Element) -> Outcome:
    if program.get("status") == "run":
        return "passed"
    # CTest also marks a missing executable as skipped.
    skipped = program.find("skipped")
    if skipped is not None and skipped.get("message", "").startswith("SKIP_"):
        return "skipped"
    return "skipped" if program.get("status") == "disabled" else "failed"


def program_results(name: str, outcome: Outcome, output: str) -> Iterator[Result]:
    cases = [*cmocka_cases(output), *unittest_cases(output)]
    yield from (case._replace(name=f"{name}: {case.name}") for case in cases)
    # A program can fail after its last case: a leak, a race, a crash at exit.
    is_explained = any(case.outcome == "failed" for case in cases)
    if outcome == "failed" and not is_explained:
        yield Result(name, outcome)
    elif not cases and (ANNOUNCEMENT.search(output) or UNITTEST_TOTALS.search(output)):
        yield Result(name, "skipped", "none of its cases was chosen")
    elif not cases:
        yield Result(name, outcome, last_reason(output))


def report_results(report: Path) -> Iterator[Result]:
    if not report.exists():
        yield Result(f"{report} was not written", "failed")
        return
    for program in ElementTree.parse(report).iter("testcase"):
        output = program.findtext("system-out", "")
        yield from program_results(program.get("name", ""), program_outcome(program), output)


def summarise(found: list[Result]) -> int:
    """Prints the skips by reason, the failures and the totals, and returns an exit status."""
    reasons = Counter(
        " ".join(result.reason.split()) or f"no reason given by {result.name}"
        for result in found
        if result.outcome == "skipped"
    )
    for reason, times in reasons.most_common():
        print(f"{times:5} skipped: {reason}")
    for name in dict.fromkeys(result.name for result in found if result.outcome == "failed"):
        print(f"failed: {name}")
    count = Counter(result.outcome for result in found)
    print(f"{count['passed']} passed, {count['failed']} failed, {count['skipped']} skipped")
    return 1 if count["failed"] or not count["passed"] else 0


if __name__ == "__main__":
    sys.exit(summarise([found for path in sys.argv[1:] for found in report_results(Path(path))]))
