"""The most promising ways to grow a formula by one step.

A growth's first effect is a column: the formula's derivative at a site, times a piece. What that
column explains of the residuals, beyond the present parameters, ranks all growths at once.
"""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import numpy as np

from ..arrays import Floats
from ..formula.expression import Parameter
from .forms import Factor, Levels, Sum, Term
from .pieces import Piece, Pieces, size_of
from .sites import Site, Sites
from .table import GrowthTable
from .tidying import tidy

PRICE = 0.03  # a symbol must promise this share of the squared error, to rank as high
PIECES_A_SITE, N_RANKED, SITES_A_CATEGORY = 2, 8, 2
N_LENGTHENED, MOST_FACTORS = 3, 5  # the best pieces gain up to this many more factors, one by one

Move = tuple[float, int, Iterable[Sum]]  # the expected squared error, added symbols, and results


def growths(terms: Sum, table: GrowthTable, room: int) -> Iterator[Sum]:
    """Changed sums of at most `room` more symbols, the most promising first."""
    moves = [move for move in _Ranking(terms, table).moves() if move[1] <= room]
    for _, _, results in sorted(moves, key=lambda move: table.priced(move[0], PRICE * move[1])):
        yield from results


class _Ranking:
    def __init__(self, terms: Sum, table: GrowthTable) -> None:
        self.table, self.sites = table, Sites(terms)
        self.columns, residuals = table.derivatives(self.sites.probe)
        self.basis = _orthonormal(np.array([self.columns[id(p)] for p in self.sites.free]))
        self.residuals = self._unexplained(residuals)
        self.squares = float(self.residuals @ self.residuals)
        self.directions = np.vstack([self.basis, self.residuals])

    def moves(self) -> Iterator[Move]:
        yield from self._new_pieces()
        yield from self._changed_exponents()
        yield from self._new_tables()

    def _new_pieces(self) -> Iterator[Move]:
        sites, pieces = self.sites.sites, self.table.pieces
        columns = np.array([self._column(site) for site in sites])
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
        for _ in range(MOST_FACTORS if further.pieces else 0):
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

    def _new_tables(self) -> Iterator[Move]:
        """A coefficient varies by level. What so many constants gain by chance doesn't count."""
        if not self.table.indicators:
            return
        columns = np.array([self._column(site) for site, _, _ in self.sites.scalable])
        weighted = (columns[:, None] * self.directions).reshape(-1, columns.shape[1])
        for j, indicators in self.table.indicators.items():
            count = indicators.shape[1]
            sums = (weighted @ indicators).reshape(len(columns), -1, count)
            fitted, along = sums[:, :-1], sums[:, -1]
            sizes = 1.001 * columns**2 @ indicators + 1e-300
            gram = sizes[:, None] * np.eye(count) - fitted.mT @ fitted
            gains = np.sum(along * np.linalg.solve(gram, along[..., None])[..., 0], axis=1)
            left = np.maximum(self.squares - gains, 1e-6 * self.squares)
            errors = left * np.exp((count - 1) / self.table.n_rows)
            places = (k for k in np.argsort(errors, kind="stable") if self._lacks(k, j))
            for k in islice(places, SITES_A_CATEGORY):
                _, (coefficient, factors), put = self.sites.scalable[k]
                new = Term(coefficient, (Factor(Levels.fresh(j, count)), *factors))
                yield errors[k], 1, map(put, [new])

    def _lacks(self, place: int, column: int) -> bool:
        return all(table.column != column for table in self.sites.scalable[place][1].tables)

    def _column(self, site: Site) -> Any:
        return sum(w * self.columns[id(p)] for p, w in zip(site.probes, site.weights, strict=True))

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
