"""The normal form in which short formulas are grown: a sum of products of powers.

A power's base is an input's column, or a group: another such sum, in brackets or under exp or log.
A term's coefficient may also vary with a category's level, which is listed among its factors.
Two formulas that differ only in their parameters have the same `shape`.
"""

from collections.abc import Callable, Iterator
from functools import reduce
from typing import NamedTuple

from ..formula.expression import Apply, Expression, Parameter, product, total
from ..formula.formula import OUTPUT, Formula, variable
from ..formula.tables import lookup

type Sum = tuple[Term, ...]


class Group(NamedTuple):
    function: str  # "exp", "log", or "" for brackets
    terms: Sum


class Levels(NamedTuple):
    """At each level in this column, its term's coefficient c is more by c × that level's share."""

    column: int
    shares: tuple[float, ...]

    @classmethod
    def fresh(cls, column: int, count: int) -> Levels:
        return cls(column, tuple([Parameter(0) for _ in range(count)]))

    def times(self, factor: float) -> Levels:
        return Levels(self.column, tuple([type(s)(s * factor) for s in self.shares]))


class Factor(NamedTuple):
    base: int | Group | Levels
    exponent: float = 1.0


class Term(NamedTuple):
    coefficient: float
    factors: tuple[Factor, ...] = ()

    @property
    def tables(self) -> list[Levels]:
        return [base for base, _ in self.factors if type(base) is Levels]

    @property
    def is_constant(self) -> bool:
        """Within each level, that is."""
        return len(self.tables) == len(self.factors)


def formula_of(terms: Sum) -> Formula:
    bases = (base for base, _ in all_factors(terms) if not isinstance(base, Group))
    inputs = {base if isinstance(base, int) else base.column for base in bases}
    return Formula({OUTPUT: spell(terms)}, sorted(inputs))


def spell(terms: Sum) -> Expression:
    """The sum as it is printed: with a positive term first, and negative powers as divisors."""
    if terms and terms[0].coefficient < 0:
        terms = tuple(sorted(terms, key=lambda term: term.coefficient < 0))
    return total(*map(_spell_term, terms))


def _spell_term(term: Term) -> Expression:
    """Factors whose exponents differ at most in sign share one, as in `(a / b)**2`."""
    above: list[Expression] = []
    below: list[Expression] = []
    powers: dict[float, tuple[list[Expression], list[Expression]]] = {1.0: (above, below)}
    coefficient: Expression = term.coefficient
    for base, exponent in term.factors:
        if isinstance(base, Levels):
            deviation = Apply("*", (float(term.coefficient), lookup(*base)))
            coefficient = Apply("+", (coefficient, deviation))
            continue
        value: Expression = variable(base) if isinstance(base, int) else spell(base.terms)
        if not isinstance(base, int) and base.function:
            value = Apply(base.function, (value,))
        if type(exponent) is Parameter:
            above.append(Apply("**", (value, exponent)))
        else:
            powers.setdefault(abs(exponent), ([], []))[exponent < 0].append(value)
    for size, (up, down) in list(powers.items())[1:]:
        base_value = _ratio(1.0, up, down) if up else _ratio(1.0, down, [])
        (above if up else below).append(Apply("**", (base_value, size)))
    return _ratio(coefficient, above, below)


def _ratio(coefficient: Expression, above: list[Expression], below: list[Expression]) -> Expression:
    numerator = reduce(product, [coefficient, *above])
    return Apply("/", (numerator, reduce(product, below))) if below else numerator


def all_factors(terms: Sum) -> Iterator[Factor]:
    for term in terms:
        for factor in term.factors:
            yield factor
            if isinstance(factor.base, Group):
                yield from all_factors(factor.base.terms)


def rebuilt(
    terms: Sum, coefficient: Callable[[float], float], exponent: Callable[[Factor], float]
) -> Sum:
    """The same sum with other numbers. Deviations by level don't change with their coefficient."""

    def rebuild(factor: Factor, old: float, new: float) -> Factor:
        base = factor.base
        if isinstance(base, Levels):
            levels = Levels(base.column, tuple(map(coefficient, base.shares)))
            return Factor(levels.times(old / new if new else 0.0))
        if isinstance(base, Group):
            base = Group(base.function, rebuilt(base.terms, coefficient, exponent))
        return Factor(base, exponent(factor))

    def rebuild_term(old: float, factors: tuple[Factor, ...]) -> Term:
        new = coefficient(old)
        return Term(new, tuple([rebuild(factor, old, new) for factor in factors]))

    return tuple([rebuild_term(*term) for term in terms])


def with_numbers(terms: Sum, numbers: dict[int, float]) -> Sum:
    """The sum with each number whose `id` is listed replaced."""
    return rebuilt(
        terms, lambda c: numbers.get(id(c), c), lambda f: numbers.get(id(f.exponent), f.exponent)
    )


def shape(terms: Sum) -> str:
    return "".join([f"+{_shape_of_term(term)}" for term in terms])


def _shape_of_term(term: Term) -> str:
    return "".join([shape_of_factor(factor) for factor in term.factors])


def shape_of_factor(factor: Factor) -> str:
    base, exponent = factor
    if isinstance(base, Levels):
        return f"[{base.column}]"
    name = f"{base:4}" if isinstance(base, int) else f"~{base.function}({shape(base.terms)})"
    return name + ("^?" if type(exponent) is Parameter else f"^{exponent}")


def count_symbols(terms: Sum) -> int:
    """The symbols that a tidy sum prints in, unless a parameter turns out to be 1.

    A table counts as on the line: `k[soil]` is two.
    """
    count = 0
    for coefficient, factors in terms:
        count += type(coefficient) is Parameter
        exponents, has_number = {1.0}, type(coefficient) is Parameter
        for base, exponent in factors:
            if isinstance(base, Levels):
                count, has_number = count + 2 - has_number, False
                continue
            count += 1 if isinstance(base, int) else _count_in_group(base.terms)
            if type(exponent) is Parameter:
                count += 1
            elif abs(exponent) not in exponents:
                exponents.add(abs(exponent))
                count += 1
    return count


def _count_in_group(terms: Sum) -> int:
    """A coefficient of 1 is left out only beside a numerator, so `1 / x + c` has three."""
    has_one = any(type(term.coefficient) is float for term in terms)
    return count_symbols(terms) + (has_one and not any(map(has_numerator, terms)))


def has_numerator(term: Term) -> bool:
    return any(type(exponent) is Parameter or exponent > 0 for _, exponent in term.factors)


def count_entries(terms: Sum) -> int:
    """The symbols that its tables add to those on the line."""
    return sum(len(base.shares) - 1 for base, _ in all_factors(terms) if isinstance(base, Levels))


def count_groups(terms: Sum) -> int:
    """The brackets, exponentials and logarithms."""
    return sum(isinstance(factor.base, Group) for factor in all_factors(terms))
