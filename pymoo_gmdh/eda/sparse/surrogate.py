"""The surrogate: a sparse sum of parities and ANDs, grown layer by layer as in GMDH.

Each layer proposes products of the surviving units, admits those that explain more than their
price, and prunes those that no longer do.
"""

from dataclasses import dataclass

import numpy as np

from .prices import Prices
from .proposal import Residual, propose
from .regression import Regression
from .terms import Strings, distinct, single_bits

LAYERS_PER_REFIT = 6
LEAST_GROWTH = 0.02  # a layer that adds less than this share of the terms ends the growth
EXACT_VARIANCE = 1e-8  # residual variance, as a share of the target's, that counts as none
SPARE_ROWS = 10  # degrees of freedom always left, to tell an exact fit from a saturated one
MAX_TERMS = 1200  # or three for each bit, if that is more; the algebra costs its cube
LAYER_WIDTH = 200  # most parities on a layer's short list, or one for each bit if that is more
FAMILY_SHARES = 1.0, 0.3, 0.8  # of that width; few of the ANDs grown from pairs are distinct
SINGLE_PRICE = 1.0  # once the rows outnumber the bits, a single bit is nearly always worth having
STAYING = 0.8  # share of its price that a term must earn to stay, so that none flickers
MAX_INFLATION = 6.0  # of prices, where a few large errors make lucky matches likelier


@dataclass(frozen=True)
class Surrogate:
    """Predicts `intercept` + Σ `coefficients` × `terms`."""

    terms: np.ndarray
    coefficients: np.ndarray
    intercept: float
    variance: float  # of the residual
    gains: np.ndarray  # the squared error that each term saves

    def predict(self, bits: np.ndarray) -> np.ndarray:
        """The prediction for each row of bits."""
        return self.intercept + Strings(bits).predict(self.terms, self.coefficients)


class SurrogateBuilder:
    """A surrogate of a standardised `target` while it grows from the terms of the `last`."""

    def __init__(
        self,
        strings: Strings,
        target: np.ndarray,
        last: Surrogate | None,
        max_terms: int = MAX_TERMS,
    ) -> None:
        n_rows, n_bits = strings.n_rows, strings.n_bits
        terms = last.terms if last else np.zeros((0, n_bits), dtype=np.int8)
        self.strings, self.target = strings, target
        self.width = int(np.clip(n_rows // 5, 50, max(LAYER_WIDTH, n_bits)))
        self.max_terms = min(int(0.7 * n_rows), max(max_terms, 3 * n_bits))
        self.singles = single_bits(n_bits)
        self.single_price, self.inflation = np.log(n_bits), 1.0
        # Many single bits of like weight hide one another from forward selection, so all go in.
        missing = self.singles[distinct(self.singles, terms)]
        if len(terms) + len(missing) + SPARE_ROWS < n_rows:
            terms, self.single_price = np.vstack([terms, missing]), SINGLE_PRICE
            self.max_terms = max(self.max_terms, n_bits)
        self.terms, self.fit = terms, Regression(strings.columns(terms), target)
        self.n_layers = 0

    def run(self, rng: np.random.Generator) -> Surrogate:
        """Add layers until one admits next to nothing."""
        while self.n_layers < LAYERS_PER_REFIT:
            self.n_layers += 1
            n_added = self._admit(rng) if self.fit.variance >= EXACT_VARIANCE else 0
            self._prune()
            if n_added <= LEAST_GROWTH * len(self.terms):
                break
        fit = self.fit
        return Surrogate(self.terms, fit.coefficients, fit.intercept, fit.variance, fit.gains())

    def _admit(self, rng: np.random.Generator) -> int:
        fit, strings, width = self.fit, self.strings, self.width
        errors = self.target - fit.intercept - strings.predict(self.terms, fit.coefficients)
        kurtosis = np.mean(errors**4) / np.mean(errors**2) ** 2
        self.inflation = float(np.clip(kurtosis / 3, 1, MAX_INFLATION))
        prices = Prices(self.terms, self.single_price, self.inflation)

        candidates = self.singles[distinct(self.singles, self.terms)]
        families = propose(self.terms, Residual(strings, errors), width, rng)
        for (terms, scores), share in zip(families, FAMILY_SHARES, strict=True):
            terms = terms[np.argsort(prices(terms) - scores, kind="stable")]
            new = distinct(terms, np.vstack([self.terms, candidates]))
            candidates = np.vstack([candidates, terms[new[: int(share * width)]]])

        columns = strings.columns(candidates)
        room = min(max(self.max_terms - len(self.terms), width // 10), fit.freedom - SPARE_ROWS)
        added = fit.additions(columns, prices(candidates), room)
        self.terms = np.vstack([self.terms, candidates[added]])
        self.fit = fit.adding(columns[added])
        return len(added)

    def _prune(self) -> None:
        prices = Prices(self.terms, self.single_price, self.inflation)(self.terms, inside=True)
        kept = np.ones(len(self.terms), dtype=bool)
        kept[self.fit.removals(STAYING * prices, at_least=len(kept) - self.max_terms)] = False
        self.terms, self.fit = self.terms[kept], self.fit.keeping(kept)
