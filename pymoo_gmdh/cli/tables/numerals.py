"""Cells as people write them: decimal marks, thousands, units and marks for missing values."""

import math
import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

# What a cell holds. From NUMBER on, it has a value.
EMPTY, MISSING, WORD, LABEL, NUMBER, STRAY, THOUSANDS = range(7)

MISSING_MARK = re.compile(
    r"[\W_]*|#?n[./]?[adv]\.?|-?nan|null|none|nil|missing|unknown|<na>|\\n", re.IGNORECASE
)
SUMMARY_LABEL = re.compile(
    r"((grand |sub-?)?totals?|sum(me)?|mean|average|avg|median|min(imum)?|max(imum)?|count|sd"
    r"|st(an)?d?(ard)?\.? ?dev(iation)?|std|mittelwert|gesamt|moyenne|somme|totale"
    r"|totaal|gemiddelde|m[eé]dia|promedio|suma|итого|среднее|合[计計]|平均[值値]?)\W*",
    re.IGNORECASE,
)
NUMERAL = re.compile(
    r"""(?P<sign>[-+]?) (?P<currency>[$€£¥]?) \s*
        (?: (?P<grouped> [1-9]\d{0,2} (?P<gap>[.,'’\s]) \d{3} (?:(?P=gap)\d{3})* )
            (?P<fraction> (?!(?P=gap)) [.,]\d+ )?
          | (?P<plain> \d+[.,]?\d* | [.,]\d+ ) )
        (?: (?:[eE]|[dD](?=[-+])) (?P<exponent>[-+]?\d+) )?
        (?P<unit> \s*[%‰°$€£¥][CF]? | \s+[^\W\d_][^\s,;]{0,7} | [^\W\d_]{1,4} )?""",
    re.VERBOSE,
)
ASCII_SIGNS = str.maketrans("−–‐‑－＋．，％", "-----+.,%")
OTHER_MARK = {".": ",", ",": "."}
IS_PLAIN = {mark: re.compile(rf"-?[0-9]{{1,99}}([{mark}][0-9]+)?").fullmatch for mark in OTHER_MARK}


class Numeral(NamedTuple):
    value: float  # with a lone point or comma taken as the decimal mark
    mark: str  # the decimal mark that it shows, or ""
    ambiguous: bool  # the mark might group thousands instead, as in 1,234
    unit: str


@lru_cache(2**14)  # the head is read once for each separator, and again for its values
def numeral(cell: str) -> Numeral | None:
    """Read `$1,234.5`, `1 234,5 kPa`, `2.5-` and the like, whatever the table's decimal mark."""
    cell = cell.strip().translate(ASCII_SIGNS)
    if not (match := NUMERAL.fullmatch(f"-{cell[:-1]}" if cell.endswith("-") else cell)):
        return None
    number, gap = match["plain"] or match["grouped"], match["gap"]
    ambiguous = gap in OTHER_MARK and number.count(gap) == 1
    ambiguous &= not (match["fraction"] or match["exponent"])
    if gap and (match["fraction"] or number.count(gap) > 1 or gap not in OTHER_MARK):
        number = number.replace(gap, "") + (match["fraction"] or OTHER_MARK.get(gap, ""))
    value = float(f"{match['sign']}{number.replace(',', '.')}e{match['exponent'] or 0}")
    mark = "." if "." in number else "," if "," in number else ""
    unit = match["currency"] + (match["unit"] or "").strip()
    return Numeral(value, mark, ambiguous, unit) if math.isfinite(value) else None


def vote(cells: Iterable[object]) -> int:
    """How many more cells show a decimal point than a decimal comma."""
    numerals = (numeral(cell) for cell in cells if isinstance(cell, str))
    marks = [read.mark for read in numerals if read and not read.ambiguous]
    return marks.count(".") - marks.count(",")


def read_cell(cell: str | float, mark: str) -> tuple[float, int, str]:
    """A cell's value, kind and unit, in a table with this decimal mark ("" if it isn't known)."""
    if isinstance(cell, float):  # a sheet's own number
        return cell, NUMBER, ""
    if mark and IS_PLAIN[mark](cell):  # most cells, by a quicker way
        return float(cell.replace(",", ".")), NUMBER, ""
    if read := numeral(cell):
        if read.mark in ("", mark):
            return read.value, NUMBER, read.unit
        if read.ambiguous:
            return round(1000 * read.value), THOUSANDS, read.unit
        return read.value, STRAY, read.unit
    if MISSING_MARK.fullmatch(cell := cell.strip()):
        return math.nan, MISSING if cell else EMPTY, ""
    return math.nan, LABEL if SUMMARY_LABEL.fullmatch(cell) else WORD, ""
