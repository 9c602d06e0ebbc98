"""A term's price: the t² that it needs to enter, about the most that chance gives such terms."""

import numpy as np

from ...compiled import kernel
from .terms import MAX_GROUP, PARITY

LINKED_PRICE = 4.0  # for a term whose bits are all known to interact
SEARCH_PRICE = 1.5  # times the log of the ways to choose its other bits; at 2, luck seldom passes
LITERAL_PRICE = 2.0  # an AND also chooses each bit's value, and few strings test it
MAX_NEW_BITS = 8  # longer terms come from a few surviving parents, not from a search of all bits


class Prices:
    """The prices of terms, given those that are in the model."""

    def __init__(self, terms: np.ndarray, single_price: float, inflation: float) -> None:
        n_bits = terms.shape[1]
        self.links = _links(terms)
        self.single_price, self.inflation = single_price, inflation
        chosen = np.arange(min(MAX_NEW_BITS, n_bits // 2))
        log_choices = np.cumsum(np.log(np.r_[1, (n_bits - chosen) / (chosen + 1)]))
        self.by_new_bits = np.maximum(SEARCH_PRICE * log_choices, LINKED_PRICE)

    def __call__(self, terms: np.ndarray, inside: bool = False) -> np.ndarray:
        """Each term's price. A term `inside` the model is no evidence for its own links."""
        order = np.count_nonzero(terms, axis=1)
        new_bits = np.minimum(_new_bits(terms, self.links, int(inside)), len(self.by_new_bits) - 1)
        literals = (terms.max(axis=1) != PARITY) * np.minimum(order, MAX_NEW_BITS)
        prices = self.inflation * (self.by_new_bits[new_bits] + LITERAL_PRICE * literals)
        return np.where(order == 1, self.single_price, prices)


@kernel
def _members(term: np.ndarray, out: np.ndarray) -> int:
    """Write the term's bits to `out`, and return their number."""
    order = 0
    for bit in range(len(term)):
        out[order] = bit
        order += term[bit] != 0
    return order


@kernel
def _links(terms: np.ndarray) -> np.ndarray:
    """The number of terms, of up to MAX_GROUP bits, that hold each pair of bits."""
    links = np.zeros((terms.shape[1], terms.shape[1]), dtype=np.int16)
    bits = np.zeros(terms.shape[1], dtype=np.int64)
    for term in terms:
        order = _members(term, bits)
        for i in range(order if order <= MAX_GROUP else 0):
            for j in range(order):
                links[bits[i], bits[j]] += 1
    return links


@kernel
def _new_bits(terms: np.ndarray, links: np.ndarray, own: int) -> np.ndarray:
    """How many of each term's bits lack a link to another, at most one more than such pairs."""
    out = np.zeros(len(terms), dtype=np.int64)
    bits = np.zeros(terms.shape[1], dtype=np.int64)
    for t in range(len(terms)):
        order = _members(terms[t], bits)
        if order > MAX_GROUP:
            out[t] = order
            continue
        strangers = ends = 0
        for i in range(order):
            unlinked = 0
            for j in range(order):
                unlinked += i != j and links[bits[i], bits[j]] <= own
            strangers += unlinked > 0
            ends += unlinked
        out[t] = min(strangers, ends // 2 + 1)
    return out
