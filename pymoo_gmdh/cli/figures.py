"""The report's figures, by the names under which its template places them."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .. import plots
from ..network import GMDHNetwork, NetworkSet
from ..plots import classes, style
from ..plots.errors import SQUARE
from .fits import TargetFit, marked_rows

NOISY_TABLES = 200
CURVES_ACROSS = 3
CURVE_SIZE = 3.0, 2.7  # inches
CURVE_GAPS = {"hspace": 0.15}  # so that a name is nearer to its own curve than to the one below

Figures = dict[str, Any]


def error_figures(fit: TargetFit, models: NetworkSet, target: str) -> Figures:
    """On the held-out rows, or else on those that were fitted."""
    held_out = fit.estimator.held_out_
    if not fit.has_classes:
        network = models.networks[0]
        pair = (
            (held_out.measured, held_out.predicted) if held_out else (fit.y, network.predict(fit.X))
        )
        return {
            "predictions": _draw(SQUARE, plots.plot_predictions, *pair, name=target),
            "residuals": _draw(style.SIZE, plots.plot_residuals, *pair, name=target),
        }
    if held_out:
        names = held_out.classes
        given = np.array(names)[held_out.measured], held_out.probabilities["recommended"], names
    else:
        order = np.argsort(models.classes)
        given = fit.y, models.predict_proba(fit.X)[:, order], sorted(models.classes)
    return {
        "roc": _draw(classes.SIZE, plots.plot_roc, *given),
        "reliability": _draw(classes.SIZE, plots.plot_reliability, *given),
    }


def response_figures(
    models: NetworkSet, X: pd.DataFrame, columns: list[str], noise: Any
) -> Figures:
    """A grid of response curves on one vertical scale, under one legend."""
    if not columns:
        return {}
    across = min(len(columns), 2 if len(columns) == 4 else CURVES_ACROSS)
    down = -(-len(columns) // across)
    size = CURVE_SIZE[0] * max(across, 2), CURVE_SIZE[1] * down + 0.4
    figure, keys = Figure(size, layout="constrained"), dict[str, Any]()
    grid = figure.subplots(down, across, sharey=True, squeeze=False, gridspec_kw=CURVE_GAPS)
    for ax, column in zip(grid.flat, columns, strict=False):
        plots.plot_response(models, X, column, noise=noise, ax=ax)
        ax.get_legend().remove()
        ax.set_ylabel(("Probability" if models.classes else "Prediction") * (ax in grid[:, 0]))
        handles, labels = ax.get_legend_handles_labels()
        if len(labels) > len(keys):  # a number's plot has more to explain than a category's
            keys = dict(zip(labels, handles, strict=True))
    for spare in grid.flat[len(columns) :]:
        spare.remove()
    figure.legend(
        keys.values(), keys, loc="outside upper center", ncols=4, frameon=False, fontsize="small"
    )
    return {"responses": figure}


def front_figures(
    fit: TargetFit, member: Any, shares: pd.DataFrame, noise: Any, target: str
) -> Figures:
    """Those of one front, its search and its recommended model."""
    front, network = member.front_, member.networks_[marked_rows(member)[0]]
    figures = {
        "symbols": _draw(style.SIZE, plots.plot_symbols, front, name=target),
        "front": _draw(style.SIZE, plots.plot_front, front),
        "variances": _draw(style.SIZE, plots.plot_variances, front),
        "objectives": _draw(style.SIZE, plots.plot_objectives, front),
    }
    listing = style.size_for_rows(len(network.used_inputs))
    if network.layout:  # a one-line formula needs no diagram
        figures["network"] = _draw(listing, plots.plot_network, network)
    if network.used_inputs:
        figures["contributions"] = _draw(listing, plots.plot_contributions, shares)
    if len(member.history_):
        figure = figures["convergence"] = _draw(style.SIZE, plots.plot_convergence, member.history_)
        figure.axes[0].set(xlabel="Networks refined", ylabel="Least mean PE so far")
    if noise is not None:
        compared = _marked_models(member)
        size, plot = style.size_for_rows(len(compared)), plots.plot_error_distributions
        figures["errors"] = _draw(size, plot, compared, fit.X, fit.y, noise, n_samples=NOISY_TABLES)
    return figures


def _marked_models(member: Any) -> dict[str, GMDHNetwork]:
    """The design points, the short formula and the recommended model."""
    labelled = {}
    for row, model in enumerate(member.front_.to_dict("records")):
        if roles := [*model["point"], *(role for role in ("short", "recommended") if model[role])]:
            labelled[f"{row} ({', '.join(roles)})"] = member.networks_[row]
    return labelled


def _draw(
    size: tuple[float, float], plot: Callable[..., Axes], *args: Any, **options: Any
) -> Figure:
    """On a figure that pyplot does not know of."""
    figure = Figure(size, layout="constrained")
    plot(*args, **options, ax=figure.subplots())
    return figure
