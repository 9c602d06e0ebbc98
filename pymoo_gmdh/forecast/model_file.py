"""The forecaster's file: versioned JSON, checked in full when it is read."""

import re
from typing import Annotated, NamedTuple

import msgspec
import numpy as np
from msgspec import Meta

from ..errors import InputError
from ..formula import postfix
from ..formula.columns import Columns
from ..formula.formula import OUTPUT
from ..formula.lines import is_plane
from ..network.file_parts import Header, Numbers, require
from .calendar import Calendar
from .encoding import Encoding, ScaleName
from .model import MOST_GROWTH, Recursion, Spread
from .rule import FIRST_INPUT, Rule

FORMAT = "pymoo-gmdh forecaster"
VERSION = 1

_Count = Annotated[int, Meta(ge=1, le=10**9)]


class Saved(NamedTuple):
    model: Recursion
    columns: Columns
    calendar: Calendar
    period: int
    horizon: int


class _ForecasterFile(Header, forbid_unknown_fields=True):
    columns: Columns
    calendar: Calendar
    period: _Count
    horizon: _Count
    scale: ScaleName
    offsets: Numbers
    never_negative: bool
    formula: str
    smoothing: Annotated[float, Meta(gt=0, le=1)]
    limits: tuple[float, float] | None
    time: _Count
    recent: list[list[float | None]]
    spread: Spread

    def opened(self) -> Saved:
        names, calendar, spread = self.columns.inputs, self.calendar, self.spread
        require(len(set(names)) == len(names), "two inputs have one name")
        require(len(self.offsets) in (1, self.period), "its season doesn't match its period")
        require(calendar.is_sound(self.time), "its calendar gives no dates")
        is_sound = spread.noise >= 0 and 0 <= spread.growth <= MOST_GROWTH and spread.freedom >= 1
        require(is_sound, "its intervals have no width")
        encoding = Encoding(self.scale, np.array(self.offsets), self.never_negative)
        rule = self._rule()
        model = Recursion(encoding, rule, self._recent(rule), self.time, spread)
        require(rule.is_stable, "its forecasts would explode")
        return Saved(model, self.columns, calendar, self.period, self.horizon)

    def _rule(self) -> Rule:
        columns = sorted(set(map(int, re.findall(r"x(\d{1,9})", self.formula))))
        try:
            formula = postfix.read({OUTPUT: self.formula}, columns)
        except InputError as error:
            raise InputError(f"it is damaged ({error})") from None
        require(
            min(columns, default=FIRST_INPUT) >= FIRST_INPUT, "its formula reads its own result"
        )
        if self.limits:
            require(self.limits[0] <= self.limits[1], "a range ends below its start")
        else:
            require(is_plane(formula.steps[OUTPUT]), "a formula that isn't linear needs limits")
        n_rows = FIRST_INPUT + len(self.columns.inputs)
        return Rule(formula, n_rows, None, self.smoothing, self.limits)

    def _recent(self, rule: Rule) -> np.ndarray:
        fault = "its recent values don't match its formula"
        widths = set(map(len, self.recent))
        require(len(self.recent) == rule.n_rows and len(widths) == 1, fault)
        recent = np.array(self.recent, float)
        is_known = np.isfinite(recent)
        require(min(widths) >= rule.reach and bool(is_known[:, : rule.reach].all()), fault)
        require(not is_known[:FIRST_INPUT, rule.reach :].any(), fault)
        return recent


def encode(saved: Saved) -> bytes:
    model, rule = saved.model, saved.model.rule
    file = _ForecasterFile(
        format=FORMAT,
        version=VERSION,
        columns=saved.columns.stated(),
        calendar=saved.calendar,
        period=saved.period,
        horizon=saved.horizon,
        scale=model.encoding.scale,
        offsets=model.encoding.offsets.tolist(),
        never_negative=model.encoding.never_negative,
        formula=postfix.write(rule.formula)[OUTPUT],
        smoothing=rule.smoothing,
        limits=rule.limits,
        time=model.time,
        recent=model.recent.tolist(),  # NaN is written as null
        spread=model.spread,
    )
    return msgspec.json.format(msgspec.json.encode(file)) + b"\n"


def decode(content: str) -> Saved:
    """An `InputError` says what is wrong with this JSON."""
    try:
        msgspec.json.decode(content, type=Header).check(FORMAT, VERSION)
        return msgspec.json.decode(content, type=_ForecasterFile).opened()
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"it is damaged, or not a forecaster's file ({error})") from None
