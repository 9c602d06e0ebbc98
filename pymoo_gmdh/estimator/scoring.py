"""Scoring a fit on splits of the rows and on noisy tables."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

import numpy as np

from ..arrays import Floats, Ints
from ..formula.dataset import Dataset
from ..formula.model import Model
from ..network.log_scales import scale_choices
from ..network.training import TrainingSet
from ..robust.problems import WORST, moments
from ..robust.uncertainty import Noise
from .formulas import Weighting
from .job import Job

N_TABLES = 16  # noisy tables, each scored on every split
OPTIMISM = 1.5  # searching fits the check rows too: log error rises by this × freedom / rows

# A network can bend to fit one mistyped value, and a linearised refit doesn't unbend it. So where
# it fits a gross outlier only by having seen it, it is charged ridge regression's error there.
GROSS = 12.0  # median absolute residuals of ridge regression: 8 standard deviations
MEMORISED = 0.1  # the fitted squared error, as a share of that when the row is left out
FORESEEN = 1e-3  # unless that is below this share of ridge regression's


class Fitted(Protocol):
    """A network or a one-line formula, fitted by least squares."""

    @property
    def freedom(self) -> float: ...

    def predict(self, X: Floats) -> Floats: ...

    def shifts(self, data: Dataset, left_out: Sequence[Ints]) -> Floats: ...


class Scores(NamedTuple):
    """Mean squared errors: the first four over all draws, and `te` and `pe` on the measured rows.

    `error` is the PE on the rows that the model is for, raised to allow for optimism. `merit` is
    the same under the loss. `noisy_error` has the stated noise on the inputs, but not on the
    target, where it adds the same to every model's error.
    """

    mean_te: float
    mean_pe: float
    var_te: float
    var_pe: float
    te: float
    pe: float
    error: float
    merit: float
    noisy_error: float

    @property
    def objectives(self) -> tuple[float, float, float, float]:
        return self.mean_te, self.mean_pe, self.var_te, self.var_pe


@dataclass(frozen=True)
class Candidate:
    """A fit and its scores. `losses` splits its merit among the rows, and `noisy_losses` is the
    same with noisy inputs.
    """

    fit: Fitted
    scores: Scores
    losses: Floats
    noisy_losses: Floats
    optimism: float  # the factor that the error and the merit include

    @property
    def merit(self) -> float:
        return self.scores.merit


class Scorer:
    """Each split's refit is linearised, so scoring a model costs far less than fitting it.

    `rows` are those to fit models to: the job's or noisy copies of them, weighted for the loss.
    """

    def __init__(self, job: Job, copies: Dataset, weighting: Weighting) -> None:
        self.table = table = job.table
        self.loss, self.noisy_inputs = weighting.loss, job.noisy_inputs
        self.weighted = weighting(table)
        self.emphasis = self.weighted.weights / table.weights
        self.rows = emphasised(copies, self.emphasis)
        self.noise = noise = Noise.of(job.noise, table.columns)
        rng = np.random.default_rng(job.seed)
        self.noisy = (
            None if noise.exact else replace(noise, latin=True).draw(table.stacked(), N_TABLES, rng)
        )
        self.outliers = _gross_errors(table)
        self.shares = np.zeros((2, len(job.splits), len(table)))  # of each side of each split
        for number, split in enumerate(job.splits):
            for side, rows in enumerate(split):
                self.shares[side, number, rows] = table.weights[rows] / table.weights[rows].sum()

    def score(self, fit: Fitted, model: Model | None) -> Candidate:
        """`model` is the fit with its bounds, which only noisy tables need."""
        rows, n_splits = self.rows, self.shares.shape[1]
        n_copies = len(rows) // len(self.table)
        left_out = [np.flatnonzero(mask) for mask in np.tile(self.shares[0] == 0, n_copies)]
        shifts = fit.shifts(rows, left_out).reshape(n_splits, n_copies, -1)
        shifts = shifts.mean(axis=1, keepdims=True)
        X, y = self.table.X, self.table.y
        fitted = y - (model.predict_used(X[:, model.used_inputs]) if model else fit.predict(X))
        measured = drawn = judged = (fitted - shifts) ** 2
        if model and self.noisy is not None:  # all three are (splits, tables, rows)
            residuals = model.residuals(self.noisy) - shifts
            drawn, judged = residuals**2, (residuals - (self.noisy[-1] - y)) ** 2
        errors = np.einsum("stn,asn->ast", drawn, self.shares).reshape(1, 2, -1)
        noise_free = np.einsum("stn,asn->a", measured, self.shares) / n_splits
        unseen = measured.max(axis=(0, 1))
        alone = (fitted**2 < MEMORISED * unseen) & (unseen > FORESEEN * self.outliers)
        optimism = np.exp(OPTIMISM * fit.freedom / len(self.table))
        clean, noisy = (
            np.einsum("stn,sn->n", np.maximum(squares, self.outliers * alone), self.shares[1])
            * (optimism / n_splits / squares.shape[1])
            for squares in (measured, judged)
        )
        own = noisy if self.noisy_inputs else clean
        totals = own.sum(), own @ self.emphasis, noisy.sum()
        scores = Scores(*np.fmin([*moments(errors)[0], *noise_free, *totals], WORST).tolist())
        return Candidate(fit, scores, own * self.emphasis, noisy * self.emphasis, optimism)


def emphasised(copies: Dataset, emphasis: Floats) -> Dataset:
    """One or more copies of a table, with each row's weight multiplied by its emphasis."""
    return replace(copies, weights=copies.weights * np.tile(emphasis, len(copies) // len(emphasis)))


def _gross_errors(table: Dataset) -> Floats:
    """Ridge regression's squared error at gross outliers, and 0 at the other rows.

    The tail of a skewed table is ordinary on log scales, so an outlier must stand out there too.
    """
    logs = TrainingSet(table, True, origins=scale_choices(table)[-1])
    sizes, log_sizes = map(_distances, (table, replace(table, X=logs.inputs.T, y=logs.target)))
    gross = (sizes > GROSS * np.median(sizes)) & (log_sizes > GROSS * np.median(log_sizes))
    return np.where(gross, sizes**2, 0.0)


def _distances(table: Dataset) -> Floats:
    """How far each row lies from a ridge regression through the middle of the rows."""
    residuals = table.y - table.X @ TrainingSet(table, bounded=True).slopes()[0]
    return np.abs(residuals - np.median(residuals))
