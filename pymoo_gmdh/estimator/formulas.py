"""Growing a job's one-line formulas, which also shows how its errors should be measured."""

from dataclasses import dataclass, replace
from itertools import permutations
from typing import cast

import numpy as np

from ..arrays import Floats
from ..formula.dataset import Dataset
from ..formula.loss import Loss, RelativeLoss, loss_of
from ..formula.model import ONE_LINE
from ..short.finishing import ShortFit
from ..short.forms import Sum, formula_of
from ..short.growth import Growth
from ..short.table import EXACT, GrowthTable
from ..short.units import Units
from .budget import Budget, has_stalled
from .job import Job
from .starts import by_importance

MOST_ROWS = 750  # that formulas are grown on
LONGEST = 32  # symbols, however many `max_symbols` allows
TRIAL_LAYERS = 3  # under each loss, before one leads
MAIN_LAYERS = 18  # at effort 1
LAST_LAYERS = 3  # under the loss that is then chosen
PATIENCE = 2.0  # layers: see `has_stalled`
ROUGH_EFFORT = 0.3
LEAST_SPAN = 2.0  # a target whose sizes differ by less than this ratio needs no trial

# The relative loss must raise a row's log likelihood by LEAST_GAIN, and by RMSE_PRICE more for
# each factor e by which it raises the cross-validated RMSE: most users judge a model by its RMSE.
LEAST_GAIN, RMSE_PRICE = 0.1, 6.0
# A clear gain is enough if the rows follow a law to within this share. The squared loss then owes
# any lead to having learnt the largest few rows.
CLEAR_GAIN, LAWFUL = 0.7, 0.35
N_PARTS = 10  # of the rows, each predicted from the others for that comparison


@dataclass(frozen=True)
class Weighting:
    """A loss, and a formula whose predictions it weighs the rows by."""

    loss: Loss
    pilot: ShortFit

    def __call__(self, data: Dataset) -> Dataset:
        return self.loss.working(data, self.pilot.predict(data.X))


@dataclass(frozen=True)
class Formulas:
    sums: list[Sum]  # the best of each size, apart from the constant
    weighting: Weighting


def grow_formulas(job: Job, rows: Dataset, units: Units, budget: Budget, share: float) -> Formulas:
    """`rows` are the job's, or noisy copies of them."""
    if len(rows) > MOST_ROWS:
        rng = np.random.default_rng(job.seed)
        rows = rows.rows(rng.choice(len(rows), MOST_ROWS, replace=False))
    planned = TRIAL_LAYERS, MAIN_LAYERS, LAST_LAYERS
    trial, main, last = (int(np.ceil(n_layers * job.effort)) for n_layers in planned)
    growths = {name: _start(name, job, rows, units) for name in _losses(job)}

    def grow(growth: Growth, n_layers: int) -> None:
        for _ in range(n_layers):
            progress = max(g.n_layers for g in growths.values()) / (trial + main + last)
            if budget.is_spent(share, progress) or _is_over(growth, job):
                break
            growth.add_layer()

    for growth in growths.values():
        grow(growth, trial)
    grow(growths[_likelier(growths, rows, job.noisy_inputs)], main)
    name = _likelier(growths, rows, job.noisy_inputs)
    grow(growths[name], last)
    budget.done += share
    sums = [grown.terms for grown in growths[name].front() if formula_of(grown.terms).inputs]
    return Formulas(sums, _weighting(name, growths[name], rows))


def rough_formula(job: Job) -> Weighting:
    """One that is grown quickly, to judge the rows by."""
    plain = replace(job, effort=ROUGH_EFFORT, loss="auto", max_symbols=None)
    return grow_formulas(
        plain, plain.table, Units.of(plain.table), Budget(None, None), 1.0
    ).weighting


def _is_over(growth: Growth, job: Job) -> bool:
    """Under `max_symbols` networks can hardly compete, so the formulas get their whole search."""
    patience = job.effort * PATIENCE
    is_idle = not job.max_symbols and has_stalled(growth.history, patience, growth.table.n_rows)
    return growth.is_done or is_idle


def _losses(job: Job) -> list[str]:
    sizes = np.abs(job.table.y)
    if job.loss != "auto":
        return [job.loss]
    return ["squared", "relative"] if sizes.max() > LEAST_SPAN * sizes.min() else ["squared"]


def _start(loss: str, job: Job, rows: Dataset, units: Units) -> Growth:
    """Relative errors are the logarithm's or, if the target has none, shares of its value."""
    sign, order = 0.0, by_importance(job.table).tolist()
    if loss == "relative" and (rows.y.min() > 0 or rows.y.max() < 0):
        sign = float(np.sign(rows.y[0]))
    elif loss == "relative":
        rows = RelativeLoss.of(rows, rows.y).working(rows, rows.y)
    n_rows = min(len(rows), len(job.table))
    table = GrowthTable(
        rows, units, order, n_rows, min(n_rows, int(job.validation.evidence.max()) + 1), sign
    )
    return Growth(table, min(job.max_symbols or ONE_LINE, LONGEST), bool(job.max_symbols))


def _weighting(name: str, growth: Growth, rows: Dataset) -> Weighting:
    pilot = ShortFit.of(growth.best().terms, rows, growth.table.units, n_steps=0)
    if name == "relative":
        return Weighting(RelativeLoss.of(rows, pilot.predict(rows.X)), pilot)
    return Weighting(loss_of(rows.columns), pilot)


def _likelier(growths: dict[str, Growth], rows: Dataset, noisy_inputs: bool) -> str:
    """The loss that suits the rows, once each growth has taken over the other's best formulas."""
    if len(growths) == 1:
        return next(iter(growths))
    for growth, other in permutations(growths.values()):
        growth.adopt(grown.terms for grown in other.front())
    squared, relative = (_weighting(name, growths[name], rows) for name in ("squared", "relative"))
    plain, scaled = (_cross_validated(each.pilot, each(rows)) for each in (squared, relative))
    gain = relative.loss.log_likelihood(rows, scaled) - squared.loss.log_likelihood(rows, plain)
    ours, theirs = (rows.mean_square(each - rows.y) for each in (scaled, plain))
    rounding = EXACT * rows.mean_square(rows.y)
    cost = max(np.log((ours + rounding) / (theirs + rounding)) / 2, 0)
    scatter = (
        np.sqrt(relative(rows).mean_square(scaled - rows.y))
        / cast(RelativeLoss, relative.loss).typical
    )
    is_lawful = gain > CLEAR_GAIN and scatter < LAWFUL
    # Noise on the inputs makes any steep table's errors look relative.
    is_cheap = gain > LEAST_GAIN + RMSE_PRICE * cost and not noisy_inputs
    return "relative" if is_lawful or is_cheap else "squared"


def _cross_validated(start: ShortFit, rows: Dataset) -> Floats:
    fit = ShortFit.of(start.terms, rows, start.units)
    part = np.arange(len(rows)) % N_PARTS
    shifts = fit.shifts(rows, [np.flatnonzero(part == k) for k in range(N_PARTS)])
    return fit.predict(rows.X) + shifts[part, np.arange(len(rows))]
