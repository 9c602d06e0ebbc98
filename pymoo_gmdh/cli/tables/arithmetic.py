"""Rows that sum up other rows, such as totals, means and deviations, known by their numbers.

A row is compared with statistics of the rows above it. The evidence is the chance that a measured
row would agree as closely, so a design's centre point or corner, which agrees by plan, gives none.
"""

import numpy as np

from .codes import DESIGN_LEVELS

SURE, DOUBTFUL = 1e-5, 1e-3  # chances, in a whole table, below which to skip a row, and to ask
BESIDE = 0.05  # the chance that will do for a row with a label, or next to a sure one
MISFIT = 100  # each number that differs from the statistic multiplies the chance by this
FOOTER_ROWS = 15  # no run of statistics is longer
NEAR_ROWS = 2_000  # rows below a summary in which a subtotal without a label is looked for
MOST_TRIED = 40  # of those rows: more false leads mean a category, or a table of few values
STEP_ROWS = 200  # enough to show how many decimals a column has
MOST_SORTED = 20_000  # rows; the footer of a longer table needs a label, a sum or a mean
SHOWN_PRECISION = 1e-5  # a spreadsheet shows at least six significant ones


class SummarySearch:
    """One pass down the columns, which lowers `chances` for each row that sums up those above."""

    def __init__(self, columns: list[np.ndarray], labelled: np.ndarray, chances: np.ndarray):
        self.columns, self.labelled, self.chances = columns, labelled, chances
        self.n_rows = len(chances)
        self.designed = np.array([len(np.unique(c[:NEAR_ROWS])) <= DESIGN_LEVELS for c in columns])

    def run(self) -> None:
        start: int | None = 0
        while start is not None:
            ends = (self._try_run(start, row) for row in self._suspects(start))
            start = next(filter(None, ends), None)

    def _suspects(self, start: int) -> np.ndarray:
        """Rows near the sum or the mean of those from `start`, labelled rows, and the last ones."""
        near = np.arange(start, min(start + NEAR_ROWS, self.n_rows))
        far = start + NEAR_ROWS + np.flatnonzero(self.labelled[start + NEAR_ROWS :])[:FOOTER_ROWS]
        last = np.arange(max(self.n_rows - FOOTER_ROWS, start), self.n_rows)
        if self.n_rows - start > MOST_SORTED:
            last = last[self._adds_up(start, last, spare=0)]
        near = near[self._adds_up(start, near, len(self.columns) // 4) | self.labelled[near]]
        return np.unique(np.concatenate([near[:MOST_TRIED], far, last]))

    def _adds_up(self, start: int, rows: np.ndarray, spare: int) -> np.ndarray:
        """A quick, loose test of consecutive rows, in which `spare` columns may differ."""
        misfits = np.zeros(len(rows), int)
        for column in reversed(self.columns):
            if (misfits > spare).all():
                break
            before, values = column[start : rows[0]], column[rows]
            known, zeroed = ~np.isnan(values), np.nan_to_num(values)
            sums = np.nansum(before) + zeroed.cumsum() - zeroed
            counts = np.count_nonzero(before == before) + known.cumsum() - known
            slack = _rounding(values) + _hidden_rounding(values, counts)
            misfits += known & ~(abs([sums, sums / counts] - values) <= slack).any(axis=0)
        return misfits <= spare

    def _try_run(self, start: int, first: int) -> int | None:
        """Where the run of summaries from `first` ends, if there is one."""
        above = np.flatnonzero(self.chances[:first] >= SURE)
        group = above[above >= start]
        if self.chances[first] < SURE or len(group) < 2:
            return None
        in_footer = first >= self.n_rows - FOOTER_ROWS
        blocks = [_Statistics(self._take(group), self.designed)]
        run: list[float] = []
        for row in range(first, min(first + FOOTER_ROWS, self.n_rows)):
            if start and in_footer and len(blocks) == 1 and (run or len(above) <= MOST_SORTED):
                blocks.append(_Statistics(self._take(above), self.designed))  # for a grand total
            chance, all_fit = min(block.chance(self._take([row])[0]) for block in blocks)
            if self.labelled[row] and (all_fit or chance < BESIDE):
                run.append(0)
            elif chance < BESIDE or (all_fit and in_footer):
                run.append(chance if all_fit else max(chance, SURE))
            else:
                break
        best, *others = sorted(run) or [1]
        chance = best * np.prod(np.minimum(np.array(others) / BESIDE, 1))
        if not start and first + len(run) < self.n_rows:
            chance *= len(group)  # any row above might have agreed as well
        rows = slice(first, first + len(run))
        self.chances[rows] = np.minimum(self.chances[rows], chance)
        return rows.stop if chance < DOUBTFUL else None

    def _take(self, rows: np.ndarray | list[int]) -> np.ndarray:
        return np.array([column[rows] for column in self.columns]).T  # each column in one piece


class _Statistics:
    """Values (rows, columns), and the statistics of them that people put in a table."""

    def __init__(self, values: np.ndarray, designed: np.ndarray) -> None:
        self.values, self.designed = values, designed
        n, mean = (values == values).sum(axis=0), np.nanmean(values, axis=0)
        self.low, *quartiles, self.high = _quartiles(values, n)
        self.mean, self.deviation = mean, np.nanstd(values, axis=0)
        statistics = [n * mean, mean, n, self.low, *quartiles, self.high, self.high - self.low]
        for sd in self.deviation, self.deviation * np.sqrt(n / (n - 1)):
            statistics += [sd, sd**2, sd / np.sqrt(n), sd / mean, 100 * sd / mean]
        self.statistics = np.array(statistics)
        self.slack = np.zeros_like(self.statistics)
        self.slack[:2] = _hidden_rounding(values[:STEP_ROWS], n)

    def chance(self, row: np.ndarray) -> tuple[float, bool]:
        """How likely a measured row is to come so near a statistic, and whether all of it does."""
        error, equal = abs(self.statistics - row), self.values == row
        inside = (self.low <= row) & (row <= self.high)
        spread = np.maximum(2 * self.deviation, np.where(inside, 0, abs(row - self.mean)))
        chances = (2 * error + _steps(row)) / np.minimum(spread, 2 * abs(row))
        chances = chances.clip(equal.mean(axis=0), 1)
        central = np.isclose(row - self.low, self.high - row, rtol=1e-9, atol=0)
        planned = inside & (self.designed | central | (equal.sum(axis=0) > 2))
        chances[:, planned | equal.all(axis=1).any()] = 1
        chances[~(error <= _rounding(row) + self.slack)] = MISFIT
        chances[0] = chances[:2].min(axis=0)  # a row of totals may average some columns
        chances = chances[:, ~np.isnan(row)]
        misfits = (chances == MISFIT).sum(axis=1)
        totals = np.where(3 * misfits <= chances.shape[1], chances.prod(axis=1), np.inf)
        return float(totals.min()), bool(misfits.min() == 0)


def _quartiles(values: np.ndarray, n: np.ndarray) -> np.ndarray:
    """From the least to the greatest of each column's `n` numbers.

    `nanquantile` loops over the columns, and takes 100 times as long on a wide table.
    """
    ordered, places = np.sort(values, axis=0), np.outer(np.linspace(0, 1, 5), (n - 1).clip(0))
    below = np.take_along_axis(ordered, places.astype(int), axis=0)
    above = np.take_along_axis(ordered, np.ceil(places).astype(int), axis=0)
    return below + places % 1 * (above - below)


def _steps(values: np.ndarray) -> np.ndarray:
    """The place of each value's last decimal: 0.01 for 3.25, and 1 for a whole number or a gap."""
    scaled = np.multiply.outer(10.0 ** np.arange(10), values)
    return 0.1 ** (abs(scaled - scaled.round()) > 1e-12 * abs(scaled)).sum(axis=0)


def _rounding(values: np.ndarray) -> np.ndarray:
    return _steps(values) / 2 + SHOWN_PRECISION * abs(values)


def _hidden_rounding(values: np.ndarray, n: np.ndarray) -> np.ndarray:
    """How far off a sum and a mean of `n` may be, if a sheet shows the values rounded."""
    return _steps(values).min(axis=0) * np.sqrt([n, 1 / n])
