"""The user's own formulas."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold, cross_val_predict

from pymoo_gmdh import GMDHRegressor
from pymoo_gmdh.errors import InputError
from pymoo_gmdh.estimator.rivals import Rival
from pymoo_gmdh.formula.columns import Columns

COLUMNS = Columns(("N", "w (%)", "σ'v", "lambda", "exp"), "Su", named=True)
ROW = np.array([[2.0, 3.0, 5.0, 7.0, 11.0]])


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("6.25 * N", 12.5),
        ("Su = 1e1 * N^3 + 1", 81),
        ("-N**2 / `w (%)`", -4 / 3),
        ("max(`σ'v`, lambda) - sqrt(exp + 5) * ln(exp(1))", 3),
        ("log10(50 * N) * pi", 2 * np.pi),
    ],
)
def test_arithmetic_is_read_as_people_write_it(text, value):
    assert Rival.parse(text, COLUMNS).predict(ROW, []) == pytest.approx(value)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("2 * w", r"Did you mean `w \(%\)`"),
        ("Su / 2", "uses the target"),
        ("N = 3", "only the target"),
        ("2 N", "not arithmetic"),
        ("N.real", "not arithmetic"),
        ("__import__('os')", "'__import__' is no input"),
        ("max(N)", "takes 2"),
        ("", "not arithmetic"),
        ("N+" * 300 + "N", "at most 500"),
        (3, "must be text"),
    ],
)
def test_a_bad_formula_is_refused_with_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        Rival.parse(text, COLUMNS)


@given(
    st.lists(st.sampled_from([*"N()+-*/^,.=`'[] 9ej\0", "c1", "max", "exp", "1e999"]), max_size=9)
)
def test_any_text_is_arithmetic_or_a_clear_error(parts):
    try:
        rival = Rival.parse("".join(parts), COLUMNS)
    except InputError:
        return
    assert rival.predict(ROW, np.ones(len(rival.constants))).shape == (1,)


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"N": rng.uniform(2, 50, 60), "w": rng.uniform(200, 900, 60)})
    return X, 3000 * X["N"] ** 0.7 * np.exp(-0.004 * X["w"]) + rng.normal(0, 20, 60)


def test_constants_are_fitted_in_each_fold(table):
    compare = {"line": "c1 + c2 * N", "fixed": "6.25 * N", "law": "c1 * N**c2 * exp(c3 * w)"}
    model = GMDHRegressor(compare=compare, cv=KFold(3), effort=0.01, random_state=0).fit(*table)
    X, y = table
    line = cross_val_predict(LinearRegression(), X[["N"]], y, cv=KFold(3))
    np.testing.assert_allclose(model.held_out_.predictions["line"], line, rtol=1e-5)
    np.testing.assert_allclose(model.held_out_.predictions["fixed"], 6.25 * X["N"])
    assert model.held_out_.metrics.loc["law", "rmse"] < 25
    assert model.compared_["law"] == pytest.approx({"c1": 3000, "c2": 0.7, "c3": -0.004}, rel=0.02)


@pytest.mark.parametrize(
    ("compare", "cause"),
    [("log(N - 10)", r"has no value at N = \d"), ({"mean": "3"}, "another name")],
)
def test_a_formula_that_cannot_be_compared_is_refused_before_the_search(table, compare, cause):
    with pytest.raises(InputError, match=cause):
        GMDHRegressor(compare=compare, effort=1e9).fit(*table)
