"""Saving a run's models in a folder, and taking them from it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
lazy import pandas as pd

from ..files import write_atomically
from ..network import NetworkSet
from .folder import FRONT, FRONT_TABLE, HELD_OUT, MODEL, recover
from .front_file import dump_fronts, pick_from_fronts
from .output import as_text, csv_bytes, for_excel
lazy from .fits import TargetFit, recommended_models


def save_models(fits: Sequence[TargetFit], settings: dict[str, str], folder: Path) -> None:
    models, members = recommended_models(*fits), [m for fit in fits for m in fit.members]
    models.save(folder / MODEL)
    write_atomically(folder / FRONT, dump_fronts(members, settings))
    fronts = [member.front_.reset_index(names="model") for member in members]
    kind = ("class" if models.classes else "target") if members[1:] else None
    _save_tables(dict(zip(models.names, fronts, strict=True)), kind, folder / FRONT_TABLE)


def save_held_out(fits: Sequence[TargetFit], lines: np.ndarray, folder: Path) -> None:
    """Each held-out row's line in the user's file, its target, and every model's prediction."""
    tables = {}
    for fit in fits:
        if held_out := fit.estimator.held_out_:
            rows, columns = (_class_columns if fit.has_classes else _number_columns)(held_out)
            table = pd.DataFrame({"line": lines[fit.y.index[rows]]}).assign(**columns)
            tables[str(fit.y.name)] = table.sort_values("line", kind="stable")
    if tables:
        _save_tables(tables, "target" if fits[1:] else None, folder / HELD_OUT)


def load_models(path: Path, pick: str | None) -> NetworkSet:
    """Those in a file or folder; with `pick`, others from the fronts that were saved with them."""
    if path.is_dir():
        path /= MODEL
    recover(path.parent)
    if pick is not None and path.name == MODEL:
        path = path.with_name(FRONT)
    if pick is None and path.name != FRONT:
        return NetworkSet.load(path)
    return pick_from_fronts(path, pick)


def _number_columns(held_out: Any) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    every = held_out.with_outliers or held_out
    is_outlier = ~np.isin(every.rows, held_out.rows)
    return every.rows, {"measured": every.measured, **every.predictions, "outlier": is_outlier}


def _class_columns(held_out: Any) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    names = np.array(held_out.classes, object)
    columns = {
        "measured": names[held_out.measured],
        "predicted": names[held_out.probabilities["recommended"].argmax(axis=1)],
    }
    for model, chances in held_out.probabilities.items():
        columns |= {f"{model}_{name}": own for name, own in zip(names, chances.T, strict=True)}
    return held_out.rows, columns | {"fold": held_out.folds + 1}


def _save_tables(tables: dict[str, pd.DataFrame], kind: str | None, path: Path) -> None:
    """One below the other. With a `kind`, a first column of that name says whose each row is."""
    whole = pd.concat(tables.values(), ignore_index=True).astype(object)
    rows = [list(whole), *whole.where(whole.notna(), "").to_numpy().tolist()]
    if kind:
        owners = [kind, *(name for name, table in tables.items() for _ in range(len(table)))]
        rows = [[owner, *row] for owner, row in zip(owners, rows, strict=True)]
    cells = ([as_text(x) if isinstance(x, str) else x for x in row] for row in rows)
    write_atomically(path, for_excel(csv_bytes(cells)))
