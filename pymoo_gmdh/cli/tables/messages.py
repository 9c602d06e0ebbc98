"""The phrases that errors and notes share."""

from collections.abc import Callable, Collection
from itertools import islice
from typing import Any

import numpy as np

SHOWN_ITEMS = 5  # enough to find the fault, and still one line
LONG_RUN = 10  # of consecutive lines, which are named by the first and the last
SHOWN_CHARACTERS = 100  # long column names fit; a paragraph in a cell is cut


def single_spaced(text: str) -> str:
    """Turn each run of spaces and line breaks into one space."""
    return " ".join(text.split())


def quoted(text: str) -> str:
    """Show a name or a cell, without control characters."""
    text = "".join(filter(str.isprintable, single_spaced(text)))
    return f'"{text}"' if len(text) <= SHOWN_CHARACTERS else f'"{text[:SHOWN_CHARACTERS]}..."'


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(items: Collection, show: Callable[[Any], str] = str, most: int = SHOWN_ITEMS) -> str:
    """Show the first few items, and how many more there are."""
    shown = ", ".join(map(show, islice(items, most)))
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"


def spans(numbers: np.ndarray) -> str:
    """Every one of these ascending numbers: `6, 22, 40 to 90`."""
    runs = np.split(numbers, np.flatnonzero(np.diff(numbers) > 1) + 1)
    return ", ".join(
        f"{run[0]} to {run[-1]}" if len(run) >= LONG_RUN else ", ".join(map(str, run))
        for run in runs
    )
