import json
import pickle
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pymoo_gmdh import GMDHNetwork
from pymoo_gmdh.errors import InputError
from pymoo_gmdh.formula.calibrating import calibrated
from pymoo_gmdh.formula.dataset import Dataset
from pymoo_gmdh.formula.region import Survey
from pymoo_gmdh.network.model import dumps, loads
from tests.formula.cases import case, rows_for
from tests.formula.samples import random_line, random_network, renamed
from tests.samples import curved, named, rmse

FIXTURES = Path(__file__).parent / "fixtures"
SEEDS = st.integers(0, 10**6)
OLD, NETWORK, LINE = FILES = "format-1", "format-2-network", "format-2-line"


def fixture(name):
    return json.loads((FIXTURES / f"{name}.json").read_text(encoding="utf-8"))


@pytest.fixture
def saved(tmp_path):
    GMDHNetwork.fit("abcd", *named(*curved())).save(tmp_path / "model.json")
    return tmp_path / "model.json"


def assert_results(model, expected):
    X = expected["X"]
    np.testing.assert_allclose(model.predict(X), expected["prediction"], rtol=1e-12)
    if expected["interval"]:
        np.testing.assert_allclose(model.predict_interval(X), expected["interval"], rtol=1e-12)
    assert model.out_of_range(X).tolist() == expected["out_of_range"]


@pytest.mark.parametrize(
    "copy", [lambda m: loads(dumps(m)), lambda m: pickle.loads(pickle.dumps(m))]
)
@given(
    model=SEEDS.map(random_line)
    | SEEDS.map(random_network)
    | st.sampled_from(["unbounded", "constant", "constant target", "mixed"]).map(case),
    names=st.lists(st.text(), min_size=5, max_size=5, unique=True),
)
def test_a_model_comes_back_whole(copy, model, names):
    X = rows_for(model)
    data = Dataset.of(X, model.predict(X) + np.linspace(1, 2, len(X)))
    model = replace(model, units={names[4]: "kPa"}, region=Survey(data).region(model.used_inputs))
    model = calibrated(renamed(model, names[:4], names[4]), data, model.predict(X))
    expected = model.predict_interval(X)
    loaded = copy(model)
    np.testing.assert_array_equal(loaded.predict_interval(X), expected)
    np.testing.assert_array_equal(loaded.out_of_range(X), model.out_of_range(X))
    assert (loaded.columns, loaded.units, loaded.layout) == (
        model.columns,
        model.units,
        model.layout,
    )
    assert (loaded.formula(), loaded.export("c")) == (model.formula(), model.export("c"))
    assert (loaded.n_coefficients, loaded.is_short) == (model.n_coefficients, model.is_short)


def test_a_file_of_format_1_still_opens():
    model = GMDHNetwork.load(FIXTURES / "format-1.json")
    assert_results(model, fixture("format-1-results"))
    assert (model.structure, model.units) == ("abeecddd", {"stress": "kPa", "Su": "kPa"})


@pytest.mark.parametrize("kind", ["raw", "grown", "plane", "logarithms", "one input"])
def test_each_kind_of_network_of_format_1_opens_whole_and_can_be_refined_and_saved(kind):
    expected = fixture("format-1-kinds")["cases"][kind]
    attributes = expected["attributes"] | {
        "input_names": tuple(expected["attributes"]["input_names"])
    }
    if kind == "one input":  # a parabola, which format 1 held as six coefficients
        attributes["n_coefficients"] = 3
    X, y = named(*curved())
    X, y = (np.exp(2 * X), np.exp(y / 2)) if kind == "logarithms" else (X, y)
    opened = loads(json.dumps(expected["file"]))
    for model in opened, loads(dumps(opened)):
        assert_results(model, expected)
        assert {name: getattr(model, name) for name in attributes} == attributes
        assert model.ranges.tolist() == expected["ranges"]
        refined = model.refine(X, y)
        assert (refined.layout, refined.units) == (model.layout, model.units)
        assert rmse(refined.predict(X), y) == pytest.approx(expected["refined_rmse"], rel=0.05)


@pytest.mark.parametrize("name", [NETWORK, LINE])
def test_a_file_of_format_2_opens_and_is_written_as_it_was(name):
    model, expected = GMDHNetwork.load(FIXTURES / f"{name}.json"), fixture("format-2-results")[name]
    assert_results(model, expected)
    assert model.structure == expected["structure"]
    assert json.loads(dumps(model)) == fixture(name)


def put(file, path, value):
    for key in path[:-1]:
        file = file[key]
    file[path[-1]] = value


@pytest.mark.parametrize(
    ("name", "path", "value", "cause"),
    [
        (OLD, ["neurons"], None, "damaged.*neurons"),
        (OLD, ["neurons", 0, "sources"], [0, 5], "neuron 1 reads"),
        (OLD, ["neurons", 0, "sources"], [0, -1], "damaged"),
        (OLD, ["neurons", 1, "coefficients"], [1.0] * 5, "needs 6 coefficients"),
        (OLD, ["neurons", 1, "floor"], 99, "above its ceiling"),
        (OLD, ["inputs", 0, "spread"], 0, "damaged.*spread"),
        (OLD, ["inputs", 0, "slope"], float("nan"), "damaged"),
        (OLD, ["inputs", 0, "origin"], 2, "origin"),
        (OLD, ["inputs", 0, "low"], 99, "ends below its start"),
        (NETWORK, ["neurons"], None, "needs one line"),
        (NETWORK, ["neurons", "links", 0], [0, 99], "neuron 1 reads"),
        (NETWORK, ["neurons", "origins"], [], "don't match its inputs"),
        (NETWORK, ["formula", "n1"], "n2 1 +", "'n2', which is no number or earlier value"),
        (NETWORK, ["formula", "y"], "x7", "'x7'"),
        (NETWORK, ["formula", "y"], "1e999", "'1e999'"),
        (NETWORK, ["formula", "y"], "1 +", "too few operands"),
        (NETWORK, ["formula", "y"], "1 2", "not one expression"),
        (NETWORK, ["formula", "y"], "2 x0 **", "exponent"),
        pytest.param(NETWORK, ["formula", "y"], "x0" + " neg" * 10**5, "too deep", id="deep"),
        (NETWORK, ["formula", "n9; exit()"], "1", "not the name of a step"),
        (NETWORK, ["formula"], {}, "last step"),
        (LINE, ["formula", "y"], "x0 x1 +", "two formulas differ"),
        (LINE, ["guarded"], None, "needs one line, a domain and guards"),
        (LINE, ["inputs", 0, "domain"], [2, 3], "exceeds its domain"),
        (LINE, ["inputs", 0, "range"], [3, 2], "ends below its start"),
        (LINE, ["intervals", "curves", 0, "knots", 0], 1e9, "knots are out of order"),
        (LINE, ["intervals", "curves", 0, "sizes", 0], 0, "no sound"),
        (LINE, ["intervals", "curves", 0, "column"], 5, "unknown column"),
        (LINE, ["region", "axes", 0, "column"], 5, "doesn't match its columns"),
        (LINE, ["region", "axes", 0, "origin"], 1e9, "no length"),
        (LINE, ["region", "medians", 0], 1e9, "outside its range"),
        (LINE, ["region", "ellipsoids", 0, 1], [1], "doesn't match its axes"),
        (LINE, ["region", "ellipsoids"], [], "doesn't match its axes"),
        *[(name, ["version"], 3, "version 3, newer") for name in FILES],
        *[(name, ["format"], "other", "its format is 'other'") for name in FILES],
        *[(name, ["inputs", -1, "column"], 9, "don't match its columns") for name in FILES],
        *[(name, ["intervals", "scores", -2], 0.01, "out of order") for name in FILES],
    ],
)
def test_a_damaged_or_newer_file_is_refused_with_the_cause(saved, name, path, value, cause):
    put(file := fixture(name), path, value)
    saved.write_text(json.dumps(file))
    with pytest.raises(InputError, match=f"model.json: .*{cause}"):
        GMDHNetwork.load(saved)


def paths_in(node, path=()):
    children = (
        node.items() if type(node) is dict else enumerate(node[:3]) if type(node) is list else ()
    )
    for key, child in children:
        yield (*path, key)
        yield from paths_in(child, (*path, key))


@settings(max_examples=400)
@given(
    place=st.sampled_from([(name, path) for name in FILES for path in paths_in(fixture(name))]),
    value=st.sampled_from([None, -1, 0, 1, 7, 10**30, -1e308, 0.5, "", "x0", "y", [], {}, True]),
)
def test_any_one_changed_value_is_refused_or_gives_a_model_that_runs(place, value):
    put(file := fixture(place[0]), place[1], value)
    with suppress(InputError):
        model = loads(json.dumps(file))
        code = model.assessed.tape.code
        assert (code[:, 1:4] >= 0).all()
        assert (code[:, 1:4] <= np.arange(len(code))[:, None]).all()
        assert model.predict(np.ones((2, len(model.columns.inputs)))).shape == (2,)
        assert model.structure in repr(model)
        assert loads(dumps(model)).export("c") == model.export("c")


@pytest.mark.parametrize("content", [b"", b'{"format": "pymoo-g', b"\x80\x04pickle", b"[1]"])
def test_other_content_is_not_a_model(saved, content):
    saved.write_bytes(content)
    with pytest.raises(ValueError, match="cannot open the model"):
        GMDHNetwork.load(saved)


def test_a_failed_save_leaves_the_old_file(saved, monkeypatch):
    def full_disk(_):
        raise OSError("no space left")

    before = saved.read_bytes()
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(OSError, match="no space"):
        GMDHNetwork.fit("ab", *curved()).save(saved)
    assert [path.read_bytes() for path in saved.parent.iterdir()] == [before]


def test_saving_through_a_link_keeps_the_link_and_the_permissions(saved):
    link = saved.with_name("link.json")
    link.symlink_to(saved)
    saved.chmod(0o600)
    GMDHNetwork.fit("ab", *curved()).save(link)
    assert (GMDHNetwork.load(saved).structure, saved.stat().st_mode & 0o777) == ("ab", 0o600)
