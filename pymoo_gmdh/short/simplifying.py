"""The ways to make a formula shorter or simpler."""

from collections.abc import Iterator
from typing import NamedTuple

from ..arrays import Bools
from ..formula.expression import Parameter
from ..formula.formula import Tape
from .forms import Factor, Group, Levels, Sum, Term, all_factors, count_symbols, rebuilt

GENTLEST, STEEPEST = 0.01, 8.0  # exponents. Past these, a power is a step in disguise


class Pin(NamedTuple):
    """A simple value for the parameters at `places`, and the symbols that it saves."""

    places: tuple[int, ...]
    value: float
    saved: int


def has_odd_exponent(terms: Sum) -> bool:
    return not all(GENTLEST <= abs(exponent) <= STEEPEST for _, exponent in all_factors(terms))


def simple_values(terms: Sum, tape: Tape, values: list[float]) -> Iterator[Pin]:
    """Zero for a coefficient or a table. Zero, 1 or -1, or the nearest half for an exponent."""
    places, sums = tape.by_identity(range(len(values))), [terms] * (len(terms) > 1)
    for base, exponent in all_factors(terms):
        if isinstance(base, Levels):
            yield Pin(tuple([places[id(share)] for share in base.shares]), 0.0, 1)
            continue
        size = 1 if isinstance(base, int) else count_symbols(base.terms)
        sums += [] if isinstance(base, int) else [base.terms]
        if (k := places.get(id(exponent))) is not None:
            yield Pin((k,), 0.0, 1 + size)
            yield Pin((k,), 1.0 if values[k] > 0 else -1.0, 1)
            if abs(half := round(2 * values[k]) / 2) not in (0, 1):
                yield Pin((k,), half, 0)
    for part in sums:
        for term in part:
            if (k := places.get(id(term.coefficient))) is not None:
                shares = [places[id(share)] for table in term.tables for share in table.shares]
                yield Pin((k, *shares), 0.0, count_symbols((term,)))


def loosened(terms: Sum, signed: Bools) -> Sum:
    """The sum with its exponents as parameters, wherever the base can't be negative."""

    def loosen(factor: Factor) -> float:
        base, exponent = factor
        if isinstance(base, int):
            return exponent if signed[base] else Parameter(exponent)
        if isinstance(base, Levels):
            return exponent
        is_positive = not exponent.is_integer() or all(c >= 0 for c, _ in base.terms)
        return Parameter(exponent) if is_positive and not base.function else exponent

    return rebuilt(terms, lambda c: c, loosen)


def regroupings(terms: Sum) -> Iterator[Sum]:
    """Equal sums: an input's power moves into a bracket or out of it, or out of several terms."""
    for k, (coefficient, factors) in enumerate(terms):
        for place, factor in enumerate(factors):
            for changed in _regrouped(factor, factors):
                term = Term(coefficient, (*factors[:place], *changed, *factors[place + 1 :]))
                yield (*terms[:k], term, *terms[k + 1 :])
    powers = _fixed_powers(terms)
    for power in powers:
        if len(sharing := tuple(term for term in terms if power in term.factors)) > 1:
            common = [p for p in powers if all(p in term.factors for term in sharing)]
            rest = [term for term in terms if power not in term.factors]
            yield (*rest, Term(1.0, (*common, Factor(Group("", _divided(sharing, *common))))))


def _regrouped(factor: Factor, product: tuple[Factor, ...]) -> Iterator[tuple[Factor, ...]]:
    """Products that equal this factor of the `product`."""
    base, exponent = factor
    if not isinstance(base, Group):
        return
    for inner in regroupings(base.terms):
        yield (Factor(Group(base.function, inner), exponent),)
    if not base.function and type(exponent) is float:
        outer = [Factor(j, -e / exponent) for j, e in _fixed_powers((Term(1.0, product),))]
        for j, e in dict.fromkeys(_fixed_powers(base.terms) + outer):
            inner = _divided(base.terms, Factor(j, e))
            yield Factor(Group("", inner), exponent), Factor(j, e * exponent)


def _fixed_powers(terms: Sum) -> list[Factor]:
    factors = (factor for term in terms for factor in term.factors)
    return sorted({f for f in factors if isinstance(f.base, int) and type(f.exponent) is float})


def _divided(terms: Sum, *factors: Factor) -> Sum:
    inverses = [Factor(base, -exponent) for base, exponent in factors]
    return tuple([Term(c, (*own, *inverses)) for c, own in terms])
