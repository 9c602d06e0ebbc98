"""Candidates for the surrogate's next layer: products of two units that match the residual.

The scores here ignore the terms already in the model, so they only draw up a short list.
"""

from typing import NamedTuple

import numpy as np

from ...compiled import kernel
from .terms import MAX_GROUP, ONE, PARITY, ZERO, Strings, is_parity, orders, pack, popcount

GROWTH_STEPS = 6  # literals that an AND may gain in one layer
MAX_PARENTS = 100  # ANDs that breed in one layer; their pairs are the costly part
LEVELS = 7  # the residual is rounded to whole numbers up to this, so four bits hold it
OUTERMOST = 4.0  # standard deviations at the outermost level
PAIRS_AT_ONCE = 2**13  # that are scored together: their arrays stay in cache
MIN_RISE = 2.0  # in t², that each further literal must bring


class Candidates(NamedTuple):
    """Terms, each with roughly its t² against the residual."""

    terms: np.ndarray
    scores: np.ndarray

    def __or__(self, other: Candidates) -> Candidates:
        return Candidates(*map(np.concatenate, zip(self, other, strict=True)))


class Residual:
    """A residual rounded to four bit planes, so that a sum over a column is four popcounts."""

    def __init__(self, strings: Strings, values: np.ndarray) -> None:
        self.strings = strings
        scaled = values * (LEVELS / OUTERMOST / values.std())
        rounded = np.rint(scaled).clip(-LEVELS, LEVELS).astype(np.int64) + LEVELS
        self.planes = pack(rounded >> np.arange(4)[:, None] & 1)
        self.mean, self.variance = rounded.mean(), max(rounded.var(), 1e-3)

    def over_both(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """The count of strings and the residual's sum where both are 1: (2, left, right)."""
        return _over_both(left, right, self.planes, self.mean)

    def over(self, columns: np.ndarray) -> np.ndarray:
        """The count of strings, and the residual's sum, where each column is 1: (2, columns)."""
        return self.over_both(self.strings.everywhere[None], columns)[:, 0]

    def score(self, count: np.ndarray, total: np.ndarray) -> np.ndarray:
        """Roughly the t² of a column with this count and sum."""
        return total**2 / ((count * (1 - count / self.strings.n_rows) + 1) * self.variance)


def propose(
    terms: np.ndarray, residual: Residual, width: int, rng: np.random.Generator
) -> list[Candidates]:
    """Three families: parities, ANDs grown from pairs of bits, and variants of the model's ANDs."""
    parities = terms[is_parity(terms) & (orders(terms) > 1) & (orders(terms) < MAX_GROUP)]
    ands = rng.permutation(terms[~is_parity(terms)])[:MAX_PARENTS]
    pairs = _pairs(residual, width)
    shorter = _shortened(ands, rng)
    return [
        pairs | _toggled(parities, residual, 3 * width),
        _grown(_cells(pairs.terms), residual),
        _grown(np.vstack([ands, shorter]), residual)
        | _merged(ands, residual, width // 2)
        # These differ from a term on few strings, so their raw score would understate them.
        | Candidates(shorter, np.full(len(shorter), np.inf)),
    ]


def _best(scores: np.ndarray, count: int) -> tuple[np.ndarray, ...]:
    """The indices of the highest positive scores, best first."""
    flat = scores.ravel()
    least = np.partition(flat, -count)[-count] if count < len(flat) else 0.0
    top = np.flatnonzero((flat >= least) & (flat > 0))
    return np.unravel_index(top[np.argsort(-flat[top], kind="stable")[:count]], scores.shape)


def _parity_scores(columns: np.ndarray, residual: Residual) -> np.ndarray:
    """The score of each column XOR each bit, a block of columns at a time."""
    bits = residual.strings.bits
    of_columns, of_bits = residual.over(columns)[:, :, None], residual.over(bits)[:, None]
    scores, step = np.empty((len(columns), len(bits))), PAIRS_AT_ONCE // len(bits) + 1
    for block in (slice(start, start + step) for start in range(0, len(columns), step)):
        both = residual.over_both(columns[block], bits)
        scores[block] = residual.score(*(of_columns[:, block] + of_bits - 2 * both))
    return scores


def _pairs(residual: Residual, count: int) -> Candidates:
    """The best parities of two bits."""
    scores = np.triu(_parity_scores(residual.strings.bits, residual), 1)
    first, second = _best(scores, count)
    pairs = np.zeros((len(first), len(scores)), dtype=np.int8)
    pairs[np.arange(len(pairs)), [first, second]] = PARITY
    return Candidates(pairs, scores[first, second])


def _toggled(parities: np.ndarray, residual: Residual, count: int) -> Candidates:
    """The best parities that have one bit more or less than a given one."""
    scores = _parity_scores(residual.strings.columns(parities), residual)
    parent, bit = _best(scores, count)
    children = parities[parent]
    children[np.arange(len(bit)), bit] ^= PARITY
    return Candidates(children, scores[parent, bit])


def _cells(pairs: np.ndarray) -> np.ndarray:
    """The four ANDs on the two bits of each pair."""
    cells = np.repeat(pairs, 4, axis=0)
    cells[cells != 0] = np.tile([ONE, ONE, ONE, ZERO, ZERO, ONE, ZERO, ZERO], len(pairs))
    return cells


def _shortened(ands: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """ANDs that lack one literal of a given one."""
    literals = np.argwhere(ands * (orders(ands) > 2)[:, None])
    parent, bit = literals[rng.permutation(len(literals))[:MAX_PARENTS]].T
    children = ands[parent]
    children[np.arange(len(bit)), bit] = 0
    return children


def _merged(ands: np.ndarray, residual: Residual, count: int) -> Candidates:
    """The best products of two ANDs."""
    columns = residual.strings.columns(ands)
    counts, totals = residual.over_both(columns, columns)
    scores = np.triu(residual.score(counts, totals), 1)
    left, right = _best(scores, count)
    return Candidates(np.sign(ands[left] + ands[right]), scores[left, right])


def _grown(ands: np.ndarray, residual: Residual) -> Candidates:
    """Each AND after it has gained its best literal, for as long as that raises its score."""
    strings, ands = residual.strings, ands.copy()
    columns = strings.columns(ands)
    tallies = np.ascontiguousarray(residual.over(columns))
    rise = MIN_RISE * residual.variance
    _grow(
        ands, columns, tallies, strings.bits, residual.planes, residual.mean, strings.n_rows, rise
    )
    return Candidates(ands, residual.score(*tallies))


@kernel
def _grow(
    ands: np.ndarray,
    columns: np.ndarray,
    tallies: np.ndarray,
    bits: np.ndarray,
    planes: np.ndarray,
    mean: float,
    n_rows: int,
    rise: float,
) -> None:
    """Grow `ands` (k, n) in place, with their `columns` and `tallies` (2, k): counts and sums."""
    for i in range(len(ands)):
        for _ in range(GROWTH_STEPS):
            count, total = tallies[0, i], tallies[1, i]
            ones = _over_both(columns[i : i + 1], bits, planes, mean)
            best, bit, mark = rise + total**2 / (count * (1 - count / n_rows) + 1), 0, 0
            for b in range(len(bits)):
                for literal in (ONE, ZERO):
                    c = ones[0, 0, b] if literal == ONE else count - ones[0, 0, b]
                    s = ones[1, 0, b] if literal == ONE else total - ones[1, 0, b]
                    spread = c * (1 - c / n_rows) + 1
                    if s * s > best * spread and 1 < c < count:
                        best, bit, mark = s * s / spread, b, literal
                        tallies[0, i], tallies[1, i] = c, s
            if mark == 0:
                break
            ands[i, bit] = mark
            for w in range(bits.shape[1]):
                columns[i, w] &= bits[bit, w] if mark == ONE else ~bits[bit, w]


@kernel
def _over_both(left: np.ndarray, right: np.ndarray, planes: np.ndarray, mean: float) -> np.ndarray:
    out = np.empty((2, len(left), len(right)))
    for i in range(len(left)):
        for j in range(len(right)):
            c = s = 0
            for w in range(left.shape[1]):
                both = left[i, w] & right[j, w]
                c += popcount(both)
                s += popcount(both & planes[0, w]) + 2 * popcount(both & planes[1, w])
                s += 4 * popcount(both & planes[2, w]) + 8 * popcount(both & planes[3, w])
            out[0, i, j], out[1, i, j] = c, s - c * mean
    return out
