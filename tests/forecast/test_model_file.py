"""The fixtures are forecasters of synthetic series, and what they forecast when saved."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from pymoo_gmdh import GMDHForecaster, GMDHNetwork
from pymoo_gmdh.errors import InputError

FIXTURES = Path(__file__).parent / "fixtures"
PRICES = pd.DataFrame({"price": [2.0, 2.5, 3.0, 2.5, 2.0]})


@pytest.mark.parametrize("name", ["smoothing", "inputs", "products"])
def test_format_1_forecasts_as_it_did_and_is_saved_whole(name, tmp_path):
    forecaster = GMDHForecaster.load(FIXTURES / f"format-1-{name}.json")
    expected = pd.read_csv(FIXTURES / "format-1-forecasts.csv", index_col=0).loc[name]
    forecast = forecaster.forecast(5, PRICES if forecaster.input_names_ else None)
    assert list(forecast.index.astype(str)) == list(expected.pop("time"))
    np.testing.assert_allclose(forecast, expected, rtol=1e-9)
    forecaster.save(tmp_path / "again.json")
    assert (tmp_path / "again.json").read_text() == (FIXTURES / f"format-1-{name}.json").read_text()


def test_a_saved_forecaster_is_the_same(tmp_path):
    y = 9 + np.random.default_rng(0).normal(size=40).cumsum()
    forecaster = GMDHForecaster(4).fit([*y, np.nan])
    forecaster.save(tmp_path / "model.json")
    opened = GMDHForecaster.load(tmp_path / "model.json")
    assert opened.formula() == forecaster.formula()
    pd.testing.assert_frame_equal(opened.forecast(), forecaster.forecast(), check_exact=True)
    with pytest.raises(InputError, match="its format is 'pymoo-gmdh forecaster'"):
        GMDHNetwork.load(tmp_path / "model.json")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "upgrade pymoo-gmdh"),
        ({"format": "pymoo-gmdh model"}, "its format is"),
        ({"extra": 1}, "unknown field"),
        ({"scale": "cube"}, "Invalid enum"),
        ({"offsets": [1, 2]}, "season doesn't match"),
        ({"formula": "1.5 x2 *"}, "would explode"),
        ({"formula": "x2 x2 *"}, "needs limits"),
        ({"formula": "x0"}, "reads its own result"),
        ({"formula": "x2000"}, "recent values"),
        ({"formula": "x2 open"}, "no number or earlier value"),
        ({"limits": [2, 1]}, "ends below"),
        ({"recent": [[None], [1]]}, "recent values"),
        ({"recent": [[1], [1, 2]]}, "recent values"),
        ({"calendar": {"unit": "month", "step": 0}}, "gives no dates"),
        ({"spread": {"noise": -1}}, "no width"),
    ],
)
def test_a_damaged_file_is_refused(change, message, tmp_path):
    content = json.loads((FIXTURES / "format-1-smoothing.json").read_text())
    (tmp_path / "model.json").write_text(json.dumps(content | change))
    with pytest.raises(InputError, match=f"cannot open the forecaster .*{message}"):
        GMDHForecaster.load(tmp_path / "model.json")
