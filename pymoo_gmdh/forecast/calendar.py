"""Evenly spaced dates, or numbers that stand for them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints
from ..errors import InputError

type Unit = Literal["number", "second", "weekday", "month"]
type Dates = np.ndarray  # of datetime64[s], or of floats
type Cite = Callable[[int], str]  # names a date, given its place

DAY, WEEK = 86_400, 604_800  # seconds
STEP_SLACK = 0.15  # of a step, by which a date may be early or late
MONTH_SLACK = 4  # days, as between the last of a month and its last working day
EPOCH = np.datetime64("1970-01-01")  # a Thursday
MOST_UNITS = {"number": np.inf, "second": 3e11, "weekday": 3e6, "month": 1e5}  # about 10,000 years
STEP_NAMES = {
    "second": {1: "second", 60: "minute", 3600: "hour", DAY: "day", WEEK: "week"},
    "weekday": {1: "working day"},
    "month": {1: "month", 3: "quarter", 12: "year"},
}


@dataclass(frozen=True)
class Calendar:
    """Time t is `start + t * step` units after 1970 began. Months are dated on this `day`."""

    unit: Unit = "number"
    start: float = 0.0
    step: float = 1.0
    day: int = 1

    @classmethod
    def of(cls, dates: Dates, cite: Cite) -> Calendar:
        """For dates in any order, of which some may be missing. Others get an `InputError`."""
        order = np.argsort(dates, kind="stable")
        draft = _units_of(np.unique(dates))
        places = draft._places(dates[order])
        gaps = np.diff(places)

        def pair(k: int) -> str:
            return f"{cite(order[k])} and {cite(order[k + 1])}"

        if not len(gaps):
            raise InputError("one time is too few for a series")
        _refuse_repeats(places, lambda k: cite(order[k]))
        usual = np.quantile(gaps, 0.25, method="lower")
        usual = gaps[np.abs(gaps / usual - 1) < 2 * STEP_SLACK].mean()
        steps = np.maximum(np.round(gaps / usual), 1)
        step = (places[-1] - places[0]) / steps.sum()
        step = step if draft.unit == "number" else max(round(step), 1)
        misfits = np.abs(gaps / usual - steps) > STEP_SLACK
        if misfits.any() or steps.sum() > 2 * len(gaps):
            k = int(misfits.argmax() if misfits.any() else gaps.argmax())
            raise InputError(
                f"the times are uneven: {pair(k)} lie {gaps[k] / usual:.3g} times as far apart as "
                "is usual in this series. Average the values over even steps"
            )
        calendar = cls(draft.unit, float(places[0]), _tidy(float(step)), draft.day)
        calendar.times(dates, cite)  # small misfits may add up
        return calendar

    def times(self, dates: Dates, cite: Cite) -> Ints:
        """The time of each date."""
        if (dates.dtype.kind == "M") == (self.unit == "number"):
            raise InputError(f"{cite(0)} is unlike the series' times, such as {self.label(0)}")
        times = (self._places(dates) - self.start) / self.step
        if (misfits := np.abs(times - times.round()) > 2 * STEP_SLACK).any():
            k = int(misfits.argmax())
            raise InputError(
                f"the times are uneven: {cite(k)} lies between steps of the series, which has "
                f"{self.label(int(times[k] // 1))} and {self.label(int(times[k] // 1) + 1)}"
            )
        _refuse_repeats(times.round(), cite)
        return times.round().astype(int)

    def from_time(self, time: int) -> Calendar:
        """The calendar that counts from this time."""
        return replace(self, start=self.start + self.step * time)

    def is_sound(self, time: int) -> bool:
        """Whether it has dates up to this time."""
        reach = abs(self.start) + self.step * time
        return self.step > 0 and 1 <= self.day <= 31 and reach < MOST_UNITS[self.unit]

    def dates(self, times: Ints) -> Dates:
        places = self.start + self.step * times
        if self.unit == "number":
            return places.astype(int) if self.start % 1 == self.step % 1 == 0 else places
        counts = places.round().astype(int)
        if self.unit == "weekday":
            return np.busday_offset(EPOCH, counts).astype("M8[s]")
        if self.unit == "month":
            months = counts.astype("M8[M]")
            days = np.minimum(self.day, _lengths(months)) - 1
            return (months.astype("M8[D]") + days.astype("m8[D]")).astype("M8[s]")
        return counts.astype("M8[s]")

    def label(self, time: int) -> str:
        """A time as people write it: 2020, 2020Q1, 2020-01, 2020-01-31 or 2020-01-31 08:00."""
        date = self.dates(np.array(time))[()]
        if self.unit == "number":
            return f"{round(float(date), 3 - int(np.log10(self.step))):.15g}"
        text = str(date).replace("T", " ")
        if self.unit == "month" and self.day == 1:
            if self.step % 12 == self.start % 12 == 0:
                return text[:4]
            is_quarter = self.step == 3 and self.start % 3 == 0
            return f"{text[:4]}Q{int(text[5:7]) // 3 + 1}" if is_quarter else text[:7]
        if self.unit != "second" or self.step % DAY == self.start % DAY == 0:
            return text[:10]
        return text[:16] if self.step % 60 == self.start % 60 == 0 else text

    def phase(self, time: int, period: int) -> str:
        """A time's place in the season, such as Jan, Q1, Mon or 08:00."""
        label = self.label(time)
        if period != self.period or self.unit == "number" or period in (1, 52):
            return f"as {label}"
        date = pd.Timestamp(self.dates(np.array(time))[()])
        if self.unit == "month":
            return label[4:] if "Q" in label else date.month_name()[:3]
        return label[11:] if self.unit == "second" and self.step < DAY else date.day_name()[:3]

    @property
    def period(self) -> int:
        """The steps in a year, a week or a day, whichever is the natural season; or else 1."""
        cycle = {"month": 12, "weekday": 5, "number": 1 if 1000 < self.start < 2500 else 0}.get(
            self.unit, DAY if self.step < DAY else WEEK if self.step < WEEK else 52 * WEEK
        )
        count = round(cycle / self.step)
        return count if count > 1 and abs(cycle / self.step - count) < 0.01 * count else 1

    @property
    def step_name(self) -> str:
        """Such as `1 month` or `15 minutes`."""
        names = STEP_NAMES.get(self.unit, {})
        size = max((size for size in names if self.step % size == 0), default=1)
        count = self.step / size
        return f"{count:.4g} {names[size]}{'s' * (count != 1)}" if names else f"{count:.4g}"

    def _places(self, dates: Dates) -> Floats:
        """In units. A date that is out of line with the others lies halfway between two."""
        if self.unit == "weekday":
            days = dates.astype("M8[D]")
            return np.busday_count(EPOCH, days) - 0.5 * ~np.is_busday(days)
        if self.unit == "month":
            months, days, lengths = _months(dates)
            return months + 0.5 * (np.abs(days - np.minimum(self.day, lengths)) > MONTH_SLACK)
        return dates.astype(float)


def _refuse_repeats(places: Floats, cite: Cite) -> None:
    order = np.argsort(places, kind="stable")
    if not (gaps := np.diff(places[order])).all():
        one, other = order[gaps.argmin() :][:2]
        raise InputError(
            f"{cite(one)} and {cite(other)} repeat a time, and a series has one value for each: "
            "add up or average the repeats, or keep one series"
        )


def _units_of(dates: Dates) -> Calendar:
    """A calendar with the unit and the day of these distinct, sorted dates."""
    if dates.dtype.kind != "M":
        return Calendar()
    gaps = np.diff(dates).astype(int)
    usual = np.median(gaps) if len(gaps) else 0
    if usual >= 28 * DAY and (gaps % WEEK).any() and (gaps % gaps.min()).any():
        _, days, lengths = _months(dates)
        day = 31 if np.median(lengths - days) == 0 else int(np.median(days))
        return Calendar("month", day=day)
    is_daily = usual == DAY and np.is_busday(dates.astype("M8[D]")).all()
    return Calendar("weekday" if is_daily else "second")


def _months(dates: Dates) -> tuple[Ints, Ints, Ints]:
    """Each date's month since 1970, its day, and that month's length."""
    months = dates.astype("M8[M]")
    first, days = months.astype("M8[D]"), dates.astype("M8[D]")
    return months.astype(int), (days - first).astype(int) + 1, _lengths(months)


def _lengths(months: Dates) -> Ints:
    """In days."""
    return ((months + np.timedelta64(1, "M")).astype("M8[D]") - months.astype("M8[D]")).astype(int)


def _tidy(step: float) -> float:
    """Years with decimals have steps such as 1/12, which rounding blurs."""
    count = round(1 / step)
    return 1 / count if count and abs(count * step - 1) < 1e-3 else step
