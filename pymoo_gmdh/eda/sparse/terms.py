"""The units of the surrogate, and their values on many strings at once.

A term is a row of n small integers, and is 0 or 1 on any string. It is either a parity (the XOR of
the bits marked PARITY; a single bit is a parity too) or an AND (of the bits marked ONE and the
negations of those marked ZERO). A column holds a term's values on N strings, 64 to a word.
"""

import numpy as np

from ...compiled import kernel

ZERO, ONE, PARITY = -1, 1, 2
MAX_GROUP = 8  # most bits in a parity, and in a group with a rule table


def single_bits(n_bits: int) -> np.ndarray:
    """One term for each bit."""
    return PARITY * np.eye(n_bits, dtype=np.int8)


def is_parity(terms: np.ndarray) -> np.ndarray:
    """Which terms are parities and not ANDs."""
    return terms.max(axis=1) == PARITY


def orders(terms: np.ndarray) -> np.ndarray:
    """The number of bits in each term."""
    return np.count_nonzero(terms, axis=1)


def distinct(terms: np.ndarray, known: np.ndarray) -> np.ndarray:
    """The indices of the first of each term that is not among the known ones."""
    keys = _hashes(np.vstack([known, terms]))
    first = np.unique(keys, return_index=True)[1] - len(known)
    return np.sort(first[first >= 0])


def pack(rows: np.ndarray) -> np.ndarray:
    """A boolean array (k, N) as k columns."""
    padded = np.zeros((len(rows), -(-rows.shape[1] // 64) * 64), dtype=bool)
    padded[:, : rows.shape[1]] = rows
    return np.packbits(padded, axis=1, bitorder="little").view("<u8")


class Strings:
    """N strings, stored as one column for each bit."""

    def __init__(self, bits: np.ndarray) -> None:
        self.n_rows, self.n_bits = bits.shape
        self.bits = pack(bits.T)
        self.everywhere = pack(np.ones((1, self.n_rows), dtype=bool))[0]

    def columns(self, terms: np.ndarray) -> np.ndarray:
        """The column of each term."""
        return _columns(terms, self.bits, self.everywhere)

    def predict(self, terms: np.ndarray, coefficients: np.ndarray) -> np.ndarray:
        """The weighted sum of the terms on each string."""
        return weighted_sum(self.columns(terms), coefficients, self.n_rows)


def counts(columns: np.ndarray) -> np.ndarray:
    """The number of strings on which each column is 1."""
    return np.bitwise_count(columns).sum(axis=1, dtype=float)


@kernel
def popcount(word: np.uint64) -> np.int64:
    """The number of ones in a word. LLVM compiles this idiom to one instruction."""
    pairs, nibbles = np.uint64(0x5555555555555555), np.uint64(0x3333333333333333)
    word = word - ((word >> np.uint64(1)) & pairs)
    word = (word & nibbles) + ((word >> np.uint64(2)) & nibbles)
    word = (word + (word >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return np.int64((word * np.uint64(0x0101010101010101)) >> np.uint64(56))


@kernel
def overlaps(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Out[i, j] = the number of strings on which columns left[i] and right[j] are both 1."""
    out = np.empty((len(left), len(right)))
    for i in range(len(left)):
        for j in range(len(right)):
            count = 0
            for w in range(left.shape[1]):
                count += popcount(left[i, w] & right[j, w])
            out[i, j] = count
    return out


@kernel
def sums(columns: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Out[i] = Σ values (N,) over the strings on which column i is 1."""
    out = np.empty(len(columns))
    for i in range(len(columns)):
        total = 0.0
        for w in range(columns.shape[1]):
            word = columns[i, w]
            while word:
                total += values[64 * w + popcount(~word & (word - np.uint64(1)))]
                word &= word - np.uint64(1)
        out[i] = total
    return out


@kernel
def _hashes(terms: np.ndarray) -> np.ndarray:
    """The 64-bit FNV-1a hash of each term."""
    out = np.empty(len(terms), dtype=np.uint64)
    for t in range(len(terms)):
        key = np.uint64(0xCBF29CE484222325)
        for mark in terms[t]:
            key = (key ^ np.uint64(mark + 1)) * np.uint64(0x100000001B3)
        out[t] = key
    return out


@kernel
def weighted_sum(columns: np.ndarray, coefficients: np.ndarray, n_rows: int) -> np.ndarray:
    """Σ coefficients × columns, on each string."""
    out = np.zeros(n_rows)
    for i in range(len(columns)):
        for w in range(columns.shape[1]):
            word = columns[i, w]
            while word:
                out[64 * w + popcount(~word & (word - np.uint64(1)))] += coefficients[i]
                word &= word - np.uint64(1)
    return out


@kernel
def _columns(terms: np.ndarray, bits: np.ndarray, everywhere: np.ndarray) -> np.ndarray:
    out = np.empty((len(terms), len(everywhere)), dtype=np.uint64)
    for t in range(len(terms)):
        first = True
        for b in range(len(bits)):
            mark = terms[t, b]
            if mark == 0:
                continue
            for w in range(len(everywhere)):
                word = bits[b, w] ^ everywhere[w] if mark == ZERO else bits[b, w]
                if first:
                    out[t, w] = word
                elif mark == PARITY:
                    out[t, w] ^= word
                else:
                    out[t, w] &= word
            first = False
    return out
