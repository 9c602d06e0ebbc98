"""The parts of which results are told, in the terminal and in the report alike.

All their text is plain: each medium escapes it in its own way.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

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
        return [line for line in self.network.formula().splitlines() if not line.startswith("#")]


@dataclass(frozen=True)
class Listing:
    lines: Sequence[str]


Block: TypeAlias = Prose | Grid | Equations | Listing


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]


def number(value: float) -> str:
    """Four significant digits, and whole numbers in full up to a thousand million."""
    return f"{value:,.0f}" if 999.95 <= abs(value) < 1e9 else f"{value:#.4g}"
