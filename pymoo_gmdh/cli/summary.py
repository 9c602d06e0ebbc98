"""What `fit` prints: the front, the choice, its formula and its errors."""

import textwrap
from collections.abc import Iterator
from string import ascii_lowercase
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from ..estimator import GMDHRegressor

WIDTH = 100
ERRORS = {
    "te": "TE",
    "pe": "PE",
    "mean_te": "mean TE",
    "mean_pe": "mean PE",
    "var_te": "var TE",
    "var_pe": "var PE",
}


def summarise(regressor: "GMDHRegressor") -> str:
    sections = _front, _choice, _tradeoff, _held_out
    return "\n\n".join(block for section in sections for block in section(regressor))


def _front(regressor: "GMDHRegressor") -> Iterator[str]:
    front, noisy = regressor.front_, regressor.noise is not None
    shown = [name for name in ERRORS if noisy or not name.startswith("mean")]  # or TE, PE again
    rows = [["model", "point", "kind", "coefs", *map(ERRORS.__getitem__, shown), "structure"]]
    for number, model in front.iterrows():
        label = f"{'* ' if model.recommended else ''}{number}"
        errors = [_figure(model[name]) for name in shown]
        rows.append(
            [label, model.point, model.neuron, str(model.coefficients), *errors, model.structure]
        )
    yield f"The front of models for {regressor.network_.columns.target}"
    yield _aligned(rows)
    yield _prose(
        "TE and PE are mean squared errors on training and check rows; means and variances are "
        f"over splits of the rows{' and noisy tables' if noisy else ''}. They guided the search, "
        "so they are optimistic. A has the least PE and B the least TE; C balances the two, and "
        "D balances their means and variances."
    )
    if all(structure.isalpha() for structure in front["structure"]):
        inputs = regressor.network_.columns.inputs
        yield "\n".join(f"  {a} = {name}" for a, name in zip(ascii_lowercase, inputs, strict=False))


def _choice(regressor: "GMDHRegressor") -> Iterator[str]:
    yield _prose(f"Recommended (*): {regressor.reason_}")
    yield textwrap.indent(regressor.network_.formula(), "  ")


def _tradeoff(regressor: "GMDHRegressor") -> Iterator[str]:
    if (tradeoff := regressor.tradeoff_) is not None:
        yield "What stating the noise changed (the search's own errors, so optimistic)"
        rows = [[*map(_figure, errors), design] for design, *errors in tradeoff.itertuples()]
        yield _aligned([[*tradeoff.columns, "designed with"], *rows])


def _held_out(regressor: "GMDHRegressor") -> Iterator[str]:
    if (held_out := regressor.held_out_) is None:
        return
    network = regressor.network_
    unit = network.units.get(network.columns.target)
    folds = f"each of {held_out.n_folds} folds" if held_out.n_folds > 1 else "them"
    yield f"Error on {len(held_out.rows):,} unseen rows (the whole search repeated without {folds})"
    rows = [
        (held_out.rmse, "the recommended model"),
        (held_out.linear_rmse, "a linear baseline (ridge regression)"),
        (float(np.std(held_out.measured)), "always predicting the mean"),
    ]
    if held_out.noisy_rmse is not None:
        rows.append((held_out.noisy_rmse, "the recommended model, with the noise added to inputs"))
    heading = [f"RMSE ({unit})" if unit else "RMSE", ""]
    yield _aligned([heading, *([_figure(error), model] for error, model in rows)])


def _aligned(rows: list[list[str]]) -> str:
    """Columns set to the right, except the last, which may be long."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ("  ".join(["", *map(str.rjust, row[:-1], widths), row[-1]]) for row in rows)
    return "\n".join(map(str.rstrip, lines))


def _figure(value: float) -> str:
    return f"{value:.0f}" if 1e3 <= value < 1e6 else f"{value:#.4g}"


def _prose(text: str) -> str:
    return textwrap.fill(text, WIDTH, break_long_words=False, break_on_hyphens=False)
