"""A column's cells as the names of levels, however people typed them."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ...formula.columns import BLANK, level_of
from .columns import Column
from .messages import listed, quoted, single_spaced
from .names import SHOWN_NAMES, loose
from .numerals import numeral

# Fewer than mark a gap among numbers: None, +, ND and Na (sodium) can be levels.
BLANK_MARK = re.compile(
    r"[-–—−?._/]*|NA|na|(?i:#?n[./][adv]\.?|-?nan|null|missing|unknown|<na>|\\n|#[a-z/0]+[!?])"
)
# Case may be all that tells such codes apart: AA and Aa, or AaBb and aabb. Answers aren't codes.
SHORT_CODE = re.compile(r"(?!(no|ja|si|ok|[ynmft])$)(..?|((.)\4)+)", re.IGNORECASE)


class LevelNames(NamedTuple):
    names: np.ndarray  # each row's level, or "" for a blank
    notes: list[str]  # on the cells that were not taken as typed


def levels_of(column: Column, known: Sequence[str] | None = None) -> LevelNames:
    """Spellings of one level become the `known` one, or else the commonest."""
    cells, first, place, counts = np.unique(np.strings.strip(column.cells), True, True, True)
    typed = cells.tolist()
    has_signs = "+" in typed or "+" in (known or ())
    read = [
        cell if cell in (known or ()) or (has_signs and cell == "-") else _read(cell, column, row)
        for cell, row in zip(typed, first.tolist(), strict=True)
    ]
    tally = Counter[str]()
    for name, count in zip(read, counts.tolist(), strict=True):
        tally[name] += count
    if known is None:
        usual = {_key(name): name for name in sorted(tally, key=lambda name: (tally[name], name))}
    else:
        usual = {key: own[0] for key, own in _grouped(known, _key).items() if len(own) == 1}
    names = [name if name in (known or ()) else usual.get(_key(name), name) for name in read]

    changes = defaultdict(list)
    for cell, name in zip(typed, names, strict=True):
        is_plain = numeral(cell) if name else not any(map(str.isalnum, cell))  # as 3.0, or a dash
        if single_spaced(cell) != name and not is_plain:
            changes[name].append(cell)
    notes = _notes(column.name, changes, set(names) if known is None else set())
    return LevelNames(np.array(names, np.dtypes.StringDType())[place], notes)


def filled_down(names: np.ndarray) -> np.ndarray:
    """A label that is written once, above blank cells, holds for them."""
    written, names = np.flatnonzero(names != BLANK), names.copy()
    if 0 < 2 * len(written) <= len(names) and len(set(names[written])) == len(written):
        names[written[0] :] = names[written].repeat(np.diff(written, append=len(names)))
    return names


def shown_levels(levels: Iterable[str]) -> str:
    return listed([quoted(level) if level else "blank" for level in levels], most=SHOWN_NAMES)


def _read(cell: str, column: Column, row: int) -> str:
    """A plain number is named by its value, so 3.0 is 3. A code for no reading has none."""
    if (number := numeral(cell)) and not number.unit and not column.words[row]:
        return level_of(column.values.item(row))
    return BLANK if BLANK_MARK.fullmatch(cell) else single_spaced(cell)


def _key(name: str) -> str:
    return name if SHORT_CODE.fullmatch(name) else loose(name)


def _grouped(names: Iterable[str], key: Callable[[str], str]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for name in names:
        groups[key(name)].append(name)
    return groups


def _notes(column: str, changes: dict[str, list[str]], levels: set[str]) -> list[str]:
    readings = [
        f"{listed(cells, quoted)} as {shown_levels([name])}" for name, cells in changes.items()
    ]
    notes = [f"In {quoted(column)}, read {'; '.join(readings)}."] * bool(readings)
    if alike := [x for own in _grouped(sorted(levels), loose).values() if own[1:] for x in own]:
        notes.append(
            f"In {quoted(column)}, kept {shown_levels(alike)} apart, as short codes may differ in "
            "case alone. If they don't, type them alike."
        )
    return notes
