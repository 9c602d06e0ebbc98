"""The most promising ways to grow a formula by one step.

A growth's first effect is a column: the formula's derivative at a site, times a piece. What that
column explains of the residuals, beyond the present parameters, ranks all growths at once.
"""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from ..arrays import Floats
from ..formula.expression import Parameter
from .forms import Factor, Sum, Term, tidy
from .pieces import Piece, Pieces, size_of
from .sites import Sites
from .table import Table

PRICE = 0.03  # a symbol must promise this share of the squared error, to rank as high
PIECES_A_SITE, N_RANKED = 2, 8
N_LENGTHENED, MOST_FACTORS = 3, 5  # the best pieces gain up to this many more factors, one by one

Move = tuple[float, int, Iterable[Sum]]  # the expected squared error, added symbols, and results


def growths(terms: Sum, table: Table, room: int) -> Iterator[Sum]:
    """Changed sums of at most `room` more symbols, the most promising first."""
    moves = [move for move in _Ranking(terms, table).moves() if move[1] <= room]
    for _, _, results in sorted(moves, key=lambda move: table.priced(move[0], PRICE * move[1])):
        yield from results


class _Ranking:
    def __init__(self, terms: Sum, table: Table) -> None:
        self.table, self.sites = table, Sites(terms)
        self.columns, residuals = table.derivatives(self.sites.probe)
        self.basis = _orthonormal(np.array([self.columns[id(p)] for p in self.sites.free]))
        self.residuals = self._unexplained(residuals)
        self.squares = float(self.residuals @ self.residuals)
        self.directions = np.vstack([self.basis, self.residuals])

    def moves(self) -> Iterator[Move]:
        yield from self._new_pieces()
        yield from self._changed_exponents()

    def _new_pieces(self) -> Iterator[Move]:
        sites, pieces = self.sites.sites, self.table.pieces
        columns = np.array(
            [
                sum(w * self.columns[id(p)] for p, w in zip(probes, weights, strict=True))
                for probes, weights, _ in sites
            ]
        )
        errors = self._errors(pieces, columns)
        priced = errors * np.exp(PRICE * pieces.symbols)
        best = np.argsort(priced, axis=1, kind="stable")[:, :PIECES_A_SITE]
        ranked = np.argsort(np.take_along_axis(priced, best, 1), axis=None, kind="stable")
        for rank, place in enumerate(ranked[:N_RANKED].tolist()):
            s, g = place // best.shape[1], best.flat[place]
            piece, error = pieces.pieces[g], errors[s, g]
            yield error, 1 + size_of(piece), sites[s].grow(piece)
            if rank < N_LENGTHENED and all(isinstance(base, int) for base, _ in piece):
                longer, least = self._lengthened(piece, columns[s] * pieces.values[g], error)
                if least < error:
                    yield least, 1 + size_of(longer), sites[s].grow(longer)

    def _lengthened(self, piece: Piece, column: Floats, error: float) -> tuple[Piece, float]:
        further = self.table.further
        factors: list[Factor] = list(piece)
        for _ in range(MOST_FACTORS):
            errors = self._errors(further, column[None])[0]
            if not errors[k := errors.argmin()] * np.exp(PRICE) < error:
                break
            factors += further.pieces[k]
            column, error = column * further.values[k], errors[k]
        return tidy((Term(1.0, tuple(factors)),))[0].factors, error

    def _changed_exponents(self) -> Iterator[Move]:
        """A fixed exponent is set free, or to zero."""
        for exponent, put in self.sites.exponents:
            column: Any = self._unexplained(self.columns[id(exponent)])
            if size := column @ column:
                along, is_printed = column @ self.residuals, abs(exponent) != 1
                freed = self.squares - along**2 / size
                dropped = self.squares + exponent * (2 * along + exponent * size)
                yield freed, 1 - is_printed, map(put, [Parameter(exponent)])
                yield dropped, -1 - is_printed, map(put, [0.0])

    def _errors(self, pieces: Pieces, columns: Floats) -> Floats:
        """An exact fit is only a first-order promise, so a little of the error always remains."""
        left = self.squares - pieces.gains(columns, self.directions)
        return np.maximum(left, 1e-6 * self.squares)

    def _unexplained(self, column: Floats) -> Floats:
        return column - self.basis @ column @ self.basis


def _orthonormal(columns: Floats) -> Floats:
    """Rows that span the same space as these, less directions that are lost in rounding."""
    columns = columns / (np.linalg.norm(columns, axis=1, keepdims=True) + 1e-300)
    sizes, directions = np.linalg.eigh(columns @ columns.T)
    kept = sizes > 1e-11
    return (directions[:, kept] / np.sqrt(sizes[kept])).T @ columns
