"""Rules that fill in a missing input."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats
from .dataset import Dataset
from .expression import Expression, apply, product, total
from .formula import OUTPUT, Formula, variable
from .rounding import shortest

MOST_SOURCES = 3  # other inputs that a rule reads
MOST_ROWS = 5000  # that a rule is learnt from
LEAST_ROWS = 10  # with fewer, the rule is the mean
LEAST_GAIN = 0.05  # a source must remove this share of the squared error, and more than chance
LEAST_COVER = 0.5  # the sources must be known together in this share of the rows with a gap
ROOM = 0.01  # of the input's deviation: how far rounding a number may move the result


@dataclass(frozen=True)
class Fill:
    """A missing input is taken as `constant` + Σ slope × source, held within `ends`.

    It is taken as `usual`, its mean, if there are no `sources` or one of them is missing too.
    """

    usual: float
    sources: tuple[int, ...] = ()
    slopes: tuple[float, ...] = ()
    constant: float = 0.0
    ends: tuple[float, float] = 0.0, 0.0

    @property
    def plane(self) -> Expression:
        terms = map(product, self.slopes, map(variable, self.sources))
        return apply("clip", total(self.constant, *terms), *self.ends)

    def choice(
        self, column: int, known: Expression, from_sources: Expression, otherwise: Expression
    ) -> Expression:
        """One of three values, by whether the input is known, or else all the sources are."""
        missing = from_sources if self.sources else otherwise
        for source in reversed(self.sources):
            missing = apply("if_known", variable(source), missing, otherwise)
        return apply("if_known", variable(column), known, missing)

    def expression(self, column: int) -> Expression:
        """The input, with its gaps filled."""
        return self.choice(column, variable(column), self.plane, self.usual)


def learn_fills(data: Dataset) -> dict[int, Fill]:
    """A rule for each numeric input. Only one that has gaps in these rows gets sources.

    An input with a stated trend is never a source, as it could then act against that trend.
    """
    columns, fills = data.columns, {}
    sample = data.thinned(MOST_ROWS).X
    for j in columns.numeric:
        is_gap = np.isnan(data.X[:, j])
        known = data.X[~is_gap, j] if not is_gap.all() else np.zeros(1)
        fills[j] = Fill(shortest(known.mean(), room := ROOM * known.std()))
        if is_gap.any():
            options = [k for k in columns.numeric if k != j and k not in columns.signs]
            ends = shortest(known.min(), room), shortest(known.max(), room)
            fills[j] = _with_sources(replace(fills[j], ends=ends), sample, j, options)
    return fills


def filled(X: Floats, fills: Mapping[int, Fill]) -> Floats:
    """All inputs, (rows, inputs), without gaps."""
    gappy = np.flatnonzero(np.isnan(X).any(axis=0)).tolist()
    whole = X.copy() if gappy else X
    for j in gappy:
        read = [j, *fills[j].sources]
        whole[:, j] = Formula({OUTPUT: fills[j].expression(j)}, read)(X.T[read])
    return whole


def _with_sources(fill: Fill, X: Floats, column: int, options: list[int]) -> Fill:
    """By forward selection, on the rows in which the input and the sources are known."""
    is_known = ~np.isnan(X)
    rows, gaps = is_known[:, column], ~is_known[:, column]
    chosen: list[int] = []
    while len(chosen) < MOST_SOURCES:
        gains = {}
        for k in options:
            both, covered = rows & is_known[:, k], gaps & is_known[:, k]
            cover = covered.sum() / max(np.sum(~is_known[:, column]), 1)
            if k not in chosen and both.sum() >= LEAST_ROWS and cover >= LEAST_COVER:
                before, after = (_plane(X[both], column, s)[1] for s in (chosen, [*chosen, k]))
                chance = np.log(both.sum() * len(options)) / both.sum()
                if (gain := 1 - after / (before + 1e-300)) > max(LEAST_GAIN, chance) and before:
                    gains[k] = gain * cover
        if not gains:
            break
        chosen.append(best := max(gains, key=gains.__getitem__))
        rows, gaps = rows & is_known[:, best], gaps & is_known[:, best]
    if not chosen:
        return fill
    given, room = X[rows][:, chosen], ROOM * X[rows, column].std()
    slopes = tuple(map(shortest, _plane(X[rows], column, chosen)[0], room / given.std(axis=0)))
    constant = shortest(np.mean(X[rows, column] - given @ slopes), room)
    return replace(fill, sources=tuple(chosen), slopes=slopes, constant=constant)


def _plane(X: Floats, column: int, sources: list[int]) -> tuple[Floats, float]:
    """The slopes of least squares, and the squared error that they leave."""
    centred = X[:, [*sources, column]] - X[:, [*sources, column]].mean(axis=0)
    sizes = np.linalg.norm(centred[:, :-1], axis=0) + 1e-300
    slopes = np.linalg.lstsq(centred[:, :-1] / sizes, centred[:, -1], rcond=1e-6)[0] / sizes
    return slopes, float(np.sum((centred[:, -1] - centred[:, :-1] @ slopes) ** 2))
