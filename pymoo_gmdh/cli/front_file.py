"""The front file: versioned JSON that holds each model of a front as its model file would."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import msgspec
from msgspec import Meta, Raw, Struct

from ..errors import InputError
from ..network import GMDHNetwork
from ..network.model import dumps, loads

if TYPE_CHECKING:
    from ..estimator import GMDHRegressor

VERSION = 2


class _Header(Struct):
    format: Literal["pymoo-gmdh front"]
    version: Annotated[int, Meta(ge=1)]


class _File(_Header):
    settings: dict[str, str]
    recommended: int
    points: dict[str, int]
    models: list[Raw]
    short: int | None = None  # since format 2


def dump_front(regressor: "GMDHRegressor", settings: dict[str, str]) -> bytes:
    front = regressor.front_
    points = {point: row for row, at in enumerate(front["point"]) for point in at}
    recommended, short = int(front["recommended"].argmax()), int(front["short"].argmax())
    models = [Raw(dumps(network)) for network in regressor.networks_]
    file = _File("pymoo-gmdh front", VERSION, settings, recommended, points, models, short)
    return msgspec.json.encode(file) + b"\n"


def pick_from_front(path: Path, pick: str | None) -> GMDHNetwork:
    """The short formula, or the model with this number or design point; else the recommended."""
    try:
        file = _decode(path.read_text(encoding="utf-8-sig"))
        networks = [loads(bytes(model)) for model in file.models]
    except ValueError as error:
        raise InputError(f"cannot open the front {path}: {error}") from None
    if pick is None:
        return networks[file.recommended]
    rows = {str(row): row for row in range(len(networks))} | file.points | {"SHORT": file.short}
    choices = f"A, B, C, D or a number from 0 to {len(networks) - 1}"
    if pick.upper() not in rows:
        raise InputError(f"--pick is short, {choices}, not {pick!r}.")
    if (row := rows[pick.upper()]) is None:
        raise InputError(
            f"{path} has no short formula, as an earlier release wrote it: "
            f"run fit again, or pick {choices}."
        )
    return networks[row]


def _decode(text: str) -> _File:
    try:
        if msgspec.json.decode(text, type=_Header).version > VERSION:
            raise InputError("it is newer than this release reads; upgrade pymoo-gmdh")
        file = msgspec.json.decode(text, type=_File)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"it is damaged, or not a front file ({error})") from None
    rows = {file.recommended, *file.points.values(), *[file.short] * (file.version > 1)}
    if not rows <= set(range(len(file.models))):
        raise InputError("it is damaged (a marked model is missing)")
    return file
