#!/usr/bin/env python3
"""Draws docs/manual/performance.svg from the CPU columns of the first table in docs/manual/performance.md."""

from html import escape
from itertools import dropwhile, takewhile
from pathlib import Path

DOCS = Path(__file__).resolve().parent.parent / "docs" / "manual"
COLOURS = ["#1f6feb", "#d98a00", "#2a9d8f"]
WIDTH, LEFT, TOP, BAR, GAP = 720, 100, 64, 13, 12

Row = list[str]


def first_table() -> list[Row]:
    lines = dropwhile(lambda line: not line.startswith("|"), (DOCS / "performance.md").read_text().splitlines())
    rows = takewhile(lambda line: line.startswith("|"), lines)
    return [[cell.strip(" *").replace("`", "") for cell in row.split("|")[1:-1]] for row in rows]


def text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(words)}</text>'


def bar(x: float, y: float, width: float, colour: str) -> str:
    return f'<rect x="{x:.0f}" y="{y:.0f}" width="{width:.0f}" height="{BAR - 2}" fill="{colour}"/>'


def main() -> None:
    head, _, *rows = first_table()
    series = list(zip((index for index, name in enumerate(head) if name.endswith("CPU")), COLOURS, strict=True))
    scale = (WIDTH - LEFT - 50) / max(float(row[column]) for row in rows for column, _ in series)
    step = BAR * len(series) + GAP
    parts = ['<rect width="100%" height="100%" fill="white"/>', text(LEFT, 22, "Times faster than llc, in CPU time")]
    for place, (column, colour) in enumerate(series):
        x = LEFT + 90 * place
        parts += [bar(x, 36, BAR, colour), text(x + BAR + 5, 46, head[column].removesuffix(" CPU"))]
    for number, row in enumerate(rows):
        parts.append(text(LEFT - 8, TOP + number * step + 2 * BAR - 3, row[0], "end"))
        for place, (column, colour) in enumerate(series):
            y, width = TOP + number * step + place * BAR, float(row[column]) * scale
            parts += [bar(LEFT, y, width, colour), text(LEFT + width + 4, y + BAR - 3, row[column])]
    size = f'width="{WIDTH}" height="{TOP + len(rows) * step}"'
    start = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">'
    (DOCS / "performance.svg").write_text("\n".join([start, *parts, "</svg>\n"]))


if __name__ == "__main__":
    main()
