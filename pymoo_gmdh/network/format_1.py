"""The model file of format 1, which held a network's neurons. It is read, and no longer written."""

from dataclasses import fields, replace
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct

from ..formula.columns import Columns
from ..formula.model import Model
from .file_parts import Header, Index, Kind, Numbers, check_inputs, check_links, require
from .file_trust import Intervals, SavedCurve
from .layout import Layout
from .least_squares import TERMS
from .polynomial import Polynomial
from .scale import Scale

# JSON has no NaN or infinity. A null stands for these, which mean "no bound" and "no logarithm".
_NULLS = {"floor": -np.inf, "ceiling": np.inf, "origin": np.nan}


class _Scaled(Struct, forbid_unknown_fields=True):
    low: float
    high: float
    floor: float | None
    ceiling: float | None
    origin: float | None
    centre: float
    spread: Annotated[float, Meta(gt=0)]


class _Input(_Scaled):
    column: Index
    slope: float


class _Neuron(Struct, forbid_unknown_fields=True):
    kind: Kind
    sources: tuple[Index, Index]
    coefficients: Numbers
    floor: float | None
    ceiling: float | None


class _Intervals(Struct, forbid_unknown_fields=True):
    knots: Numbers
    sizes: Numbers
    scores: Numbers

    def upgraded(self) -> Intervals:
        return Intervals([SavedCurve(None, "linear", self.knots, self.sizes, 1.0)], self.scores)


class File(Header, forbid_unknown_fields=True):
    columns: Columns
    units: dict[str, str]
    inputs: Annotated[list[_Input], Meta(min_length=1)]
    target: _Scaled
    neurons: Annotated[list[_Neuron], Meta(min_length=1)]
    intervals: _Intervals | None

    def opened(self) -> tuple[Model, Layout]:
        scale = _scale(self.inputs)
        layout = Layout(
            tuple(entry.column for entry in self.inputs),
            tuple(neuron.sources for neuron in self.neurons),
            tuple(neuron.kind for neuron in self.neurons),
            tuple(entry.origin for entry in [*self.inputs, self.target]),
            bounded=bool(np.isfinite(scale.ceiling).all()),
        )
        self._check(layout)
        polynomial = Polynomial(
            layout,
            scale,
            _scale([self.target]),
            [(neuron.coefficients + [0.0] * 3)[:6] for neuron in self.neurons],
            np.array([[_number(n, "floor"), _number(n, "ceiling")] for n in self.neurons]),
            np.array([[entry.slope for entry in self.inputs]] * 2),
        )
        calibration = self.intervals.upgraded().opened(self.columns) if self.intervals else None
        model = polynomial.model(self.columns)
        return replace(model, units=self.units, calibration=calibration), layout

    def _check(self, layout: Layout) -> None:
        check_inputs(self.columns, list(layout.inputs))
        check_links(layout)
        plain = Columns(self.columns.inputs, self.columns.target, self.columns.named)
        require(self.columns == plain, "its columns have more than this format holds")
        for number, neuron in enumerate(self.neurons, start=1):
            kind, count = neuron.kind, TERMS[neuron.kind]
            fault = f"neuron {number} is {kind}, so needs {count} coefficients"
            require(len(neuron.coefficients) == count, fault)
        is_sound = all(entry.low <= entry.high for entry in [*self.inputs, self.target])
        require(is_sound, "a range ends below its start")
        for entry in [*self.inputs, *self.neurons]:
            is_sound = _number(entry, "floor") <= _number(entry, "ceiling")
            require(is_sound, "a floor is above its ceiling")
        is_sound = not any(_number(e, "origin") > _number(e, "floor") for e in self.inputs)
        require(is_sound, "a logarithm's origin is above its input's floor")


def _number(entry: object, name: str) -> float:
    value = getattr(entry, name)
    return _NULLS[name] if value is None else value


def _scale(entries: list[_Input] | list[_Scaled]) -> Scale:
    return Scale(*(np.array([_number(e, field.name) for e in entries]) for field in fields(Scale)))
