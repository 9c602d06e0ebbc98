"""The normal form in which short formulas are grown: a sum of products of powers.

A power's base is an input's column, or a group: another such sum, in brackets or under exp or log.
Two formulas that differ only in their parameters have the same `shape`.
"""

import math
from collections.abc import Callable, Iterator
from functools import reduce
from typing import NamedTuple, TypeAlias

from ..formula.expression import Apply, Expression, Parameter, is_fixed, product, total
from ..formula.formula import OUTPUT, Formula, variable

Sum: TypeAlias = tuple["Term", ...]


class Group(NamedTuple):
    function: str  # "exp", "log", or "" for brackets
    terms: Sum


class Factor(NamedTuple):
    base: int | Group
    exponent: float = 1.0


class Term(NamedTuple):
    coefficient: float
    factors: tuple[Factor, ...] = ()


def formula_of(terms: Sum) -> Formula:
    inputs = {factor.base for factor in all_factors(terms) if type(factor.base) is int}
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
    for base, exponent in term.factors:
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
    return _ratio(term.coefficient, above, below)


def _ratio(coefficient: float, above: list[Expression], below: list[Expression]) -> Expression:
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
    """The same sum with other numbers."""

    def rebuild(factor: Factor) -> Factor:
        base = factor.base
        if isinstance(base, Group):
            base = Group(base.function, rebuilt(base.terms, coefficient, exponent))
        return Factor(base, exponent(factor))

    return tuple([Term(coefficient(c), tuple(map(rebuild, factors))) for c, factors in terms])


def with_numbers(terms: Sum, numbers: dict[int, float]) -> Sum:
    """The sum with each number whose `id` is listed replaced."""
    return rebuilt(
        terms, lambda c: numbers.get(id(c), c), lambda f: numbers.get(id(f.exponent), f.exponent)
    )


def shape(terms: Sum) -> str:
    return "".join([f"+{_shape_of_term(term)}" for term in terms])


def _shape_of_term(term: Term) -> str:
    return "".join([_shape_of_factor(factor) for factor in term.factors])


def _shape_of_factor(factor: Factor) -> str:
    base, exponent = factor
    name = f"{base:4}" if isinstance(base, int) else f"~{base.function}({shape(base.terms)})"
    return name + ("^?" if type(exponent) is Parameter else f"^{exponent}")


def count_symbols(terms: Sum) -> int:
    """The symbols that a tidy sum prints in, unless a parameter turns out to be 1."""
    count = 0
    for coefficient, factors in terms:
        count += type(coefficient) is Parameter
        exponents = {1.0}
        for base, exponent in factors:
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
    return count_symbols(terms) + (has_one and not any(map(_has_numerator, terms)))


def _has_numerator(term: Term) -> bool:
    return any(type(exponent) is Parameter or exponent > 0 for _, exponent in term.factors)


def count_groups(terms: Sum) -> int:
    """The brackets, exponentials and logarithms."""
    return sum(isinstance(factor.base, Group) for factor in all_factors(terms))


def tidy(terms: Sum, for_print: bool = False) -> Sum:
    """The same function in normal form, with each coefficient a parameter unless it is redundant.

    A bracket's scale is redundant, so one of its terms gets the coefficient 1 or -1: the largest,
    which is best for fitting, or `for_print` one with a numerator, which saves a symbol.
    A root of a product becomes a product of roots, which takes the factors to be positive.
    It raises an `ArithmeticError` or a `ValueError` if the numbers have no such form.
    """
    merged: dict[str, Term] = {}
    for term in terms:
        for part in _tidy_term(term, for_print):
            key = _shape_of_term(part)
            while key in merged and ("?" in key or "~" in key):  # alike in shape alone
                key += "'"
            earlier = merged[key].coefficient if key in merged else 0.0
            merged[key] = Term(Parameter(earlier + part.coefficient), part.factors)
    if "" in merged:
        for key, term in merged.items():
            merged[key], shift = _scale_out_of_log(term, for_print)
            if shift:
                merged[""] = Term(Parameter(merged[""].coefficient + shift))
    return tuple([merged[key] for key in sorted(merged) if merged[key].coefficient])


def _tidy_term(term: Term, for_print: bool) -> Sum:
    coefficient, waiting = float(term.coefficient), list(term.factors)
    powers: dict[int, float] = {}
    groups: list[Factor] = []
    exponential: list[Term] = []
    while waiting and coefficient:
        base, exponent = waiting.pop()
        if is_fixed(exponent, 0):
            continue
        if isinstance(base, int):
            other = powers.get(base, 0.0)
            powers[base] = _free_if_either(other + exponent, other, exponent)
        elif base.function == "exp":
            exponential += [Term(c * exponent, factors) for c, factors in base.terms]
        elif base.function:
            inner = tidy(base.terms, for_print)
            if any(part.factors for part in inner):
                groups.append(Factor(Group("log", inner), exponent))
            else:
                coefficient *= math.pow(math.log(sum(c for c, _ in inner)), exponent)
        elif len(inner := tidy(base.terms, for_print)) > 1:
            inner, scale = _normalised(inner, for_print, may_flip=is_whole(exponent))
            coefficient *= math.pow(scale, exponent)
            groups.append(Factor(Group("", inner), exponent))
        else:
            scale, factors = inner[0] if inner else Term(0.0)
            coefficient *= math.pow(scale, exponent)
            waiting += [Factor(b, _free_if_either(e * exponent, e, exponent)) for b, e in factors]
    if exponential:
        inner = tidy(tuple([part for part in exponential if part.factors]), for_print)
        coefficient *= math.exp(sum(c for c, factors in exponential if not factors))
        if varying := tuple([part for part in inner if part.factors]):
            groups.append(Factor(Group("exp", varying)))
        coefficient *= math.exp(sum(c for c, factors in inner if not factors))
    if not math.isfinite(coefficient):
        raise OverflowError
    inputs = [Factor(j, powers[j]) for j in sorted(powers) if not is_fixed(powers[j], 0)]
    match inputs, groups:
        case [], [Factor(Group("", inner), exponent)] if is_fixed(exponent, 1):
            return tuple([Term(coefficient * c, factors) for c, factors in inner])
    groups = sorted(groups, key=_shape_of_factor) if len(groups) > 1 else groups
    return (Term(coefficient, (*inputs, *groups)),) if coefficient else ()


def _scale_out_of_log(term: Term, for_print: bool) -> tuple[Term, float]:
    """c log(k s) as c log(s), and the constant c log(k). Any other term stays as it is."""
    match term.factors:
        case [Factor(Group("log", inner), exponent)] if is_fixed(exponent, 1):
            inner, scale = _normalised(inner, for_print, may_flip=False)
            factors = (Factor(Group("log", inner)),)
            return Term(term.coefficient, factors), term.coefficient * math.log(scale)
    return term, 0.0


def _normalised(terms: Sum, for_print: bool, may_flip: bool) -> tuple[Sum, float]:
    """The terms divided by one of their coefficients, and that scale."""
    if for_print:
        pivot = min(terms, key=lambda term: (not _has_numerator(term), term.coefficient < 0))
    else:
        pivot = max(terms, key=lambda term: abs(term.coefficient))
    scale = abs(pivot.coefficient)
    if may_flip and all(term.coefficient < 0 for term in terms):
        scale = -scale
    kind = {True: float, False: Parameter}
    return tuple([Term(kind[t is pivot](t.coefficient / scale), t.factors) for t in terms]), scale


def is_whole(exponent: float) -> bool:
    return type(exponent) is float and exponent.is_integer()


def _free_if_either(value: float, a: float, b: float) -> float:
    return Parameter(value) if type(a) is Parameter or type(b) is Parameter else value
