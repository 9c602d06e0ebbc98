import numpy as np
import pytest

from pymoo_gmdh.formula.intervals import Calibration


def test_the_width_is_the_conformal_order_statistic():
    calibration = Calibration(np.zeros(1), np.full(1, 2.0), np.arange(1.0, 20))
    assert calibration.half_width(np.zeros(1), 0.9) == 2 * 18
    with pytest.raises(ValueError, match=r"levels up to 0\.95"):
        calibration.half_width(np.zeros(1), 0.99)


def test_intervals_widen_where_errors_do_and_cover_there():
    rng = np.random.default_rng(0)
    predicted = rng.uniform(1, 10, (2, 5000))
    errors = rng.normal(0, 0.1 * predicted)
    calibration = Calibration.of(predicted[0], predicted[0] + errors[0])
    covered = np.abs(errors[1]) <= calibration.half_width(predicted[1], 0.9)
    for band in (predicted[1] < 4, predicted[1] > 7):
        assert covered[band].mean() == pytest.approx(0.9, abs=0.03)
