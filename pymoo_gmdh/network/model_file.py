"""The model file: versioned JSON, checked in full when it is read."""

from dataclasses import fields
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
from msgspec import Meta, Struct

from ..errors import InputError
from ..files import write_atomically
from .dataset import Columns
from .intervals import Calibration
from .least_squares import TERMS
from .model import GMDHNetwork
from .scale import Scale
from .structure import MAX_LAYERS

FORMAT = "pymoo-gmdh model"
VERSION = 1

# JSON has no NaN or infinity. A null stands for these, which mean "no bound" and "no logarithm".
_NULLS = {"floor": -np.inf, "ceiling": np.inf, "origin": np.nan}

_Index = Annotated[int, Meta(ge=0)]
_Numbers = Annotated[list[float], Meta(min_length=1)]


class _Header(Struct, forbid_unknown_fields=False):
    format: str
    version: Annotated[int, Meta(ge=1)]


class _Scaled(Struct, forbid_unknown_fields=True):
    low: float
    high: float
    floor: float | None
    ceiling: float | None
    origin: float | None
    centre: float
    spread: Annotated[float, Meta(gt=0)]


class _Input(_Scaled):
    column: _Index
    slope: float


class _Neuron(Struct, forbid_unknown_fields=True):
    kind: Literal["linear", "bilinear", "quadratic"]
    sources: tuple[_Index, _Index]
    coefficients: _Numbers
    floor: float | None
    ceiling: float | None


class _Intervals(Struct, forbid_unknown_fields=True):
    knots: _Numbers
    sizes: _Numbers
    scores: _Numbers


class _File(_Header, forbid_unknown_fields=True):
    columns: Columns
    units: dict[str, str]
    inputs: Annotated[list[_Input], Meta(min_length=1)]
    target: _Scaled
    neurons: Annotated[list[_Neuron], Meta(min_length=1)]
    intervals: _Intervals | None


def save(network: GMDHNetwork, path: str | PathLike[str]) -> None:
    write_atomically(path, msgspec.json.format(dumps(network)) + b"\n")


def load(path: str | PathLike[str]) -> GMDHNetwork:
    try:
        return loads(Path(path).read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise InputError(f"cannot open the model {path}: {error}") from None


def dumps(network: GMDHNetwork) -> bytes:
    """The network as compact JSON."""
    calibration = network.calibration
    inputs = [
        _Input(**_entry(network.scale, j), column=column, slope=float(network.slopes[j]))
        for j, column in enumerate(network.used_inputs)
    ]
    neurons = [
        _Neuron(kind, tuple(sources), values[: TERMS[kind]], *values[6:])  # type: ignore[arg-type]
        for kind, sources, values in zip(
            network.kinds, network.links.tolist(), network.neurons.tolist(), strict=True
        )
    ]
    file = _File(
        format=FORMAT,
        version=VERSION,
        columns=network.columns,
        units=dict(network.units),
        inputs=inputs,
        target=_Scaled(**_entry(network.target_scale, 0)),
        neurons=neurons,
        intervals=_Intervals(*(v.tolist() for v in vars(calibration).values()))
        if calibration
        else None,
    )
    return msgspec.json.encode(file)


def loads(text: str | bytes) -> GMDHNetwork:
    """The network in this JSON; a `ValueError` says what is wrong with it."""
    try:
        _check_header(msgspec.json.decode(text, type=_Header))
        file = msgspec.json.decode(text, type=_File)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"it is damaged, or not a model file ({error})") from None
    if fault := _find_fault(file):
        raise InputError(f"it is damaged ({fault})")
    neurons = np.zeros((len(file.neurons), 8))
    for row, neuron in zip(neurons, file.neurons, strict=True):
        row[: len(neuron.coefficients)] = neuron.coefficients
        row[6:] = _number(neuron, "floor"), _number(neuron, "ceiling")
    return GMDHNetwork(
        columns=file.columns,
        used_inputs=tuple(entry.column for entry in file.inputs),
        scale=_scale(file.inputs),
        target_scale=_scale([file.target]),
        links=np.array([neuron.sources for neuron in file.neurons]),
        kinds=tuple(neuron.kind for neuron in file.neurons),
        neurons=neurons,
        slopes=np.array([entry.slope for entry in file.inputs]),
        units=file.units,
        calibration=Calibration(*map(np.array, msgspec.structs.astuple(file.intervals)))
        if file.intervals
        else None,
    )


def _check_header(header: _Header) -> None:
    if header.format != FORMAT:
        raise InputError(f"its format is {header.format!r}, not {FORMAT!r}")
    if header.version > VERSION:
        raise InputError(
            f"it has format version {header.version}, newer than this release reads "
            f"({VERSION}); upgrade pymoo-gmdh"
        )


def _find_fault(file: _File) -> str | None:
    """What the types can't say. The kernels check no index, so every one is checked here."""
    names, used = file.columns.inputs, [entry.column for entry in file.inputs]
    if len(set(names)) < len(names) or used != sorted(set(used)) or used[-1] >= len(names):
        return "its inputs don't match its columns"
    depths = [0] * len(used)
    for number, neuron in enumerate(file.neurons, start=1):
        if max(neuron.sources) >= len(depths):
            return f"neuron {number} reads a source that does not come before it"
        if len(neuron.coefficients) != TERMS[neuron.kind]:
            return f"neuron {number} is {neuron.kind}, so needs {TERMS[neuron.kind]} coefficients"
        depths.append(1 + max(depths[source] for source in neuron.sources))
    if max(depths) > MAX_LAYERS:
        return f"it is deeper than {MAX_LAYERS} layers"
    for entry in [*file.inputs, *file.neurons]:
        if _number(entry, "floor") > _number(entry, "ceiling"):
            return "a floor is above its ceiling"
    if any(_number(entry, "origin") > _number(entry, "floor") for entry in file.inputs):
        return "a logarithm's origin is above its input's floor"
    if file.intervals and len(file.intervals.knots) != len(file.intervals.sizes):
        return "its intervals need one size for each knot"
    return None


def _entry(scale: Scale, j: int) -> dict[str, Any]:
    return {name: float(values[j]) for name, values in vars(scale).items()}


def _number(entry: object, name: str) -> float:
    value = getattr(entry, name)
    return _NULLS[name] if value is None else value


def _scale(entries: list[_Input] | list[_Scaled]) -> Scale:
    return Scale(*(np.array([_number(e, field.name) for e in entries]) for field in fields(Scale)))
