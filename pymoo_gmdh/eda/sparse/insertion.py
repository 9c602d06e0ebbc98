"""Block insertion: improve strings on the surrogates alone, at no cost in evaluations.

A step inserts a few blocks, climbs by single flips, first with the inserted bits held, and is
undone if the predicted cost rose.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...compiled import kernel
from .surrogate import Surrogate
from .terms import ONE, is_parity

TIE = 1e-6  # predicted costs closer than this are equal; targets are standardised
AUGMENT = 0.05  # weight of the sum beside the worst objective, so that a dominated string loses
HARD_PENALTY = 100.0  # for a standard deviation of violation: more than any objective can repay

# While a block is held the penalty is mild, and drawn afresh. Where it falls near the constraint's
# true price, the climb makes room for the block at the least loss.
SOFT_PENALTY, SOFT_RANGE = 0.2, 20.0
MAX_BLOCKS, LAST_BLOCK = 4, 0.4  # in a step, and the chance of stopping after each


class Landscape(NamedTuple):
    """The terms of all surrogates as sparse lists, by term and by bit."""

    output: np.ndarray  # (T,) the surrogate that each term belongs to
    parity: np.ndarray  # (T,) whether it is a parity
    term_start: np.ndarray  # (T + 1,) its range in the next two
    term_bit: np.ndarray
    term_value: np.ndarray  # the value that an AND asks of that bit
    bit_start: np.ndarray  # (n + 1,) each bit's range in the next two
    bit_term: np.ndarray
    bit_value: np.ndarray

    @classmethod
    def of(cls, surrogates: Sequence[Surrogate]) -> Landscape:
        """The landscape of one surrogate for each objective, then one for each constraint."""
        terms = np.vstack([surrogate.terms for surrogate in surrogates])
        term, bit = np.nonzero(terms)
        by_bit = np.argsort(bit, kind="stable")
        value = terms[term, bit] == ONE
        return cls(
            np.repeat(np.arange(len(surrogates)), [len(each.terms) for each in surrogates]),
            is_parity(terms),
            np.searchsorted(term, np.arange(len(terms) + 1)),
            np.ascontiguousarray(bit),
            value,
            np.searchsorted(bit[by_bit], np.arange(terms.shape[1] + 1)),
            term[by_bit],
            value[by_bit],
        )


class _Walker(NamedTuple):
    """A string with what is needed to price any flip of it at once."""

    bits: np.ndarray  # (n,)
    state: np.ndarray  # (T,) a parity's value, or the number of an AND's false literals
    outputs: np.ndarray  # (m,) the predictions
    changes: np.ndarray  # (m, n) what flipping each bit would add to them
    coefficients: np.ndarray  # (T,)
    weights: np.ndarray  # one for each objective


@kernel
def improve(
    land: Landscape,
    bits: np.ndarray,
    coefficients: np.ndarray,
    offsets: np.ndarray,
    weights: np.ndarray,
    n_steps: int,
    rng: np.random.Generator,
) -> None:
    """Lower, in place, the cost of `bits` (n,), whose outputs are `offsets` + the weighted terms.

    The first len(`weights`) outputs are objectives, and cost their weighted maximum. The others are
    constraints, and cost a penalty above zero.
    """
    n_bits = len(bits)
    state = np.zeros(len(coefficients), dtype=np.int64)
    walker = _Walker(bits, state, offsets, np.zeros((len(offsets), n_bits)), coefficients, weights)
    _place(land, walker)
    held = np.zeros(n_bits, dtype=np.bool_)
    cost = _climb(land, walker, held, HARD_PENALTY)
    kept = np.zeros(n_bits, dtype=np.bool_)
    for _ in range(n_steps if len(coefficients) else 0):
        for bit in range(n_bits):
            kept[bit] = bits[bit]
        _insert(land, walker, held, rng)
        _climb(land, walker, held, SOFT_PENALTY * SOFT_RANGE ** rng.random())
        for bit in range(n_bits):
            held[bit] = False
        new_cost = _climb(land, walker, held, HARD_PENALTY)
        if new_cost <= cost + TIE:
            cost = new_cost
            continue
        for bit in range(n_bits):
            if bits[bit] != kept[bit]:
                _flip(land, walker, bit)


@kernel
def _insert(land: Landscape, walker: _Walker, held: np.ndarray, rng: np.random.Generator) -> None:
    """Insert a few blocks, each on a term that shares a bit with the one before.

    A false AND is made true. Any other term has all its bits flipped, or a random half.
    """
    term = int(rng.random() * len(land.output))
    for _ in range(MAX_BLOCKS):
        start, stop = land.term_start[term], land.term_start[term + 1]
        false_and = not land.parity[term] and walker.state[term] != 0
        flip_all = rng.random() < 0.5
        for entry in range(start, stop):
            bit = land.term_bit[entry]
            if false_and:
                flip = walker.bits[bit] != land.term_value[entry]
            else:
                flip = flip_all or rng.random() < 0.5
            if flip and not held[bit]:
                _flip(land, walker, bit)
            held[bit] = True
        if rng.random() < LAST_BLOCK:
            return
        bit = land.term_bit[start + int(rng.random() * (stop - start))]
        start, stop = land.bit_start[bit], land.bit_start[bit + 1]
        term = land.bit_term[start + int(rng.random() * (stop - start))]


@kernel
def _climb(land: Landscape, walker: _Walker, held: np.ndarray, penalty: float) -> float:
    """Make the best flip of a bit that is not held, until none helps. Returns the cost."""
    outputs, changes, weights = walker.outputs, walker.changes, walker.weights
    while True:
        cost = _cost(outputs, changes, weights, penalty, 0, 0.0)
        best, least = -1, cost - TIE
        for bit in range(len(held)):
            if len(outputs) == 1:
                flipped = cost + changes[0, bit]
            else:
                flipped = _cost(outputs, changes, weights, penalty, bit, 1.0)
            if flipped < least and not held[bit]:
                best, least = bit, flipped
        if best < 0:
            return cost
        _flip(land, walker, best)


@kernel
def _cost(
    outputs: np.ndarray,
    changes: np.ndarray,
    weights: np.ndarray,
    penalty: float,
    bit: int,
    flip: float,
) -> float:
    """The cost as it is (`flip` 0), or as it would be with `bit` flipped (`flip` 1)."""
    worst, total, violation = -np.inf, 0.0, 0.0
    for k in range(len(outputs)):
        value = outputs[k] + flip * changes[k, bit]
        if k < len(weights):
            worst = max(worst, weights[k] * value)
            total += weights[k] * value
        else:
            violation += max(value, 0.0)
    return (1 - AUGMENT) * worst + AUGMENT * total + penalty * violation


@kernel
def _place(land: Landscape, walker: _Walker) -> None:
    """Work out a new walker's state, outputs and changes from its bits."""
    for term in range(len(land.output)):
        entries = range(land.term_start[term], land.term_start[term + 1])
        state = 0
        for entry in entries:
            state += walker.bits[land.term_bit[entry]] != land.term_value[entry]
        output, coefficient = land.output[term], walker.coefficients[term]
        walker.state[term] = state = state % 2 if land.parity[term] else state
        walker.outputs[output] += coefficient * (state == land.parity[term])
        for entry in entries:
            bit = land.term_bit[entry]
            false = walker.bits[bit] != land.term_value[entry]
            change = 1 - 2 * state if land.parity[term] else (state == 1 and false) - (state == 0)
            walker.changes[output, bit] += coefficient * change


@kernel
def _flip(land: Landscape, walker: _Walker, flipped: int) -> None:
    """Flip a bit, and update what depends on it."""
    bits, state, outputs, changes, coefficients, _ = walker
    for k in range(len(outputs)):
        outputs[k] += changes[k, flipped]
    for link in range(land.bit_start[flipped], land.bit_start[flipped + 1]):
        term = land.bit_term[link]
        output, coefficient, old = land.output[term], coefficients[term], state[term]
        entries = range(land.term_start[term], land.term_start[term + 1])
        if land.parity[term]:
            state[term] = 1 - old
            for entry in entries:
                changes[output, land.term_bit[entry]] += coefficient * (4 * old - 2)
            continue
        state[term] = new = old + (1 if bits[flipped] == land.bit_value[link] else -1)
        if min(old, new) <= 1:
            for entry in entries:
                bit = land.term_bit[entry]
                false = bits[bit] != land.term_value[entry]
                before = (old == 1 and false) - (old == 0)
                after = (new == 1 and false != (bit == flipped)) - (new == 0)
                changes[output, bit] += coefficient * (after - before)
    bits[flipped] = not bits[flipped]
