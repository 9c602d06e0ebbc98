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
from .calculation import Calculation
from .excel_columns import (
    CLASS,
    COMPLETE,
    FLAGS,
    GAP_FILLED,
    IN_RANGE,
    OUT_OF_RANGE,
    PLACE,
    PROBABILITY,
    TEXT,
    UNSEEN_LEVEL,
    ColumnPlan,
    Key,
)
from .excel_sheets import DEFAULT_LEVEL, first_score
from .names import outputs

ARITHMETIC: dict[str, Any] = {"+": add, "/": truediv, "neg": neg, "exp": exp, "min": min}


def example_inputs(plan: ColumnPlan) -> dict[int, Any]:
    """A row of medians and commonest levels, or else one in the middle of the fitted ranges."""
    return {j: x for model in reversed(plan.models) for j, x in _typical(model).items()}


def example_results(plan: ColumnPlan, inputs: dict[int, Any]) -> dict[Key, Any]:
    values: dict[Key, Any] = {}
    for j, levels in plan.levels.items():
        values |= {(TEXT, str(j)): inputs[j], (PLACE, str(j)): levels.index(inputs[j]) + 1}
    for k, part in enumerate(plan.parts):
        values |= {(k, name): x for name, x in _worked(part, inputs).items()}
    for key, members in plan.statuses.items():
        values[key] = ", ".join(f for f in FLAGS if any(values[k, f] for k in members)) or IN_RANGE
    if plan.chances:
        log_odds = {x: values[k, OUTPUT] for k, x in enumerate(outputs(plan.models))}
        values |= {
            (PROBABILITY, c): evaluate(p, log_odds, ARITHMETIC) for c, p in plan.chances.items()
        }
        values[CLASS, OUTPUT] = max(plan.chances, key=lambda name: values[PROBABILITY, name])
    return values


def _typical(model: Model) -> dict[int, Any]:
    values = dict(zip(model.used_inputs, (model.ranges / 2).sum(axis=0).tolist(), strict=True))
    if model.region:
        values = {j: model.region.medians.item(j) for j in model.read_inputs}
    categories = model.columns.categories
    return {j: categories[j][int(x)] if j in categories else x for j, x in values.items()}


def _worked(part: Calculation, inputs: dict[int, Any]) -> dict[str, Any]:
    model, steps, categories = part.model, part.steps, part.model.columns.categories
    row = inputs | {j: codes_of([inputs[j]], categories[j]).item() for j in part.flagged}
    given = np.array([[row.get(j, np.nan) for j in model.read_inputs]])
    values = dict(zip(steps, model.assess(given, *steps)[1:, 0].tolist(), strict=True))
    if model.calibration and first_score(model.calibration) != "":
        limits = np.ravel(model.limits_at(given, DEFAULT_LEVEL)).tolist()
        values |= zip(part.limits, limits, strict=True)
    places = {j: part.levels[j].index(inputs[j]) + 1 for j in part.flagged}
    flagged = {inputs[j] for j, table in part.flagged.items() if part.tables[table][places[j]]}
    is_within = all(low <= row[j] <= high for j, (low, high) in part.ranges.items())
    return values | {
        COMPLETE: True,
        UNSEEN_LEVEL: bool(flagged - {BLANK}),
        GAP_FILLED: BLANK in flagged,
        OUT_OF_RANGE: not is_within or values.get(DISTANCE, 0) > 1,
    }
