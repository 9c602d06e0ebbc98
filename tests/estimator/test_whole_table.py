import json

import numpy as np
import pandas as pd
import polars as pl
import pytest

from pymoo_gmdh import GMDHNetwork, GMDHRegressor
from pymoo_gmdh.errors import InputError
from pymoo_gmdh.estimator.intake import Intake
from pymoo_gmdh.formula.tables import parts_of, tables_in
from pymoo_gmdh.network.model import dumps, loads
from pymoo_gmdh.robust.uncertainty import Uncertainty
from tests.samples import SLOPES, rmse, soils

X, y = soils()
NEW, TRUTH = soils(1000, seed=1, scatter=0)


def quick(**options):
    defaults = {"effort": 0.25, "random_state": 0, "categorical_features": ["supplier"]}
    return GMDHRegressor(**defaults | options)


def with_gaps(X, seed=0):
    return X.assign(N=X["N"].mask(np.random.default_rng(seed).random(len(X)) < 0.2))


@pytest.fixture(scope="module")
def fitted():
    return quick().fit(X, y)


@pytest.fixture(scope="module")
def gappy():
    return quick(intervals=True).fit(with_gaps(X), y)


def test_a_category_scales_and_another_shifts(fitted):
    network = fitted.network_
    assert network.is_short
    assert network.input_names == ("soil", "supplier", "N")
    assert rmse(fitted.predict(NEW), TRUTH) < 0.5
    tables = {parts_of(t)[0]: parts_of(t)[2] for t in tables_in(network.printed.steps["y"])}
    assert tables[0] == pytest.approx(list(SLOPES.values()), rel=0.02)


def test_an_unseen_level_is_predicted_at_the_average_and_flagged(fitted):
    row = pd.DataFrame(
        {"soil": [*SLOPES, "peat", None], "supplier": 1, "N": 15, "w": 45, "depth": 9}
    )
    *known, unseen, blank = fitted.predict(row)
    shares = X["soil"].value_counts(normalize=True)[list(SLOPES)]
    assert unseen == blank == pytest.approx(shares @ known, rel=0.03)
    assert fitted.out_of_range(row).tolist() == [False] * 3 + [True] * 2


def test_a_rare_level_is_shrunk_toward_the_rest():
    rng = np.random.default_rng(0)
    kind = np.repeat(list("abcdefg"), [60] * 6 + [1])
    effects = dict(zip("abcdefg", [-1, -0.6, -0.2, 0.2, 0.6, 1, 0], strict=True))
    y = pd.Series(kind).map(effects).to_numpy() + rng.standard_normal(len(kind))
    y[-1] = 3
    model = quick(categorical_features=None, independent_rows=True).fit(
        pd.DataFrame({"kind": kind}), y
    )
    first, rare = model.predict(pd.DataFrame({"kind": ["a", "g"]}))
    assert first == pytest.approx(y[:60].mean(), abs=0.1)
    assert 0.3 < rare < 1.5


def test_every_kind_of_table_gives_the_same_model(fitted):
    typed = X.astype({"soil": "category", "supplier": "category"})
    for table, marked in (typed, None), (pl.DataFrame(X.to_dict("list")), [1]), (X.to_numpy(), [1]):
        model = quick(categorical_features=marked).fit(table, y)
        assert np.array_equal(model.predict(table), fitted.predict(X))


def test_rows_that_are_equal_by_chance_are_neither_groups_nor_copies():
    X, y = soils(600)
    model = quick(effort=0.05).fit(X[["soil", "supplier", "N"]].round(), (y / 80).round())
    assert (model.validation_.kind, len(model.validation_.labels)) == ("independent", 600)


def test_each_column_is_given_a_role():
    rows = np.arange(120)
    table = pd.DataFrame({"x": rows * 0.5, "soil": np.array(list("abc"))[rows % 3]})
    table = table.assign(site=rows // 20, core=[f"c{k // 4}" for k in rows], tag=rows.astype(str))
    table["tag"] += "t"
    roles = {"x": "number", "soil": "category", "site": "groups", "core": "label"}
    assert Intake.of(table, rows, None, "groups").roles == roles | {"tag": "identifier"}
    gappy = table.assign(site=table["site"].mask(rows == 7))
    assert Intake.of(gappy, rows, None, "groups").roles["site"] == "groups"
    roles = Intake.of(table, rows, None, "category").roles
    assert (roles["site"], roles["core"]) == ("number", "category")
    assert Intake.of(table, rows, ["site"], "groups").roles["core"] == "groups"


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (X.assign(N=["oops", *X["N"][1:]]), {}, "'N' must hold numbers only"),
        (X, {"categorical_features": ["suplier"]}, "'suplier', which is not a column"),
        (X, {"categorical_features": ["N"]}, "'N' has 150 levels; a category may have 100"),
        (X, {"noise": {"soil": "5%"}}, "'soil' holds levels"),
        (X, {"monotonic_cst": {"soil": 1}}, "'soil' is no numeric input"),
        (X, {"monotonic_cst": {"N": 2}}, "must be 1, 0 or -1"),
        (X, {"monotonic_cst": [1, 0]}, "5 entries"),
        (X, {"target_range": (5, 1)}, "target_range must be"),
        (X, {"compare": "c1 * soil"}, "'soil' is a category"),
    ],
)
def test_mistakes_are_named(table, options, message):
    with pytest.raises(InputError, match=message):
        quick(**options).fit(table, y)


def test_rows_with_gaps_are_used_filled_and_flagged(gappy):
    new = with_gaps(NEW, seed=1)
    is_gap, errors = new["N"].isna().to_numpy(), gappy.predict(new) - TRUTH
    assert len(gappy.held_out_.rows) == len(X)
    assert rmse(errors[~is_gap], 0) < 1
    assert rmse(errors[is_gap], 0) < 10  # the mean of N would give 35
    assert gappy.out_of_range(new)[is_gap].all()


@pytest.mark.parametrize("blanked", [[], ["N"], ["N", "w"], ["soil"], ["supplier"]])
def test_intervals_hold_whatever_is_missing(gappy, blanked):
    new, measured = soils(1000, seed=2)
    lower, upper = gappy.predict_interval(new.assign(**dict.fromkeys(blanked, np.nan)))
    assert 0.8 <= np.mean((lower <= measured) & (measured <= upper)) <= 0.995


@pytest.mark.parametrize("n_gaps", [3, 40])
def test_rows_with_gaps_neither_blur_the_formula_nor_pass_for_gross_errors(n_gaps):
    table = X.drop(columns="w").assign(N=X["N"].mask(X.index < n_gaps))
    mistyped = y.mask(y.index == 1, 1e4)
    model = quick().fit(table, mistyped)
    assert rmse(model.predict(NEW.drop(columns="w")), TRUTH) < 0.6
    assert model.outliers_["row"].tolist() == [1]


def test_a_model_that_saw_no_gap_takes_one(fitted):
    row = X[:1].assign(N=np.nan)
    assert fitted.predict(row) == pytest.approx(fitted.predict(row.fillna(X["N"].mean())), rel=0.01)
    assert fitted.out_of_range(row).all()


def test_a_column_without_any_value_does_no_harm():
    assert rmse(quick().fit(X.assign(depth=np.nan), y).predict(NEW), TRUTH) < 0.5


def test_every_model_is_saved_whole_and_can_be_refined(gappy):
    new = with_gaps(NEW).assign(supplier=NEW["supplier"].replace(3, 9))
    for network in gappy.networks_:
        opened = loads(dumps(network))
        assert np.array_equal(opened.predict_interval(new), network.predict_interval(new))
        assert np.array_equal(opened.out_of_range(new), network.out_of_range(new))
    for network in gappy.network_, gappy.networks_[-1]:
        assert rmse(loads(dumps(network.refine(NEW, 2 * TRUTH))).predict(NEW), 2 * TRUTH) < 8


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda file: file["columns"]["levels"]["soil"].pop(), "doesn't match its category"),
        (lambda file: file["columns"]["levels"].update(N=["a"]), "reads a category as a number"),
        (lambda file: file["fills"].clear(), "rules for gaps don't match"),
        (lambda file: file["fills"]["2"].update(sources=[7]), "rule for gaps is unsound"),
    ],
)
def test_a_damaged_encoding_is_refused(gappy, damage, message):
    damage(file := json.loads(dumps(gappy.network_)))
    with pytest.raises(InputError, match=message):
        loads(json.dumps(file))


def test_a_plain_network_still_refuses_a_gap():
    network = GMDHNetwork.fit("ab", X[["N", "w"]], y)
    with pytest.raises(InputError, match="'N' has NaN"):
        network.predict(with_gaps(X))


def test_several_targets_get_a_formula_each_and_none_is_an_input():
    table = X.assign(Su=y, E=100 - 2 * X["depth"])
    shape = {"target_range": {"E": (None, 90)}, "noise": {"E": "1%", "N": "1%"}}
    model = quick(**shape).fit(table, table[["Su", "E"]])
    assert [own.network_.columns.target for own in model.estimators_] == ["Su", "E"]
    assert [own.network_.columns.inputs for own in model.estimators_] == [tuple(X)] * 2
    assert model.column_roles_["E"] == "target"
    Su, E = model.select("short").predict(NEW).T
    assert rmse(Su, TRUTH) < 1
    assert pytest.approx(np.minimum(100 - 2 * NEW["depth"], 90)) == E
    assert model.out_of_range(table).shape == (len(table),)
    assert not hasattr(model.set_params(**dict.fromkeys(shape)).fit(X, y), "estimators_")


def test_one_category_alone_gives_its_means():
    means = X["soil"].map(y.groupby(X["soil"]).mean())
    model = quick(effort=0.05, categorical_features=None).fit(X[["soil"]], y)
    assert model.predict(X[["soil"]]) == pytest.approx(means, rel=0.15)


@pytest.mark.parametrize("blank", [None, pd.NA, "", " "])
def test_any_blank_is_a_gap_in_any_kind_of_table(fitted, blank):
    table = X[:3].assign(N=np.array([blank, 5, 6], object))
    expected = fitted.predict(table.assign(N=[np.nan, 5, 6]))
    for given in table, table.to_numpy(), table.to_numpy().tolist():
        assert np.array_equal(fitted.network_.predict(given), expected)
        assert list(Intake.of(given, y, None, "groups").roles.values())[2] == "number"


def test_a_level_that_no_fitted_row_has_is_unseen():
    table = X[:60].assign(soil=["peat", "marl", *X["soil"][2:60]])
    mistyped, weights = y[:60].mask(table.index == 0, 1e4), table.index != 1
    model = quick(effort=0.02, cv=3, max_neurons=1, intervals=True, monotonic_cst={"N": 1})
    model.fit(table, mistyped, sample_weight=weights)
    assert model.outliers_["row"].tolist() == [0]
    assert rmse(model.predict(NEW), TRUTH) < 3
    assert model.contradictions_ == []
    assert model.out_of_range(table).tolist() == [True] * 2 + [False] * 58
    for network in map(loads, map(dumps, model.networks_)):
        limits = network.predict_interval(table[:2].assign(soil="rock"))
        assert np.array_equal(network.predict_interval(table[:2]), limits)


@pytest.mark.parametrize(
    "noise",
    [
        [None, "1%", None, None, None, "10%", None, None],
        Uncertainty({5: "10%", "E": "1%"}, correlation={(0, "E"): 0.5}),
        Uncertainty({"N": "10%"}, correlation=np.eye(8)),
    ],
)
def test_positions_count_the_columns_that_are_left_out(noise):
    table = pd.DataFrame({"Su": y, "E": X["w"] / 2, "tag": [f"t{k}" for k in X.index]}).join(X)
    places = {"categorical_features": [4], "monotonic_cst": {5: 1}, "noise": noise}
    model = quick(effort=0.02, max_symbols=12, **places).fit(table, table[["Su", "E"]])
    first = model.estimators_[0]
    columns = first.network_.columns
    assert (list(columns.levels), columns.trends) == (["soil", "supplier"], {"N": 1})
    assert np.array_equal(
        model.predict_spread(table)[:, 0], first.predict_spread(table, {"N": 0.1})
    )


def test_trends_in_a_series_are_matched_by_name():
    intake = Intake.of(X, y, None, "groups").with_shape(pd.Series({"w": -1, "N": 1}), None)
    assert intake.columns.trends == {"w": -1, "N": 1}


@pytest.mark.parametrize(
    ("targets", "message"),
    [
        (pd.DataFrame({"Su": y, "E": y.mask(y.index == 4)}), "'E' has NaN in row 4 .* no gaps"),
        (pd.DataFrame({"Su": y, "E": X["soil"]}), "'E' must hold numbers .* GMDHClassifier"),
        (list(X["soil"]), "'y' must hold numbers .* GMDHClassifier"),
    ],
)
def test_every_target_is_checked_before_any_search(targets, message):
    with pytest.raises(InputError, match=message):
        quick().fit(X, targets, monitor=lambda _: pytest.fail("a search began"))


@pytest.mark.parametrize("others", [[], ["land", "fuel"], ["mass", "length", "x"]])
def test_a_categorys_levels_are_not_held_out_as_groups(others):
    rng = np.random.default_rng(0)
    k, (effect, mass, length) = rng.integers(18, size=360), rng.normal(size=(3, 18))
    table = pd.DataFrame({"make": k, "land": k // 4, "fuel": k % 3}, dtype="category")
    table = table.assign(mass=mass[k], length=length[k], x=rng.normal(size=360))[["make", *others]]
    model = quick(effort=0.02, categorical_features=None)
    model.fit(table, effect[k] + rng.normal(0, 0.3, 360))
    assert model.validation_.kind == "independent"
    assert rmse(model.predict(table), effect[k]) < 0.15
