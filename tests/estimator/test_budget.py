import pytest

from pymoo_gmdh.estimator.budget import has_stalled


@pytest.mark.parametrize(("gain", "n_idle"), [(0.5, 2), (1, 2), (3, 6), (9, 18)])
def test_a_search_waits_longer_the_more_of_the_error_it_has_removed(gain, n_idle):
    history = [0.0, -gain, *[-gain] * n_idle]
    assert has_stalled(history, patience=2, n_rows=1000)
    assert not has_stalled(history[:-1], patience=2, n_rows=1000)


def test_a_gain_that_is_chance_on_few_rows_keeps_a_search_going_on_many():
    history = [0.0, -0.5, -0.53, -0.56]
    assert has_stalled(history, patience=2, n_rows=40)
    assert not has_stalled(history, patience=2, n_rows=400)
