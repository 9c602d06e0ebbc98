"""How uncertain a table's columns are, and random tables drawn accordingly."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from numbers import Integral, Real
from typing import Any

import numpy as np
from scipy.special import ndtr, ndtri
lazy import pandas as pd
lazy from scipy.stats import qmc

from ..arrays import Floats
from ..errors import InputError
from ..formula.columns import Columns
from ..formula.dataset import Dataset
from ..memory import require_memory

_TAIL = 1e-15  # keeps probabilities off 0 and 1, whose quantiles are infinite


@dataclass(frozen=True)
class _Error:
    size: Any

    def __post_init__(self) -> None:
        gaussian = isinstance(self.size, Real) and 0 <= float(self.size) < math.inf
        if not gaussian and not _is_distribution(self.size):
            raise InputError(
                "noise must be a standard deviation of zero or more, "
                f"or a scipy.stats distribution, not {self.size!r}"
            )
        if not gaussian and not np.isfinite(self.errors(np.zeros(1))).all():
            raise InputError("the noise distribution has invalid parameters")

    def errors(self, normal: Floats) -> Floats:
        """The errors that have the same quantiles as these standard normal scores."""
        if isinstance(self.size, Real):
            return float(self.size) * normal
        quantile = getattr(self.size, "ppf", None) or self.size.icdf
        return quantile(ndtr(normal).clip(_TAIL, 1 - _TAIL))


class Absolute(_Error):
    """x + e, where e is Gaussian with the standard deviation `size`, or has that distribution."""


class Relative(_Error):
    """x (1 + e), where e is as in `Absolute`: `Relative(0.05)` is 5% of each value."""


@dataclass(frozen=True)
class Uncertainty:
    """A statement of noise, for the `noise=` of a problem or the estimator.

    `noise` is one figure for all inputs and the target, a list with one for each input (then
    optionally the target), or a dict by column name or number in which the columns left out are
    exact and "target" names the target. A figure is a relative Gaussian (`0.05` or `"5%"`),
    `Relative`, `Absolute`, a scipy.stats distribution of the error to add, or `None` for exact.

    `correlation` links the errors within a row by a Gaussian copula: a dict such as
    `{("LL", "PL"): 0.6}`, or a matrix. `draws` is "plain" or "lhs" (Latin hypercube).
    """

    noise: Any
    correlation: Any = None
    draws: str = "plain"

    def __post_init__(self) -> None:
        if self.draws not in ("plain", "lhs"):
            raise InputError(f"draws must be 'plain' or 'lhs', not {self.draws!r}")


@dataclass(frozen=True)
class Noise:
    """An `Uncertainty` worked out for one table: an error for each input, then the target."""

    errors: tuple[_Error | None, ...]
    mixing: Floats | None  # times its transpose, the correlation matrix
    latin: bool

    @classmethod
    def of(cls, stated: Any, columns: Columns) -> Noise:
        stated = stated if isinstance(stated, Uncertainty) else Uncertainty(stated)
        errors = tuple(map(_as_error, _by_column(stated.noise, columns)))
        if noisy := [(*columns.inputs, columns.target)[j] for j in _exact(columns) if errors[j]]:
            raise InputError(f"{noisy[0]!r} holds levels or classes, which can have no noise")
        return cls(errors, _mixing(stated.correlation, columns), stated.draws == "lhs")

    @property
    def exact(self) -> bool:
        return not any(self.errors)

    def profile(self) -> tuple[Any, ...]:
        """Plain values that tell this noise from any other, whatever the table holds."""
        scores = np.linspace(-8, 8, 257)  # out to `_TAIL`
        errors = [error and (type(error).__name__, error.errors(scores)) for error in self.errors]
        return errors, self.mixing, self.latin

    def only(self, columns: Sequence[int]) -> Noise:
        """The same noise on these columns alone."""
        kept = tuple(error if j in columns else None for j, error in enumerate(self.errors))
        return replace(self, errors=kept)

    def draw(self, columns: Floats, n_tables: int, rng: np.random.Generator) -> Floats:
        """Random versions (columns, tables, rows) of `columns` (columns, rows)."""
        shape = (len(columns), n_tables, columns.shape[1])
        if self.exact:
            return np.broadcast_to(columns[:, None], shape)
        if self.latin:
            strata = rng.permuted(np.broadcast_to(np.arange(shape[1])[:, None], shape), axis=1)
            scores = ndtri(((strata + rng.random(shape)) / shape[1]).clip(_TAIL, 1 - _TAIL))
        else:
            scores = rng.standard_normal(shape)
        return perturb(columns, self.errors, self.correlated(scores))

    def even_scores(self, count: int) -> Floats:
        """Scores (columns, count, 1) for `perturb`, from a Sobol sequence. All rows share them."""
        sobol = qmc.MultivariateNormalQMC(np.zeros(len(self.errors)), rng=0)
        scores = sobol.random(1 << (count - 1).bit_length())[:count]  # it is drawn in powers of 2
        return self.correlated(scores.T[:, :, None])

    def correlated(self, scores: Floats) -> Floats:
        """Independent normal scores (columns, tables, rows), given the columns' correlation."""
        return scores if self.mixing is None else np.einsum("jk,ktn->jtn", self.mixing, scores)

    def copies(self, data: Dataset, count: int, rng: np.random.Generator) -> Dataset:
        """The table `count` times over, with noisy inputs. Noise in y would only blur the fit."""
        require_memory(48 * count * data.X.size, f"{count} noisy copies of the table")
        tables = replace(self, latin=True).draw(data.stacked(), count, rng)
        return replace(
            data,
            X=tables[:-1].reshape(len(tables) - 1, -1).T,
            y=np.tile(data.y, count),
            weights=np.tile(data.weights / count, count),
        )


def perturb(columns: Floats, errors: Sequence[_Error | None], scores: Floats) -> Floats:
    """Tables (columns, tables, rows) in which each column has its error, at these scores."""
    tables = np.empty((len(columns), scores.shape[1], columns.shape[1]))
    for table, measured, error, score in zip(tables, columns, errors, scores, strict=True):
        size = measured if isinstance(error, Relative) else 1.0
        np.add(measured, size * error.errors(score) if error else 0.0, out=table)
    return tables


def _is_distribution(value: Any) -> bool:
    return hasattr(value, "ppf") or hasattr(value, "icdf")


def _as_error(figure: Any) -> _Error | None:
    if figure is None or (isinstance(figure, str) and figure == "exact"):
        return None
    if isinstance(figure, str):
        figure = Relative(_percent(figure))
    elif _is_distribution(figure):
        figure = Absolute(figure)
    elif isinstance(figure, Real) and float(figure) >= 1:
        raise InputError(
            f"a bare noise figure is a share of each value, and {figure} would be "
            f"{float(figure):.0%}: write '{figure}%' or Absolute({figure})"
        )
    elif not isinstance(figure, _Error):
        figure = Relative(figure)
    return None if isinstance(figure.size, Real) and figure.size == 0 else figure


def _percent(text: str) -> float:
    number, sign, rest = text.strip().partition("%")
    if not sign or rest or not number.strip().replace(".", "", 1).isdecimal():
        raise InputError(f"noise as text is a percentage such as '5%', or 'exact', not {text!r}")
    return float(number) / 100


def without_columns(
    stated: Any, names: Sequence[str], dropped: Collection[str]
) -> Uncertainty | None:
    """A statement for a table with these `names`, as one by name for all but the `dropped` ones."""

    def name(key: Any) -> Any:
        is_place = isinstance(key, Integral) and str(key) not in names
        return dict(enumerate([*names, "target"])).get(key, key) if is_place else str(key)

    if stated is None:
        return None
    stated = stated if isinstance(stated, Uncertainty) else Uncertainty(stated)
    noise, links = stated.noise, stated.correlation
    if isinstance(noise, list | tuple | np.ndarray):
        noise = dict(enumerate(_listed(noise, len(names))))
    if hasattr(noise, "items"):
        noise = {name(key): figure for key, figure in noise.items() if name(key) not in dropped}
    if isinstance(links, Mapping):
        pairs = {tuple(map(name, pair)): value for pair, value in links.items()}
        links = {pair: value for pair, value in pairs.items() if set(pair).isdisjoint(dropped)}
    elif links is not None:
        links = pd.DataFrame(links).rename(columns=name)
        is_kept = ~links.columns.isin(list(dropped))
        links = links.loc[is_kept, is_kept] if len(links) == len(is_kept) else links
    return replace(stated, noise=noise, correlation=links)


def _listed(noise: Any, n_inputs: int) -> Any:
    if len(noise) not in (n_inputs, n_inputs + 1):
        raise InputError(f"noise has {len(noise)} figures for {n_inputs} inputs and a target")
    return noise


def _by_column(noise: Any, columns: Columns) -> list[Any]:
    width = len(columns.inputs) + 1
    if isinstance(noise, Mapping) or hasattr(noise, "to_dict"):
        stated = {_position(key, columns): figure for key, figure in noise.items()}
        return [stated.get(j) for j in range(width)]
    if isinstance(noise, list | tuple | np.ndarray):
        return [*_listed(noise, width - 1), None][:width]
    return [None if j in _exact(columns) else noise for j in range(width)]


def _exact(columns: Columns) -> list[int]:
    """The categories, and a target of classes."""
    return [*columns.categories, *[len(columns.inputs)] * bool(columns.classes)]


def _position(key: Any, columns: Columns) -> int:
    names = [*columns.inputs, columns.target]
    if str(key) in names:
        return names.index(str(key))
    if key == "target":
        return len(names) - 1
    if isinstance(key, Integral) and 0 <= int(key) < len(names):
        return int(key)
    lower = {name.lower(): name for name in names}
    nearest = [lower[name] for name in get_close_matches(str(key).lower(), lower, cutoff=0)]
    raise InputError(f"noise is stated for {key!r}, which is not a column; nearest: {nearest}")


def _mixing(correlation: Any, columns: Columns) -> Floats | None:
    if correlation is None:
        return None
    matrix = np.eye(len(columns.inputs) + 1)
    if isinstance(correlation, Mapping):
        for pair, value in correlation.items():
            j, k = (_position(key, columns) for key in pair)
            matrix[j, k] = matrix[k, j] = value
    else:
        given = np.asarray(correlation, dtype=float)
        if hasattr(correlation, "columns"):
            order = [_position(key, columns) for key in correlation.columns]
        else:
            order = list(range(len(matrix) - (given.shape != matrix.shape)))
        if given.shape != (len(order), len(order)):
            raise InputError(f"correlation must be {len(order)} by {len(order)}, not {given.shape}")
        matrix[np.ix_(order, order)] = given
    if not np.allclose(matrix, matrix.T) or not np.allclose(np.diag(matrix), 1):
        raise InputError("correlation must be finite and symmetric, with ones on its diagonal")
    values, vectors = np.linalg.eigh(matrix)
    if values[0] < -1e-9:
        raise InputError("these correlations contradict each other (not positive semidefinite)")
    return (vectors * np.sqrt(values.clip(0))) @ vectors.T
