"""What a fit found, described once for the terminal and the report."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from ..network import GMDHNetwork
from ..robust.uncertainty import Noise
from .blocks import Block, Equations, Grid, Prose, Section, number
from .tables.messages import counted
from .validity import validity

if TYPE_CHECKING:
    from ..estimator import GMDHRegressor


def describe(regressor: "GMDHRegressor", caveats: Sequence[str] = ()) -> dict[str, Section]:
    """The sections that apply, in order. `caveats` say what the error on unseen rows lacks."""
    recommended, short = marked_rows(regressor)
    sections = {
        "recommended": Section("The recommended model", [*_recommended(regressor, recommended)]),
        "short": Section(
            "The best short formula", [*_short(regressor, short)] if short != recommended else []
        ),
        "held_out": Section("Error on unseen rows", [*_held_out(regressor, caveats)]),
        "front": Section("The front of models", [*_front(regressor)]),
        "noise": Section("What the stated noise cost and gained", [*_tradeoff(regressor)]),
    }
    return {name: section for name, section in sections.items() if section.blocks}


def marked_rows(regressor: "GMDHRegressor") -> tuple[int, int]:
    """The front's rows of the recommended model and of the short formula."""
    return int(regressor.front_["recommended"].argmax()), int(regressor.front_["short"].argmax())


def is_noisy(regressor: "GMDHRegressor") -> bool:
    return not Noise.of(regressor.noise, regressor.network_.columns).exact


def _recommended(regressor: "GMDHRegressor", row: int) -> Iterator[Block]:
    held_out = regressor.held_out_
    yield from _model(regressor.networks_[row], row, held_out.rmse if held_out else None)
    yield Prose(regressor.reason_)
    if regressor.loss_ == "relative":
        cause = "which fits this table better" if regressor.loss == "auto" else "as asked"
        yield Prose(
            f"Errors were treated as relative, {cause}: 10% off a small value counts as much as "
            "10% off a large one. --loss squared counts them in the target's units."
        )


def _short(regressor: "GMDHRegressor", row: int) -> Iterator[Block]:
    held_out = regressor.held_out_
    yield from _model(regressor.networks_[row], row, held_out.short_rmse if held_out else None)
    yield Prose("No other formula of one line is clearly better. --pick short selects it.")


def _model(network: GMDHNetwork, row: int, rmse: float | None) -> Iterator[Block]:
    yield Equations(network)
    text = f"Model {row} is a {_kind(network)}, in {counted(network.n_symbols, 'symbol')}."
    if rmse is not None:
        error = f"{number(rmse)} {_unit(network)}".rstrip()
        text += f" Its RMSE on unseen rows is {error}."
    yield Prose(text)
    yield from validity(network)


def _held_out(regressor: "GMDHRegressor", caveats: Sequence[str]) -> Iterator[Block]:
    yield from (Prose(caveat, is_caution=True) for caveat in caveats)
    if (held_out := regressor.held_out_) is None:
        yield Prose(
            "No rows were held out in this run, so it has no test error. Every error here comes "
            "from rows that the search used, and is optimistic.",
            is_caution=True,
        )
        return
    recommended, short = marked_rows(regressor)
    errors = {
        "The recommended model": held_out.rmse,
        "The best short formula": None if short == recommended else held_out.short_rmse,
        "A linear baseline (ridge regression)": held_out.linear_rmse,
        "Always predicting the mean": float(np.std(held_out.measured)),
        "The recommended model, with the noise added to inputs": held_out.noisy_rmse,
    }
    rows = [(model, number(rmse)) for model, rmse in errors.items() if rmse is not None]
    headings = counted(len(held_out.rows), "unseen row"), _rmse_heading(regressor.network_)
    yield Grid("held-out", headings, rows, chosen=0)
    times = f" {held_out.n_folds} times, each time" if held_out.n_folds > 1 else ""
    yield Prose(
        f"RMSE is the root mean square error. The whole search was repeated{times} without a part "
        "of the rows, and the models that it then chose predicted that part."
    )
    if held_out.rmse >= held_out.linear_rmse:
        yield Prose(
            "On these rows the search did no better than the linear baseline.", is_caution=True
        )


def _front(regressor: "GMDHRegressor") -> Iterator[Block]:
    front, is_relative = regressor.front_, regressor.loss_ == "relative"
    recommended, _ = marked_rows(regressor)
    errors = [f"Search {_rmse_heading(regressor.network_)}", *["Relative"] * is_relative]
    rows = [
        [
            f"{row}{' *' * model['recommended']}",
            number(model["rmse"]),
            *([f"{100 * model['relative_error']:.3g}%"] if is_relative else []),
            str(model["symbols"]),
            " ".join([*["short"] * model["short"], *model["point"]]),
            network.structure if network.is_short else _kind(network),
        ]
        for row, (model, network) in enumerate(
            zip(front.to_dict("records"), regressor.networks_, strict=True)
        )
    ]
    headings = ["Model", *errors, "Symbols", "Pick", "Formula"]
    yield Grid("front", headings, rows, (0, len(headings) - 2, len(headings) - 1), recommended)
    noise = ", with the stated noise on the inputs" * regressor.noisy_inputs
    yield Prose(
        f"* is the recommended model. These errors are cross-validated{noise}. They guided the "
        "search, so they are optimistic: use them to compare models, not as test errors. Symbols "
        "are the numbers and the uses of inputs. On the rows as measured, A has the least error "
        "on check rows and B on training rows. C balances the two, and D their means and variances."
    )


def _tradeoff(regressor: "GMDHRegressor") -> Iterator[Block]:
    if regressor.tradeoff_ is None:
        return
    ignored, stated = regressor.tradeoff_.to_numpy()
    rows = [
        ["Noise ignored", *map(number, ignored)],
        ["Noise stated", *map(number, stated)],
        ["Stating the noise", *map(_change, stated - ignored)],
    ]
    headings = "Search RMSE (optimistic)", "Rows as measured", "Rows with noisy inputs"
    yield Grid("tradeoff", headings, rows, chosen=2)
    yield Prose(
        "Noise ignored is the model that would be chosen for the rows as measured, and noise "
        "stated is the recommended one. These errors compare the two, but are not test errors."
    )


def _change(gap: float) -> str:
    return f"{'costs' if gap > 0 else 'gains'} {number(abs(gap))}" if gap else "changes nothing"


def _kind(network: GMDHNetwork) -> str:
    if network.layout:
        return f"network of {counted(network.n_neurons, 'neuron')}"
    n_inputs = len(network.used_inputs)
    return f"formula of {counted(n_inputs, 'input')}" if n_inputs else "constant"


def _unit(network: GMDHNetwork) -> str:
    return network.units.get(network.columns.target, "")


def _rmse_heading(network: GMDHNetwork) -> str:
    return f"RMSE ({unit})" if (unit := _unit(network)) else "RMSE"
