"""The front file: versioned JSON that holds each model of a front as its model file would.

Format 2 holds one front. Format 3 holds one for each target, or for each class but the last.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Raw, Struct

from ..errors import InputError
from ..network import GMDHNetwork, NetworkSet
from ..network.file_parts import Header, require
from ..network.model import dumps, loads
from .tables.messages import counted, listed, quoted
lazy from ..estimator.designer import Designer
lazy from .fits import marked_rows

FORMAT = "pymoo-gmdh front"
ONE_FRONT, SEVERAL_FRONTS = 2, 3  # the versions that are written


class _SavedFront(Struct):
    recommended: int
    points: dict[str, int]
    models: list[Raw]
    short: int | None = None  # since format 2


class _SavedFronts(Struct):
    fronts: Annotated[list[_SavedFront], Meta(min_length=1)]


def dump_fronts(estimators: Sequence[Designer], settings: dict[str, str]) -> bytes:
    fronts = list(map(_front_of, estimators))
    version, body = (SEVERAL_FRONTS, _SavedFronts(fronts)) if fronts[1:] else (ONE_FRONT, fronts[0])
    file = {"format": FORMAT, "version": version, "settings": settings}
    file |= msgspec.structs.asdict(body)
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


def _front_of(estimator: Designer) -> _SavedFront:
    points = {point: row for row, at in enumerate(estimator.front_["point"]) for point in at}
    recommended, short = marked_rows(estimator)
    return _SavedFront(recommended, points, [Raw(dumps(n)) for n in estimator.networks_], short)


def _row(front: _SavedFront, pick: str, option: str, path: Path) -> int:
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


def _decode(text: str) -> list[_SavedFront]:
    try:
        header = msgspec.json.decode(text, type=Header)
        header.check(FORMAT, SEVERAL_FRONTS)
        if header.version == SEVERAL_FRONTS:
            fronts = msgspec.json.decode(text, type=_SavedFronts).fronts
        else:
            fronts = [msgspec.json.decode(text, type=_SavedFront)]
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"it is damaged, or not a front file ({error})") from None
    for front in fronts:
        rows = {front.recommended, *front.points.values(), *[front.short] * (header.version > 1)}
        require(rows <= set(range(len(front.models))), "a marked model is missing")
    return fronts
