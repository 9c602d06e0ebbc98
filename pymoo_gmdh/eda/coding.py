"""Between a problem's own variables, rows of numbers, and bit strings."""

import math
import operator
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from pymoo.core.problem import Problem
from pymoo.core.variable import Binary, Choice, Integer, Real
from pymoo.problems.multi.zdt import ZDT5
lazy import joblib

from ..errors import InputError

REAL_BITS = 16  # in the string of a real that is on no grid
MAX_BITS = 48  # wider codes no longer survive the round trip through a float
HOW_TO_DECLARE = "declare them with Problem(..., vtype=bool), vtype=int or vtype=float"
KINDS = {Binary: bool, Integer: int, Real: float, Choice: object}


class Coding:
    """Three forms of a solution: the problem's `X`, a point, and a string of bits.

    A point is a row of the variables' values, with a choice as its index. In a string each variable
    is a level from 0 to `top`, in Gray code or plain binary. Where the levels are not a power of
    two in number, neighbouring codes share one, so every code is valid.

    With `bits_per_real=None`, a point's reals take any value, and its string has the nearest level.
    """

    def __init__(self, problem: Problem, gray: bool, bits_per_real: int | None) -> None:
        self.gray = gray
        self.variables: dict[str, Any] | None = getattr(problem, "vars", None)
        self.kinds, low, high = zip(*_declared_variables(problem), strict=True)
        self.low, self.high = np.array(low, dtype=float), np.array(high, dtype=float)
        self.span = self.high - self.low
        is_real = np.array([kind is float for kind in self.kinds]) & (self.span > 0)
        self.is_continuous = is_real & (bits_per_real is None)
        self.top = np.where(is_real, 2 ** (bits_per_real or REAL_BITS) - 1, self.span).astype(int)
        self.step = np.where(self.top, self.span / np.maximum(self.top, 1), 1)
        self.is_ordered = np.array([kind is not object for kind in self.kinds]) & (self.top > 1)
        self.is_binary = bool(np.all((self.low == 0) & (self.top == 1) & ~is_real))
        sizes = (self.top + 1).tolist()
        self.size = math.inf if self.is_continuous.any() else math.prod(sizes)

        self.widths = np.array([max(top.bit_length(), 1) for top in self.top.tolist()])
        self.codes_per_level = 2.0**self.widths / sizes
        self.n_bits = int(self.widths.sum())
        self.variable_of_bit = np.repeat(np.arange(len(self.widths)), self.widths)
        self.first_bit = np.cumsum(self.widths) - self.widths
        self.shifts = np.concatenate([np.arange(width)[::-1] for width in self.widths])

    def to_X(self, points: np.ndarray) -> np.ndarray:
        """Points, one a row, as the problem's `X`."""
        if self.variables is None:
            return points.astype(self.kinds[0])
        return np.array([self._named(row, self.variables) for row in points.tolist()])

    def from_X(self, X: Any) -> np.ndarray:
        """The nearest point to each row of the problem's `X`."""
        if self.variables is not None and len(X):
            X = np.array([self._numbered(x, self.variables) for x in X])
        values = np.asarray(X, dtype=float)
        if values.ndim != 2 or values.shape[1] != len(self.kinds):
            raise InputError(f"expected rows of {len(self.kinds)} variables, got {values.shape}")
        inside = (self.low <= values) & (values <= self.high)
        if not inside.all():
            row, column = np.argwhere(~inside)[0]
            raise InputError(
                f"variable {column} of row {row} is {values[row, column]:g}, outside its bounds "
                f"[{self.low[column]:g}, {self.high[column]:g}]"
            )
        return self.nearest(values)

    def nearest(self, values: np.ndarray) -> np.ndarray:
        """The nearest point to each row of any numbers."""
        if self.is_binary:
            return values > 0.5
        on_grid = self.low + self.step * self._levels(values)
        points = np.where(self.is_continuous, values, on_grid).clip(self.low, self.high)
        return points + 0.0  # −0.0 becomes 0.0, so that equal points have equal bytes

    def random(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Uniformly random points."""
        margin = np.where(self.is_continuous, 0, self.step / 2)
        return self.nearest(
            rng.uniform(self.low - margin, self.high + margin, (count, len(margin)))
        )

    def to_bits(self, points: np.ndarray) -> np.ndarray:
        """The string of each point."""
        if self.is_binary:
            return points
        codes = ((self._levels(points) + 0.5) * self.codes_per_level).astype(np.int64)
        if self.gray:
            codes ^= codes >> 1
        return (codes[:, self.variable_of_bit] >> self.shifts & 1).astype(bool)

    def from_bits(self, bits: np.ndarray) -> np.ndarray:
        """The point of each string."""
        if self.is_binary:
            return bits
        codes = np.add.reduceat(bits.astype(np.int64) << self.shifts, self.first_bit, axis=1)
        if self.gray:
            for shift in (1, 2, 4, 8, 16, 32):
                codes ^= codes >> shift
        return self.nearest(self.low + self.step * np.floor((codes + 0.5) / self.codes_per_level))

    def _levels(self, values: np.ndarray) -> np.ndarray:
        return np.rint((values - self.low) / self.step)

    def _named(self, values: list[float], variables: dict[str, Any]) -> dict[str, Any]:
        return {
            name: variable.options[int(value)] if kind is object else kind(value)
            for (name, variable), kind, value in zip(
                variables.items(), self.kinds, values, strict=True
            )
        }

    def _numbered(self, x: dict[str, Any], variables: dict[str, Any]) -> list[float]:
        if missing := [name for name in variables if not isinstance(x, dict) or name not in x]:
            raise InputError(f"each X must be a dict of all variables: {missing[0]!r} is missing")
        return [
            _index(name, variable.options, x[name]) if kind is object else x[name]
            for (name, variable), kind in zip(variables.items(), self.kinds, strict=True)
        ]


def _index(name: str, options: Sequence[Any], value: Any) -> int:
    """Where a choice stands among its options, which may be arrays or objects with no equality."""
    for same in (operator.is_, _equal, _same_contents):
        for index, option in enumerate(options):
            if same(option, value):
                return index
    raise InputError(f"variable {name!r} is {value!r}, which is not one of its options")


def _equal(option: Any, value: Any) -> bool:
    try:
        return np.shape(option) == np.shape(value) and bool(np.all(option == value))
    except ValueError:  # they hold arrays of their own
        return False


def _same_contents(option: Any, value: Any) -> bool:
    """Whether one is a copy of the other, as after a checkpoint."""
    return bool(joblib.hash(option) == joblib.hash(value))


def _declared_variables(problem: Problem) -> Iterator[tuple[type, float, float]]:
    """The kind, least value and greatest value of each variable. A choice is an index."""
    if getattr(problem, "vars", None) is not None:
        for name, variable in problem.vars.items():
            kind = next((KINDS[base] for base in KINDS if isinstance(variable, base)), None)
            if kind is None:
                raise InputError(
                    f"variable {name!r} is a {type(variable).__name__}: declare it as a Binary, "
                    "Integer, Real or Choice from pymoo.core.variable"
                )
            bounds = (0, len(variable.options) - 1) if kind is object else variable.bounds
            yield _bounded(name, kind, *bounds)
        return

    if problem.n_var < 1:
        raise InputError("the problem has no variables: set its n_var")
    lows, highs = (np.broadcast_to(limit, problem.n_var) for limit in (problem.xl, problem.xu))
    kind = _common_kind(problem, lows, highs)
    for index in range(problem.n_var):
        yield _bounded(index, kind, lows[index], highs[index])


def _common_kind(problem: Problem, lows: np.ndarray, highs: np.ndarray) -> type:
    if isinstance(problem, ZDT5):  # a binary problem that declares floats
        return bool
    if problem.vtype is None:
        if not problem.has_bounds() or (np.all(lows == 0) and np.all(highs == 1)):
            raise InputError(f"the variables could be bits or reals: {HOW_TO_DECLARE}")
        return float
    try:
        return {"b": bool, "i": int, "u": int, "f": float}[np.dtype(problem.vtype).kind]
    except KeyError, TypeError:
        raise InputError(
            f"variables of type {problem.vtype!r} can't be coded as bits: {HOW_TO_DECLARE}"
        ) from None


def _bounded(name: object, kind: type, low: Any, high: Any) -> tuple[type, float, float]:
    if kind is bool:
        low, high = 0 if low is None else max(low, 0), 1 if high is None else min(high, 1)
    if low is None or high is None or not np.isfinite([low, high]).all():
        raise InputError(f"variable {name!r} needs finite bounds: set the problem's xl and xu")
    least, greatest = (low, high) if kind is float else (math.ceil(low), math.floor(high))
    if least > greatest:
        raise InputError(f"variable {name!r} has no value within its bounds [{low:g}, {high:g}]")
    if kind is int and max(-least, greatest, greatest - least) >= 2**MAX_BITS:
        raise InputError(f"integer variable {name!r} needs over {MAX_BITS} bits: narrow its bounds")
    return kind, least, greatest
