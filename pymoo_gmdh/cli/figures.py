"""What the report's figures show, by the names under which its template places them.

They hold no estimator and need no matplotlib, so that another process can draw them.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from ..network import GMDHNetwork, NetworkSet
from ..plots import style
from .fits import TargetFit, marked_rows

NOISY_TABLES = 200
OBLONG, SQUARE = (5.3, 3.3), (4.0, 4.0)  # inches, of the Axes alone


@dataclass(frozen=True)
class Plot:
    """A call of one of the functions of `plots`. `labels` replace those of its axes."""

    function: str
    arguments: tuple[Any, ...]
    options: dict[str, Any] = field(default_factory=dict)
    size: tuple[float, float] = OBLONG
    labels: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Responses:
    """A grid of response curves on one vertical scale, under one legend."""

    models: NetworkSet
    X: pd.DataFrame
    columns: list[str]
    noise: Any


Figures = dict[str, Plot | Responses]


def error_figures(fit: TargetFit, models: NetworkSet, target: str) -> Figures:
    """On the held-out rows, or else on those that were fitted."""
    held_out = fit.estimator.held_out_
    if not fit.has_classes:
        network = models.networks[0]
        pair = (
            (held_out.measured, held_out.predicted) if held_out else (fit.y, network.predict(fit.X))
        )
        return {
            "predictions": Plot("plot_predictions", pair, {"name": target}, SQUARE),
            "residuals": Plot("plot_residuals", pair, {"name": target}),
        }
    if held_out:
        names = held_out.classes
        given = np.array(names)[held_out.measured], held_out.probabilities["recommended"], names
    else:
        order = np.argsort(models.classes)
        given = fit.y, models.predict_proba(fit.X)[:, order], sorted(models.classes)
    return {
        "roc": Plot("plot_roc", given, size=SQUARE),
        "reliability": Plot("plot_reliability", given, size=SQUARE),
    }


def front_figures(
    fit: TargetFit, member: Any, shares: pd.DataFrame, noise: Any, target: str
) -> Figures:
    """Those of one front, its search and its recommended model."""
    front, network = member.front_, member.networks_[marked_rows(member)[0]]
    figures: Figures = {
        "symbols": Plot("plot_symbols", (front,), {"name": target}),
        "front": Plot("plot_front", (front,)),
        "variances": Plot("plot_variances", (front,)),
        "objectives": Plot("plot_objectives", (front,)),
    }
    listing = _size_for_rows(len(network.used_inputs))
    if network.layout:  # a one-line formula needs no diagram
        figures["network"] = Plot("plot_network", (network,), size=listing)
    if network.used_inputs:
        figures["contributions"] = Plot("plot_contributions", (shares,), size=listing)
    if len(member.history_):
        labels = {"xlabel": "Networks refined", "ylabel": "Least mean PE so far"}
        figures["convergence"] = Plot("plot_convergence", (member.history_,), labels=labels)
    if noise is not None:
        compared = _marked_models(member)
        given, size = (compared, fit.X, fit.y, noise), _size_for_rows(len(compared))
        figures["errors"] = Plot(
            "plot_error_distributions", given, {"n_samples": NOISY_TABLES}, size
        )
    return figures


def _size_for_rows(count: int) -> tuple[float, float]:
    return OBLONG[0], style.ROW_HEIGHT * (max(count, 3) + 1.5)


def _marked_models(member: Any) -> dict[str, GMDHNetwork]:
    """The design points, the short formula and the recommended model."""
    labelled = {}
    for row, model in enumerate(member.front_.to_dict("records")):
        if roles := [*model["point"], *(role for role in ("short", "recommended") if model[role])]:
            labelled[f"{row} ({', '.join(roles)})"] = member.networks_[row]
    return labelled
