"""Fitting all of a network's coefficients together.

Levenberg-Marquardt minimises the squared error plus a ridge penalty. First-order terms are pulled
gently toward the neuron-wise fit. Second-order terms shrink toward zero, as strongly as the data
asks for (MacKay's evidence rule), so a nearly linear table gets a nearly linear network.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import logit

from ..arrays import Bools, Floats, Ints
from ..formula.dataset import Dataset
from ..formula.expression import Parameter
from ..formula.fitting import Fit, rows_for
from ..formula.tables import shrunk
from .kernels import NEGLIGIBLE
from .layout import Layout
from .polynomial import Polynomial
from .scale import MARGIN, Scale
from .training import TrainingSet
from .trends import Trends

# Prior precisions, for neurons whose sources have unit variance.
FREE, PULLED, SHRUNK, LEVEL = range(4)  # the output's constant, first order, the others, tables
PRECISIONS = 0.0, 3.0, 30.0, 1.0  # the pull fixes the neurons' scales; evidence resets the last two
SHRINKAGE_LIMITS = 0.1, 1e6

# A close fit is trusted further: neurons' bounds have the margin TRUST / (1 - R²), from 5% to 50%.
TRUST = 0.004

LEAST_UNEXPLAINED = 0.15  # so that classes without overlap start with moderate log-odds
LEAST_PENALTY = 1e-9  # for each row; keeps the equations solvable when the fit is exact
REWEIGH_EVERY = 3  # steps
CONVERGED = 1e-4  # a step that gains less than this share of the cost ends a fit
SETTLED = 1e-3  # and so does a round of steps that moves no coefficient by this much
FIRST_DAMPING = 1e-2


@dataclass(frozen=True)
class JointFit:
    """A network under refinement. In the tables given to it, a measured row has the weight 1."""

    trends: Trends
    start: Polynomial  # with a `Parameter` for each fitted number, and only the trends' bounds
    fit: Fit
    unit: float  # of the residuals
    precisions: Floats
    curved: Bools  # which coefficients share the precision that the evidence sets
    variance: float  # of the residuals
    determined: float = 0.0  # the effective number of coefficients

    @classmethod
    def of(cls, layout: Layout, data: Dataset, n_steps: int) -> JointFit:
        """Start from the neuron-wise fit, and weigh the evidence anew every few steps."""
        (start, kinds), trends = _start(layout, data), Trends.of(layout, data.columns)
        if trends.held:
            start.bounds[trends.held] = np.column_stack(start.extremes(data))[trends.held]
        fit = Fit.at(start.formula(), logistic=data.has_classes)
        term = np.array([kinds[id(parameter)] for parameter in fit.formula.tape.parameters])
        curved, precisions = term == SHRUNK, np.array(PRECISIONS)[term]
        fit.prior[0], fit.damping = np.where(term >= SHRUNK, 0.0, fit.values), FIRST_DAMPING
        unit = 1.0 if fit.logistic else np.sqrt(data.variance) or 1.0
        rows, n_rows = rows_for(fit.formula, data, unit), float(data.weights.sum())
        fit = fit.on(rows)
        variance = _variance(fit, n_rows)
        joint = cls(trends, start, fit, unit, precisions, curved, variance)._penalised(n_rows)
        for done in range(0, n_steps, REWEIGH_EVERY):
            before = joint.fit.values
            joint = joint._reweighed(n_rows, shrinkage=done > 0)._penalised(n_rows)
            joint = joint._improved(joint.fit, rows, min(REWEIGH_EVERY, n_steps - done))
            if done and joint.fit.converged and np.abs(joint.fit.values - before).max() < SETTLED:
                break
        return joint

    @property
    def layout(self) -> Layout:
        return self.start.layout

    @property
    def freedom(self) -> float:
        return self.determined

    @property
    def n_curved(self) -> int:
        """The neurons whose sources a search chose. A linear network's make no difference."""
        return 0 if self.layout.is_linear else len(self.layout.links)

    @property
    def wildness(self) -> float:
        """None, as it will have bounds."""
        return 0.0

    @property
    def inputs(self) -> tuple[int, ...]:
        return self.layout.inputs

    def refitted(self, data: Dataset, n_steps: int) -> JointFit:
        """The fit on other rows, under the same penalty."""
        rows, fit = self.rows(data), self._penalised(float(data.weights.sum())).fit
        return self._improved(fit.on(rows), rows, n_steps)

    def rows(self, data: Dataset) -> Floats:
        return rows_for(self.fit.formula, data, self.unit)

    def shifts(self, data: Dataset, left_out: Sequence[Ints]) -> Floats:
        return self.fit.shifts(self.rows(data), left_out)

    def share_between(self, data: Dataset, labels: Ints) -> float:
        return self.fit.share_between(self.rows(data), labels)

    def predict(self, X: Floats) -> Floats:
        """Without bounds, which don't act on the fitted rows."""
        return self.fit.formula(X.T[list(self.layout.inputs)], self.fit.values)

    def polynomial(self, numbers: Sequence[float] | None = None) -> Polynomial:
        """The network without bounds, with its fitted coefficients or with these."""
        new = self.fit.formula.tape.by_identity(self.fit.values if numbers is None else numbers)
        return self.start.with_numbers(new)

    def bounded_on(self, data: Dataset) -> Polynomial:
        """The fitted network, with the bounds and slopes of these rows."""
        return bounded(self.polynomial(), data, self.variance)

    def _improved(self, fit: Fit, rows: Floats, n_steps: int) -> JointFit:
        if self.trends.signs:
            return replace(
                self, fit=self.trends.improved(self.start, fit, rows, n_steps, CONVERGED)
            )
        return replace(self, fit=fit.improved(rows, n_steps, CONVERGED, alike=True))

    def _penalised(self, n_rows: float) -> JointFit:
        penalties = self.precisions * self.variance + LEAST_PENALTY * n_rows
        return replace(self, fit=replace(self.fit, prior=np.array([self.fit.prior[0], penalties])))

    def _reweighed(self, n_rows: float, shrinkage: bool) -> JointFit:
        """Re-estimate the noise and the shrinkage from how well each coefficient is determined."""
        fit, precisions = shrunk(self.fit, n_rows), self.precisions.copy()
        determined = 1 - fit.prior[1] * fit.covariance().diagonal()
        if shrinkage:
            size = np.sum(fit.values[self.curved] ** 2) + NEGLIGIBLE**2
            precisions[self.curved] = np.clip(
                determined[self.curved].sum() / size, *SHRINKAGE_LIMITS
            )
        count = float(determined.sum())
        variance = _variance(fit, max(n_rows - count, 1.0))
        for span in fit.formula.tape.tables:
            precisions[span] = fit.prior[1, span] / (variance + NEGLIGIBLE**2)
        return replace(self, precisions=precisions, variance=variance, determined=count)


def _variance(fit: Fit, n_rows: float) -> float:
    return 1.0 if fit.logistic else fit.squares / n_rows


def bounded(raw: Polynomial, data: Dataset, variance: float) -> Polynomial:
    """The network with the bounds and slopes of these rows, of which it leaves this `variance`."""
    layout, origins = raw.layout, np.array(raw.layout.origins, float)
    is_bounded = layout.bounded and not layout.is_plane  # a plane would carry on as it is
    training = TrainingSet(data, is_bounded, layout.inputs, np.append(origins[:-1], np.nan))
    seen, bounds = training.target_scale, raw.bounds.copy()
    if is_bounded:
        least, most = raw.extremes(data)
        curved = np.abs(np.array(raw.coefficients)[:, 3:]).sum(axis=1) > 0
        curved &= np.isinf(bounds[:, 0])  # those for a trend have theirs already
        margin = np.clip(TRUST / (variance + NEGLIGIBLE), MARGIN, 0.5) * (most - least)
        bounds[curved] = np.column_stack([least - margin, most + margin])[curved]
        if layout.origins[-1] is not None:  # a margin on the logarithm can be vast in the target
            top = raw.target_scale.encode((seen.high + MARGIN * (seen.high - seen.low))[None])
            bounds[-1, 1] = max(min(bounds[-1, 1], top[0].item()), bounds[-1, 0])
    is_table, scale = np.isin(layout.inputs, list(raw.tables)), training.scale
    low, high = np.where(is_table, data.ranges[:, list(layout.inputs)], [scale.low, scale.high])
    return replace(
        raw,
        scale=replace(
            training.scale, low=low, high=high, centre=raw.scale.centre, spread=raw.scale.spread
        ),
        target_scale=replace(raw.target_scale, low=seen.low, high=seen.high),
        bounds=bounds,
        slopes=training.slopes()[[0, 0]],
    )


def _start(layout: Layout, data: Dataset) -> tuple[Polynomial, dict[int, int]]:
    """The neuron-wise fit without bounds, and each parameter's kind of prior, under its `id`."""
    training = TrainingSet(data, False, layout.inputs, np.array(layout.origins, float))
    (coefficients, unexplained), is_linear = (
        _with_unit_variances(layout, training),
        layout.is_linear,
    )
    tables, scale = _tables(layout, training.scale, data)
    kinds = {id(value): LEVEL for values in tables.values() for value in values}
    plain = [k for k, j in enumerate(layout.inputs) if j not in tables]
    for k, row in enumerate(coefficients):
        for term in [0] * (row is coefficients[-1]) + layout.terms_of(k):
            kind = SHRUNK if term > 2 else PULLED if term else FREE
            if is_linear and term:  # a sum of weighted inputs: Bayesian ridge regression
                if layout.links[k][term - 1] not in plain:
                    row[term] = 1.0
                    continue
                row[term], kind = 0.0, SHRUNK
            row[term] = Parameter(row[term])
            kinds[id(row[term])] = kind
    bounds = np.full((len(coefficients), 2), [-np.inf, np.inf])
    target = (
        _as_log_odds(training.target_scale, unexplained)
        if data.columns.classes
        else training.target_scale
    )
    scales, slopes = (scale, target), np.zeros((2, len(layout.inputs)))
    return Polynomial(layout, *scales, coefficients, bounds, slopes, tables), kinds


def _as_log_odds(target: Scale, unexplained: float) -> Scale:
    """What turns a least-squares fit of 0 and 1 into log-odds, as in discriminant analysis."""
    spread = 1 / (target.spread * max(unexplained, LEAST_UNEXPLAINED))
    return replace(target, centre=logit(target.centre), spread=spread)


def _tables(layout: Layout, scale: Scale, data: Dataset) -> tuple[dict[int, list[float]], Scale]:
    """Each category's standardised scores, or zeros in a sum; and the scale that is left."""
    tables: dict[int, list[float]] = {}
    centre, spread = scale.centre.copy(), scale.spread.copy()
    for k, j in enumerate(layout.inputs):
        if j in data.scores:
            values = (data.scores[j] - centre[k]) / spread[k] * (not layout.is_linear)
            tables[j], centre[k], spread[k] = list(map(Parameter, values)), 0.0, 1.0
    return tables, replace(scale, centre=centre, spread=spread)


def _with_unit_variances(layout: Layout, training: TrainingSet) -> tuple[list[list[float]], float]:
    """The neuron-wise fit, with inner neurons rescaled so that one prior suits all of them.

    Also the share of the target's variance that it leaves.
    """
    n_inputs = len(layout.inputs)
    values = np.empty((n_inputs + len(layout.links), len(training.target)))
    neurons = training.fit(layout.steps, len(values), values)[:, :6]
    spread = np.concatenate([np.ones(n_inputs), values[n_inputs:-1].std(axis=1), [1.0]])
    spread[spread < NEGLIGIBLE] = 1.0
    u, v = spread[np.transpose(layout.links)]
    factors = np.column_stack([np.ones_like(u), u, v, u * v, u * u, v * v])
    unexplained = float(training.weights @ (values[-1] - training.target) ** 2)
    return (neurons * factors / spread[n_inputs:, None]).tolist(), unexplained
