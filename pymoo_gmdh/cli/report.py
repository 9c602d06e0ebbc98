"""The report of a fit: one HTML page that needs no other file."""

import base64
import io
import warnings
from collections.abc import Callable, Mapping, Sequence
from importlib.resources import files
from typing import Any

import jinja2
import matplotlib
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
from ..robust.uncertainty import Noise

TEMPLATE = "report.html.jinja"
SAMPLE_ROWS = MOST_POINTS  # of a larger table, on which the pictures and the shares are worked out
NOISY_TABLES = 200
MOST_CURVES, CURVES_ACROSS = 18, 3
CURVE_SIZE = 3.0, 2.7  # inches
CURVE_GAPS = {"hspace": 0.15}  # so that a name is nearer to its own curve than to the one below
# Text stays text, so the browser's fonts supply any script; fixed ids make the page repeatable.
SVG: dict[Any, str] = {"svg.fonttype": "none", "svg.hashsalt": "report"}


def render_report(
    regressor: GMDHRegressor,
    X: pd.DataFrame,
    y: pd.Series,
    *,
    title: str,
    settings: Mapping[str, str],
    notes: Sequence[str],
) -> str:
    """The page for the active model of a regressor that was fitted to X and y.

    `settings` are the labelled values that repeat the run; `notes` say what was read and left out.
    """
    network, n_rows = regressor.network_, len(X)
    noise = None if Noise.of(regressor.noise, network.columns).exact else regressor.noise
    rows = np.random.default_rng(0).choice(n_rows, min(n_rows, SAMPLE_ROWS), replace=False)
    X, y = X.iloc[rows], y.iloc[rows]
    shares = contributions(network, X, noise)
    with matplotlib.rc_context(SVG), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        pictures = _pictures(regressor, X, y, noise, shares)

    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["number"] = _number
    template = environment.from_string(files(__package__).joinpath(TEMPLATE).read_text("utf-8"))
    return template.render(
        title=title,
        settings=settings,
        notes=notes,
        regressor=regressor,
        network=network,
        named=lambda column: style.with_unit(network, column),
        front=regressor.front_.to_dict("records"),
        inputs=_inputs(network, shares).to_dict("index"),
        noisy=noise is not None,
        pictures=pictures,
        n_rows=n_rows,
        n_drawn=len(rows),
        most_curves=MOST_CURVES,
    )


def _inputs(network: GMDHNetwork, shares: pd.DataFrame) -> pd.DataFrame:
    """The used inputs' shares and fitted ranges, the largest effect first."""
    used = shares.iloc[list(network.used_inputs)]
    used = used.assign(low=network.scale.low, high=network.scale.high)
    return used.sort_values("effect", ascending=False, kind="stable")


def _pictures(
    regressor: GMDHRegressor, X: pd.DataFrame, y: pd.Series, noise: Any, shares: pd.DataFrame
) -> dict[str, str]:
    """Each picture as the address of an image."""
    network, front, held_out = regressor.network_, regressor.front_, regressor.held_out_
    pairs = (held_out.measured, held_out.predicted) if held_out else (y, network.predict(X))
    target = style.with_unit(network, network.columns.target)
    listing = style.size_for_rows(len(network.used_inputs))
    axes = {
        "predictions": _draw(SQUARE, plots.plot_predictions, *pairs, name=target),
        "network": _draw(listing, plots.plot_network, network),
        "contributions": _draw(listing, plots.plot_contributions, shares),
        "front": _draw(style.SIZE, plots.plot_front, front),
        "variances": _draw(style.SIZE, plots.plot_variances, front),
        "objectives": _draw(style.SIZE, plots.plot_objectives, front),
        "convergence": _draw(style.SIZE, plots.plot_convergence, regressor.history_),
    }
    axes["convergence"].set(xlabel="Models refined", ylabel="Least mean PE so far")
    if noise is not None:
        compared = _design_points(regressor)
        size, plot = style.size_for_rows(len(compared)), plots.plot_error_distributions
        axes["errors"] = _draw(size, plot, compared, X, y, noise, n_samples=NOISY_TABLES)
    figures: dict[str, Any] = {name: ax.figure for name, ax in axes.items()}
    strongest = list(_inputs(network, shares).index[:MOST_CURVES])
    figures["responses"] = _responses(network, X, strongest, noise)
    return {name: _data_url(figure) for name, figure in figures.items()}


def _design_points(regressor: GMDHRegressor) -> dict[str, GMDHNetwork]:
    """The models that are a design point or the report's subject."""
    labelled = {}
    for row, points in enumerate(regressor.front_["point"]):
        network = regressor.networks_[row]
        if roles := [*points, *["this report"] * (network is regressor.network_)]:
            labelled[f"{row} ({', '.join(roles)})"] = network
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


def _data_url(figure: Figure) -> str:
    image = io.BytesIO()
    figure.savefig(image, format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(image.getvalue()).decode()


def _number(value: float) -> str:
    """Four significant digits, and whole numbers in full up to a thousand million."""
    return f"{value:,.0f}" if 1e3 <= abs(value) < 1e9 else f"{value:.4g}"
