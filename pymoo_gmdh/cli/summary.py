"""A fit's findings as plain text, for the terminal."""

import textwrap
from collections.abc import Iterable

from .blocks import Block, Chapter, Equations, Grid, Listing, Section

LINE_WIDTH = 100
INDENT = "  "


def summarise_chapters(chapters: Iterable[Chapter]) -> str:
    parts = []
    for chapter in chapters:
        parts += [f"{chapter.title}\n{'=' * len(chapter.title)}"] * bool(chapter.title)
        parts.append(summarise(chapter.sections.values()))
    return "\n\n".join(parts)


def summarise(sections: Iterable[Section]) -> str:
    parts = []
    for section in sections:
        parts += [f"{section.title}\n{'-' * len(section.title)}", *map(_text, section.blocks)]
    return "\n\n".join(parts)


def _text(block: Block) -> str:
    match block:
        case Equations() | Listing():
            return "\n".join(INDENT + line for line in block.lines)
        case Grid():
            return _aligned(block)
    return "\n".join(_wrapped(block.text, LINE_WIDTH))


def _aligned(grid: Grid) -> str:
    """Words are set to the left, and figures to the right. The last column may take more lines."""
    rows = [[_printable(cell) for cell in row] for row in (grid.headings, *grid.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    *formats, last = (f"{'<' if j in grid.wordy else '>'}{w}" for j, w in enumerate(widths))
    lines = []
    for row in rows:
        start = INDENT.join(["", *map(format, row, formats), ""])
        room = max(LINE_WIDTH - len(start), LINE_WIDTH // 2)
        first, *rest = _wrapped(row[-1], room, INDENT) or [""]
        lines += [start + format(first, last), *(" " * len(start) + more for more in rest)]
    return "\n".join(map(str.rstrip, lines))


def _wrapped(text: str, width: int, hanging: str = "") -> list[str]:
    return textwrap.wrap(
        text, width, subsequent_indent=hanging, break_long_words=False, break_on_hyphens=False
    )


def _printable(text: str) -> str:
    """A column's name may hold control characters, which a terminal would obey."""
    return "".join(character if character.isprintable() else " " for character in text)
