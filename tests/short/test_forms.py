import re

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from pymoo_gmdh.formula.export.notation import PlainNotation
from pymoo_gmdh.formula.expression import Parameter
from pymoo_gmdh.short.forms import (
    Factor,
    Group,
    Term,
    count_symbols,
    formula_of,
    rebuilt,
    shape,
    spell,
)
from pymoo_gmdh.short.tidying import tidy
from tests.formula.samples import random_sum

INPUTS = np.random.default_rng(0).uniform(0.5, 2, (4, 30))
FUNCTIONS = {"": np.positive, "exp": np.exp, "log": np.log}
SUMS = st.integers(0, 10**6).map(lambda seed: random_sum(np.random.default_rng(seed)))
A, B = Factor(0), Factor(1)


def value(terms, under_root=False):
    """The sum as it is defined, or NaN where a part is huge, tiny, or negative under a root."""
    total = np.zeros(INPUTS.shape[1])
    for product, factors in terms:
        for base, exponent in factors:
            with np.errstate(all="ignore"):
                if type(base) is int:
                    x = INPUTS[base]
                else:
                    x = FUNCTIONS[base.function](value(base.terms, under_root or exponent % 1))
                size = np.log10(x if under_root else np.abs(x))
                power = np.where(np.abs(size) < 6, x, np.nan) ** exponent
            product = product * np.where(np.abs(power) < 1e6, power, np.nan)
        total += product
    return total


def tidied(terms, for_print=False):
    assume(np.isfinite(value(terms)).all())
    return tidy(terms, for_print)


def text(terms):
    """As it is printed, if no parameter is 1 and no two are alike."""
    generic = iter(np.linspace(1.1, 1.9, 999).tolist())

    def other(number):
        return next(generic) * float(np.sign(number)) if type(number) is Parameter else number

    def exponent(factor):
        return (
            abs(other(factor.exponent)) if type(factor.exponent) is Parameter else factor.exponent
        )

    return PlainNotation().spell(spell(rebuilt(terms, other, exponent)))


@settings(max_examples=400)
@given(terms=SUMS, for_print=st.booleans())
def test_tidying_and_spelling_keep_the_function(terms, for_print):
    for same in tidied(terms, for_print), terms:
        formula = formula_of(same)
        got = formula(INPUTS[list(formula.inputs)])
        np.testing.assert_allclose(got, value(terms), rtol=1e-8, atol=1e-8)


@settings(max_examples=400)
@given(terms=SUMS)
def test_the_count_of_symbols_is_that_of_the_printed_line(terms):
    terms = tidied(terms)
    assume(terms)
    printed = text(tidy(terms, for_print=True))
    assert count_symbols(terms) == len(re.findall(r"x\d|[\d.]+(?:e-?\d+)?", printed)), printed


@settings(max_examples=200)
@given(terms=SUMS)
def test_a_tidy_sum_keeps_its_shape_when_tidied_again_or_reordered(terms):
    once = tidied(terms)
    assert shape(tidy(once)) == shape(once)
    assert shape(tidy(terms[::-1])) == shape(once)


@pytest.mark.parametrize(
    ("terms", "expected"),
    [
        ((Term(2.0, (A,)), Term(3.0, (A,)), Term(-4.0)), "5 * x0 - 4"),
        ((Term(2.0, (A, A, B, Factor(1, -3.0))),), "2 * (x0 / x1)**2"),
        ((Term(2.0, (A,)), Term(-2.0, (A,))), "0"),
        (
            (Term(6.0, (A, Factor(Group("", (Term(4.0), Term(2.0, (A,)))), -1.0))),),
            "3 * x0 / (2 + x0)",
        ),
        (
            (Term(1.0, (Factor(Group("exp", (Term(2.0, (A,)),)), 2.0), Factor(1, -1.0))),),
            "exp(4 * x0) / x1",
        ),
    ],
)
def test_sums_print_as_people_write_them(terms, expected):
    fixed = rebuilt(tidy(terms, for_print=True), float, lambda factor: float(factor.exponent))
    assert PlainNotation().spell(spell(fixed)) == expected
