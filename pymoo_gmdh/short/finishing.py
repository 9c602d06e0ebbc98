"""From a grown sum to the model that is printed: refitted, in the user's units, and rounded."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from ..formula.dataset import Dataset
from ..formula.expression import Parameter
from ..formula.fitting import Fit, Pinning, rows_for, steps_for
from ..formula.formula import OUTPUT
from ..formula.lines import one_line
from ..formula.model import Model
from ..formula.rounding import residual_variance, rounded, sample_of
from .forms import (
    Factor,
    Group,
    Sum,
    Term,
    all_factors,
    count_symbols,
    formula_of,
    tidy,
    with_numbers,
)
from .simplifying import has_odd_exponent
from .units import Units

N_STEPS, CONVERGED = 30, 1e-6
CHOICE = 0.5  # choosing a symbol fits the rows about as much as this share of a parameter
UNIT_DOUBT, UNIT_GAP = 0.03, 3.0  # a factor is 1 if it is known this well, and within 3 errors


@dataclass(frozen=True)
class ShortFit:
    """A sum in `units`, fitted to all rows."""

    terms: Sum
    fit: Fit
    units: Units

    @classmethod
    def of(cls, terms: Sum, data: Dataset, units: Units, n_steps: int = N_STEPS) -> "ShortFit":
        n_steps = min(n_steps, steps_for(data, N_STEPS))
        return cls(terms, _fitted(terms, units.apply(data), n_steps)[0], units)

    @property
    def freedom(self) -> float:
        """The parameters, the choices that the search made among pieces, and any wildness."""
        choices = CHOICE * count_symbols(self.terms)
        return len(self.fit.values) + choices + self.units.wildness(self.fit, OUTPUT)

    def predict(self, X: Floats) -> Floats:
        used = list(self.fit.formula.inputs)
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
        except (ArithmeticError, ValueError):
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


def _fitted(terms: Sum, data: Dataset, n_steps: int) -> tuple[Fit, Floats]:
    formula = formula_of(terms)
    rows = rows_for(formula, data)
    return Fit.at(formula).on(rows).improved(rows, n_steps, CONVERGED), rows


def _in_users_units(terms: Sum, units: Units) -> Sum:
    def converted(factor: Factor) -> Factor:
        base, exponent = factor
        if isinstance(base, int):
            return Factor(
                Group("", (Term(1 / units.inputs.item(base), (Factor(base),)),)), exponent
            )
        return Factor(Group(base.function, _in_users_units(base.terms, units)), exponent)

    return tuple(Term(c, tuple(map(converted, factors))) for c, factors in terms)


def printed(terms: Sum, data: Dataset, n_exponents: int = 0) -> Model | None:
    """The model of a sum that is fitted to the data, with its coefficients rounded."""
    sample, n_rows = sample_of(data), len(data)
    fit, rows = _fitted(terms, sample, 0)
    if not np.isfinite(fit.products).all():
        return None
    variance, pinning = residual_variance(fit, rows) * len(sample) / n_rows, Pinning.of(fit)
    for k, value in enumerate(fit.values.tolist()):
        one = float(np.copysign(1, value))
        is_known = pinning.covariance[k, k] * variance < UNIT_DOUBT**2
        if is_known and pinning.cost_of(k, one) < UNIT_GAP**2 * variance:
            pinning = pinning.pin(k, one)
    if pinning.pinned:
        terms = with_numbers(terms, fit.formula.tape.by_identity(pinning.numbers()))
        fit, rows = _fitted(terms, sample, 0)
    numbers = rounded(fit, rows, n_rows)
    terms = with_numbers(terms, fit.formula.tape.by_identity(numbers))
    return one_line(formula_of(terms), data, len(numbers) + n_exponents)
