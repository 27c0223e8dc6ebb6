"""The links of the manual lead somewhere, and its indexes are complete."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
MANUAL = sorted(ROOT.glob("docs/**/*.md"))
PAGES = [*sorted(ROOT.glob("*.md")), *MANUAL]


def prose(page: Path) -> str:
    return re.sub(r"(?ms)^ *```.*?^ *```$", "", page.read_text())


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def links(page: Path) -> list[tuple[Path, str]]:
    """Each link within the project, as a file and an anchor, which may be empty."""
    text = re.sub(r"`[^`\n]*`", "", prose(page))
    found = re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", text)
    return [((page.parent / name).resolve() if name else page, anchor) for name, anchor in found]


class Manual(unittest.TestCase):
    maxDiff = None

    def test_links_lead_somewhere(self) -> None:
        broken = [
            f"{page.relative_to(ROOT)}: {target.name}#{anchor}"
            for page in PAGES
            for target, anchor in links(page)
            if not target.exists() or (anchor and anchor not in anchors(target))
        ]
        self.assertEqual(broken, [])

    def test_each_page_is_in_its_index(self) -> None:
        self.assertGreater(len(MANUAL), 2)
        for page in MANUAL:
            index = page.with_name("README.md")
            self.assertIn(page, [index, *(target for target, _ in links(index))])


if __name__ == "__main__":
    unittest.main(verbosity=2)
