"""The packed kernels and the linear algebra, each against plain NumPy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pymoo_gmdh.eda.rules import combinations
from pymoo_gmdh.eda.sparse.insertion import Landscape, improve
from pymoo_gmdh.eda.sparse.model import OutputScale, needs_ranks
from pymoo_gmdh.eda.sparse.proposal import Residual, propose
from pymoo_gmdh.eda.sparse.regression import Regression
from pymoo_gmdh.eda.sparse.surrogate import Surrogate, SurrogateBuilder
from pymoo_gmdh.eda.sparse.terms import ONE, PARITY, ZERO, Strings, distinct

seeds = st.integers(0, 10_000)


def random_terms(count, n_bits, rng):
    terms = np.zeros((count, n_bits), dtype=np.int8)
    for term in terms:
        bits = rng.choice(n_bits, rng.integers(1, 5), replace=False)
        parity = len(bits) == 1 or rng.random() < 0.5
        term[bits] = PARITY if parity else rng.choice([ZERO, ONE], len(bits))
    return terms[distinct(terms, terms[:0])]


def design(terms, bits):
    def value(term):
        held = bits[:, term != 0]
        return held.sum(axis=1) % 2 if PARITY in term else (held == (term[term != 0] == ONE)).all(1)

    return np.column_stack([value(term) for term in terms]).astype(float)


def squared_error(columns, y):
    A = np.column_stack([np.ones(len(y)), columns])
    return np.sum((y - A @ np.linalg.lstsq(A, y)[0]) ** 2)


def sample(seed, n_rows=300, n_bits=30, n_terms=12):
    rng = np.random.default_rng(seed)
    bits, terms = rng.random((n_rows, n_bits)) < 0.5, random_terms(n_terms, n_bits, rng)
    y = design(terms, bits) @ rng.normal(size=len(terms)) + rng.normal(size=n_rows)
    return bits, terms, (y - y.mean()) / y.std()


@given(seeds, st.sampled_from([1, 63, 64, 65, 200]))
def test_packed_prediction(seed, n_rows):
    rng = np.random.default_rng(seed)
    bits, terms = rng.random((n_rows, 9)) < 0.5, random_terms(10, 9, rng)
    weights = rng.normal(size=len(terms))
    expected = design(terms, bits) @ weights
    np.testing.assert_allclose(Strings(bits).predict(terms, weights), expected, atol=1e-12)


@given(seeds)
def test_the_fit_is_least_squares(seed):
    bits, terms, y = sample(seed)
    columns, A = Strings(bits).columns(terms), design(terms, bits)
    fit = Regression(columns[:5], y).adding(columns[5:])
    error = squared_error(A, y)
    assert np.sum((y - fit.intercept - A @ fit.coefficients) ** 2) == pytest.approx(error)
    assert fit.variance == pytest.approx(error / (len(y) - len(terms) - 1))


@given(seeds)
def test_selection_and_pruning_match_refitting_for_every_column(seed):
    bits, terms, y = sample(seed)
    columns, A = Strings(bits).columns(terms), design(terms, bits)
    price, everything = 6.0, range(len(terms))

    inside = [0, 1]
    while outside := [j for j in everything if j not in inside]:
        error = squared_error(A[:, inside], y)
        gain, best = max((error - squared_error(A[:, [*inside, j]], y), j) for j in outside)
        if gain <= price * error / (len(y) - len(inside) - 1):
            break
        inside.append(best)
    added = Regression(columns[:2], y).additions(columns[2:], np.full(len(terms) - 2, price), 99)
    assert [j + 2 for j in added] == inside[2:]

    fit, kept = Regression(columns, y), set(everything)
    while kept:
        error, worst = min((squared_error(A[:, list(kept - {j})], y), j) for j in kept)
        if error - squared_error(A[:, list(kept)], y) >= price * fit.variance:
            break
        kept.remove(worst)
    assert set(fit.removals(np.full(len(terms), price), 0)) == set(everything) - kept


def test_a_terms_gain_is_the_rise_in_error_without_it():
    bits, terms, y = sample(1)
    A = design(terms, bits)
    rises = [squared_error(np.delete(A, j, 1), y) - squared_error(A, y) for j in range(len(terms))]
    np.testing.assert_allclose(Regression(Strings(bits).columns(terms), y).gains(), rises, 1e-4)


def test_proposals_carry_the_scores_of_their_own_terms():
    bits, terms, y = sample(2)
    for family in propose(terms, Residual(Strings(bits), y), 40, np.random.default_rng(0)):
        scored = np.isfinite(family.scores) & family.terms.any(axis=1)
        A = design(family.terms[scored], bits)
        count = A.sum(axis=0)
        t = np.abs(y @ A) / np.sqrt(count * (1 - count / len(y)) + 1)
        np.testing.assert_allclose(np.sqrt(family.scores[scored]), t, atol=0.7)


def test_growth_finds_the_terms_of_a_sparse_function():
    rng = np.random.default_rng(0)
    true = np.zeros((4, 30), dtype=np.int8)
    true[0, 3], true[1, [1, 9]], true[2, [1, 9, 20]] = PARITY, PARITY, PARITY
    true[3, [0, 5, 6, 28]] = ONE, ZERO, ZERO, ONE
    bits = rng.random((400, 30)) < 0.5
    y = design(true, bits) @ [1, -2, 1.5, 4]
    surrogate = SurrogateBuilder(Strings(bits), (y - y.mean()) / y.std(), None).run(rng)
    fresh = rng.random((2000, 30)) < 0.5
    expected = design(true, fresh) @ [1, -2, 1.5, 4]
    np.testing.assert_allclose(surrogate.predict(fresh) * y.std() + y.mean(), expected, atol=1e-4)
    assert len(surrogate.terms) <= 8


def test_growth_finds_next_to_no_interactions_in_noise():
    rng = np.random.default_rng(0)
    y = rng.normal(size=1000)
    growth = SurrogateBuilder(Strings(rng.random((1000, 50)) < 0.5), (y - y.mean()) / y.std(), None)
    assert np.sum(np.count_nonzero(growth.run(rng).terms, axis=1) > 1) <= 5


@given(seeds, st.sampled_from([(1, 0), (1, 1), (2, 0), (2, 1)]))
def test_insertion_reaches_the_least_cost_of_a_full_search(seed, shape):
    n_objectives, n_constraints = shape
    rng, strings = np.random.default_rng(seed), combinations(6)
    surrogates = []
    for _ in range(sum(shape)):
        terms = random_terms(14, 6, rng)
        surrogates.append(Surrogate(terms, rng.normal(size=len(terms)), 0.0, 0.0, None))
    outputs = np.array([design(each.terms, strings) @ each.coefficients for each in surrogates])
    offsets = -np.median(outputs, axis=1)
    outputs += offsets[:, None]
    weights = rng.dirichlet(np.ones(n_objectives))
    weighted = weights[:, None] * outputs[:n_objectives]
    cost = 0.95 * weighted.max(axis=0) + 0.05 * weighted.sum(axis=0)
    cost += 100 * n_constraints * outputs[-1].clip(0)

    bits = rng.random(6) < 0.5
    coefficients = np.concatenate([each.coefficients for each in surrogates])
    improve(Landscape.of(surrogates), bits, coefficients, offsets, weights, 1000, rng)
    assert cost[(strings == bits).all(axis=1)][0] == pytest.approx(cost.min())


@pytest.mark.parametrize("factor", [1e-200, 1.0, 1e200])
def test_a_scale_standardises(factor):
    plain = np.array([1, 2, 4, 4, 4])
    scale = OutputScale.of(factor * plain, by_rank=False)
    np.testing.assert_allclose(scale(factor * plain), (plain - 3) / plain.std())
    assert scale.zero() == pytest.approx(-3 / plain.std())


def test_ranks_are_for_long_tails_other_than_the_searchs_own():
    normal = np.random.default_rng(0).normal(size=300)
    assert needs_ranks(np.exp(3 * normal), np.exp(3 * normal))
    assert needs_ranks(np.r_[normal, 100], normal)
    assert not needs_ranks(np.r_[normal, -100], normal)
