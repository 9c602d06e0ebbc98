import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pymoo.core.problem import Problem
from pymoo.core.variable import Variable
from pymoo.problems.multi.zdt import ZDT5

from pymoo_gmdh.eda.coding import Coding
from pymoo_gmdh.eda.rules import combinations
from pymoo_gmdh.errors import InputError


@given(low=st.integers(-50, 50), span=st.integers(0, 70), gray=st.booleans())
def test_every_code_is_a_valid_integer_and_every_integer_has_a_code(low, span, gray):
    coding = Coding(Problem(n_var=1, xl=low, xu=low + span, vtype=int), gray, 16)
    codes = combinations(coding.n_bits)
    points = coding.from_bits(codes)
    X = coding.to_X(points)
    assert X.dtype.kind == "i"
    assert set(X.ravel()) == set(range(low, low + span + 1))
    np.testing.assert_array_equal(coding.from_X(X), points)
    np.testing.assert_array_equal(coding.from_bits(coding.to_bits(points)), points)
    assert coding.size == span + 1


@given(bits=st.integers(1, 48), gray=st.booleans(), seed=st.integers(0, 99))
def test_reals_stay_in_bounds_and_survive_the_round_trip(bits, gray, seed):
    problem = Problem(n_var=3, xl=np.array([-0.1, 2, 7]), xu=np.array([0.3, 5, 7]), vtype=float)
    coding = Coding(problem, gray, bits)
    points = np.vstack(
        [coding.random(20, np.random.default_rng(seed)), coding.from_X([problem.xu])]
    )
    X = coding.to_X(points)
    assert ((problem.xl <= X) & (problem.xu >= X)).all()
    np.testing.assert_allclose(X[-1], problem.xu)
    np.testing.assert_array_equal(coding.from_bits(coding.to_bits(points)), points)


def test_reals_are_on_no_grid_unless_one_is_asked_for():
    problem = Problem(n_var=1, xl=0, xu=3, vtype=float)
    assert Coding(problem, True, None).from_X([[1.2345678]]) == 1.2345678
    assert Coding(problem, True, 2).from_X([[1.2345678]]) == 1


def test_gray_neighbours_differ_in_one_bit_and_plain_binary_counts():
    problem = Problem(n_var=1, xl=0, xu=15, vtype=int)
    X = np.arange(16)[:, None]
    assert (np.diff(Coding(problem, True, 8).to_bits(X), axis=0).sum(axis=1) == 1).all()
    np.testing.assert_array_equal(Coding(problem, False, 8).to_bits(X), combinations(4))


def test_pymoos_zdt5_is_binary_although_it_declares_floats():
    assert Coding(ZDT5(), True, 16).n_bits == 80


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"xl": 0, "xu": 1}, "bits or reals.*vtype=bool"),
        ({}, "bits or reals"),
        ({"xl": 0, "xu": 1, "vtype": str}, "can't be coded.*vtype=bool"),
        ({"vtype": float}, "finite bounds"),
        ({"xl": 0, "xu": np.inf, "vtype": int}, "finite bounds"),
        ({"xl": 0.2, "xu": 0.8, "vtype": int}, "no value"),
        ({"xl": 0, "xu": 1e18, "vtype": int}, "48 bits"),
        ({"n_var": -1, "vars": {"a": Variable()}}, "'a' is a Variable: declare it as a Binary"),
    ],
)
def test_unclear_variables_are_refused_with_the_remedy(options, message):
    with pytest.raises(InputError, match=message):
        Coding(Problem(**{"n_var": 2} | options), True, 16)
