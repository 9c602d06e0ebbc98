"""From a grown sum to the model that is printed: refitted, in the user's units, and rounded."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from ..formula.dataset import Dataset
from ..formula.expression import Parameter
from ..formula.fitting import Fit, Pinning, rows_for, steps_for
from ..formula.formula import OUTPUT, Formula
from ..formula.lines import one_line
from ..formula.model import Model
from ..formula.rounding import residual_variance, rounded, sample_of
from ..formula.tables import folded, shrunk
from .forms import (
    Factor,
    Group,
    Levels,
    Sum,
    Term,
    all_factors,
    count_symbols,
    formula_of,
    with_numbers,
)
from .simplifying import has_odd_exponent
from .tidying import tidy
from .units import Units

N_STEPS, CONVERGED = 30, 1e-6
IDLE = 0.01  # of the usual error: a table that moves no prediction by more is left out
UNIT_DOUBT, UNIT_GAP = 0.03, 3.0  # a factor is 1 if it is known this well, and within 3 errors


@dataclass(frozen=True)
class ShortFit:
    """A sum in `units`, fitted to all rows."""

    terms: Sum
    fit: Fit
    units: Units

    @classmethod
    def of(cls, terms: Sum, data: Dataset, units: Units, n_steps: int = N_STEPS) -> ShortFit:
        n_steps = min(n_steps, steps_for(data, N_STEPS))
        return cls(terms, _fitted(formula_of(terms), units.apply(data), n_steps), units)

    @property
    def freedom(self) -> float:
        """The parameters, and a half for the choice of each symbol."""
        return self.fit.determined + count_symbols(self.terms) / 2

    @property
    def n_curved(self) -> int:
        return 0

    @property
    def wildness(self) -> float:
        return self.units.wildness(self.fit, OUTPUT)

    @property
    def inputs(self) -> tuple[int, ...]:
        return self.fit.formula.inputs

    def predict(self, X: Floats) -> Floats:
        used = list(self.inputs)
        inputs = X.T[used] / self.units.inputs[used, None]
        return self.units.target * self.fit.formula(inputs, self.fit.values)

    def shifts(self, data: Dataset, left_out: Sequence[Ints]) -> Floats:
        return self.units.target * self.fit.shifts(self._rows(data), left_out)

    def share_between(self, data: Dataset, labels: Ints) -> float:
        return self.fit.share_between(self._rows(data), labels)

    def model(self, data: Dataset) -> Model | None:
        """None if the refit has spoilt the formula, or it overflows in the user's units."""
        if not np.isfinite(self.fit.products).all():
            return None
        try:
            terms = self._with_round_exponents(sample_of(data), len(data))
        except ArithmeticError, ValueError:
            return None
        if has_odd_exponent(terms):
            return None
        return printed(terms, data, sum(type(e) is Parameter for _, e in all_factors(self.terms)))

    def _rows(self, data: Dataset) -> Floats:
        return rows_for(self.fit.formula, self.units.apply(data))

    def _with_round_exponents(self, sample: Dataset, n_rows: int) -> Sum:
        """In the user's units. Exponents go first, as a factor there depends steeply on them."""
        tape = self.fit.formula.tape
        places = tape.by_identity(range(len(tape.free)))
        exponents = [places[id(e)] for _, e in all_factors(self.terms) if id(e) in places]
        numbers: list[float] = list(map(Parameter, self.fit.values))
        if exponents:
            numbers = rounded(self.fit, self._rows(sample), n_rows, exponents)
        terms = _in_users_units(with_numbers(self.terms, tape.by_identity(numbers)), self.units)
        scaled = tuple(Term(c * self.units.target, factors) for c, factors in terms)
        return tidy(scaled, for_print=True)


def _fitted(formula: Formula, data: Dataset, n_steps: int) -> Fit:
    rows = rows_for(formula, data)
    fit = shrunk(Fit.at(formula, data.has_classes).on(rows), data.weights.sum())
    return fit.improved(rows, n_steps, CONVERGED)


def _in_users_units(terms: Sum, units: Units) -> Sum:
    def converted(factor: Factor) -> Factor:
        base, exponent = factor
        if isinstance(base, int):
            return Factor(
                Group("", (Term(1 / units.inputs.item(base), (Factor(base),)),)), exponent
            )
        if isinstance(base, Levels):
            return factor
        return Factor(Group(base.function, _in_users_units(base.terms, units)), exponent)

    return tuple(Term(c, tuple(map(converted, factors))) for c, factors in terms)


def printed(terms: Sum, data: Dataset, n_exponents: int = 0) -> Model | None:
    """The model of a sum that is fitted to the data, with its coefficients rounded."""
    sample, n_rows, logistic = sample_of(data), len(data), data.has_classes
    rows = rows_for(formula := folded(formula_of(_without_idle_tables(terms, sample))), sample)
    fit = Fit.at(formula, logistic).on(rows)
    if not np.isfinite(fit.products).all():
        return None
    variance, pinning = residual_variance(fit, rows) * len(sample) / n_rows, Pinning.of(fit)
    entries = {k for span in formula.tape.tables for k in range(span.start, span.stop)}
    for k, value in enumerate(fit.values.tolist()):
        one = float(np.copysign(1, value))
        is_known = pinning.covariance[k, k] * variance < UNIT_DOUBT**2
        if is_known and k not in entries and pinning.cost_of(k, one) < UNIT_GAP**2 * variance:
            pinning = pinning.pin(k, one)
    if pinning.pinned:
        fit = Fit.at(formula.with_values(pinning.numbers()), logistic)
    numbers = rounded(fit, rows, n_rows)
    return one_line(fit.formula.with_values(numbers), data, len(numbers) + n_exponents)


def _without_idle_tables(terms: Sum, data: Dataset) -> Sum:
    """Shrinkage can leave a table with the same value for every level."""
    if not (tables := [table for term in terms for table in term.tables]):
        return terms

    def predicted(terms: Sum) -> Floats:
        formula = formula_of(terms)
        return formula(data.X.T[list(formula.inputs)])

    rows, whole = rows_for(formula := formula_of(terms), data), predicted(terms)
    fit = Fit.at(formula, data.has_classes).on(rows)
    room = IDLE * np.sqrt(residual_variance(fit, rows))
    for table in tables:
        fewer = tuple(Term(c, tuple(f for f in own if f.base is not table)) for c, own in terms)
        terms = fewer if np.abs(predicted(fewer) - whole).max() < room else terms
    return terms
