"""Numbers as people write them: decimal marks, thousands, units and marks for missing values."""

import math
import re
from collections import Counter
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from .grid import BLOCK_ROWS

POINT, COMMA = 1, -1  # opposite signs, so that a sum over cells is a vote

MISSING = re.compile(
    r"[\W_]*|#?n[./]?[adv]\.?|-?nan|null|none|nil|missing|unknown|<na>|\\n", re.IGNORECASE
)
NUMERAL = re.compile(
    r"""(?P<sign>[-+]?) (?P<currency>[$€£¥]?) \s*
        (?: (?P<grouped> [1-9]\d{0,2} (?P<gap>[.,'’\s]) \d{3} (?:(?P=gap)\d{3})* )
            (?P<fraction> (?!(?P=gap)) [.,]\d+ )?
          | (?P<plain> \d+[.,]?\d* | [.,]\d+ ) )
        (?: [eEdD] (?P<exponent>[-+]\d+) | [eE] (?P<bare_exponent>\d+) )?
        (?P<unit> \s*[%‰°$€£¥][CF]? | \s+[^\W\d_][^\s,;]{0,7} | [^\W\d_]{1,4} )?""",
    re.VERBOSE,
)
ASCII_SIGNS = str.maketrans("−–‐‑－＋．，％", "-----+.,%")


@dataclass
class Numerals:
    """A column's cells, each read by itself."""

    values: np.ndarray  # with a lone point or comma taken as the decimal mark; else NaN
    marks: np.ndarray  # each number's decimal mark: POINT, COMMA, or 0 if it shows none
    ambiguous: np.ndarray  # the mark might group thousands instead, as in 1,234
    words: np.ndarray  # the cell is neither a number nor a mark for a missing value
    unit: str  # what most of the numbers are written with, such as "%" or "kPa"

    def take(self, rows: np.ndarray) -> Self:
        arrays = {name: value[rows] for name, value in vars(self).items() if name != "unit"}
        return replace(self, **arrays)

    @property
    def vote(self) -> int:
        """Positive if most cells that show their decimal mark show a point; negative, a comma."""
        return int(self.marks[~self.ambiguous].sum())


def is_numeral(cell: str) -> bool:
    return _split_numeral(cell) is not None


def read_numerals(cells: np.ndarray, stored: np.ndarray | None = None) -> Numerals:
    """Read a column of text. `stored` flags a sheet's true numbers, whose marks say nothing."""
    text = np.strings.strip(cells)
    values = _floats(text)

    # The few cells that aren't plain numbers are read one by one.
    odd = np.flatnonzero(np.isnan(values) & (text != ""))
    odd_cells = text[odd].tolist()
    parts = {cell: _split_numeral(cell) or ("", None) for cell in set(odd_cells)}
    units = Counter({"": int(np.isfinite(values).sum())})
    units.update(unit for cell in odd_cells if (unit := parts[cell][1]) is not None)
    unit = units.most_common(1)[0][0] or ""
    if unit:
        values[:] = np.nan
    words = text != ""
    words[odd] = [not MISSING.fullmatch(cell) for cell in odd_cells]
    text[odd] = [parts[cell][0] if parts[cell][1] == unit else "" for cell in odd_cells]
    values[odd] = _floats(text[odd])
    words &= np.isnan(values)

    point, comma = np.strings.find(text, "."), np.strings.find(text, ",")
    marks = np.select([np.isnan(values), point >= 0, comma >= 0], [0, POINT, COMMA]).astype(np.int8)
    if stored is not None:
        marks[stored] = 0
    decimals = np.strings.str_len(text) - 1 - np.maximum(point, comma)
    ambiguous = (marks != 0) & (decimals == 3) & (abs(values) >= 1) & (abs(values) < 1000)
    for exponent in "eE":
        ambiguous[ambiguous] = np.strings.find(text[ambiguous], exponent) < 0
    return Numerals(values, marks, ambiguous, words, unit)


def _floats(text: np.ndarray) -> np.ndarray:
    plain = np.strings.replace(text, ",", ".")
    plain[(plain == "") | (np.strings.find(plain, "_") >= 0)] = "nan"  # float() reads 1_2 as 12
    values = np.empty(len(plain))
    for start in range(0, len(plain), BLOCK_ROWS):
        block = slice(start, start + BLOCK_ROWS)
        try:
            with np.errstate(over="ignore"):
                values[block] = plain[block].astype(float)
        except ValueError:
            values[block] = list(map(_float, plain[block].tolist()))
    values[np.isinf(values)] = np.nan
    return values


def _float(cell: str) -> float:
    try:
        return float(cell)
    except ValueError:
        return math.nan


def _split_numeral(cell: str) -> tuple[str, str] | None:
    """Split `$1,234.5` into `1234.5` and `$`. The number keeps its decimal mark."""
    match = NUMERAL.fullmatch(cell.strip().translate(ASCII_SIGNS))
    if not match:
        return None
    number, gap = match["plain"] or match["grouped"], match["gap"]
    if gap and (match["fraction"] or number.count(gap) > 1 or gap not in ".,"):
        implied_mark = {".": ",", ",": "."}.get(gap, "")
        number = number.replace(gap, "") + (match["fraction"] or implied_mark)
    if exponent := match["exponent"] or match["bare_exponent"]:
        number += f"e{exponent}"
    return match["sign"] + number, match["currency"] + (match["unit"] or "").strip()
