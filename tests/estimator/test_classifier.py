import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from pymoo_gmdh import GMDHClassifier
from pymoo_gmdh.errors import InputError
from pymoo_gmdh.estimator.held_out_classes import HeldOutClasses
from pymoo_gmdh.network.model import dumps, loads


def quick(**options):
    return GMDHClassifier(**{"effort": 0.15, "random_state": 0, **options})


def liquefaction(n_rows, seed=0, shift=0.0):
    """A synthetic table, its outcomes and their true probabilities."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({"N": rng.uniform(2, 40, n_rows), "CSR": rng.lognormal(-1.7, 0.8, n_rows)})
    X["soil"] = rng.choice(["sand", "silt"], n_rows)
    chance = expit(shift + 9 + 3 * np.log(X["CSR"]) - 0.25 * X["N"] + 2 * (X["soil"] == "sand"))
    return X, pd.Series(np.where(rng.random(n_rows) < chance, "yes", "no"), name="liq"), chance


X, y, _ = liquefaction(300)
NEW, _, CHANCE = liquefaction(1000, seed=1)


@pytest.fixture(scope="module")
def fitted():
    return quick(held_out=True).fit(X, y)


@parametrize_with_checks(
    [quick(effort=0.01, cv=3)],
    expected_failed_checks=lambda _: {
        "check_sample_weight_equivalence_on_dense_data": "repeated rows fall into other folds",
    },
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_the_formula_gives_the_true_log_odds(fitted):
    found = fitted.predict_proba(NEW)
    assert fitted.classes_.tolist() == ["no", "yes"]
    assert np.abs(found[:, 1] - CHANCE).mean() < 0.05
    assert expit(loads(dumps(fitted.network_)).predict(NEW)) == pytest.approx(found[:, 1])
    short = fitted.networks_[fitted.front_["short"].argmax()]
    assert (short.columns.target, short.is_short) == ("liq", True)
    assert np.abs(expit(short.predict(NEW)) - CHANCE).mean() < 0.08
    assert "log loss" in fitted.reason_


def test_the_held_out_figures_are_scikit_learns(fitted):
    held_out = fitted.held_out_
    measured = y.iloc[held_out.rows]
    for name in "recommended", "logistic":
        found, figures = held_out.probabilities[name], held_out.metrics.loc[name]
        assert figures["log_loss"] == pytest.approx(log_loss(measured, found))
        folds = [held_out.folds == k for k in range(5)]
        areas = [roc_auc_score(measured[rows], found[rows, 1]) for rows in folds]
        assert figures["auc"] == pytest.approx(np.mean(areas), abs=0.002)
        assert figures["accuracy"] == pytest.approx(np.trace(held_out.confusion(name)) / len(y))
    assert held_out.confusion().loc["yes"].sum() == np.sum(y == "yes")
    assert held_out.beats_the_shares
    assert held_out.metrics.loc["shares", "auc"] == 0.5


def test_a_table_of_categories_alone_keeps_its_equal_rows():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({name: rng.choice(list("abc"), 900) for name in ("deck", "age", "sex")})
    chance = expit(2 * (X["sex"] == "a") - 1.5 * (X["deck"] == "c"))
    model = quick().fit(X, rng.random(900) < chance)
    assert (model.validation_.kind, len(model.validation_.labels)) == ("independent", 900)
    assert np.abs(model.predict_proba(X)[:, 1] - chance).mean() < 0.04


def test_a_few_overconfident_rows_do_not_hide_a_useful_model():
    measured = np.arange(200) % 2
    right = np.select([np.arange(200) < 4, np.arange(200) < 40], [1e-6, 0.4], 0.8)
    yes = np.where(measured, right, 1 - right)
    found = dict.fromkeys(["shares", "logistic"], np.full((200, 2), 0.5))
    found["recommended"] = np.column_stack([1 - yes, yes])
    rows = np.arange(200)
    held_out = HeldOutClasses(rows, ("no", "yes"), measured, np.ones(200), found, rows, rows % 5)
    assert held_out.beats_the_shares
    found["logistic"], found["recommended"] = found["recommended"], found["shares"]
    assert held_out.verdict.endswith("shares, but logistic regression is.")


def test_pure_noise_gets_the_shares_and_a_plain_verdict():
    model = quick(held_out=True).fit(X[:100], y[100:200].to_numpy())
    assert model.predict_proba(NEW)[:, 1] == pytest.approx(np.mean(y[100:200] == "yes"), abs=0.02)
    assert model.held_out_.verdict.startswith("Nothing here predicts")


def test_classes_without_overlap_get_no_certainty_near_their_border():
    x = np.concatenate([np.linspace(1, 4, 15), np.linspace(6, 9, 15)])[:, None]
    found = quick().fit(x, x[:, 0] > 5).predict_proba([[1], [4.8], [5.2], [9]])[:, 1]
    assert 1e-5 < found[0] < 0.05
    assert 0.2 < found[1] < found[2] < 0.8
    assert 0.95 < found[3] < 1 - 1e-5


def test_a_rare_class_keeps_its_rate():
    X, y, _ = liquefaction(600, shift=-9)
    new, _, chance = liquefaction(5000, seed=1, shift=-9)
    model = quick().fit(X, y)
    assert np.mean(y == "yes") < 0.04
    assert model.predict_proba(X)[:, 1].mean() == pytest.approx(np.mean(y == "yes"), rel=0.15)
    assert np.corrcoef(model.predict_proba(new)[:, 1], chance)[0, 1] > 0.7


def test_several_classes_form_a_chain_that_takes_a_class_of_one_row():
    rng = np.random.default_rng(0)
    X = rng.uniform(-2, 2, (400, 2))
    chances = softmax(np.column_stack([3 * X[:, 0], -3 * X[:, 0], 1 + 2 * X[:, 1]]), axis=1)
    y = np.array([rng.choice(list("cab"), p=p) for p in chances[:-1]] + ["d"])
    model = quick().fit(X, y)
    found = model.predict_proba(X)
    assert len(model.estimators_) == 3
    assert found.sum(axis=1) == pytest.approx(1)
    assert np.abs(found[:, [2, 0, 1]] - chances).mean() < 0.05
    assert 0 < found[:, 3].min() <= found[:, 3].max() < 0.1
    assert not model.out_of_range(X).any()


def test_a_trend_holds_for_the_chance_and_noise_spares_the_classes():
    model = quick(monotonic_cst={"N": 1}, noise="5%").fit(X, y)
    rising = [
        network.predict(NEW.assign(N=NEW["N"] + 5)) - network.predict(NEW)
        for network in model.networks_
    ]
    assert np.min(rising) >= 0
    assert "the chance of 'yes' falls as 'N' goes" in model.contradictions_[0]
    assert model.tradeoff_.columns[0] == "log loss as measured"


@pytest.mark.parametrize(
    ("classes", "options", "message"),
    [
        (y.where(y.index != 7), {}, "'liq' has no class .* in row 7"),
        ([np.nan, *y[1:]], {}, "has no class .* in row 0"),
        ([0, *y[1:]], {}, "all text or all whole numbers"),
        (pd.cut(X["N"], 3), {}, "all text or all whole numbers"),
        (X["N"], {}, "'N' has continuous values .* GMDHRegressor"),
        (y.replace("no", "yes"), {}, "has 1 class"),
        (y.where(y.index != 7, "yes "), {}, "differ only in spaces"),
        (y.where(y.index > 50, "maybe"), {"monotonic_cst": {"N": 1}}, "needs two classes"),
        (y, {"noise": {"liq": "5%"}}, "can have no noise"),
    ],
)
def test_mistakes_are_named(classes, options, message):
    with pytest.raises(InputError, match=message):
        quick(**options).fit(X, classes)


@pytest.mark.parametrize("dtype", [object, "boolean", "category"])
def test_true_and_false_stay_so_whatever_holds_them(dtype):
    model = quick(effort=0.01, cv=3).fit(X[:40], (y[:40] == "yes").astype(dtype))
    assert model.predict(X).dtype == bool
