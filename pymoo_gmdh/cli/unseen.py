"""The section on the error on unseen rows, for a numeric target or for classes."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ..formula.loss import loss_of
from ..network import GMDHNetwork
from .blocks import Block, Grid, Prose, number
from .fits import TargetFit, marked_rows, recommended_models
from .tables.messages import counted, quoted

MODELS = {
    "recommended": "The recommended model",
    "short": "The best short formula",
    "ridge": "Ridge regression",
    "mean": "Always the mean",
}
CLASS_MODELS = {"logistic": "Logistic regression", "shares": "Always the classes' shares"}
FIGURES: dict[str, tuple[str, Callable[[float], str]]] = {
    "r2": ("R²", lambda r2: f"{r2:.3f}" if r2 > -10 else f"{r2:.3g}"),
    "rmse": ("RMSE", number),
    "mae": ("MAE", number),
    "mape": ("MAPE", lambda share: f"{100 * share:.3g}%" if share < 10 else "> 999%"),
    "bias": ("Bias", number),
    "rmse_with_outliers": ("RMSE with outliers", number),
    "log_loss": ("Log loss", number),
    "auc": ("AUC", "{:.3f}".format),
    "accuracy": ("Accuracy", "{:.1%}".format),
}
NUMBER_TERMS = (
    "RMSE is the root mean square error, MAE the mean absolute error, and MAPE the same as a "
    "percentage. Bias is the mean of predicted less measured."
)
CLASS_TERMS = (
    "Log loss is the mean of -ln(the probability given to the measured class), so less is better. "
    "AUC is the chance that a row of a class gets a higher probability for it than another row "
    "does: 0.5 is guessing. Accuracy is the share of rows whose likeliest class is right."
)
OVERRULING = dict.fromkeys(("groups", "time"), " --independent-rows splits them at random instead.")


def unseen_error(fit: TargetFit) -> Iterator[Block]:
    validation, held_out = fit.estimator.validation_, fit.estimator.held_out_
    yield Prose(validation.description + OVERRULING.get(validation.kind, ""))
    yield from (Prose(caveat, is_caution=True) for caveat in fit.caveats)
    if held_out is None:
        yield Prose(
            "No rows were held out in this run, so it has no test error. Every error here comes "
            "from rows that the search used, and is optimistic.",
            is_caution=True,
        )
        return
    yield _figures(fit)
    yield Prose(held_out.verdict, is_caution=not held_out.is_ahead)
    if fit.has_classes:
        yield from _confusions(held_out)
    else:
        yield from _cost_of_gaps(fit)
        yield from _rivals_and_noise(fit.estimator)
    times = f" {held_out.n_folds} times, each time" if held_out.n_folds > 1 else ""
    yield Prose(
        f"The whole search was repeated{times} without a part of the rows, and the models that it "
        f"then chose predicted that part. {CLASS_TERMS if fit.has_classes else NUMBER_TERMS}"
    )


def unseen_figure(held_out: Any, model: str, network: GMDHNetwork) -> str:
    """A sentence on the "recommended" or the "short" model, if rows were held out."""
    if held_out is None:
        return ""
    loss = loss_of(network.columns)
    error = f"{number(held_out.metrics.loc[model, loss.column])} {_unit(network)}".rstrip()
    return f"Its {loss.title} on unseen rows is {error}."


def error_heading(network: GMDHNetwork) -> str:
    title = loss_of(network.columns).title
    return f"{title} ({unit})" if (unit := _unit(network)) else title


def _unit(network: GMDHNetwork) -> str:
    """That of its error."""
    return "" if network.columns.classes else network.units.get(network.columns.target, "")


def _figures(fit: TargetFit) -> Grid:
    held_out, titles = fit.estimator.held_out_, MODELS | (CLASS_MODELS if fit.has_classes else {})
    is_short = all(len(set(marked_rows(member))) == 1 for member in fit.members)
    metrics = held_out.metrics.drop(["short"] * is_short)
    shown = {name: FIGURES[name] for name in metrics if metrics[name].notna().any()}
    rmse = error_heading(fit.members[0].network_)
    headings = [rmse if name == "rmse" else heading for name, (heading, _) in shown.items()]
    rows = [
        [titles.get(model, model), *(spell(figures[name]) for name, (_, spell) in shown.items())]
        for model, figures in metrics.iterrows()
    ]
    return Grid("held-out", [counted(len(held_out.rows), "unseen row"), *headings], rows, chosen=0)


def _confusions(held_out: Any) -> Iterator[Block]:
    yield Prose("Each unseen row is counted under the class that was predicted as likeliest.")
    for model in "recommended", "logistic":
        counts = held_out.confusion(model).to_numpy().tolist()
        rows = [
            [f"Measured {quoted(name)}", *(f"{count:,.0f}" for count in own)]
            for name, own in zip(held_out.classes, counts, strict=True)
        ]
        headings = [(MODELS | CLASS_MODELS)[model], *map(quoted, held_out.classes)]
        yield Grid("confusion", headings, rows)


def _cost_of_gaps(fit: TargetFit) -> Iterator[Block]:
    held_out, (network,) = fit.estimator.held_out_, recommended_models(fit).networks
    has_gap = np.isnan(held_out.data.X[:, list(network.used_inputs)]).any(axis=1)
    if has_gap.any() and not has_gap.all():
        whole, filled = held_out.without(has_gap), held_out.without(~has_gap)
        yield Prose(
            f"Its RMSE is {number(whole.rmse)} on the {counted(len(whole.rows), 'row')} with all "
            f"of its inputs, and {number(filled.rmse)} on the {len(filled.rows):,} with a gap."
        )


def _rivals_and_noise(regressor: Any) -> Iterator[Block]:
    for name, constants in regressor.compared_.items():
        if values := ", ".join(f"{c} = {value:.4g}" for c, value in constants.items()):
            yield Prose(f"Fitted to all rows, {quoted(name)} has {values}.")
    if (rmse := regressor.held_out_.noisy_rmse) is not None:
        yield Prose(
            f"With the stated noise added to its inputs, the model's RMSE is {number(rmse)}."
        )
