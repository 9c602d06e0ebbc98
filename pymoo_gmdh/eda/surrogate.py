"""The surrogate: a sparse sum of parities and ANDs, grown layer by layer as in GMDH.

Each layer proposes products of the surviving units, admits those that explain more than their price,
and prunes those that no longer do. The price stands for the chance of a lucky match.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln

from .proposal import Residual, propose
from .regression import Regression
from .terms import Strings, distinct, is_parity, orders, single_bits

MAX_LAYERS = 8
MAX_GROUP = 8  # longer ANDs link so many bits that they say nothing of the structure
EXACT = 1e-8  # residual variance, as a share of the target's, that counts as none
SPARE_ROWS = 10  # degrees of freedom always left, to tell an exact fit from a saturated one
N_DRAWS = 16

# Prices, in units of t².
SINGLE_PRICE = 1.0  # a single bit is nearly always worth having
LINKED_PRICE = 4.0  # a term on bits that are all known to interact
SEARCH_PRICE = 1.7  # times the log of the number of terms like it; 2 would admit no lucky match
MAX_NEW_BITS = 5  # longer terms come from a few surviving parents, not from a search of all bits
STAYING = 0.8  # share of its price that a term must earn to stay, so that none flickers
DRAW = 1.0


@dataclass(frozen=True)
class Surrogate:
    """Predicts `intercept` + Σ `coefficients` × `terms`. `draws` are other plausible coefficients."""

    terms: np.ndarray
    coefficients: np.ndarray
    intercept: float
    draws: np.ndarray
    means: np.ndarray
    variance: float

    @property
    def is_exact(self) -> bool:
        """Whether it left no error on the strings that it was fitted to."""
        return self.variance < EXACT

    def predict(self, bits: np.ndarray) -> np.ndarray:
        """The prediction for each row of bits."""
        return self.intercept + Strings(bits).predict(self.terms, self.coefficients)


def grow(
    strings: Strings,
    target: np.ndarray,
    terms: np.ndarray,
    allowance: float,
    rng: np.random.Generator,
) -> tuple[Surrogate, float]:
    """A surrogate of the standardised `target`, grown from `terms`, and the work that it took.

    It adds layers until one admits nothing or the work exceeds `allowance`.
    """
    n_rows, n_bits = strings.n_rows, strings.n_bits
    max_terms = min(int(0.7 * n_rows), max(1200, 6 * n_bits))
    width = int(np.clip(n_rows // 6, 50, max(200, n_bits)))

    singles = single_bits(n_bits)
    missing = singles[distinct(singles, terms)]
    roomy = len(terms) + len(missing) + SPARE_ROWS < n_rows
    if roomy:
        terms = np.vstack([terms, missing])
    single_price = SINGLE_PRICE if roomy else np.log(n_bits)
    fit = Regression(strings.columns(terms), target)
    work = 0.0
    for _ in range(MAX_LAYERS):
        work += _layer_work(len(terms), width, strings)
        added: list[int] = []
        if fit.variance >= EXACT:
            residual = Residual(
                strings, target - fit.intercept - strings.predict(terms, fit.coefficients)
            )
            candidates = np.vstack(
                [singles[distinct(singles, terms)], _short_list(terms, residual, width, rng)]
            )
            columns = strings.columns(candidates)
            room = min(max(max_terms - len(terms), width // 10), fit.freedom - SPARE_ROWS)
            added = fit.additions(
                columns, _prices(candidates, _links(terms) > 0, single_price), room
            )
            terms, fit = np.vstack([terms, candidates[added]]), fit.adding(columns[added])

        kept = np.ones(len(terms), dtype=bool)
        kept[
            fit.removals(
                STAYING * _prices(terms, _links(terms) > 1, single_price),
                len(terms) - max(max_terms, n_bits * roomy),
            )
        ] = False
        terms, fit = terms[kept], fit.keeping(kept)
        if len(added) <= len(terms) // 50 or work > allowance:
            break
    means = np.bitwise_count(fit.columns).sum(axis=1) / n_rows
    return Surrogate(
        terms, fit.coefficients, fit.intercept, fit.draws(N_DRAWS, rng), means, fit.variance
    ), work


def _short_list(
    terms: np.ndarray, residual: Residual, width: int, rng: np.random.Generator
) -> np.ndarray:
    """The most promising new terms of each family."""
    linked = _links(terms) > 0
    chosen = terms[:0]
    for family, share in zip(propose(terms, residual, width, rng), (1, 0.5, 0.5, 0.5), strict=True):
        scores = residual.score(*residual.over(residual.strings.columns(family)))
        family = family[np.argsort(_prices(family, linked, 0) - scores, kind="stable")[: 2 * width]]
        chosen = np.vstack(
            [chosen, family[distinct(family, np.vstack([terms, chosen]))[: int(share * width)]]]
        )
    return chosen


def _links(terms: np.ndarray) -> np.ndarray:
    """The number of short terms that hold each pair of bits."""
    members = (terms[orders(terms) <= MAX_GROUP] != 0).astype(np.float32)
    return members.T @ members


def _prices(terms: np.ndarray, linked: np.ndarray, single_price: float) -> np.ndarray:
    """The t² that each term must earn, given which pairs of bits other terms link."""
    n_bits = terms.shape[1]
    members = terms != 0
    unlinked = (~linked & ~np.eye(n_bits, dtype=bool)).astype(np.float32)
    strangers = (members.astype(np.float32) @ unlinked) * members
    new_bits = np.minimum(np.count_nonzero(strangers, axis=1), strangers.sum(axis=1) / 2 + 1)
    new_bits = np.minimum(new_bits, min(MAX_NEW_BITS, n_bits // 2)).astype(float)
    choices = gammaln(n_bits + 1) - gammaln(new_bits + 1) - gammaln(n_bits - new_bits + 1)
    prices = np.where(
        strangers.any(axis=1), np.maximum(SEARCH_PRICE * choices, LINKED_PRICE), LINKED_PRICE
    )
    prices += ~is_parity(terms) * np.minimum(orders(terms), MAX_NEW_BITS) * AND_PRICE
    return np.where(orders(terms) == 1, single_price, prices)


AND_PRICE = 0.7


def _layer_work(n_terms: int, width: int, strings: Strings) -> float:
    """The cost of a layer in nominal microseconds. A clock would make runs unrepeatable."""
    words = len(strings.everywhere)
    scans = (n_terms + 14 * width) * strings.n_bits * (words + 8)
    algebra = (n_terms + 2 * width) ** 2 * (n_terms + 10 * words + 200)
    return 2000 + scans / 800 + algebra / 25000
