import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pymoo_gmdh.errors import InputError
from pymoo_gmdh.forecast.calendar import Calendar

PERIODS = {"MS": 12, "ME": 12, "QS": 4, "QE": 4, "YS": 1, "YE": 1, "W": 52, "28D": 13, "D": 7}
PERIODS |= {"B": 5, "h": 24, "15min": 96, "3D": 1}


@given(
    st.sampled_from(list(PERIODS)),
    st.dates(pd.Timestamp("1900").date(), pd.Timestamp("2100").date()),
    st.sets(st.integers(1, 28), max_size=5),
    st.randoms(),
)
def test_it_goes_on_as_pandas_does_despite_gaps_and_disorder(frequency, start, gaps, random):
    every = pd.date_range(start, periods=40, freq=frequency).to_numpy("M8[s]")
    times = [time for time in range(30) if time not in gaps]
    random.shuffle(times)
    calendar = Calendar.of(every[times], str)
    assert calendar.period == PERIODS[frequency]
    assert list(calendar.times(every[times], str)) == times
    np.testing.assert_array_equal(calendar.dates(np.arange(40)), every)


@pytest.mark.parametrize(
    ("frequency", "label", "phase", "step"),
    [
        ("MS", "2020-02", "Feb", "1 month"),
        ("BME", "2020-02-29", "Feb", "1 month"),
        ("QS", "2020Q2", "Q2", "1 quarter"),
        ("YS", "2021", "as 2021", "1 year"),
        ("D", "2020-01-02", "Thu", "1 day"),
        ("15min", "2020-01-01 00:15", "00:15", "15 minutes"),
    ],
)
def test_times_are_named_as_people_write_them(frequency, label, phase, step):
    calendar = Calendar.of(pd.date_range("2020", periods=30, freq=frequency).to_numpy("M8[s]"), str)
    assert (calendar.label(1), calendar.step_name) == (label, step)
    assert calendar.phase(1, calendar.period) == phase


@pytest.mark.parametrize(
    ("numbers", "message"),
    [
        ([1, 2, 3, 3, 4], "2 and 3 repeat a time"),
        ([1, 2, 3, 4.5, 5.5, 6.5], "2 and 3 lie 1.5 times as far apart"),
        ([1, 2, 3, 4, 50], "3 and 4 lie 46 times as far apart"),
        ([1, 2, 3, 4, 5.1, 6.2, 7.3, 8.4, 9.5, 10.6, 11.7, 12.8, 13.7, 14.6, 15.5, 16.4], "uneven"),
    ],
)
def test_uneven_times_are_cited(numbers, message):
    with pytest.raises(InputError, match=message):
        Calendar.of(np.array(numbers, float), str)
