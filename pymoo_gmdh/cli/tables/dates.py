"""The column of a table that gives its rows' times, in the ways that people write them."""

import calendar
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, timedelta

import numpy as np

from ...errors import InputError
from .columns import Column
from .messages import quoted
from .table import Table

# The fields of a date, in each order that is tried: year, month, day, quarter and week.
DAY_FIRST, MONTH_FIRST = "dmy", "mdy"
ORDERS = "ymd", DAY_FIRST, MONTH_FIRST, "ym", "my", "yq", "qy", "yw"
FIELD = re.compile(r"(?<![a-z])(?:[qw] ?\d\d?|\dq|[a-z]{3,})|\d+")
CLOCK = re.compile(
    r"[t\s]\s*(\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))?\s*([ap]m)?\s*(?:z|utc|([-+])(\d\d):?(\d\d)?)?$"
)
PACKED = re.compile(r"((?:18|19|20)\d\d)(\d\d)(\d\d)?\b")  # 202001 and 20200131
MONTHS, WEEKDAYS = (
    [name.lower() for name in names] for names in (calendar.month_name[1:], calendar.day_name)
)
TIME_NAME = re.compile(r"(.*[\W_])?(t|time|year|quarter|month|week|day|period|step)(\W.*)?", re.I)
# Names of columns that hold one field each, in the order in which they are joined.
PARTS = ["year|yr", "month|mon|quarter|qtr|week", "day"]
HOUR_NAME = re.compile("hour|hr|time", re.I)
# A date that is stored as a number, as in 45300 or 20240105. "Datum" is English too.
DATE_NAME = re.compile(
    r"((.*[\W_])?(date|fecha|datetime|timestamp)|datum)([\W_].*)?", re.IGNORECASE
)
LEAST_DATE = 10_000  # the year 1927, as a spreadsheet counts days
SPREADSHEET_EPOCH, LAST_SERIAL = np.datetime64("1899-12-30", "s"), 80_000  # to the year 2119
YEARS_AHEAD = 15  # a year of two digits is the latest that is no further off


@dataclass(frozen=True)
class TimeColumns:
    """One column of dates or numbers, or several that hold a date's fields."""

    table: Table
    columns: Sequence[Column]
    other_advice: str = ", or give --time none to take the rows as they come"

    @classmethod
    def named(cls, table: Table, names: Sequence[str]) -> TimeColumns:
        return cls(table, [table.column(name) for name in names])

    @classmethod
    def found(cls, table: Table, but: Sequence[str]) -> TimeColumns | None:
        """Written dates come first, then a year with its month, then numbers that are named so."""
        columns = [column for column in table.columns if column.name not in but]

        def called(pattern: str | re.Pattern) -> list[Column]:
            return [c for c in columns if re.fullmatch(pattern, c.name.lower())][:1]

        year, month, day = map(called, PARTS)
        choices = [[c] for c in columns if not c.is_numeric and _holds_dates(c)]
        choices += [year + month + day] * bool(year and month)
        choices += [[c] for c in columns if DATE_NAME.fullmatch(c.name)]
        named = [c for c in columns if TIME_NAME.fullmatch(c.name)]
        choices += [[c] for c in named if _is_ordered(c) or _holds_dates(c)]
        choices += [[c] for c in named if c.words.all()]  # to be refused: their order is unknown
        choices += [[c] for c in columns[:1] if _is_ordered(c) and 1500 < c.values[0] < 2200]
        if not choices:
            return None
        first = cls(table, choices[0])
        clock = [c for c in called(HOUR_NAME) if c not in first.columns]
        repeats = len(set(first.cells)) < len(first.cells)
        return cls(table, choices[0] + clock) if repeats else first

    @property
    def name(self) -> str:
        return " and ".join(quoted(column.name) for column in self.columns)

    @property
    def cells(self) -> list[str]:
        parts = [map(_marked(c, len(self.columns)), c.cells.tolist()) for c in self.columns]
        return [" ".join(own).strip() for own in zip(*parts, strict=True)]

    def cite(self, row: int) -> str:
        cell = " ".join(column.cells[row] for column in self.columns)
        return f"{quoted(cell)} in {self.table.place(row)}"

    def read(self, check: Callable[[np.ndarray], object], first: str | None = None) -> np.ndarray:
        """The one reading that passes `check`: datetime64[s] or floats. `first` is day or month."""
        passed, faults = [], []  # of these, that of the most even reading is told
        for dates in self.readings(first):
            try:
                check(dates)
            except InputError as fault:
                faults.append((_unevenness(dates), str(fault)))
            else:
                passed.append(dates)
        if not passed:
            raise InputError(f"In {self.name}, {min(faults)[1]}.")
        for other in passed[1:]:
            if other.dtype == passed[0].dtype and (differs := other != passed[0]).any():
                raise InputError(
                    f"In {self.name}, {self.cite(int(differs.argmax()))} could have the day or the "
                    "month first, and both give even steps: give --first day or --first month."
                )
        return passed[0]

    def readings(self, first: str | None = None) -> Iterator[np.ndarray]:
        """Each way in which all the cells can be read as times."""
        cells, is_read = _split(self.cells), False
        refused = {"day": MONTH_FIRST, "month": DAY_FIRST}.get(first or "")
        fewest = np.ones(len(cells), bool)
        for order in (order for order in ORDERS if order != refused):
            if not any(_date(*cell, order) for cell in cells[:5]):
                continue
            dates = np.array([_date(*cell, order) for cell in cells], "M8[s]")
            fewest = min(fewest, np.isnat(dates), key=np.count_nonzero)
            if not np.isnat(dates).any():
                is_read = True
                yield dates
        column, *others = self.columns
        if column.is_numeric and not others and np.isfinite(column.values).all():
            yield _numbers(column)
        elif not is_read:
            fewest = np.isnan(column.values) if column.is_numeric and not others else fewest
            raise InputError(
                f"In {self.name}, {self.cite(int(fewest.argmax()))} is no date like 2020-01-31, "
                "31/01/2020, Jan 2020 or 2020Q1, or is unlike the others: correct it, or name "
                f"the column of times with --time{self.other_advice}."
            )


def time_order(table: Table, column: Column) -> np.ndarray:
    """Numbers in the order of a column's times, which may be uneven. A gap in numbers is NaN."""
    if column.is_numeric:
        return column.values
    first, *others = TimeColumns(table, [column], other_advice="").readings()
    if any((first.argsort(stable=True) != other.argsort(stable=True)).any() for other in others):
        raise InputError(
            f"The dates in {quoted(column.name)} could have the day or the month first, which "
            "changes their order: write them as 2020-01-31."
        )
    return first.astype(float)


def _unevenness(dates: np.ndarray) -> float:
    gaps = np.abs(np.diff(dates.astype(float)))
    return float(gaps.max() / gaps.mean()) if gaps.any() else 0.0


def _holds_dates(column: Column) -> bool:
    cells = _split(column.cells[:5].tolist())
    return 2 * sum(any(_date(*cell, order) for order in ORDERS) for cell in cells) > len(cells)


def _is_ordered(column: Column) -> bool:
    """Whether nearly all its numbers rise, or fall: a duration that is called "time" does not."""
    steps = np.diff(column.values[np.isfinite(column.values)])
    is_one_way = max(np.sum(steps >= 0), np.sum(steps <= 0)) >= 0.95 * len(steps)
    return column.is_numeric and bool(steps.any() and is_one_way)


def _numbers(column: Column) -> np.ndarray:
    """A spreadsheet counts days, if the column is named as a date."""
    values = column.values
    is_named = DATE_NAME.fullmatch(column.name) or re.search(
        "month|quarter|week|day", column.name, re.I
    )
    if is_named and values.min() >= LEAST_DATE and values.max() <= LAST_SERIAL:
        return SPREADSHEET_EPOCH + (values * 86_400).round().astype("m8[s]")
    return values


def _marked(column: Column, n_columns: int) -> Callable[[str], str]:
    """A field's own column may have bare numbers: 1 for Q1, or 8 for 8:00."""
    name = column.name.lower()
    form = "{}:00" if HOUR_NAME.fullmatch(name) else "{}"
    form = {"quarter": "q{}", "qtr": "q{}", "week": "w{}"}.get(name, form)

    def mark(cell: str) -> str:
        cell = re.sub(r"^(\d+)\.0$", r"\1", cell.strip())
        return form.format(cell) if n_columns > 1 and cell.isdecimal() else cell

    return mark


def _split(cells: list[str]) -> list[tuple[list[str], timedelta]]:
    """Each date's fields and its time of day: in the last one's zone, if the times differ."""
    fields, clocks, zones = zip(*map(_parts, cells), strict=True)
    if len(set(clocks)) > 1:
        clocks = tuple(own + zones[-1] - zone for own, zone in zip(clocks, zones, strict=True))
    return list(zip(fields, clocks, strict=True))


def _parts(cell: str) -> tuple[list[str], timedelta, timedelta]:
    """A date's fields, its time of day, and its zone's offset."""
    text, clock, zone = PACKED.sub(r"\1 \2 \3", cell.strip().lower(), 1), timedelta(), timedelta()
    if match := CLOCK.search(text):
        hours, minutes, seconds, half, sign, zone_hours, zone_minutes = match.groups("0")
        hour = int(hours) if half == "0" else int(hours) % 12 + 12 * (half == "pm")
        clock = timedelta(hours=hour, minutes=int(minutes), seconds=round(float(seconds)))
        zone = int(sign + "1") * timedelta(hours=int(zone_hours), minutes=int(zone_minutes))
        text = text[: match.start()]
    return [field for field in FIELD.findall(text) if not _number_in(WEEKDAYS, field)], clock, zone


def _date(fields: list[str], clock: timedelta, order: str) -> datetime | None:
    if len(fields) != len(order):
        return None
    part = dict(zip(order, fields, strict=True))
    with suppress(ValueError, OverflowError):
        is_plain = all(map(str.isdecimal, fields))  # then only the last of three may be cut short
        year = _year(part["y"], may_be_short=order[2:] == "y" or not (is_plain or order == "ymd"))
        if "w" in part and part["w"][0] == "w":
            return datetime.fromisocalendar(year, int(part["w"][1:]), 1)
        if "q" in part and "q" in part["q"]:
            return datetime(year, 3 * int(part["q"].strip("q")) - 2, 1)
        if "m" in part:
            month = _number_in(MONTHS, part["m"]) or int(part["m"])
            return datetime(year, month, int(part.get("d", 1))) + clock
    return None


def _year(field: str, may_be_short: bool) -> int:
    if len(field) == 2 and may_be_short:
        latest = date.today().year + YEARS_AHEAD
        return latest - (latest - int(field)) % 100
    return int(field) if len(field) == 4 else 0


def _number_in(names: list[str], field: str) -> int:
    """From 1, the place of the name that starts so; or 0."""
    return next((k for k, name in enumerate(names, 1) if name.startswith(field)), 0)
