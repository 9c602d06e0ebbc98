"""The model file: versioned JSON, checked in full when it is read."""

from collections.abc import Callable, Iterable
from os import PathLike
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np
from msgspec import Meta, Struct

from ..arrays import Floats
from ..errors import InputError
from ..formula import postfix
from ..formula.columns import Columns
from ..formula.domain import unguarded
from ..formula.formula import OUTPUT, Formula
from ..formula.gaps import Fill
from ..formula.model import Model
from . import format_1
from .file_encoding import check_encoding
from .file_parts import Header, Index, Kind, check_inputs, check_links, require
from .file_trust import Intervals, SavedRegion
from .layout import Layout

FORMAT = "pymoo-gmdh model"
VERSION = 2
SET_FORMAT = "pymoo-gmdh model set"
SET_VERSION = 1

_Range = tuple[float, float]


class _Input(Struct, forbid_unknown_fields=True):
    column: Index
    range: _Range
    domain: _Range | None


class _Neurons(Struct, forbid_unknown_fields=True):
    links: Annotated[tuple[tuple[Index, Index], ...], Meta(min_length=1)]
    kinds: tuple[Kind, ...]
    origins: tuple[float | None, ...]
    bounded: bool


class _File(Header, forbid_unknown_fields=True, omit_defaults=True):
    columns: Columns
    units: dict[str, str]
    inputs: list[_Input]
    target_range: _Range
    never_negative: bool
    coefficients: Index
    formula: dict[str, str]
    guarded: dict[str, str] | None  # for a formula with a domain
    neurons: _Neurons | None  # for any other
    intervals: Intervals | None
    region: SavedRegion | None
    fills: dict[Index, Fill] | None = None

    def opened(self) -> tuple[Model, Layout | None]:
        used = [entry.column for entry in self.inputs]
        check_inputs(self.columns, used)
        try:
            printed = postfix.read(self.formula, used)
            computed = postfix.read(self.guarded, used) if self.guarded else printed
        except InputError as error:
            raise InputError(f"it is damaged ({error})") from None
        ranges = np.reshape([entry.range for entry in self.inputs], (-1, 2)).T
        every_range = [self.target_range, *(entry.range for entry in self.inputs)]
        require(all(low <= high for low, high in every_range), "a range ends below its start")
        model = Model(
            columns=self.columns,
            printed=printed,
            computed=computed,
            ranges=ranges,
            target_range=self.target_range,
            coefficients=self.coefficients,
            domain=None if self.neurons else self._domain(printed, computed, ranges),
            never_negative=self.never_negative,
            units=self.units,
            calibration=self.intervals.opened(self.columns) if self.intervals else None,
            region=self.region.opened(self.columns) if self.region else None,
            fills=self.fills,
        )
        check_encoding(model)
        return model, self._layout(self.neurons, used) if self.neurons else None

    def _domain(self, printed: Formula, computed: Formula, ranges: Floats) -> Floats:
        ends = [entry.domain for entry in self.inputs if entry.domain]
        is_whole = len(ends) == len(self.inputs) and len(self.formula) == 1 and bool(self.guarded)
        require(is_whole, "a formula without neurons needs one line, a domain and guards")
        require(unguarded(computed) == printed.steps[OUTPUT], "its two formulas differ")
        low, high = domain = np.reshape(ends, (-1, 2)).T
        require(all(low <= ranges[0]) and all(ranges[1] <= high), "a range exceeds its domain")
        return domain

    def _layout(self, neurons: _Neurons, used: list[int]) -> Layout:
        layout = Layout(tuple(used), *msgspec.structs.astuple(neurons))
        is_whole = len(layout.kinds) == len(layout.links) and len(layout.origins) == len(used) + 1
        require(is_whole and not self.guarded, "its neurons don't match its inputs")
        check_links(layout)
        return layout


class _SetFile(Header, forbid_unknown_fields=True):
    models: list[msgspec.Raw]  # each as its own file would hold it


def encode(model: Model, layout: Layout | None) -> bytes:
    """Compact JSON."""
    domains = [None] * len(model.used_inputs) if model.domain is None else model.domain.T.tolist()
    inputs = zip(model.used_inputs, model.ranges.T.tolist(), domains, strict=True)
    file = _File(
        format=FORMAT,
        version=VERSION,
        columns=model.columns.stated(),
        units=dict(model.units),
        inputs=[_Input(*entry) for entry in inputs],
        target_range=model.target_range,
        never_negative=model.never_negative,
        coefficients=model.coefficients,
        formula=postfix.write(model.printed),
        guarded=None if model.domain is None else postfix.write(model.computed),
        neurons=msgspec.convert(layout, _Neurons, from_attributes=True) if layout else None,
        intervals=Intervals.of(model.calibration) if model.calibration else None,
        region=SavedRegion.of(model.region) if model.region else None,
        fills=None if model.fills is None else dict(model.fills),
    )
    return msgspec.json.encode(file)


def joined(contents: Iterable[bytes]) -> bytes:
    """The file of a set, from those of its models."""
    return msgspec.json.encode(_SetFile(SET_FORMAT, SET_VERSION, list(map(msgspec.Raw, contents))))


def indented(content: bytes) -> bytes:
    return msgspec.json.format(content) + b"\n"


def read[T](path: str | PathLike[str], parse: Callable[[str], T]) -> T:
    """The parsed file. An `InputError` names it."""
    try:
        return parse(Path(path).read_text(encoding="utf-8-sig"))
    except (InputError, UnicodeError) as error:
        raise InputError(f"cannot open the model {path}: {error}") from None


def parted(content: str | bytes) -> list[str | bytes]:
    """The JSON of each model in a set's file, or in one model's."""
    if (header := _parsed(content, Header)).format != SET_FORMAT:
        return [content]
    header.check(SET_FORMAT, SET_VERSION)
    return list(map(bytes, _parsed(content, _SetFile).models))


def decode(content: str | bytes) -> tuple[Model, Layout | None]:
    """The model in this JSON, of any format so far. An `InputError` says what is wrong with it."""
    if (header := _parsed(content, Header)).format == SET_FORMAT:
        raise InputError("it holds several formulas: open it with NetworkSet.load")
    header.check(FORMAT, VERSION)
    file = _parsed(content, format_1.File) if header.version == 1 else _parsed(content, _File)
    return file.opened()


def _parsed[T](content: str | bytes, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(content, type=kind)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"it is damaged, or not a model file ({error})") from None
