"""Saving a fit's models in a folder, and taking one from it."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ..files import write_atomically
from ..network import GMDHNetwork
from .folder import FRONT, FRONT_TABLE, HELD_OUT, MODEL, recover
from .front_file import dump_front, pick_from_front
from .output import as_text, csv_bytes, for_excel

if TYPE_CHECKING:
    from ..estimator import GMDHRegressor
    from ..estimator.held_out import HeldOut


def save_models(regressor: "GMDHRegressor", settings: dict[str, str], folder: Path) -> None:
    regressor.network_.save(folder / MODEL)
    write_atomically(folder / FRONT, dump_front(regressor, settings))
    front = regressor.front_.assign(structure=regressor.front_["structure"].map(as_text))
    rows = [("model", *front.columns), *front.itertuples()]
    write_atomically(folder / FRONT_TABLE, for_excel(csv_bytes(rows)))


def save_held_out(held_out: "HeldOut", lines: np.ndarray, folder: Path) -> None:
    """Each held-out row's line in the user's file, its target, and every model's prediction."""
    every = held_out.with_outliers or held_out
    columns = [lines[every.rows], every.measured, *every.predictions.values()]
    columns.append(~np.isin(every.rows, held_out.rows))
    headings = "line", "measured", *map(as_text, every.predictions), "outlier"
    rows = sorted(zip(*(column.tolist() for column in columns), strict=True))
    write_atomically(folder / HELD_OUT, for_excel(csv_bytes([headings, *rows])))


def load_model(path: Path, pick: str | None) -> GMDHNetwork:
    """The model in a file or folder; with `pick`, one from the front that was saved with it."""
    if path.is_dir():
        path /= MODEL
    recover(path.parent)
    if pick is not None and path.name == MODEL:
        path = path.with_name(FRONT)
    if pick is None and path.name != FRONT:
        return GMDHNetwork.load(path)
    return pick_from_front(path, pick)
