import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize_scalar
from sklearn.linear_model import LogisticRegression

from pymoo_gmdh.errors import InputError
from pymoo_gmdh.formula import postfix
from pymoo_gmdh.formula.columns import Columns, codes_of, levels_in
from pymoo_gmdh.formula.dataset import Dataset
from pymoo_gmdh.formula.expression import Parameter, apply
from pymoo_gmdh.formula.fitting import Fit
from pymoo_gmdh.formula.formula import Formula
from pymoo_gmdh.formula.gaps import filled, learn_fills
from pymoo_gmdh.formula.tables import folded, lookup, shrunk
from pymoo_gmdh.short.finishing import printed
from pymoo_gmdh.short.forms import (
    Factor,
    Group,
    Levels,
    Term,
    count_entries,
    count_symbols,
    formula_of,
    with_numbers,
)
from pymoo_gmdh.short.tidying import tidy

SEEDS = st.integers(0, 2**31)


def test_a_table_gives_each_levels_value_its_slope_and_its_bounds():
    formula = Formula({"y": apply("*", lookup(0, map(Parameter, [2, 3, 5]), 7.0), "x1")}, [0, 1])
    inputs = np.array([[2, 0, 1, -1, 3, np.nan], [1, 10, 100, 1, 1, 1]])
    assert formula(inputs).tolist() == [5, 20, 300, 7, 7, 7]
    jacobian, _ = Fit.at(formula).linearise(np.vstack([inputs, np.zeros(6), np.ones(6)]))
    assert jacobian.tolist() == [[0, 10, 0, 0, 0, 0], [0, 0, 100, 0, 0, 0], [1, 0, 0, 0, 0, 0]]
    assert formula.bounds(np.array([[0.0, 1], [2, 2]])).ravel().tolist() == [2, 14]
    assert formula.n_symbols == 5
    assert postfix.read(postfix.write(formula), [0, 1]).steps == formula.steps


def test_a_saved_table_holds_only_numbers():
    with pytest.raises(InputError, match="something else than numbers"):
        postfix.read({"y": "x0 1 x0 lookup1"}, [0])


def test_cells_are_matched_as_people_mean_them():
    levels = levels_in([10, 2.0, " a", "a", None, np.nan, "A"])
    assert levels == ("", "2", "10", "A", "a")
    assert codes_of(["10", np.int8(2), "a ", None, "b"], levels).tolist() == [2, 1, 4, 0, -1]


@pytest.mark.parametrize("spread", [0.5, 3.0])
def test_shrinkage_is_that_of_a_mixed_model(spread):
    """The reference maximises the restricted likelihood of a random intercept."""
    rng = np.random.default_rng(0)
    codes = np.repeat(np.arange(12), np.arange(1, 13))
    y = 5 + rng.normal(0, spread, 12)[codes] + rng.standard_normal(len(codes))
    ones, indicators = np.ones(len(y)), np.eye(12)[codes]

    def solved(log_ratio):
        inverse = np.linalg.inv(np.eye(len(y)) + np.exp(log_ratio) * indicators @ indicators.T)
        errors = y - ones @ inverse @ y / inverse.sum()
        cost = (len(y) - 1) * np.log(errors @ inverse @ errors) + np.log(inverse.sum())
        return cost - np.linalg.slogdet(inverse)[1], np.exp(
            log_ratio
        ) * indicators.T @ inverse @ errors

    effects = solved(minimize_scalar(lambda x: solved(x)[0], bounds=(-8, 8)).x)[1]
    table = lookup(0, [Parameter(0) for _ in range(12)])
    rows, fit = (
        np.array([codes, y, ones]),
        Fit.at(Formula({"y": apply("+", Parameter(0), table)}, [0])),
    )
    fit = shrunk(fit.on(rows), len(y)).improved(rows, 20, 1e-12)
    assert fit.values[1:] == pytest.approx(effects, abs=0.05)


def test_a_logistic_fit_is_scikit_learns():
    rng = np.random.default_rng(0)
    x, weights = rng.normal(size=200), rng.uniform(0.5, 2, 200)
    y = 1.0 * (rng.logistic(size=200) < 1 + 2 * x)
    formula = Formula({"y": apply("+", Parameter(0), apply("*", Parameter(0), "x0"))}, [0])
    rows = np.array([x, y, np.sqrt(weights)])
    fit = Fit.at(formula, logistic=True).on(rows).improved(rows, 50, 1e-14)

    def reference(kept):
        model = LogisticRegression(tol=1e-10).fit(x[kept, None], y[kept], 1e12 * weights[kept])
        return model.decision_function(x[:, None])

    odds = reference(slice(None))
    assert formula(x[None], fit.values) == pytest.approx(odds, abs=1e-5)
    assert fit.squares == pytest.approx(2 * weights @ (np.logaddexp(0, odds) - y * odds))
    moved = reference(slice(5, None)) - odds
    assert fit.shifts(rows, [np.arange(5)])[0] == pytest.approx(moved, abs=0.05 * abs(moved).max())


def random_sum(rng, depth=1):
    """Over the number x0 and the categories x1 and x2."""

    def term():
        shares = rng.uniform(-0.3, 0.3, (3, 3))
        factors = [
            Factor(Levels(j, tuple(map(Parameter, shares[j]))))
            for j in (1, 2)
            if rng.random() < 0.4
        ]
        factors += [Factor(0, float(rng.choice([1, -1, 2])))] * int(rng.integers(2))
        if depth and rng.random() < 0.5:
            group = Group(str(rng.choice(["", "", "exp"])), random_sum(rng, depth - 1))
            factors.append(Factor(group, float(rng.choice([1, 1, 0.5, -1]))))
        return Term(Parameter(rng.uniform(0.2, 1)), tuple(factors))

    return tuple(term() for _ in range(rng.integers(1, 4)))


@given(SEEDS, st.booleans())
def test_tidying_refitting_and_folding_keep_a_sum_with_tables(seed, for_print):
    rng = np.random.default_rng(seed)
    terms, X = random_sum(rng), np.vstack([rng.uniform(1, 2, 30), rng.integers(3, size=(2, 30))])

    def values(formula, parameters=None):
        return formula(X[list(formula.inputs)], parameters)

    expected, formula = values(formula_of(terms)), formula_of(tidied := tidy(terms, for_print))
    assert values(formula) == pytest.approx(expected)
    assert values(folded(formula)) == pytest.approx(expected)
    new = np.array(formula.tape.parameters) * rng.uniform(0.9, 1.1, len(formula.tape.free))
    refitted = with_numbers(tidied, formula.tape.by_identity(map(Parameter, new)))
    assert values(formula_of(refitted)) == pytest.approx(values(formula, new))
    if for_print:
        assert abs(count_symbols(tidied) + count_entries(tidied) - folded(formula).n_symbols) <= 1


def gappy(trends=None):
    rng = np.random.default_rng(0)
    X = rng.uniform(0, 10, (200, 3))
    X[:, 1] = 3 + 2 * X[:, 0] + rng.normal(0, 0.1, 200)
    holes = X.copy()
    holes[:20, 1] = holes[15:25, 0] = np.nan
    columns = Columns(("a", "b", "c"), trends=trends or {})
    return X, Dataset.of(holes, X[:, 2], columns=columns, gaps=True)


def test_a_gap_is_filled_from_the_inputs_that_predict_it_or_else_by_the_mean():
    X, data = gappy()
    fills = learn_fills(data)
    whole = filled(data.X, fills)
    assert [fill.sources for fill in fills.values()] == [(1,), (0,), ()]
    assert whole[:15, 1] == pytest.approx(X[:15, 1], abs=0.4)
    assert whole[15:20, 1] == pytest.approx(np.nanmean(data.X[:, 1]), abs=0.06)
    assert np.array_equal(whole[25:], X[25:])


def test_an_input_with_a_trend_fills_no_other():
    assert learn_fills(gappy({"a": 1})[1])[1].sources == ()


def test_a_table_that_changes_nothing_is_not_printed():
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.integers(2, size=(40, 2)), rng.random(40)])
    y = 3 + 3 * X[:, 0] + X[:, 2] + rng.normal(0, 0.1, 40)
    columns = Columns(("a", "b", "x"), levels=dict.fromkeys("ab", ("p", "q")))
    tables = (Levels(j, (Parameter(0), Parameter(share))) for j, share in enumerate([1, 1e-5]))
    terms = Term(Parameter(3), tuple(map(Factor, tables))), Term(Parameter(1), (Factor(2),))
    assert printed(terms, Dataset(X, y, np.ones(40), columns)).input_names == ("a", "x")
