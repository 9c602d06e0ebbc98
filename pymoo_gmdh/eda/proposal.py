"""Candidates for the surrogate's next layer: products of two units that match the residual.

The scores here ignore the terms already in the model, so they only draw up a short list.
"""

import numpy as np

from ..compiled import kernel
from .terms import (
    ONE,
    PARITY,
    ZERO,
    Strings,
    counts,
    is_parity,
    orders,
    pack,
    popcount,
    single_bits,
)

MAX_PARITY = 8  # longer parities are too many to tell a true one from chance
GROWTH_STEPS = 8  # literals that an AND may gain in one layer
MAX_PARENTS = 150  # ANDs that breed in one layer; their pairs are the costly part
LEVELS = 7  # the residual is rounded to whole numbers up to this, so four bits hold it
CLIP = 4.0  # standard deviations at the outermost level


class Residual:
    """A residual rounded to four bit planes, so that a sum over a column is four popcounts."""

    def __init__(self, strings: Strings, values: np.ndarray) -> None:
        self.strings = strings
        scaled = values * (LEVELS / CLIP / values.std())
        rounded = np.rint(scaled).clip(-LEVELS, LEVELS).astype(np.int64) + LEVELS
        self.planes = pack(rounded >> np.arange(4)[:, None] & 1)
        self.mean, self.variance = rounded.mean(), max(rounded.var(), 1e-3)

    def over_both(self, left: np.ndarray, right: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The count of strings, and the residual's sum, where each pair of columns are both 1."""
        return _over_both(left, right, self.planes, self.mean)

    def over(self, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The count of strings, and the residual's sum, where each column is 1."""
        count, total = self.over_both(self.strings.everywhere[None], columns)
        return count[0], total[0]

    def score(self, count: np.ndarray, total: np.ndarray) -> np.ndarray:
        """Roughly the t² of a column with this count and sum."""
        return total**2 / ((count * (1 - count / self.strings.n_rows) + 1) * self.variance)


def propose(
    terms: np.ndarray, residual: Residual, width: int, rng: np.random.Generator
) -> list[np.ndarray]:
    """Families of candidate terms, a few times `width` in each."""
    parities = terms[is_parity(terms) & (orders(terms) > 1)]
    ands = rng.permutation(terms[~is_parity(terms)])[:MAX_PARENTS]
    singles = single_bits(terms.shape[1])
    pairs = _toggled(singles, residual, 2 * width)
    shorter = _shortened(ands, rng)
    return [
        np.vstack([pairs, _toggled(parities, residual, 3 * width)]),
        _grown(_cells(pairs[::2], residual), residual),
        np.vstack([_grown(np.vstack([ands, shorter]), residual), _merged(ands, residual, width)]),
        shorter,
    ]


def _best(scores: np.ndarray, count: int) -> tuple[np.ndarray, ...]:
    """The indices of the highest scores, best first."""
    flat = scores.ravel()
    least = np.partition(flat, -count)[-count] if count < len(flat) else -np.inf
    top = np.flatnonzero(flat >= least)
    return np.unravel_index(top[np.argsort(-flat[top], kind="stable")[:count]], scores.shape)


def _toggled(parities: np.ndarray, residual: Residual, count: int) -> np.ndarray:
    """The best parities that differ from a given one by a bit."""
    columns, bits = residual.strings.columns(parities), residual.strings.bits
    either = [
        parent[:, None] + bit - 2 * both
        for parent, bit, both in zip(
            residual.over(columns),
            residual.over(bits),
            residual.over_both(columns, bits),
            strict=True,
        )
    ]
    parent, bit = _best(residual.score(*either), count)
    children = parities[parent]
    children[np.arange(len(bit)), bit] ^= PARITY
    return children[(orders(children) > 1) & (orders(children) <= MAX_PARITY)]


def _cells(pairs: np.ndarray, residual: Residual) -> np.ndarray:
    """The four ANDs on the two bits of each pair."""
    cells = np.repeat(pairs, 4, axis=0)
    cells[cells != 0] = np.tile([ONE, ONE, ONE, ZERO, ZERO, ONE, ZERO, ZERO], len(pairs))
    return cells


def _shortened(ands: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """ANDs that lack one literal of a given one."""
    literals = np.argwhere(ands * (orders(ands) > 2)[:, None])
    parent, bit = rng.permutation(literals)[:MAX_PARENTS].T
    children = ands[parent]
    children[np.arange(len(bit)), bit] = 0
    return children


def _merged(ands: np.ndarray, residual: Residual, count: int) -> np.ndarray:
    """The best products of two ANDs."""
    columns = residual.strings.columns(ands)
    scores = np.triu(residual.score(*residual.over_both(columns, columns)), 1)
    left, right = _best(scores, min(count, np.count_nonzero(scores)) or 1)
    return np.sign(ands[left] + ands[right])[scores[left, right] > 0]


def _grown(ands: np.ndarray, residual: Residual) -> np.ndarray:
    """The ANDs on the way as each given one gains its best literal, for as long as that helps."""
    strings = residual.strings
    columns = strings.columns(ands)
    count, total = residual.over(columns)
    steps = []
    for _ in range(GROWTH_STEPS):
        bit, mark, count, total = _best_literals(
            count, total, *residual.over_both(columns, strings.bits), strings.n_rows
        )
        grew = mark != 0
        ands, bit, mark, count, total = (a[grew] for a in (ands, bit, mark, count, total))
        ands[np.arange(len(bit)), bit] = mark
        columns = columns[grew] & np.where(
            mark[:, None] == ONE, strings.bits[bit], ~strings.bits[bit]
        )
        steps.append(ands)
    return np.vstack(steps)


@kernel
def _best_literals(
    count: np.ndarray, total: np.ndarray, count_one: np.ndarray, total_one: np.ndarray, n_rows: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """For each AND, the bit and mark (0 if none) that most raise its score, and its new count and sum.

    `count` and `total` (k,) are over the AND's strings, the other two (k, n) over those with a bit 1.
    """
    bit, mark = np.zeros(len(count), dtype=np.int64), np.zeros(len(count), dtype=np.int64)
    new_count, new_total = np.zeros(len(count)), np.zeros(len(count))
    for i in range(len(count)):
        best = total[i] ** 2 / (count[i] * (1 - count[i] / n_rows) + 1)
        for b in range(count_one.shape[1]):
            for literal in (ONE, ZERO):
                c = count_one[i, b] if literal == ONE else count[i] - count_one[i, b]
                s = total_one[i, b] if literal == ONE else total[i] - total_one[i, b]
                spread = c * (1 - c / n_rows) + 1
                if s * s > best * spread and 1 < c < count[i]:
                    best = s * s / spread
                    bit[i], mark[i], new_count[i], new_total[i] = b, literal, c, s
    return bit, mark, new_count, new_total


@kernel
def _over_both(
    left: np.ndarray, right: np.ndarray, planes: np.ndarray, mean: float
) -> tuple[np.ndarray, np.ndarray]:
    count, total = np.empty((len(left), len(right))), np.empty((len(left), len(right)))
    for i in range(len(left)):
        for j in range(len(right)):
            c = s = 0
            for w in range(left.shape[1]):
                both = left[i, w] & right[j, w]
                c += popcount(both)
                s += popcount(both & planes[0, w]) + 2 * popcount(both & planes[1, w])
                s += 4 * popcount(both & planes[2, w]) + 8 * popcount(both & planes[3, w])
            count[i, j], total[i, j] = c, s - c * mean
    return count, total
