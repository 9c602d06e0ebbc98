"""Scoring a fit on splits of the rows and on noisy tables."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

import numpy as np

from ..arrays import Floats, Ints
from ..formula.dataset import Dataset
from ..formula.model import Model
from ..robust.problems import WORST, moments
from ..robust.uncertainty import Noise
from .formulas import Weighting
from .job import Job

N_TABLES = 16  # noisy tables, each scored on every split
NEURON = 3.0  # coefficients' worth of freedom in the choice of a curved neuron's sources
LEAST_LEFT = 0.1  # groups left over, for each one's worth of freedom: keeps the factor finite


class Fitted(Protocol):
    """A network or a one-line formula, fitted by least squares."""

    @property
    def freedom(self) -> float: ...

    @property
    def n_curved(self) -> int: ...

    @property
    def wildness(self) -> float: ...

    @property
    def inputs(self) -> tuple[int, ...]: ...

    def predict(self, X: Floats) -> Floats: ...

    def shifts(self, data: Dataset, left_out: Sequence[Ints]) -> Floats: ...

    def share_between(self, data: Dataset, labels: Ints) -> float: ...


class Scores(NamedTuple):
    """Mean squared errors, or log losses: the first four over all draws.

    `te` and `pe` are on the measured rows. `error` is the PE on the rows that the model is for,
    raised to allow for optimism. `merit` is the same under the loss. The last two have the stated
    noise on the inputs, but not on the target, where it adds the same to every model's error.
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
    noisy_merit: float

    @property
    def objectives(self) -> tuple[float, float, float, float]:
        return self.mean_te, self.mean_pe, self.var_te, self.var_pe


@dataclass(frozen=True)
class Candidate:
    fit: Fitted
    scores: Scores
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
        self.evidence = job.validation.evidence
        self.n_groups = self.evidence.max() + 1
        self.shares = np.zeros((2, len(job.splits), len(table)))  # of each side of each split
        for number, split in enumerate(job.splits):
            for side, rows in enumerate(split):
                self.shares[side, number, rows] = table.weights[rows] / table.weights[rows].sum()
        unfitted = np.tile(self.shares[0] == 0, len(copies) // len(table))
        self.left_out = [np.flatnonzero(mask) for mask in unfitted]  # of `rows`, by each split

    def score(self, fit: Fitted, model: Model | None) -> Candidate:
        """`model` is the fit with its bounds, which only noisy tables need."""
        n_splits = len(self.left_out)
        shifts = fit.shifts(self.rows, self.left_out).reshape(n_splits, -1, len(self.table))
        shifts = shifts.mean(axis=1, keepdims=True)
        X, y = self.table.X, self.table.y
        fitted = model.predict_used(X[:, model.used_inputs]) if model else fit.predict(X)
        measured = drawn = judged = self.loss.errors(y, fitted + shifts)
        if model and self.noisy is not None:  # all three are (splits, tables, rows)
            moved = self.noisy[-1] - model.residuals(self.noisy) + shifts
            drawn, judged = self.loss.errors(self.noisy[-1], moved), self.loss.errors(y, moved)
        errors = np.einsum("stn,asn->ast", drawn, self.shares).reshape(1, 2, -1)
        noise_free = np.einsum("stn,asn->a", measured, self.shares) / n_splits
        freedom = self._freedom(fit, y - self.loss.expected(fitted + shifts[:, 0]))
        freedom += NEURON * fit.n_curved / len(y) + fit.wildness / self.n_groups
        optimism = self.loss.optimism(noise_free[1], freedom)
        clean, noisy = (
            np.einsum("stn,sn->n", squares, self.shares[1])
            * (optimism / n_splits / squares.shape[1])
            for squares in (measured, judged)
        )
        own = noisy if self.noisy_inputs else clean
        totals = own.sum(), own @ self.emphasis, noisy.sum(), noisy @ self.emphasis
        scores = Scores(*np.fmin([*moments(errors)[0], *noise_free, *totals], WORST).tolist())
        return Candidate(fit, scores, optimism)

    def _freedom(self, fit: Fitted, residuals: Floats) -> float:
        """For each row, with which a search has fitted the check rows' errors (splits, rows) too.

        The choice of inputs counts as in the extended Bayesian information criterion.
        The part of the error that a group's rows share rests on only as many cases as there are
        groups. A model that spends nearly that much freedom on them has memorised them.
        """
        n_rows, n_groups = len(self.table), self.n_groups
        n_ways = math.comb(self.table.X.shape[1], len(fit.inputs))
        freedom = fit.freedom + self.loss.choice * math.log(n_ways)
        if n_groups == n_rows:
            return freedom / n_rows
        weights = self.weighted.weights * self.shares[1].any(axis=0)
        unseen = np.sum(residuals * (self.shares[1] > 0), axis=0)
        sums, sizes = (np.bincount(self.evidence, part) for part in (weights * unseen, weights))
        shared = np.sum(sums**2 / (sizes + 1e-300)) / (weights @ unseen**2 + 1e-300)
        spent = freedom * fit.share_between(self.weighted, self.evidence)
        between = spent / max(n_groups - spent, LEAST_LEFT * spent, 1e-9)
        return shared * between + (1 - shared) * freedom / n_rows


def emphasised(copies: Dataset, emphasis: Floats) -> Dataset:
    """One or more copies of a table, with each row's weight multiplied by its emphasis."""
    return replace(copies, weights=copies.weights * np.tile(emphasis, len(copies) // len(emphasis)))
