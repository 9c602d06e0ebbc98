"""The front file: versioned JSON that holds each model of a front as its model file would."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import msgspec
from msgspec import Meta, Raw, Struct

from ..errors import InputError
from ..network import GMDHNetwork, model_file

if TYPE_CHECKING:
    from ..estimator import GMDHRegressor

VERSION = 1


class _Header(Struct):
    format: Literal["pymoo-gmdh front"]
    version: Annotated[int, Meta(ge=1)]


class _File(_Header):
    settings: dict[str, str]
    recommended: int
    points: dict[str, int]
    models: list[Raw]


def dump_front(regressor: "GMDHRegressor", settings: dict[str, str]) -> bytes:
    front = regressor.front_
    points = {point: row for row, at in enumerate(front["point"]) for point in at}
    recommended = int(front["recommended"].idxmax())
    models = [Raw(model_file.dumps(network)) for network in regressor.networks_]
    file = _File("pymoo-gmdh front", VERSION, settings, recommended, points, models)
    return msgspec.json.encode(file) + b"\n"


def pick_from_front(path: Path, pick: str | None) -> GMDHNetwork:
    """The model with this number or design point; by default, the recommended one."""
    try:
        file = _decode(path.read_text(encoding="utf-8-sig"))
        networks = {row: model_file.loads(bytes(model)) for row, model in enumerate(file.models)}
    except ValueError as error:
        raise InputError(f"cannot open the front {path}: {error}") from None
    rows = {str(row): row for row in networks} | file.points
    row = file.recommended if pick is None else rows.get(pick.upper())
    if row not in networks:
        raise InputError(
            f"--pick is A, B, C, D or a number from 0 to {len(networks) - 1}, not {pick!r}."
        )
    return networks[row]


def _decode(text: str) -> _File:
    try:
        if msgspec.json.decode(text, type=_Header).version > VERSION:
            raise InputError("it is newer than this release reads; upgrade pymoo-gmdh")
        return msgspec.json.decode(text, type=_File)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"it is damaged, or not a front file ({error})") from None
