"""The blocks that results are shown in, in the terminal and in the report alike.

All their text is plain: each medium escapes it in its own way.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..network import GMDHNetwork


@dataclass(frozen=True)
class Prose:
    text: str
    is_caution: bool = False


@dataclass(frozen=True)
class Grid:
    """A table. The columns numbered in `wordy` hold words, and the others figures."""

    name: str
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    wordy: Sequence[int] = (0,)
    chosen: int | None = None  # the row that stands out


@dataclass(frozen=True)
class Equations:
    network: GMDHNetwork

    @property
    def lines(self) -> list[str]:
        """The model's exact assignments, without their comments."""
        return assignments(self.network.formula())


@dataclass(frozen=True)
class Listing:
    lines: Sequence[str]


type Block = Prose | Grid | Equations | Listing


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Chapter:
    """The sections on one target or one class. The only chapter of a run has no title."""

    title: str
    sections: Mapping[str, Section]


def assignments(formula: str) -> list[str]:
    return [line for line in formula.splitlines() if line and not line.startswith("#")]


def number(value: float) -> str:
    """Four significant digits, and whole numbers in full up to a thousand million."""
    return f"{value:,.0f}" if 999.95 <= abs(value) < 1e9 else f"{value:#.4g}"
