"""Designs with categories, on the synthetic process Su = k[soil] * N + b[supplier] - 0.3 * w."""

import pickle
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pymoo.algorithms.moo.nsga2 import NSGA2, RankAndCrowding
from pymoo.algorithms.soo.nonconvex.de import DE
from pymoo.core.mixed import MixedVariableGA
from pymoo.optimize import minimize

from pymoo_gmdh import GMDHEDA, SurrogateProblem
from pymoo_gmdh.errors import InputError
from pymoo_gmdh.robust import Absolute
from tests.formula.sets import SOILS, built, model_set

DESIGNS = [
    {"soil": "clay", "supplier": 10, "N": 20.0, "w": 40.0, "PI": 20.0},
    {"soil": "silt", "supplier": 1, "N": 9.0, "w": 50.0, "PI": 30.0},
]
PRICES = {"clay": 3.0, "sand": 1.0, "silt": 2.0}


@pytest.fixture
def model():
    return model_set("line").networks[0]


@cache
def other():
    """It has other levels, in another order."""
    model = built("E", ["clay", "peat", "silt"])
    levels = model.columns.levels | {"soil": ("silt", "clay", "peat")}
    return replace(model, columns=replace(model.columns, levels=levels))


def strongest(model, soils):
    rows = pd.DataFrame([DESIGNS[0] | {"soil": soil} for soil in soils])
    return soils[model.predict(rows).argmax()]


@pytest.mark.parametrize(
    ("algorithm", "budget"), [(GMDHEDA, 40), (lambda: MixedVariableGA(20), 200)]
)
def test_the_best_levels_are_chosen(model, algorithm, budget):
    problem = SurrogateProblem(maximize=[model], fixed={"w": 45, "PI": 25}, bounds={"N": (10, 30)})
    result = minimize(problem, algorithm(), ("n_eval", budget), seed=0)
    (design,) = problem.table(result.X).itertuples()
    assert (design.soil, design.supplier) == (strongest(model, SOILS), 10)
    assert design.N > 28
    assert_allclose(design.Su, -result.F)


def test_a_function_sees_levels_and_is_traded_against_the_model(model):
    def cost(design):
        return design.soil.map(PRICES) * design.N + design.supplier.map({1: 0, 2: 5, 10: 9})

    problem = pickle.loads(pickle.dumps(SurrogateProblem(maximize=[model], minimize=["N"])))
    assert problem.vars["supplier"].options == [1, 2, 10]
    problem = SurrogateProblem(maximize=[model], minimize=[cost])
    result = minimize(
        problem, MixedVariableGA(20, survival=RankAndCrowding()), ("n_gen", 8), seed=0
    )
    table = problem.table(result.X)
    assert_allclose(result.F, np.column_stack([cost(table), -model.predict(table)]))
    assert_allclose([table.Su_lower, table.Su_upper], model.predict_interval(table))
    assert problem.table(table).equals(table)


def test_bounds_narrow_the_choices_and_fixed_categories_leave_real_variables(model):
    narrowed = SurrogateProblem(
        maximize=[model], bounds={"soil": ["silt", "clay"], "supplier": [2]}
    )
    assert narrowed.vars["soil"].options == ["clay", "silt"]
    assert "supplier" not in narrowed.variables
    for algorithm in DE(10), NSGA2(10):
        with pytest.raises(InputError, match=r"'soil' is a category: fix it .* MixedVariableGA"):
            minimize(narrowed, algorithm, ("n_gen", 1))
        problem = SurrogateProblem(maximize=[model], fixed={"soil": "sand", "supplier": 2.0})
        result = minimize(problem, algorithm, ("n_gen", 5), seed=0)
        table = problem.table(result.X)
        assert table[["soil", "supplier"]].values.tolist() == [["sand", 2]]
        assert_allclose(model.predict(table), -result.F)


def test_models_share_levels_by_name(model):
    problem, rows = SurrogateProblem(maximize=[model, other()]), pd.DataFrame(DESIGNS)
    assert problem.vars["soil"].options == ["clay", "silt"]
    assert_allclose(-problem.evaluate(DESIGNS)[0].T, [model.predict(rows), other().predict(rows)])
    loose = SurrogateProblem(maximize=[model, other()], fixed={"soil": "peat"}, max_distance=2)
    table = loose.table(DESIGNS)
    assert_allclose([table.Su, table.E], [model.predict(table), other().predict(table)])
    assert table.out_of_range.all()


def test_a_blank_is_no_choice_and_an_unused_category_is_held_at_its_commonest():
    gappy, network, _ = model_set("targets").networks
    assert SurrogateProblem(maximize=[gappy]).vars["soil"].options == ["clay", "silt"]
    problem = SurrogateProblem(maximize=[network])
    commonest = [1, 2, 10][int(network.region.medians[1])]
    assert problem.variables == ("soil", "N")
    assert problem.table(DESIGNS).supplier.tolist() == [commonest] * 2


def test_noise_leaves_categories_alone(model):
    every = SurrogateProblem(maximize=[model], noise="1%").table(DESIGNS)
    assert_allclose(every.Su_mean, every.Su, rtol=1e-3)
    table = SurrogateProblem(maximize=[model], noise={"N": Absolute(0.5)}).table(DESIGNS)
    slopes = model.predict(table.assign(N=table.N + 1)) - table.Su
    assert_allclose(table.Su_sd, 0.5 * slopes, rtol=0.02)


def test_a_pair_picks_a_target_or_a_classs_probability(tmp_path):
    targets, classes, rows = model_set("targets"), model_set("classes"), pd.DataFrame(DESIGNS)
    targets.save(path := tmp_path / "model.json")
    problem = SurrogateProblem(
        maximize=[(path, "k"), (path, "n1")], constraints=[((path, "k"), 9, None)]
    )
    assert (problem.objective_names, problem.n_ieq_constr) == (["k", "n1"], 3)
    assert_allclose(-problem.evaluate(DESIGNS)[0], targets.predict(rows)[:, :2])
    problem = SurrogateProblem(minimize=[(classes, name) for name in classes.classes])
    rows = rows.assign(soil="clay")
    assert (problem.objective_names[1], problem.n_ieq_constr) == ("p_10", 3)
    assert_allclose(problem.evaluate(rows.to_dict("records"))[0], classes.predict_proba(rows))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (lambda: {"fixed": {"soil": "Clay"}}, "no level 'Clay', but 'clay', 'sand', 'silt'"),
        (lambda: {"bounds": {"supplier": (1, 5)}}, "'supplier' has no level '5'"),
        (lambda: {"bounds": {"soil": "clay"}}, "needs a list of levels"),
        (lambda: {"bounds": {"soil": []}}, "needs a list of levels"),
        (lambda: {"minimize": ["soil"]}, "a category, not a quantity"),
        (lambda: {"noise": {"supplier": "5%"}}, "can have no noise"),
        (lambda: {"minimize": [other()], "fixed": {"soil": "peat"}}, "not measured at 'peat'"),
        (lambda: {"minimize": [built("E", ["peat", "marl"])]}, "no common level of 'soil'"),
        (lambda: {"minimize": [model_set("targets")]}, r"which target .*\(model, 'k'\)"),
        (lambda: {"minimize": [(model_set("targets"), "Su")]}, "no target 'Su', but k, n1"),
        (lambda: {"minimize": [model_set("two classes")]}, r"which class .* has yes, no"),
        (lambda: {"minimize": [(model_set("classes").networks[0], 10)]}, "give the classifier"),
        (lambda: {"minimize": [("N", "w")]}, "expected a model"),
    ],
)
def test_a_mistake_is_named(model, options, cause):
    with pytest.raises(InputError, match=cause):
        SurrogateProblem(maximize=[model], **options())


def test_a_design_with_an_unknown_level_is_refused(model):
    with pytest.raises(InputError, match="'soil' must be one of 'clay', 'sand', 'silt'"):
        SurrogateProblem(maximize=[model]).table(DESIGNS[0] | {"soil": "peat"})
