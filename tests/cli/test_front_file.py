"""Front files of each format open whole, and predict as they did when they were written.

The fixtures are fits to a synthetic table of y = 2.5 a^1.5 / √b. Beside each is what `predict`
wrote for each pick, in the release that made it: 0.1.0 for format 1.
"""

import io
import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from pymoo_gmdh import GMDHNetwork

FIXTURES = Path(__file__).with_name("fixtures")

pytestmark = pytest.mark.usefixtures("workspace")


def install(version):
    shutil.copy(FIXTURES / f"front-{version}.json", "front.json")
    shutil.copy(FIXTURES / "new-rows.csv", "new.csv")
    front = json.loads(Path("front.json").read_bytes())
    assert front["version"] == version
    return front


@pytest.mark.parametrize("version", [1, 2])
def test_every_model_predicts_as_it_did(run, version):
    front = install(version)
    saved = pd.read_csv(FIXTURES / f"front-{version}-predictions.csv", index_col="pick")
    assert {*map(str, range(len(front["models"]))), *"ABCD", "recommended"} <= set(saved.index)
    for pick, expected in saved.groupby("pick"):
        option = "" if pick == "recommended" else f"--pick {pick}"
        output = pd.read_csv(io.StringIO(run(f"predict front.json new.csv {option}").stdout))
        assert_frame_equal(output, expected.reset_index(drop=True), rtol=1e-9)


@pytest.mark.parametrize("version", [1, 2])
def test_a_picked_model_keeps_its_names_and_units(run, version):
    install(version)
    run("export front.json --pick D --format json --out picked.json")
    model = GMDHNetwork.load("picked.json")
    assert (model.columns.inputs, model.columns.target) == (("a", "b", "c"), "y")
    assert model.units == {"a": "m", "b": "s", "y": "kPa"}


def test_fit_writes_what_the_newest_fixture_holds(fitted):
    written = json.loads((fitted[0] / "front.json").read_bytes())
    assert (written["version"], written.keys()) == (2, install(2).keys())


def test_format_1_has_no_short_formula_and_says_so(refusal):
    install(1)
    assert "no short formula" in refusal("export front.json --pick short")
    assert "run fit again" in refusal("predict front.json new.csv --pick short")


@pytest.mark.parametrize(
    ("change", "advice"),
    [
        ({"version": 4}, "upgrade"),
        ({"version": 3}, "damaged"),
        ({"models": [{}] * 50}, "damaged"),
        ({"points": 3}, "damaged"),
        ({"points": {"A": 99}}, "damaged"),
        ({"recommended": -1}, "damaged"),
        ({"short": None}, "damaged"),
    ],
)
def test_damaged_or_newer_front_is_refused(refusal, change, advice):
    Path("front.json").write_text(json.dumps(install(2) | change))
    assert advice in refusal("export front.json --pick A")
