"""Between a problem's own variables and bit strings."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from pymoo.core.problem import Problem
from pymoo.core.variable import Binary, Choice, Integer, Real
from pymoo.problems.multi.zdt import ZDT5

MAX_BITS = 48  # wider codes no longer survive the round trip through a float
HOW_TO_DECLARE = "declare them with Problem(..., vtype=bool), vtype=int or vtype=float"
KINDS = {Binary: bool, Integer: int, Real: float, Choice: object}


class Coding:
    """Each variable is a level from 0 to `top`, written in Gray code or plain binary.

    Where the levels are not a power of two in number, neighbouring codes share one, so every code
    is valid. `canonical` picks one code for each level.
    """

    def __init__(self, problem: Problem, gray: bool, bits_per_real: int) -> None:
        self.gray = gray
        self.variables: dict[str, Any] | None = getattr(problem, "vars", None)
        self.kinds, low, high = zip(*_declared_variables(problem), strict=True)
        self.low, self.high = np.array(low, dtype=float), np.array(high, dtype=float)
        span = self.high - self.low
        is_real = np.array([kind is float for kind in self.kinds])
        self.top = np.where(is_real & (span > 0), 2**bits_per_real - 1, span).astype(np.int64)
        self.step = span / np.maximum(self.top, 1)
        self.widths = np.array([max(top.bit_length(), 1) for top in self.top.tolist()])
        self.codes_per_level = 2.0**self.widths / (self.top + 1)
        self.size = math.prod(top + 1 for top in self.top.tolist())
        self.n_bits = int(self.widths.sum())
        self.variable_of_bit = np.repeat(np.arange(len(self.widths)), self.widths)
        self.first_bit = np.cumsum(self.widths) - self.widths
        self.shifts = np.concatenate([np.arange(width)[::-1] for width in self.widths])
        self.is_binary = bool(np.all(self.top == 1))

    def decode(self, bits: np.ndarray) -> np.ndarray:
        """Strings, one a row, as the problem's `X`."""
        values = np.minimum(self.low + self.step * self.levels(bits), self.high)
        if self.variables is None:
            return values.astype(self.kinds[0])
        return np.array([self._named(row, self.variables) for row in values])

    def encode(self, X: np.ndarray) -> np.ndarray:
        """The nearest string to each row of the problem's `X`."""
        if self.variables is not None:
            X = np.array([self._numbered(x, self.variables) for x in X])
        values = np.asarray(X, dtype=float)
        if values.ndim != 2 or values.shape[1] != len(self.kinds):
            raise ValueError(f"expected rows of {len(self.kinds)} variables, got {values.shape}")
        inside = (self.low <= values) & (values <= self.high)
        if not inside.all():
            row, column = np.argwhere(~inside)[0]
            raise ValueError(
                f"variable {column} of row {row} is {values[row, column]:g}, outside its bounds "
                f"[{self.low[column]:g}, {self.high[column]:g}]"
            )
        return self.strings(np.rint((values - self.low) / np.where(self.top, self.step, 1)))

    def levels(self, bits: np.ndarray) -> np.ndarray:
        """The level of each variable of each string."""
        if self.is_binary:
            return bits.astype(np.int64)
        codes = np.add.reduceat(bits.astype(np.int64) << self.shifts, self.first_bit, axis=1)
        if self.gray:
            for shift in (1, 2, 4, 8, 16, 32):
                codes ^= codes >> shift
        return ((codes + 0.5) / self.codes_per_level).astype(np.int64)

    def strings(self, levels: np.ndarray) -> np.ndarray:
        """The canonical string for each row of levels."""
        if self.is_binary:
            return levels.astype(bool)
        codes = ((levels + 0.5) * self.codes_per_level).astype(np.int64)
        if self.gray:
            codes ^= codes >> 1
        return (codes[:, self.variable_of_bit] >> self.shifts & 1).astype(bool)

    def canonical(self, bits: np.ndarray) -> np.ndarray:
        """The strings, rewritten so that equal variables have equal bits."""
        return bits if self.is_binary else self.strings(self.levels(bits))

    def random(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Strings whose levels are uniformly random."""
        return self.strings(rng.integers(self.top + 1, size=(count, len(self.top))))

    def _named(self, values: np.ndarray, variables: dict[str, Any]) -> dict[str, Any]:
        return {
            name: variable.options[int(value)] if kind is object else kind(value)
            for (name, variable), kind, value in zip(
                variables.items(), self.kinds, values, strict=True
            )
        }

    def _numbered(self, x: dict[str, Any], variables: dict[str, Any]) -> list[float]:
        return [
            list(variable.options).index(x[name]) if kind is object else x[name]
            for (name, variable), kind in zip(variables.items(), self.kinds, strict=True)
        ]


def _declared_variables(problem: Problem) -> Iterator[tuple[type, float, float]]:
    """The kind, least value and greatest value of each variable. A choice is an index."""
    if getattr(problem, "vars", None) is not None:
        for name, variable in problem.vars.items():
            kind = next((KINDS[base] for base in KINDS if isinstance(variable, base)), None)
            if kind is None:
                raise ValueError(
                    f"variable {name!r} is a {type(variable).__name__}: declare it as a Binary, "
                    "Integer, Real or Choice from pymoo.core.variable"
                )
            bounds = (0, len(variable.options) - 1) if kind is object else variable.bounds
            yield _bounded(name, kind, *bounds)
        return

    if problem.n_var < 1:
        raise ValueError("the problem has no variables: set its n_var")
    lows, highs = (np.broadcast_to(limit, problem.n_var) for limit in (problem.xl, problem.xu))
    kind = _common_kind(problem, lows, highs)
    for index in range(problem.n_var):
        yield _bounded(index, kind, lows[index], highs[index])


def _common_kind(problem: Problem, lows: np.ndarray, highs: np.ndarray) -> type:
    if isinstance(problem, ZDT5):  # a binary problem that declares floats
        return bool
    if problem.vtype is None:
        if not problem.has_bounds() or (np.all(lows == 0) and np.all(highs == 1)):
            raise ValueError(f"the variables could be bits or reals: {HOW_TO_DECLARE}")
        return float
    try:
        return {"b": bool, "i": int, "u": int, "f": float}[np.dtype(problem.vtype).kind]
    except (KeyError, TypeError):
        raise ValueError(
            f"variables of type {problem.vtype!r} can't be coded as bits: {HOW_TO_DECLARE}"
        ) from None


def _bounded(name: object, kind: type, low: Any, high: Any) -> tuple[type, float, float]:
    if kind is bool:
        low, high = 0 if low is None else max(low, 0), 1 if high is None else min(high, 1)
    if low is None or high is None or not np.isfinite([low, high]).all():
        raise ValueError(f"variable {name!r} needs finite bounds: set the problem's xl and xu")
    least, greatest = (low, high) if kind is float else (math.ceil(low), math.floor(high))
    if least > greatest:
        raise ValueError(f"variable {name!r} has no value within its bounds [{low:g}, {high:g}]")
    if kind is int and max(-least, greatest, greatest - least) >= 2**MAX_BITS:
        raise ValueError(f"integer variable {name!r} needs over {MAX_BITS} bits: narrow its bounds")
    return kind, least, greatest
