"""The first row of a workbook, worked out for viewers that do not calculate."""

from math import exp
from operator import add, neg, truediv
from typing import Any

import numpy as np

from ..columns import BLANK, codes_of
from ..expression import evaluate
from ..formula import OUTPUT
from ..model import Model
from ..region import DISTANCE
from .excel_columns import (
    CHANCE,
    CLASS,
    FLAGS,
    GAP,
    IN_RANGE,
    OUTSIDE,
    PLACE,
    READY,
    TEXT,
    UNSEEN,
    Key,
    Layout,
    steps_of,
)
from .excel_sheets import LEVEL, first_score
from .names import outputs
from .working import Working

ARITHMETIC: dict[str, Any] = {"+": add, "/": truediv, "neg": neg, "exp": exp, "min": min}


def example_inputs(layout: Layout) -> dict[int, Any]:
    """A row of medians and commonest levels, or else one in the middle of the fitted ranges."""
    return {j: x for model in reversed(layout.models) for j, x in _typical(model).items()}


def example_results(layout: Layout, inputs: dict[int, Any]) -> dict[Key, Any]:
    values: dict[Key, Any] = {}
    for j, levels in layout.levels.items():
        values |= {(TEXT, str(j)): inputs[j], (PLACE, str(j)): levels.index(inputs[j]) + 1}
    for k, part in enumerate(layout.parts):
        values |= {(k, name): x for name, x in _worked(part, inputs).items()}
    for key, members in layout.statuses.items():
        values[key] = ", ".join(f for f in FLAGS if any(values[k, f] for k in members)) or IN_RANGE
    if layout.chances:
        log_odds = {x: values[k, OUTPUT] for k, x in enumerate(outputs(layout.models))}
        values |= {
            (CHANCE, c): evaluate(p, log_odds, ARITHMETIC) for c, p in layout.chances.items()
        }
        values[CLASS, OUTPUT] = max(layout.chances, key=lambda name: values[CHANCE, name])
    return values


def _typical(model: Model) -> dict[int, Any]:
    values = dict(zip(model.used_inputs, (model.ranges / 2).sum(axis=0).tolist(), strict=True))
    if model.region:
        values = {j: model.region.medians.item(j) for j in model.read_inputs}
    categories = model.columns.categories
    return {j: categories[j][int(x)] if j in categories else x for j, x in values.items()}


def _worked(part: Working, inputs: dict[int, Any]) -> dict[str, Any]:
    model, steps, categories = part.model, steps_of(part), part.model.columns.categories
    row = inputs | {j: codes_of([inputs[j]], categories[j]).item() for j in part.flagged}
    given = np.array([[row.get(j, np.nan) for j in model.read_inputs]])
    values = dict(zip(steps, model.assess(given, *steps)[1:, 0].tolist(), strict=True))
    if model.calibration and first_score(model.calibration) != "":
        values |= zip(part.limits, np.ravel(model.limits_at(given, LEVEL)).tolist(), strict=True)
    places = {j: part.levels[j].index(inputs[j]) + 1 for j in part.flagged}
    flagged = {inputs[j] for j, table in part.flagged.items() if part.tables[table][places[j]]}
    is_within = all(low <= row[j] <= high for j, (low, high) in part.ranges.items())
    return values | {
        READY: True,
        UNSEEN: bool(flagged - {BLANK}),
        GAP: BLANK in flagged,
        OUTSIDE: not is_within or values.get(DISTANCE, 0) > 1,
    }
