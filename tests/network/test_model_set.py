import json

import pytest
from numpy.testing import assert_array_equal

from pymoo_gmdh import GMDHNetwork, NetworkSet
from pymoo_gmdh.errors import InputError
from tests.formula.sets import model_set, new_rows


@pytest.mark.parametrize("name", ["targets", "classes", "line"])
def test_a_saved_set_holds_each_model_as_its_own_file_would(name, tmp_path):
    models, path = model_set(name), tmp_path / "model.json"
    models.save(path)
    opened, saved = NetworkSet.load(path), json.loads(path.read_bytes())
    assert_array_equal(opened.predict(new_rows(models)), models.predict(new_rows(models)))
    assert opened.export("python") == models.export("python")
    for network, entry in zip(models.networks, saved.get("models", [saved]), strict=True):
        network.save(path)
        assert json.loads(path.read_bytes()) == entry


def test_one_models_loader_points_to_the_sets(tmp_path):
    model_set("targets").save(tmp_path / "model.json")
    with pytest.raises(InputError, match=r"several formulas.*NetworkSet\.load"):
        GMDHNetwork.load(tmp_path / "model.json")


@pytest.mark.parametrize(
    ("name", "damage", "cause"),
    [
        ("targets", lambda file: file.update(version=2), "newer than this release"),
        ("targets", lambda file: file.update(extra=1), "damaged"),
        ("targets", lambda file: file["models"].clear(), "at least one model"),
        ("targets", lambda file: file["models"].append(3), "damaged"),
        ("targets", lambda file: file["models"][2]["formula"].update(y="x9"), "damaged"),
        ("targets", lambda file: file["models"].append(file["models"][0]), "different targets"),
        ("targets", lambda file: file["models"][1]["columns"].update(named=False), "same input"),
        ("classes", lambda file: file["models"].pop(), "one classifier's"),
        ("classes", lambda file: file["models"].reverse(), "in their order"),
    ],
)
def test_a_damaged_set_is_refused(name, damage, cause, tmp_path):
    model_set(name).save(path := tmp_path / "model.json")
    damage(file := json.loads(path.read_bytes()))
    path.write_text(json.dumps(file))
    with pytest.raises(InputError, match=f"cannot open the model .*{cause}"):
        NetworkSet.load(path)


def test_numeric_targets_have_no_probabilities():
    with pytest.raises(InputError, match="not classes"):
        model_set("targets").predict_proba(new_rows(model_set("targets")))
