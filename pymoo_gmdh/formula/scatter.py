"""How the size of a model's errors depends on its prediction and on the inputs.

The errors are taken to follow Student's t, with a scale whose logarithm is a sum of polylines.
Only the shape comes from this fit: the intervals' level is set by the errors themselves.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ..arrays import Floats, Ints
from .curves import Curve, Shape
from .dataset import Dataset
from .rounding import shortest

MOST_CURVES = 3
MOST_ROWS = 5000  # on which the curves are fitted
SEGMENTS, SEGMENT_ROWS = (1, 2, 4), 15  # the counts that are tried, and the least rows in each
FREEDOM = 4.0  # of the t distribution: few enough that a stray error bends no curve
INFORMATION = 2 * FREEDOM / (FREEDOM + 3)  # Fisher's, in one error, on its scale's logarithm
PRIOR = 1.5  # the deviation of a segment's rise, in that logarithm: it steadies small tables
N_STEPS, TOLERANCE = 40, 0.01  # of a fit, and its last change in any row's logarithm
USUAL_LEVEL = 0.9  # at which intervals still hold on average when a curve's input isn't given
DECADES = 30  # for which a size keeps growing with predictions larger than any that was seen


@dataclass(frozen=True, eq=False)
class Scatter:
    """The `curves`, and for each row their product as it would have been fitted without it."""

    curves: tuple[Curve, ...]
    sizes: Floats

    @classmethod
    def of(cls, rows: Dataset, predicted: Floats, errors: Floats, labels: Ints) -> Scatter:
        """Add curves one at a time, while these absolute errors pay for them.

        Rows of one label count for as much as they are independent.
        """
        some = rows.spacing(MOST_ROWS)
        if not np.median(errors[some]):
            return cls((), np.ones(len(rows)))
        sources: dict[int | None, Floats] = {None: predicted}
        sources |= {j: x for j in rows.columns.numeric if not np.isnan(x := rows.X[:, j]).all()}
        waiting = [term for column, x in sources.items() for term in _terms(column, x[some])]
        fit = _Fit.level(errors[some], rows.weights[some], labels[some])
        while waiting and len(fit.terms) < MOST_CURVES:
            column = max(waiting, key=fit.promise).column
            trials = [fit.with_term(term) for term in waiting if term.column == column]
            best = min(trials, key=fit.cost_of)
            if fit.cost_of(best) + fit.price(len(sources)) > 0:
                break
            fit, waiting = best, [term for term in waiting if term.column != column]

        logs = np.zeros(len(rows))
        for term, rises in fit.rises():
            logs += term.basis_at(sources[term.column]) @ rises
        logs[some] -= fit.own_pull()
        return cls(tuple(fit.curve(term, rises) for term, rises in fit.rises()), np.exp(logs))


@dataclass(frozen=True, eq=False)
class _Term:
    """A curve to be fitted, and its x at the rows."""

    column: int | None
    shape: Shape
    knots: Floats
    x: Floats

    def basis_at(self, x: Floats) -> Floats:
        """(rows, segments): how much of each segment's rise is behind each x."""
        knots = self.knots
        if self.shape == "power":
            x, knots = np.log(np.abs(x).clip(knots[0])), np.log(knots)
        shares = ((x[:, None] - knots[:-1]) / np.diff(knots)).clip(0, 1)
        return np.where(np.isnan(shares), np.nanmean(shares, axis=0), shares)

    @property
    def basis(self) -> Floats:
        return self.basis_at(self.x)


def _terms(column: int | None, x: Floats) -> Iterator[_Term]:
    """Curves with knots at quantiles: also as powers, of the prediction or a positive input."""
    known = x[~np.isnan(x)]
    values: dict[Shape, Floats] = {"exponential": known}
    if column is None or (known > 0).all():
        values["power"] = np.abs(known[known != 0])
    for shape, seen in values.items():
        ordered = np.sort(seen)
        for count in (count for count in SEGMENTS if len(seen) >= SEGMENT_ROWS * count):
            shares = np.linspace(0, 1, count + 1).clip(0.01, 0.99)
            knots = np.unique(ordered[np.round(shares * (len(seen) - 1)).astype(int)])
            if len(knots) > 1:
                room = np.minimum(np.diff(knots).min(), np.abs(knots)) / 50
                yield _Term(column, shape, np.array(list(map(shortest, knots, room))), x)


@dataclass(frozen=True, eq=False)
class _Fit:
    """The logarithm of each row's scale is `design` times the `coefficients`."""

    errors: Floats
    counts: Floats  # how many independent rows each row is worth
    labels: Ints
    terms: tuple[_Term, ...]
    design: Floats
    coefficients: Floats  # a constant, then each term's rises

    @classmethod
    def level(cls, errors: Floats, weights: Floats, labels: Ints) -> _Fit:
        ones, start = np.ones((len(errors), 1)), np.log([np.median(errors)])
        counts = weights * weights.sum() / (weights @ weights)  # they add up to Kish's count
        fit = cls(errors, counts, labels, (), ones, start)._converged()
        parts = counts * fit._slopes()
        design_effect = np.sum(np.bincount(labels, parts) ** 2) / (parts @ parts + 1e-300)
        return replace(fit, counts=counts / np.maximum(design_effect, 1.0))

    def with_term(self, term: _Term) -> _Fit:
        return self._extended(term)._converged()

    def promise(self, term: _Term) -> float:
        """What one step with this term would take off the deviance, less its segments' price."""
        gradient, hessian = self._extended(term)._equations()
        return float(gradient @ np.linalg.solve(hessian, gradient)) - 2 * len(term.knots)

    def cost_of(self, other: _Fit) -> float:
        """The rise in Akaike's criterion from this fit to the other."""
        n_more = len(other.coefficients) - len(self.coefficients)
        return other._deviance() - self._deviance() + 2 * n_more

    def price(self, n_sources: int) -> float:
        """What the extended Bayesian criterion asks on top, for one curve picked from so many."""
        return float(np.log(self.counts.sum() * n_sources))

    def rises(self) -> Iterator[tuple[_Term, Floats]]:
        ends = np.cumsum([1, *(len(term.knots) - 1 for term in self.terms)])
        for term, (start, end) in zip(self.terms, pairwise(ends), strict=True):
            yield term, self.coefficients[start:end]

    def own_pull(self) -> Floats:
        """How far each row drew the curves toward its own error, to first order."""
        inverse = np.linalg.inv(self._equations()[1])
        reach = np.sum(self.design @ inverse * self.design, axis=1)
        reach -= 1 / (INFORMATION * self.counts.sum())  # the constant is the scores' business
        return reach * np.bincount(self.labels, self.counts * self._slopes())[self.labels]

    def curve(self, term: _Term, rises: Floats) -> Curve:
        knots, logs = term.knots, np.concatenate([[0.0], np.cumsum(rises)])
        if term.column is not None:
            ratios = self._ratios() * np.exp([term.basis @ rises, np.zeros(len(self.errors))])
            without, with_it = np.quantile(ratios, USUAL_LEVEL, axis=1).tolist()
            return Curve(term.column, term.shape, knots, np.exp(logs), without / with_it)
        if term.shape == "power":  # it carries on, at most in proportion, as a percentage would
            power = np.clip(rises[-1] / np.log(knots[-1] / knots[-2]), 0, 1)
            knots = np.append(knots, knots[-1] * 10.0**DECADES)
            logs = np.append(logs, logs[-1] + power * DECADES * np.log(10))
        return Curve(None, term.shape, knots, np.exp(logs))

    def _extended(self, term: _Term) -> _Fit:
        return replace(
            self,
            terms=(*self.terms, term),
            design=np.hstack([self.design, term.basis]),
            coefficients=np.append(self.coefficients, np.zeros(len(term.knots) - 1)),
        )

    def _converged(self) -> _Fit:
        """By Fisher scoring."""
        fit = self
        for _ in range(N_STEPS):
            gradient, hessian = fit._equations()
            step = np.linalg.solve(hessian, gradient)
            change = np.abs(fit.design @ step).max()
            fit = replace(fit, coefficients=fit.coefficients + step / max(change, 1.0))
            if change < TOLERANCE:
                break
        return fit

    def _ratios(self) -> Floats:
        return self.errors / np.exp(self.design @ self.coefficients)

    def _slopes(self) -> Floats:
        """Of each row's log-likelihood, in the logarithm of its scale."""
        return FREEDOM - FREEDOM * (FREEDOM + 1) / (FREEDOM + self._ratios() ** 2)

    def _equations(self) -> tuple[Floats, Floats]:
        """The gradient of the log-posterior, and minus its expected Hessian."""
        prior = np.append(0.0, np.full(len(self.coefficients) - 1, PRIOR**-2))
        gradient = (self.counts * self._slopes()) @ self.design - prior * self.coefficients
        return gradient, INFORMATION * (self.design.T * self.counts) @ self.design + np.diag(prior)

    def _deviance(self) -> float:
        each = 2 * self.design @ self.coefficients
        each += (FREEDOM + 1) * np.log1p(self._ratios() ** 2 / FREEDOM)
        return float(self.counts @ each + np.sum((self.coefficients[1:] / PRIOR) ** 2))
