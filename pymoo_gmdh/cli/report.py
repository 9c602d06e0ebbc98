"""The report of a fit: one HTML page that needs no other file."""

import copy
from collections.abc import Callable, Mapping, Sequence
from string import ascii_lowercase
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .. import plots
from ..estimator import GMDHRegressor
from ..network import GMDHNetwork
from ..plots import style
from ..plots.errors import MOST_POINTS, SQUARE
from ..robust.sensitivity import contributions
from .blocks import Grid, number
from .findings import describe, is_noisy, marked_rows
from .pages import data_url, drawing, template

TEMPLATE = "report.html.jinja"
SAMPLE_ROWS = MOST_POINTS  # of a larger table, on which the pictures and the shares are worked out
NOISY_TABLES = 200
SHARES = {"effect": "Share of the variation", "noise": "Share of the noise"}
OBJECTIVES = {
    "te": "TE",
    "pe": "PE",
    "mean_te": "Mean TE",
    "mean_pe": "Mean PE",
    "var_te": "Variance of TE",
    "var_pe": "Variance of PE",
}
MOST_CURVES, CURVES_ACROSS = 18, 3
CURVE_SIZE = 3.0, 2.7  # inches
CURVE_GAPS = {"hspace": 0.15}  # so that a name is nearer to its own curve than to the one below


def render_report(
    regressor: GMDHRegressor,
    X: pd.DataFrame,
    y: pd.Series,
    *,
    title: str,
    settings: Mapping[str, str],
    notes: Sequence[str],
    caveats: Sequence[str] = (),
) -> str:
    """The page for the recommended model of a regressor that was fitted to X and y.

    `settings` are the labelled values that repeat the run; `notes` say what was read and left out,
    and `caveats` what the error on unseen rows lacks.
    """
    regressor = copy.copy(regressor).select(marked_rows(regressor)[0])
    network, n_rows = regressor.network_, len(X)
    noise = regressor.noise if is_noisy(regressor) else None
    rows = np.random.default_rng(0).choice(n_rows, min(n_rows, SAMPLE_ROWS), replace=False)
    X, y = X.iloc[rows], y.iloc[rows]
    shares = contributions(network, X, noise).iloc[list(network.used_inputs)]
    shares = shares.sort_values("effect", ascending=False, kind="stable")
    with drawing():
        figures = _model_figures(network, X, noise, shares) | _fit_figures(regressor, X, y, noise)
        pictures = {name: data_url(figure) for name, figure in figures.items()}

    return template(TEMPLATE).render(
        title=title,
        settings=settings,
        notes=notes,
        sections=describe(regressor, caveats),
        held_out=regressor.held_out_,
        network=network,
        target=style.with_unit(network, network.columns.target),
        shares=_shares(network, shares),
        objectives=_objectives(regressor, noise is not None),
        letters=_letters(regressor),
        noisy=noise is not None,
        pictures=pictures,
        n_rows=n_rows,
        n_drawn=len(rows),
        most_curves=MOST_CURVES,
    )


def _shares(network: GMDHNetwork, shares: pd.DataFrame) -> Grid:
    rows = [
        [style.with_unit(network, name), *(f"{share:.1%}" for share in own)]
        for name, *own in shares.itertuples()
    ]
    return Grid("inputs", ["Input", *(SHARES[column] for column in shares)], rows)


def _objectives(regressor: GMDHRegressor, noisy: bool) -> Grid:
    """Without noise, the means are TE and PE again."""
    shown = [name for name in OBJECTIVES if noisy or not name.startswith("mean")]
    rows = [
        [
            str(row),
            " ".join(model["point"]),
            *(number(model[name]) for name in shown),
            f"{model['structure']} ({model['neuron']})" if model["neurons"] else "no neurons",
        ]
        for row, model in enumerate(regressor.front_.to_dict("records"))
    ]
    headings = ["Model", "Point", *(OBJECTIVES[name] for name in shown), "Structure"]
    return Grid("objectives", headings, rows, (0, 1, len(headings) - 1), regressor.selected_)


def _letters(regressor: GMDHRegressor) -> dict[str, str]:
    """The input for which each letter of a structure stands, if structures are in letters."""
    if not any(network.layout and network.structure.isalpha() for network in regressor.networks_):
        return {}
    return dict(zip(ascii_lowercase, regressor.network_.columns.inputs, strict=False))


def _model_figures(
    network: GMDHNetwork, X: pd.DataFrame, noise: Any, shares: pd.DataFrame
) -> dict[str, Any]:
    """Those that show what the inputs do. A one-line formula needs no diagram."""
    figures: dict[str, Any] = {}
    listing = style.size_for_rows(len(network.used_inputs))
    if network.layout:
        figures["network"] = _draw(listing, plots.plot_network, network).figure
    if network.used_inputs:
        figures["contributions"] = _draw(listing, plots.plot_contributions, shares).figure
        figures["responses"] = _responses(network, X, list(shares.index[:MOST_CURVES]), noise)
    return figures


def _fit_figures(
    regressor: GMDHRegressor, X: pd.DataFrame, y: pd.Series, noise: Any
) -> dict[str, Any]:
    """Those that show the errors, the front and the search."""
    network, front, held_out = regressor.network_, regressor.front_, regressor.held_out_
    pairs = (held_out.measured, held_out.predicted) if held_out else (y, network.predict(X))
    target = style.with_unit(network, network.columns.target)
    axes = {
        "predictions": _draw(SQUARE, plots.plot_predictions, *pairs, name=target),
        "residuals": _draw(style.SIZE, plots.plot_residuals, *pairs, name=target),
        "symbols": _draw(style.SIZE, plots.plot_symbols, front, name=target),
        "front": _draw(style.SIZE, plots.plot_front, front),
        "variances": _draw(style.SIZE, plots.plot_variances, front),
        "objectives": _draw(style.SIZE, plots.plot_objectives, front),
    }
    if len(regressor.history_):
        axes["convergence"] = _draw(style.SIZE, plots.plot_convergence, regressor.history_)
        axes["convergence"].set(xlabel="Networks refined", ylabel="Least mean PE so far")
    if noise is not None:
        compared = _marked_models(regressor)
        size, plot = style.size_for_rows(len(compared)), plots.plot_error_distributions
        axes["errors"] = _draw(size, plot, compared, X, y, noise, n_samples=NOISY_TABLES)
    return {name: ax.figure for name, ax in axes.items()}


def _marked_models(regressor: GMDHRegressor) -> dict[str, GMDHNetwork]:
    """The design points, the short formula and the recommended model."""
    labelled = {}
    for row, model in enumerate(regressor.front_.to_dict("records")):
        if roles := [*model["point"], *(role for role in ("short", "recommended") if model[role])]:
            labelled[f"{row} ({', '.join(roles)})"] = regressor.networks_[row]
    return labelled


def _responses(network: GMDHNetwork, X: pd.DataFrame, columns: list[str], noise: Any) -> Figure:
    """A grid of response curves on one vertical scale, under one legend."""
    across = min(len(columns), 2 if len(columns) == 4 else CURVES_ACROSS)
    down = -(-len(columns) // across)
    size = CURVE_SIZE[0] * max(across, 2), CURVE_SIZE[1] * down + 0.4
    figure = Figure(size, layout="constrained")
    grid = figure.subplots(down, across, sharey=True, squeeze=False, gridspec_kw=CURVE_GAPS)
    for ax, column in zip(grid.flat, columns, strict=False):
        plots.plot_response(network, X, column, noise=noise, ax=ax)
        ax.get_legend().remove()
        ax.set_ylabel("Prediction" if ax in grid[:, 0] else "")
    for spare in grid.flat[len(columns) :]:
        spare.remove()
    handles, labels = grid[0, 0].get_legend_handles_labels()
    figure.legend(
        handles, labels, loc="outside upper center", ncols=4, frameon=False, fontsize="small"
    )
    return figure


def _draw(size: tuple[float, float], plot: Callable[..., Axes], *args: Any, **options: Any) -> Axes:
    """On a figure that pyplot does not know of."""
    return plot(*args, **options, ax=Figure(size, layout="constrained").subplots())
