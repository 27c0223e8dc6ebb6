"""An SVG chart of the ratios. The scale is logarithmic, so a loss is as long as an equal win."""

import math
from collections.abc import Iterator
from html import escape

from .tables import Published

MARGIN, LABELS, PANEL, TOP, ROW, BAR, NUMBER = 16, 112, 380, 104, 20, 13, 52
INK, FAINT, GRID, WIN, LOSS = "#1f2328", "#59636e", "#e1e4e8", "#1f6fb5", "#d1571a"


def text(x: float, y: float, words: str, anchor: str = "start", style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" {style}>{escape(words)}</text>'


def upright(x: float, top: float, bottom: float, colour: str) -> str:
    return f'<path d="M{x:.1f} {top}V{bottom}" stroke="{colour}"/>'


def panel(results: Published, names: list[str], left: float, low: int, high: int) -> Iterator[str]:
    """Ratios from 2^low to 2^high."""

    def place(ratio: float) -> float:
        return left + NUMBER + (math.log2(ratio) - low) / (high - low) * (PANEL - 2 * NUMBER)

    bottom = TOP + ROW * len(names)
    yield text(left + PANEL / 2, TOP - 30, results.device[:56], "middle", 'font-weight="600"')
    for power in range(low, high + 1):
        label = f"{2**power}x" if power >= 0 else f"1/{2**-power}"
        yield upright(place(2**power), TOP - 4, bottom, GRID if power else INK)
        yield text(place(2**power), TOP - 10, label, "middle", f'fill="{FAINT}" font-size="11"')
    for row, name in enumerate(names):
        y, ratio = TOP + ROW * row + (ROW - BAR) / 2, results.ratios.get(name)
        if not ratio:
            yield text(
                place(1) - 5, y + 11, "failed" if name in results.ratios else "not run", "end"
            )
            continue
        start, stop = sorted([place(1), place(ratio)])
        yield (
            f'<rect x="{start:.1f}" y="{y}" width="{stop - start:.1f}" height="{BAR}" '
            f'fill="{WIN if ratio >= 1 else LOSS}"/>'
        )
        x, anchor = (stop + 5, "start") if ratio >= 1 else (start - 5, "end")
        yield text(x, y + 11, f"{ratio:.2f}x", anchor)


def chart(comparisons: list[Published]) -> str:
    names = list(dict.fromkeys(name for results in comparisons for name in results.ratios))
    ratios = [ratio for results in comparisons for ratio in results.ratios.values() if ratio]
    powers = [-1, 1, *map(math.log2, ratios)]
    low, high = math.floor(min(powers)), math.ceil(max(powers))
    width, height = 2 * MARGIN + LABELS + PANEL * len(comparisons), TOP + ROW * len(names) + MARGIN
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="12" fill="{INK}">',
        f'<rect width="{width}" height="{height}" fill="white"/>',
        text(MARGIN, 26, "Beck's speed over the fastest peer", style='font-size="16"'),
        text(
            MARGIN, 45, "Beck is faster right of 1x and slower left of it.", style=f'fill="{FAINT}"'
        ),
        *(text(MARGIN, TOP + ROW * row + 14, name) for row, name in enumerate(names)),
    ]
    for column, results in enumerate(comparisons):
        parts += panel(results, names, MARGIN + LABELS + PANEL * column, low, high)
    return "\n".join([*parts, "</svg>\n"])
