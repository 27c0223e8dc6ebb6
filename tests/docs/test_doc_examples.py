"""Compiles and runs the C and C++ code of README.md and docs/."""

import argparse
import functools
import json
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CONVENTION = """
Each ```c or ```cpp block is compiled and run. One with main() is a whole program. Any other is a
fragment: its functions go to file scope, and the rest into a main() that has a context `cx`.
HTML comments on the lines just above the fence, which readers do not see, say more:

    <!-- given: bk_array x = bk_iota(cx, BK_F32, 8); -->   statements to run before a fragment
    <!-- prints: TEXT -->                                  standard output contains TEXT
    <!-- needs: cuda -->                                   run only if that back end has a device
    <!-- compile only: WHY -->
    <!-- not compiled: WHY -->
"""
NOTE_KINDS = {"given", "prints", "needs", "compile only", "not compiled"}
BLOCK = re.compile(
    r"(?P<notes>(?:^<!--(?:(?!-->).)*-->\n)*)"
    r"^(?P<indent> *)```(?P<language>c|cpp|c\+\+)\n(?P<code>.*?)^(?P=indent)```$",
    re.MULTILINE | re.DOTALL,
)
FILE_SCOPE = re.compile(
    r"^(?:#|using |enum \{.*\};).*\n"
    r"|^(?!(?:for|if|while|switch|do|try)\b)\w[^=;\n]*\([^;{]*\) \{\n(?:.*\n)*?\}\n"
    r"|^(?:typedef )?struct\b.*\{\n(?:.*\n)*?\}.*;\n",
    re.MULTILINE,
)
FRAMES = {
    "c": ("beck/beck.h", "bk_context cx = bk_open(NULL);", "return bk_close(cx) != BK_OK;"),
    "cpp": ("beck/beck.hpp", "beck::Context cx;", "return 0;"),
}
WARNINGS = ["-Wall", "-Wextra", "-Werror", "-Wno-unused", "-Wno-unused-parameter"]


@dataclass
class Example:
    place: str
    language: str
    code: str
    notes: list[tuple[str, str]]

    def said(self, kind):
        return [text for name, text in self.notes if name == kind]

    def program(self):
        if re.search(r"\bint main\(", self.code):
            return self.code
        header, opening, closing = FRAMES[self.language]
        includes = [f"#include <{name}>" for name in (header, "math.h", "stdio.h", "stdlib.h")]
        outer, inner = FILE_SCOPE.findall(self.code), FILE_SCOPE.sub("", self.code)
        main = ["int main(void) {", opening, *self.said("given"), "{", inner, "}", closing, "}\n"]
        return "\n".join([*includes, *outer, *main])


def find_examples(name, text):
    for block in BLOCK.finditer(text):
        line = text.count("\n", 0, block.start("indent")) + 1
        notes = [note.partition(":") for note in re.findall(r"<!--(.*?)-->", block["notes"], re.S)]
        yield Example(
            f"{name}:{line}",
            "c" if block["language"] == "c" else "cpp",
            block["code"],
            [(kind.strip(), words.strip()) for kind, _, words in notes],
        )


class Failure(Exception):
    pass


def run(words, folder=None):
    # A fragment's context is the interpreter's, which compiles nothing.
    environment = os.environ | {"BECK_DEVICE": "ref"}
    done = subprocess.run(
        words, cwd=folder, env=environment, capture_output=True, text=True, timeout=600, check=False
    )
    if done.returncode != 0:
        raise Failure(f"{Path(words[0]).name} gave status {done.returncode}\n{done.stderr[:3000]}")
    return done.stdout


@functools.cache
def backends(tool):
    return {d["backend"] for d in json.loads(run([tool, "devices", "--json"])) if d["enabled"]}


def check(example, options, folder):
    """Returns what was done."""
    if unknown := {kind for kind, _ in example.notes} - NOTE_KINDS:
        raise Failure(f"unknown notes: {sorted(unknown)}")
    if example.said("not compiled"):
        return "not compiled"
    source, program = folder / f"example.{example.language}", folder / "example"
    source.write_text(example.program())
    compiler = [options.cc, "-std=c11"] if example.language == "c" else [options.cxx, "-std=c++17"]
    compiler += [*WARNINGS, f"-I{ROOT / 'include'}", source]
    if example.said("compile only"):
        run([*compiler, f"-I{ROOT / 'tests'}", "-fsyntax-only"])
        return "compiled"
    if options.sanitize:
        compiler.append(f"-fsanitize={options.sanitize}")
    library = options.library.resolve()
    run([*compiler, "-o", program, library, f"-Wl,-rpath,{library.parent}", "-lm"])
    if any(need not in backends(options.tool) for need in example.said("needs")):
        return "compiled; skipped for lack of a device"
    output = run([program], folder)
    for text in example.said("prints"):
        if text not in output:
            raise Failure(f"expected {text!r} in its output:\n{output}")
    return "ran"


def outcome(example, options):
    with tempfile.TemporaryDirectory() as folder:
        try:
            return True, check(example, options, Path(folder))
        except Failure as failure:
            return False, f"FAILED: {failure}"


def faults_are_noticed(options):
    page = "```c\nbk_add(x, 1);\n```\n```c\nbk_iota(cx, BK_F32, -1);\n```\n"
    page += '<!-- prints: 2 -->\n```c\nputs("1");\n```\n'
    return [outcome(example, options)[0] for example in find_examples("", page)] == [False] * 3


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", nargs="*", type=Path)
    parser.add_argument("--cc", default="cc")
    parser.add_argument("--cxx", default="c++")
    parser.add_argument("--sanitize", default="")
    parser.add_argument("--library", type=Path, default=ROOT / "build/libbeck.so")
    parser.add_argument("--tool", default=str(ROOT / "build/beck"))
    options = parser.parse_args()
    pages = options.pages or [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
    examples = [found for page in pages for found in find_examples(page.name, page.read_text())]
    if not examples or not faults_are_noticed(options):
        return "no example was found, or a faulty one passed"
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        outcomes = list(pool.map(lambda example: outcome(example, options), examples))
    for example, (_, words) in zip(examples, outcomes, strict=True):
        print(f"{example.place}: {words}", flush=True)
    return None if all(passed for passed, _ in outcomes) else CONVENTION


if __name__ == "__main__":
    sys.exit(main())
