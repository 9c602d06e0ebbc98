"""The places at which a formula can take in a piece g.

Each growth starts at c = 0, where it changes nothing, so fitting it can only lower the error.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from ..formula.expression import Parameter
from .forms import Factor, Group, Levels, Sum, Term
from .pieces import Piece

SMALL = 1e-3  # a new constant that varies by level starts here, as its shares are relative


class Site(NamedTuple):
    """`grow` gives the whole formula with a piece here, in each way that there is.

    To first order all ways add c g Σ weight × (the derivative by a probe) to the formula.
    """

    probes: list[Parameter]
    weights: list[float]
    grow: Callable[[Piece], Iterator[Sum]]


class Sites:
    """`probe` is the same function as the sum, with a parameter at each of its `sites`.

    `scalable` lists the sites at which a coefficient can vary by level, each with its term.
    `free` lists the probes of the sum's own parameters. `exponents` lists those of its fixed
    exponents, each with a function that gives the whole formula for another exponent.
    """

    def __init__(self, terms: Sum) -> None:
        self.sites: list[Site] = []
        self.scalable: list[tuple[Site, Term, Callable[[Term], Sum]]] = []
        self.free: list[Parameter] = []
        self.exponents: list[tuple[Parameter, Callable[[float], Sum]]] = []
        self.probe = self._probe_sum(terms, lambda whole: whole)

    def _probe_sum(self, terms: Sum, put: Callable[[Sum], Sum]) -> Sum:
        """Here and below, `put` gives the whole formula with this part replaced."""

        def put_term(k: int, new: Term) -> Sum:
            return put((*terms[:k], new, *terms[k + 1 :]))

        probes = [self._probe_term(term, partial(put_term, k)) for k, term in enumerate(terms)]
        if len(terms) > 1:
            self._add_product_site(_bracketed(terms), probes, lambda new: put((new,)))
        if len(terms) > 2 and terms[0].is_constant:  # all but the constant, which comes first
            rest = _bracketed(terms[1:])
            self._add_product_site(rest, probes[1:], lambda new: put((terms[0], new)))
        return (*probes, self._add_sum_site(terms, put))

    def _probe_term(self, term: Term, put: Callable[[Term], Sum]) -> Term:
        coefficient, factors = Parameter(term.coefficient), term.factors

        def put_factor(k: int, new: Factor) -> Sum:
            return put(Term(term.coefficient, (*factors[:k], new, *factors[k + 1 :])))

        if type(term.coefficient) is Parameter:
            self.free.append(coefficient)
        self._add_product_site(term, [Term(coefficient, factors)], put)
        probes = [self._probe_factor(f, partial(put_factor, k)) for k, f in enumerate(factors)]
        return Term(coefficient, tuple(probes))

    def _probe_factor(self, factor: Factor, put: Callable[[Factor], Sum]) -> Factor:
        base, exponent = factor
        if isinstance(base, Levels):
            self.free += base.shares  # type: ignore[arg-type]
            return factor
        function = "" if isinstance(base, int) else base.function

        def put_sum(new: Sum) -> Sum:
            return put(Factor(Group(function, new), exponent))

        if isinstance(base, int):
            alone = (Term(1.0, (Factor(base),)),)
            inner = Group("", (*alone, self._add_sum_site(alone, put_sum)))
        else:
            inner = Group(function, self._probe_sum(base.terms, put_sum))
        if function == "exp":
            return Factor(inner)
        probe = Parameter(exponent)
        if type(exponent) is Parameter:
            self.free.append(probe)
        else:
            self.exponents.append((probe, lambda new: put(Factor(base, new))))
        return Factor(inner, probe)

    def _add_sum_site(self, terms: Sum, put: Callable[[Sum], Sum]) -> Term:
        """s + c g."""

        def grow(piece: Piece) -> Iterator[Sum]:
            yield put((*terms, Term(Parameter(0), piece)))

        zero = Parameter(0)
        self.sites.append(site := Site([zero], [1.0], grow))
        if not any(term.is_constant for term in terms):
            self.scalable.append((site, Term(Parameter(SMALL)), lambda new: put((*terms, new))))
        return Term(zero)

    def _add_product_site(self, term: Term, probes: list[Term], put: Callable[[Term], Sum]) -> None:
        """t (1 + c g), t / (1 + c g) and t exp(c g), which is t x^c if g is log x."""

        def grow(piece: Piece) -> Iterator[Sum]:
            change = Term(Parameter(0), piece)
            bracket = Group("", (Term(1.0), change))
            ways = [Factor(bracket)] if not term.is_constant else []
            match piece:
                case []:
                    return
                case [Factor(Group("log", [Term(_, [Factor(int(column), _)])]), _)]:
                    ways = [Factor(column, Parameter(0)), *ways]
                case _:
                    ways += [Factor(bracket, -1.0), Factor(Group("exp", (change,)))]
            for factor in ways:
                yield put(Term(term.coefficient, (*term.factors, factor)))

        numbers: list = [probe.coefficient for probe in probes]
        numbers += [share for probe in probes for table in probe.tables for share in table.shares]
        self.sites.append(site := Site(numbers, list(map(float, numbers)), grow))
        self.scalable.append((site, term, put))


def _bracketed(terms: Sum) -> Term:
    return Term(1.0, (Factor(Group("", terms)),))
