"""The front file: versioned JSON that holds each model of a front as its model file would.

Format 2 holds one front. Format 3 holds one for each target, or for each class but the last.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import msgspec
from msgspec import Meta, Raw, Struct

from ..errors import InputError
from ..network import GMDHNetwork, NetworkSet
from ..network.model import dumps, loads
from .tables.messages import counted, listed, quoted

if TYPE_CHECKING:
    from ..estimator.designer import Designer

ONE_FRONT, SEVERAL_FRONTS = 2, 3  # the versions that are written


class _Header(Struct):
    format: Literal["pymoo-gmdh front"]
    version: Annotated[int, Meta(ge=1)]


class _Front(Struct):
    recommended: int
    points: dict[str, int]
    models: list[Raw]
    short: int | None = None  # since format 2


class _Fronts(Struct):
    fronts: Annotated[list[_Front], Meta(min_length=1)]


def dump_fronts(estimators: Sequence["Designer"], settings: dict[str, str]) -> bytes:
    fronts = list(map(_front_of, estimators))
    version, body = (SEVERAL_FRONTS, _Fronts(fronts)) if fronts[1:] else (ONE_FRONT, fronts[0])
    header = msgspec.structs.asdict(_Header("pymoo-gmdh front", version))
    file = header | {"settings": settings} | msgspec.structs.asdict(body)
    return msgspec.json.encode(file) + b"\n"


def pick_from_fronts(path: Path, pick: str | None) -> NetworkSet:
    """The recommended models, or else one pick for all fronts, or one for each: `short,3`."""
    try:
        fronts = _decode(path.read_text(encoding="utf-8-sig"))
        networks = [[loads(bytes(model)) for model in front.models] for front in fronts]
        pairs = list(zip(fronts, networks, strict=True))
        recommended = NetworkSet(tuple(own[front.recommended] for front, own in pairs))
    except ValueError as error:
        raise InputError(f"cannot open the front {path}: {error}") from None
    if pick is None:
        return recommended
    picks = pick.split(",") if "," in pick and fronts[1:] else [pick] * len(fronts)
    if len(picks) != len(fronts):
        raise InputError(
            f"--pick names {counted(len(picks), 'model')}: give one for all, or one each for "
            f"{listed(recommended.names, quoted)}."
        )
    options = [f"--pick for {quoted(n)}" for n in recommended.names] if fronts[1:] else ["--pick"]
    picked: list[GMDHNetwork] = [
        own[_row(front, wish.strip(), option, path)]
        for (front, own), wish, option in zip(pairs, picks, options, strict=True)
    ]
    return NetworkSet(tuple(picked))


def _front_of(estimator: "Designer") -> _Front:
    front = estimator.front_
    points = {point: row for row, at in enumerate(front["point"]) for point in at}
    recommended, short = int(front["recommended"].argmax()), int(front["short"].argmax())
    return _Front(recommended, points, [Raw(dumps(n)) for n in estimator.networks_], short)


def _row(front: _Front, pick: str, option: str, path: Path) -> int:
    """That of the short formula, or of the model with this number or design point."""
    count = len(front.models)
    rows = {str(row): row for row in range(count)} | front.points | {"SHORT": front.short}
    choices = f"A, B, C, D or a number from 0 to {count - 1}"
    if pick.upper() not in rows:
        raise InputError(f"{option} is short, {choices}, not {pick!r}.")
    if (row := rows[pick.upper()]) is None:
        raise InputError(
            f"{path} has no short formula, as an earlier release wrote it: "
            f"run fit again, or pick {choices}."
        )
    return row


def _decode(text: str) -> list[_Front]:
    try:
        if (version := msgspec.json.decode(text, type=_Header).version) > SEVERAL_FRONTS:
            raise InputError("it is newer than this release reads; upgrade pymoo-gmdh")
        if version == SEVERAL_FRONTS:
            fronts = msgspec.json.decode(text, type=_Fronts).fronts
        else:
            fronts = [msgspec.json.decode(text, type=_Front)]
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"it is damaged, or not a front file ({error})") from None
    for front in fronts:
        rows = {front.recommended, *front.points.values(), *[front.short] * (version > 1)}
        if not rows <= set(range(len(front.models))):
            raise InputError("it is damaged (a marked model is missing)")
    return fronts
