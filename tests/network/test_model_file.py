import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pymoo_gmdh import GMDHNetwork
from pymoo_gmdh.network import model_file, structure
from pymoo_gmdh.network.dataset import Dataset
from pymoo_gmdh.network.intervals import Calibration
from pymoo_gmdh.network.model import fit_tree
from tests.samples import curved, named

FIXTURES = Path(__file__).parent / "fixtures"


@pytest.fixture
def saved(tmp_path):
    GMDHNetwork.fit("abcd", *named(*curved())).save(tmp_path / "model.json")
    return tmp_path / "model.json"


@given(
    genome=st.lists(st.integers(0, 4), min_size=8, max_size=8),
    names=st.lists(st.text(), min_size=5, max_size=5, unique=True),
    neuron=st.sampled_from(["linear", "bilinear", "quadratic"]),
    bounded=st.booleans(),
    origin=st.sampled_from([np.nan, -1.0]),
)
def test_a_model_comes_back_whole(genome, names, neuron, bounded, origin):
    X, y = named(*curved())
    X.columns = names
    tree = structure.from_genome(genome)
    model = fit_tree(tree, Dataset.of(X, y), neuron, bounded, np.full(6, origin))
    model = replace(
        model, units={"out": "kPa"}, calibration=Calibration.of(model.predict(X), y.values)
    )
    loaded = model_file.loads(model_file.dumps(model))
    np.testing.assert_array_equal(loaded.predict_interval(1.2 * X), model.predict_interval(1.2 * X))
    assert (loaded.columns, loaded.units, loaded.kinds) == (model.columns, model.units, model.kinds)
    assert (loaded.structure, loaded.bounded) == (model.structure, bounded)


def test_a_file_of_format_1_still_opens():
    model = GMDHNetwork.load(FIXTURES / "format-1.json")
    expected = json.loads((FIXTURES / "format-1-results.json").read_text())
    np.testing.assert_allclose(model.predict(expected["X"]), expected["prediction"], rtol=1e-12)
    np.testing.assert_allclose(model.predict_interval(expected["X"]), expected["interval"])
    assert model.out_of_range(expected["X"]).tolist() == expected["out_of_range"]
    assert (model.structure, model.units) == ("abeecddd", {"stress": "kPa", "Su": "kPa"})


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda file: file.update(version=2, neurons="new"), "version 2, newer"),
        (lambda file: file.update(format="other"), "its format is 'other'"),
        (lambda file: file.pop("neurons"), "damaged.*neurons"),
        (lambda file: file["neurons"][0].update(sources=[0, 4]), "neuron 1 reads"),
        (lambda file: file["neurons"][0].update(sources=[0, -1]), "damaged"),
        (lambda file: file["neurons"][1]["coefficients"].pop(), "needs 6 coefficients"),
        (lambda file: file["neurons"][1].update(floor=99), "above its ceiling"),
        (lambda file: file["inputs"][0].update(spread=0), "damaged.*spread"),
        (lambda file: file["inputs"][0].update(slope=float("nan")), "damaged"),
        (lambda file: file["inputs"][0].update(origin=2), "origin"),
        (lambda file: file["inputs"][3].update(column=9), "don't match its columns"),
    ],
)
def test_a_damaged_or_newer_file_is_refused_with_the_cause(saved, damage, cause):
    file = json.loads(saved.read_text())
    damage(file)
    saved.write_text(json.dumps(file))
    with pytest.raises(ValueError, match=f"model.json: .*{cause}"):
        GMDHNetwork.load(saved)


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
