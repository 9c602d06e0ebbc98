"""Bringing a sum into its normal form."""

import math

from ..formula.expression import Parameter, is_fixed
from .forms import Factor, Group, Levels, Sum, Term, has_numerator, shape_of_factor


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
            key = "".join([shape_of_factor(f) for f in part.factors if type(f.base) is not Levels])
            while key in merged and ("?" in key or "~" in key):  # alike in shape alone
                key += "'"
            merged[key] = _added(merged[key], part) if key in merged else _freed(part)
    if "" in merged:
        for key, term in merged.items():
            merged[key], shift = _scale_out_of_log(term, for_print)
            if shift:
                merged[""] = _added(merged[""], Term(shift))
    return tuple([merged[key] for key in sorted(merged) if merged[key].coefficient])


def _freed(term: Term) -> Term:
    return Term(Parameter(term.coefficient), term.factors)


def _added(a: Term, b: Term) -> Term:
    """The sum of two terms that differ at most in their coefficients and tables."""
    whole = a.coefficient + b.coefficient
    tables = [t.times(term.coefficient / (whole or 1.0)) for term in (a, b) for t in term.tables]
    others = [factor for factor in a.factors if type(factor.base) is not Levels]
    return Term(Parameter(whole), (*_joined(tables), *others))


def _joined(tables: list[Levels]) -> list[Factor]:
    """One table for each column, less any whose shares are fixed at zero."""
    shares: dict[int, tuple[float, ...]] = {}
    for column, own in tables:
        if column in shares:
            own = tuple([Parameter(a + b) for a, b in zip(shares[column], own, strict=True)])
        if not is_fixed(own[0], 0):
            shares[column] = own
    return [Factor(Levels(column, shares[column])) for column in sorted(shares)]


def _tidy_term(term: Term, for_print: bool) -> Sum:
    coefficient, waiting = float(term.coefficient), list(term.factors)
    powers: dict[int, float] = {}
    groups: list[Factor] = []
    exponential: list[Term] = []
    tables = _joined(term.tables)
    while waiting and coefficient:
        base, exponent = waiting.pop()
        if isinstance(base, Levels) or is_fixed(exponent, 0):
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
        elif len(inner := tidy(base.terms, for_print)) > 1 or (inner and inner[0].tables):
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
        case [], [Factor(Group("", inner), exponent)] if is_fixed(exponent, 1) and not tables:
            return tuple([Term(coefficient * c, factors) for c, factors in inner])
    groups = sorted(groups, key=shape_of_factor) if len(groups) > 1 else groups
    return (Term(coefficient, (*tables, *inputs, *groups)),) if coefficient else ()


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
        pivot = min(
            terms,
            key=lambda term: (bool(term.tables), not has_numerator(term), term.coefficient < 0),
        )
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
