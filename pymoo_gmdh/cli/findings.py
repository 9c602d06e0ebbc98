"""What a fit found, described once for the terminal and the report."""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from ..network import GMDHNetwork
from ..robust.uncertainty import Noise
from .blocks import Block, Equations, Grid, Prose, Section, number
from .tables.messages import counted, quoted
from .validity import validity

if TYPE_CHECKING:
    from ..estimator import GMDHRegressor

MODELS = {
    "recommended": "The recommended model",
    "short": "The best short formula",
    "ridge": "Ridge regression",
    "mean": "Always the mean",
}
FIGURES: dict[str, tuple[str, Callable[[float], str]]] = {  # {} stands for the target's unit
    "r2": ("R²", lambda r2: f"{r2:.3f}" if r2 > -10 else f"{r2:.3g}"),
    "rmse": ("RMSE{}", number),
    "mae": ("MAE", number),
    "mape": ("MAPE", lambda share: f"{100 * share:.3g}%" if share < 10 else "> 999%"),
    "bias": ("Bias", number),
    "rmse_with_outliers": ("RMSE with outliers", number),
}
OVERRULING = dict.fromkeys(("groups", "time"), " --independent-rows splits them at random instead.")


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
    if held_out and not held_out.beats_the_mean:
        yield Prose("Don't use this model: on unseen rows it is no better than the mean.", True)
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
    yield Prose(regressor.validation_.description + OVERRULING.get(regressor.validation_.kind, ""))
    yield from (Prose(caveat, is_caution=True) for caveat in caveats)
    if (held_out := regressor.held_out_) is None:
        yield Prose(
            "No rows were held out in this run, so it has no test error. Every error here comes "
            "from rows that the search used, and is optimistic.",
            is_caution=True,
        )
        return
    recommended, short = marked_rows(regressor)
    metrics = held_out.metrics.drop(["short"] * (short == recommended))
    unit = f" ({unit})" if (unit := _unit(regressor.network_)) else ""
    shown = {name: FIGURES[name] for name in metrics if metrics[name].notna().any()}
    headings = [heading.format(unit) for heading, _ in shown.values()]
    rows = [
        [MODELS.get(model, model), *(spell(figures[name]) for name, (_, spell) in shown.items())]
        for model, figures in metrics.iterrows()
    ]
    yield Grid("held-out", [counted(len(held_out.rows), "unseen row"), *headings], rows, chosen=0)
    yield Prose(held_out.verdict, is_caution=not held_out.is_ahead)
    for name, constants in regressor.compared_.items():
        if values := ", ".join(f"{c} = {value:.4g}" for c, value in constants.items()):
            yield Prose(f"Fitted to all rows, {quoted(name)} has {values}.")
    if held_out.noisy_rmse is not None:
        error = number(held_out.noisy_rmse)
        yield Prose(f"With the stated noise added to its inputs, the model's RMSE is {error}.")
    times = f" {held_out.n_folds} times, each time" if held_out.n_folds > 1 else ""
    yield Prose(
        f"The whole search was repeated{times} without a part of the rows, and the models that it "
        "then chose predicted that part. RMSE is the root mean square error, MAE the mean absolute "
        "error, and MAPE the same as a percentage. Bias is the mean of predicted less measured."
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
    if regressor.overstated_noise_:
        yield Prose(regressor.overstated_noise_, is_caution=True)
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
