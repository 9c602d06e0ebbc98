"""The formulas in one row of a workbook's main sheet."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import ClassVar

from xlsxwriter.utility import xl_range, xl_range_abs, xl_rowcol_to_cell

from ..columns import BLANK
from ..expression import Expression
from ..formula import OUTPUT, variable
from ..region import DISTANCE
from .calculation import SCORE
from .excel_columns import (
    CLASS,
    COMPLETE,
    FLAGS,
    GAP_FILLED,
    IN_RANGE,
    NAME_ROW,
    NEEDS_NUMBERS,
    OUT_OF_RANGE,
    PLACE,
    PROBABILITY,
    TEXT,
    UNSEEN_LEVEL,
    ColumnPlan,
    Key,
)
from .excel_sheets import LevelsSheet, RangesSheet
from .names import outputs
from .notation import PRECEDENCE, Notation

FUNCTIONS = {
    "clip": "MIN(MAX({},{}),{})",
    "log": "LN({})",
    "exp": "EXP({})",
    "max": "MAX({},{})",
    "min": "MIN({},{})",
    "if_known": "IF(ISNUMBER({}),{},{})",
    "if_negative": "IF({}<0,{},{})",
}
# A cell as the name of a level, whatever the spreadsheet's language.
AS_TEXT = (
    'IF(ISLOGICAL({0}),IF({0},"True","False"),IF(ISNUMBER({0}),SUBSTITUTE({0}&"",",","."),{0}&""))'
)
# MATCH would ignore case and read wildcards. TRIM also shortens inner spaces, which FIND checks.
IS_LEVEL = "EXACT(TRIM({text}),TRIM({names}))*ISNUMBER(FIND({names},{text}))"


class CellNotation(Notation):
    operators: ClassVar[Mapping[str, str]] = {sign: sign for sign in PRECEDENCE}

    def number(self, value: float) -> str:
        return repr(value).upper()

    def power(self, base: Expression, exponent: float) -> str:
        """LibreOffice takes an underflow for an error. The guards rule out any other."""
        return f"IFERROR(POWER({self.spell(base)},{self.number(exponent)}),0)"

    def entry(self, table: str, category: str) -> str:
        return f"INDEX({table},{self.variable(category)}+1)"

    def call(self, function: str, arguments: list[str]) -> str:
        return FUNCTIONS[function].format(*arguments)


@dataclass(frozen=True)
class Row:
    """A spreadsheet reads a blank as zero, and MAX skips text: so each step waits on COMPLETE."""

    number: int
    plan: ColumnPlan
    ranges: RangesSheet
    levels: LevelsSheet
    scores: Mapping[int, str]

    def formulas(self) -> Iterator[tuple[Key, str]]:
        """Without their equals signs."""
        yield from self._categories()
        for k in range(len(self.plan.parts)):
            yield from (((k, name), formula) for name, formula in self._model(k).items())
        for key, members in self.plan.statuses.items():
            yield key, self._status(members)
        if self.plan.chances:
            yield from self._classes()

    def _categories(self) -> Iterator[tuple[Key, str]]:
        for j, levels in self.plan.levels.items():
            text, blank, place = self._cell(TEXT, str(j)), int(BLANK in levels), "0"
            if names := self.levels.names.get(j):
                matches = IS_LEVEL.format(text=text, names=names)
                place = f"SUMPRODUCT({matches}*(ROW({names})-{LevelsSheet.OTHER + 1}))"
            yield (TEXT, str(j)), AS_TEXT.format(self._input(j))
            yield (PLACE, str(j)), _if(self._has_any, f'IF(TRIM({text})="",{blank},{place})')

    def _model(self, k: int) -> dict[str, str]:
        part, notation = self.plan.parts[k], self._notation(k)
        results = self._flags(k, notation)
        results |= {name: notation.spell(step) for name, step in part.steps.items()}
        for name, limit in part.limits.items():
            results[name] = (
                f'IF(ISNUMBER({self.scores[k]}),{notation.spell(limit)},"check the level")'
            )
        ready = self._cell(k, COMPLETE)
        return {COMPLETE: self._ready(k)} | {name: _if(ready, x) for name, x in results.items()}

    def _ready(self, k: int) -> str:
        part, low = self.plan.parts[k], self.ranges.rows[k][0]
        if not part.model.used_inputs:
            return "TRUE"
        usable = f"ISNUMBER({self._given})"
        if part.model.fills is not None:
            usable = f"({usable}+ISBLANK({self._given}))"
        return f"AND({self._has_any},SUMPRODUCT(ISNUMBER({low})*{usable})={len(part.ranges)})"

    def _flags(self, k: int, notation: Notation) -> dict[str, str]:
        part, given, (low, high) = self.plan.parts[k], self._given, self.ranges.rows[k]
        beyond = f"ISNUMBER({given})*(({given}<{low})+({given}>{high}))"
        tests = {
            UNSEEN_LEVEL: [],
            GAP_FILLED: [f"SUMPRODUCT(ISNUMBER({low})*ISBLANK({given}))>0"],
            OUT_OF_RANGE: [f"SUMPRODUCT(ISNUMBER({low})*{beyond})>0"],
        }
        if part.region:
            tests[OUT_OF_RANGE].append(f"{notation.variable(DISTANCE)}>1")
        for j, table in part.flagged.items():
            for flag, sign in (UNSEEN_LEVEL, "<>"), (GAP_FILLED, "="):
                text = self._cell(TEXT, str(j))
                tests[flag].append(f'AND({notation.spell(table)}>0,TRIM({text}){sign}"")')
        return {flag: _joined("OR", own or ["FALSE"]) for flag, own in tests.items()}

    def _status(self, members: list[int]) -> str:
        flags = {flag: _joined("OR", [self._cell(k, flag) for k in members]) for flag in FLAGS}
        words = "&".join(f'IF({test},", {flag}","")' for flag, test in flags.items())
        status = f'IF({_joined("OR", [*flags.values()])},MID({words},3,99),"{IN_RANGE}")'
        unready = _if(self._has_any, f'"{NEEDS_NUMBERS}"')
        return f"IF({self._all_ready(members)},{status},{unready})"

    def _classes(self) -> Iterator[tuple[Key, str]]:
        plan, members = self.plan, list(range(len(self.plan.parts)))
        log_odds = {x: self._cell(k, OUTPUT) for k, x in enumerate(outputs(plan.models))}
        notation, ready = CellNotation(log_odds), self._all_ready(members)
        for name, chance in plan.chances.items():
            yield (PROBABILITY, name), _if(ready, notation.spell(chance))
        first, *_, last = (plan.places[PROBABILITY, name] for name in plan.chances)
        names, own = (
            xl_range_abs(NAME_ROW, first, NAME_ROW, last),
            xl_range(self.number, first, self.number, last),
        )
        yield (CLASS, OUTPUT), _if(ready, f"INDEX({names},MATCH(MAX({own}),{own},0))")

    def _notation(self, k: int) -> Notation:
        plan = self.plan
        names = {variable(j): self._input(j) for j in plan.read}
        names |= {variable(j): self._cell(PLACE, str(j)) for j in plan.levels}
        names |= {name: self._cell(k, name) for owner, name in plan.places if owner == k}
        return CellNotation(names | {SCORE: self.scores.get(k, "")}, self.levels.tables[k])

    def _all_ready(self, members: list[int]) -> str:
        return _joined("AND", [self._cell(k, COMPLETE) for k in members])

    @property
    def _given(self) -> str:
        return xl_range(self.number, 0, self.number, len(self.plan.shown) - 1)

    @property
    def _has_any(self) -> str:
        return f"COUNTBLANK({self._given})<{len(self.plan.shown)}"

    def _input(self, j: int) -> str:
        return xl_rowcol_to_cell(self.number, self.plan.shown.index(j))

    def _cell(self, owner: int | str, name: str) -> str:
        return xl_rowcol_to_cell(self.number, self.plan.places[owner, name])


def _if(test: str, result: str) -> str:
    return f'IF({test},{result},"")'


def _joined(function: str, tests: list[str]) -> str:
    return tests[0] if len(tests) == 1 else f"{function}({','.join(tests)})"
