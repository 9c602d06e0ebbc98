"""What a column can be to a model: a measurement, a category or a label, or else why it is none."""

import re
from functools import cached_property

import numpy as np

from ...errors import InputError
from ...formula.columns import BLANK
from .columns import Column
from .dates import DATE_NAME, LEAST_DATE
from .levels import LevelNames, filled_down, levels_of
from .messages import quoted
lazy from ...screening.roles import role_of

LEAST_SHARE, LEAST_ROWS = 0.2, 10  # that an input needs a value in; of a small table, half will do
WORDY = 0.1  # share of words, from which a few numbers such as 1, 2 and "3+" name levels
MOST_CODES, ROWS_A_CODE = 12, 3  # of a numeric column that may hold codes

# Values alone can't tell a row number from a depth read at every metre, so the name must agree.
COUNTER_NAME = re.compile(
    r"(.*[\W_])?(no|nr|num|number)\W*|#|n[°º]|s/?n|unnamed: \d+|rownames"
    r"|row|index|idx|run|sample|specimen|test|case|record|obs|observation|serial|item",
    re.IGNORECASE,
)
ID_NAME = re.compile(r"(?i:(.*[\W_])?id|id_.*)|.*[a-z]I[Dd]")
KIND_NAME = re.compile(
    r"(.*[\W_])?(code|type|kind|class|category|group|supplier|operator|machine|method|region|zone)",
    re.IGNORECASE,
)
DATE = re.compile(r"\d{1,4}([-/. ])(\d\d?|[^\W\d]{3,})\1\d|\d\d?:\d\d")


class TypedColumn:
    """A column that is read as numbers, or as levels if it holds text or `is_marked` so."""

    def __init__(self, column: Column, is_marked: bool = False) -> None:
        self.column, self.name, self.is_marked = column, column.name, is_marked

    @cached_property
    def levels(self) -> LevelNames:
        return levels_of(self.column)

    @cached_property
    def has_levels(self) -> bool:
        column = self.column
        if self.is_marked or not column.is_numeric:
            return True
        n_written = column.words.sum() + np.isfinite(column.values).sum()
        if column.words.sum() < WORDY * n_written:
            return False
        return bool(len(set(self.levels.names) - {BLANK}) <= min(MOST_CODES, n_written**0.5))

    @property
    def values(self) -> np.ndarray:
        return self.levels.names if self.has_levels else self.column.values

    @cached_property
    def gaps(self) -> np.ndarray:
        return self.values == BLANK if self.has_levels else np.isnan(self.values)

    @property
    def notes(self) -> list[str]:
        return self.levels.notes if self.has_levels else self.column.notes

    @cached_property
    def labels(self) -> np.ndarray:
        """Each row's group, or ""."""
        return filled_down(self.levels.names)

    @property
    def is_label(self) -> bool:
        """Whether it names each row's site or specimen."""
        if not self.has_levels:
            return role_of(self.name, self.values[~self.gaps], False) == "label"
        if self.is_marked or self._holds_dates:
            return False
        names = self.values if self.gaps[0] else self.labels  # scattered remarks start lower down
        return role_of(self.name, names, True) == "label"

    @property
    def is_identifier(self) -> bool:
        """Whether it has too many levels for a category."""
        return role_of(self.name, self.levels.names, True, may_group=False) == "identifier"

    @property
    def looks_like_codes(self) -> bool:
        """A few whole numbers that count from 0 or 1, or that stand under a name such as `type`."""
        if self.has_levels:
            return False
        codes = np.unique(known := self.values[~self.gaps])
        if not 2 < len(codes) <= min(MOST_CODES, len(known) / ROWS_A_CODE) or (codes % 1).any():
            return False
        return bool(KIND_NAME.fullmatch(self.name)) or (codes[0] in (0, 1) and counts_up(codes))

    def as_classes(self) -> TypedColumn:
        """Its numbers as levels. A stray word among them stays a gap."""
        classes = TypedColumn(self.column, is_marked=True)
        classes.levels = LevelNames(
            np.where(self.gaps, BLANK, self.levels.names), self.column.notes
        )
        return classes

    def checked(self) -> TypedColumn:
        """Refuse a column that can't be used as it is read."""
        if self.gaps.all():
            raise InputError(f"Column {quoted(self.name)} has no values: fill it, or leave it out.")
        if not self.has_levels:
            numeric(self.column)
        elif self.is_identifier:
            raise InputError(
                f"Column {quoted(self.name)} has too many different values for a category or for "
                f"classes ({len(set(self.values)):,} in {len(self.values):,} rows), such as "
                f"{self._example}."
            )
        return self

    def why_unfit(self, usable: np.ndarray) -> str | None:
        """Why it is no input for the `usable` rows, if it isn't."""
        if self.gaps.all():
            return "empty"
        if why := self._why_no_category() if self.has_levels else self._why_no_measurement():
            return why
        known, n_rows = self.values[usable & ~self.gaps], int(usable.sum())
        least = max(LEAST_SHARE * n_rows, min(LEAST_ROWS, n_rows / 2))
        if len(known) < least:
            return f"no value in {n_rows - len(known):,} of {n_rows:,} rows"
        is_tick = self.has_levels and n_rows - len(known) >= least  # blanks are its other level
        if len(known) > 1 and (known == known[0]).all() and not is_tick:
            return f"constant: always {quoted(known[0]) if self.has_levels else f'{known[0]:g}'}"
        return None

    def _why_no_category(self) -> str | None:
        if self._holds_dates:
            return f"dates or times: {self._example}"
        return f"identifiers or free text: {self._example}" if self.is_identifier else None

    def _why_no_measurement(self) -> str | None:
        values = self.values[~self.gaps]
        whole = (values == np.round(values)).all()
        if DATE_NAME.fullmatch(self.name) and values.min() >= LEAST_DATE:
            return "dates or times"
        if whole and ID_NAME.fullmatch(self.name):
            return "identifiers"
        if whole and COUNTER_NAME.fullmatch(self.name) and len(np.unique(values)) == len(values):
            return "row numbers"
        if not self.column.named and counts_up(values) and values[0] in (0, 1):
            return "row numbers"
        return None

    @property
    def _holds_dates(self) -> bool:
        return bool(DATE.match(self._example, pos=1))

    @property
    def _example(self) -> str:
        return self.column.cite(~self.gaps & (np.cumsum(~self.gaps) == 1))


def numeric(column: Column) -> Column:
    """Refuse a column without numbers, or one whose numbers are in doubt."""
    if column.doubt:
        raise InputError(column.doubt)
    if np.isnan(column.values).all():
        found = f"only text, such as {column.cite(column.words, 1)}"
        raise InputError(
            f"Column {quoted(column.name)} has {found if column.words.any() else 'no values'}: "
            "it needs numbers."
        )
    return column


def counts_up(values: np.ndarray) -> bool:
    return len(values) > 2 and bool((np.diff(values) == 1).all())
