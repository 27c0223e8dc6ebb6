"""Processes that prepare side by side and are timed one at a time.

Each prints `paused` and waits for a line after each of four stages: its setup, its first run, the
rest of its compiling, and its warm runs. So while one is timed, every other is blocked on a read.
The line `again` asks for another round of warm runs.
"""

import subprocess
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

FOLDER = Path(__file__).resolve().parents[1]


@dataclass
class Contestant:
    command: Sequence[str]
    environment: Mapping[str, str]
    report: Callable[["Contestant"], None]  # after the warm runs, and again at the end
    times_first_run: bool
    first_run_alone: bool = False
    lines: list[str] = field(default_factory=list)
    process: subprocess.Popen[str] | None = None

    def status(self) -> int | None:
        return self.process.returncode if self.process else None

    def advance(self, timeout: float, word: str = "") -> None:
        """Lets it run its next stage. One that takes too long is killed."""
        pipe = subprocess.PIPE
        if self.status() is not None:
            return
        if self.process is None:
            self.process = subprocess.Popen(
                self.command, cwd=FOLDER, env=self.environment, stdin=pipe, stdout=pipe, text=True
            )
        elif self.process.poll() is None:
            print(word, file=self.process.stdin, flush=True)
        assert self.process.stdout
        watchdog = threading.Timer(timeout, self.process.kill)
        watchdog.daemon = True
        watchdog.start()
        for line in self.process.stdout:
            if line == "paused\n":
                break
            self.lines.append(line)
        else:
            self.process.wait()
        watchdog.cancel()


def run_heat(
    contestants: Sequence[Contestant], timeout: float, has_time: bool, rounds: int
) -> None:
    """Without time to spare, first runs share the machine."""

    def together(stages: Callable[[Contestant], int]) -> None:
        def advance(contestant: Contestant) -> None:
            for _ in range(stages(contestant)):
                contestant.advance(timeout)

        with ThreadPoolExecutor(len(contestants)) as pool:
            list(pool.map(advance, contestants))

    if has_time:
        together(lambda _: 1)
        for contestant in contestants:
            if contestant.times_first_run:
                contestant.first_run_alone = True
                contestant.advance(timeout)
        together(lambda each: 1 if each.first_run_alone else 2)
    else:
        together(lambda _: 3)
    for turn in range(rounds):
        for contestant in contestants:
            contestant.advance(timeout, "again" if turn else "")
            contestant.report(contestant)
    together(lambda _: 1)
    for contestant in contestants:
        contestant.report(contestant)
