"""The small pieces g, such as x, log x or x / y, that a formula grows by."""

from collections.abc import Sequence
from itertools import combinations, permutations

import numpy as np

from ..arrays import Bools, Floats
from ..formula.expression import Parameter
from .forms import Factor, Group, Term, count_symbols, formula_of

MOST_SINGLES, MOST_PAIRED = 40, 10  # inputs, by importance, that make pieces alone and in pairs

Piece = tuple[Factor, ...]


class Pieces:
    """Some pieces, their sizes in `symbols`, and their `values` (pieces, rows)."""

    def __init__(self, pieces: list[Piece], inputs: Floats) -> None:
        formulas = [formula_of((Term(1.0, piece),)) for piece in pieces]
        self.pieces, self.symbols = pieces, np.array([size_of(piece) for piece in pieces])
        self.values = np.array([formula(inputs[list(formula.inputs)]) for formula in formulas])
        self.values = self.values.reshape(len(pieces), inputs.shape[1])
        self.squares = self.values**2

    def gains(self, sites: Floats, directions: Floats) -> Floats:
        """The squared error that each piece removes at each site, (sites, pieces).

        `directions` holds orthonormal rows that are fitted already, and then the residuals.
        """
        weighted = (sites[:, None] * directions).reshape(-1, sites.shape[1])
        products = (weighted @ self.values.T).reshape(len(sites), len(directions), -1)
        sizes = sites**2 @ self.squares.T
        new = sizes - np.einsum("sdg,sdg->sg", products[:, :-1], products[:, :-1])
        return np.where(new > 1e-9 * sizes, products[:, -1] ** 2 / new, 0.0)


def first_pieces(order: Sequence[int], positive: Bools) -> list[Piece]:
    """1, x, x², 1 / x and log x; then x y, x / y, log(x / y) and (x - c y)²."""
    pieces: list[Piece] = [()]
    for j in order[:MOST_SINGLES]:
        pieces += [(Factor(j),), (Factor(j, 2.0),)]
        if positive[j]:
            pieces += [(Factor(j, -1.0),), logarithm(Factor(j))]
    paired = order[:MOST_PAIRED]
    pieces += [(Factor(j), Factor(k, -1.0)) for j, k in permutations(paired, 2) if positive[k]]
    for j, k in combinations(paired, 2):
        difference = Group("", (Term(1.0, (Factor(j),)), Term(Parameter(-1), (Factor(k),))))
        pieces += [(Factor(j), Factor(k)), (Factor(difference, 2.0),)]
        if positive[j] and positive[k]:
            pieces.append(logarithm(Factor(j), Factor(k, -1.0)))
    return pieces


def further_factors(order: Sequence[int], positive: Bools) -> list[Piece]:
    """x and 1 / x, by which a promising piece is made longer."""
    paired = order[:MOST_PAIRED]
    return [(Factor(j, e),) for j in paired for e in (1.0, -1.0) if e > 0 or positive[j]]


def size_of(piece: Piece) -> int:
    return count_symbols((Term(1.0, piece),))


def logarithm(*factors: Factor) -> Piece:
    return (Factor(Group("log", (Term(1.0, factors),))),)
