"""The user's own formulas, such as one from the literature, to compare ours with.

The text is parsed as arithmetic and evaluated node by node. It is never run as code.
"""

import ast
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

import numpy as np
lazy from scipy.optimize import least_squares

from ..arrays import Floats
from ..errors import InputError
from ..formula.columns import Columns
from ..formula.dataset import Dataset
from ..formula.expression import Expression, apply, evaluate, variables
from ..formula.formula import variable

RECOMMENDED, SHORT, RIDGE, MEAN = OWN_NAMES = "recommended", "short", "ridge", "mean"
LONGEST = 500  # characters
MOST_ROWS = 5000  # that constants are fitted to
N_STARTS = 12
CONSTANT = re.compile(r"c\d+")
TOKEN = re.compile(r"`([^`]*)`|(?<![\w.])[^\W\d]\w*|\^")  # a quoted name, a bare one, or a power
SIGNS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "**"}
FUNCTIONS: dict[str, Any] = {"ln": np.log, "abs": np.abs, "min": np.minimum, "max": np.maximum}
FUNCTIONS |= {
    name: getattr(np, name) for name in ["exp", "log", "log10", "sqrt", "sin", "cos", "tan", "tanh"]
}
OPERATIONS: dict[str, Callable[..., Any]] = FUNCTIONS | {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "**": np.power,
}


@dataclass(frozen=True)
class Rival:
    """An expression in the inputs, and in `constants` that are to be fitted."""

    text: str
    expression: Expression
    constants: tuple[str, ...]

    @classmethod
    def parse(cls, text: str, columns: Columns) -> Rival:
        try:
            expression = _Parser(columns).parse(text)
        except InputError as error:
            raise InputError(f"cannot read the formula {str(text)[:80]!r}: {error}") from None
        return cls(
            text, expression, tuple(sorted(filter(CONSTANT.fullmatch, variables(expression))))
        )

    def predict(self, X: Floats, values: Floats) -> Floats:
        known = {variable(j): column for j, column in enumerate(X.T)}
        known |= dict(zip(self.constants, values, strict=True))
        with np.errstate(all="ignore"):
            return evaluate(self.expression, known, OPERATIONS) + np.zeros(len(X))

    def fit(self, table: Dataset) -> Floats:
        """The constants of least squared error, from several starts."""
        sample = table.thinned(MOST_ROWS)
        roots = np.sqrt(sample.weights) / (np.sqrt(sample.variance) or 1.0)

        def residuals(values: Floats) -> Floats:
            gaps = roots * (self.predict(sample.X, values) - sample.y)
            return np.nan_to_num(gaps, nan=1e30).clip(-1e30, 1e30)

        values = np.empty(0)
        if self.constants:
            rng, shape = np.random.default_rng(0), (20 * N_STARTS, len(self.constants))
            draws = rng.choice([-1, 1, 1], shape) * 10 ** rng.normal(-0.5, 1.5, shape)
            starts = sorted(draws, key=lambda start: np.sum(residuals(start) ** 2))[: N_STARTS - 1]
            with np.errstate(all="ignore"):
                fits = [
                    least_squares(residuals, start, x_scale="jac", max_nfev=100)
                    for start in (np.ones(shape[1]), *starts)
                ]
            values = min(fits, key=lambda fit: fit.cost).x
        return values

    def checked_fit(self, table: Dataset) -> dict[str, float]:
        """The constants by name, if the formula then has a value at every row."""
        values = self.fit(table)
        if not (finite := np.isfinite(self.predict(table.X, values))).all():
            used, cells = variables(self.expression), table.X[finite.argmin()]
            named = enumerate(table.columns.inputs)
            where = ", ".join(f"{name} = {cells[j]:g}" for j, name in named if variable(j) in used)
            raise InputError(f"the formula {self.text!r} has no value{where and ' at '}{where}")
        return dict(zip(self.constants, values.tolist(), strict=True))


def parse_rivals(compare: Any, columns: Columns) -> dict[str, Rival]:
    """From texts by name, or from one or several texts, which are then their own names."""
    if not isinstance(compare, Mapping):
        texts = [compare] if isinstance(compare, str) or not np.iterable(compare) else compare
        compare = {} if compare is None else {text: text for text in texts}
    if taken := set(compare) & set(OWN_NAMES):
        raise InputError(f"a formula to compare needs another name than {taken.pop()!r}")
    return {str(name): Rival.parse(text, columns) for name, text in compare.items()}


class _Parser:
    def __init__(self, columns: Columns) -> None:
        self.columns = columns

    def parse(self, text: Any) -> Expression:
        if not isinstance(text, str) or len(text) > LONGEST:
            raise InputError(f"it must be text of at most {LONGEST} characters")
        left, _, right = text.rpartition("=")
        if left and left.strip(" `") != self.columns.target:
            raise InputError(f"only the target, {self.columns.target!r}, may stand before '='")
        try:
            return self._node(ast.parse(TOKEN.sub(self._token, right).strip(), mode="eval").body)
        except SyntaxError, RecursionError, MemoryError, OverflowError:
            raise InputError("it is not arithmetic, such as c1 * N**c2 + 3") from None

    def _token(self, match: re.Match[str]) -> str:
        """Columns become numbered variables, so that any name will do."""
        name, inputs = match[1] or match[0], self.columns.inputs
        is_called = match.string[match.end() :].lstrip().startswith("(") and name in FUNCTIONS
        if name in self.columns.levels and not is_called:
            raise InputError(f"{name!r} is a category, and has no numbers to calculate with")
        if name in inputs and not is_called:
            return f" {variable(inputs.index(name))} "
        if is_called or CONSTANT.fullmatch(name):
            return name
        if name in ("^", "pi"):
            return "**" if name == "^" else f" {np.pi} "
        if name == self.columns.target:
            raise InputError(f"it uses the target, {name!r}")
        similar = [n for n in inputs if name in n] or get_close_matches(name, inputs)
        hint = f"Did you mean `{similar[0]}`?" if similar else f"Functions: {', '.join(FUNCTIONS)}."
        raise InputError(f"{name!r} is no input, function or constant such as c1. {hint}")

    def _node(self, node: ast.expr) -> Expression:
        match node:
            case ast.Constant(int() | float() as value):
                return float(value)
            case ast.Name(name):
                return name
            case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, operand):
                return apply("-" if isinstance(sign, ast.USub) else "+", 0.0, self._node(operand))
            case ast.BinOp(left, sign, right) if type(sign) in SIGNS:
                return apply(SIGNS[type(sign)], self._node(left), self._node(right))
            case ast.Call(ast.Name(name), operands, []) if name in FUNCTIONS:
                if len(operands) != (count := FUNCTIONS[name].nin):
                    raise InputError(f"{name} takes {count} value(s), not {len(operands)}")
                return apply(name, *map(self._node, operands))
        raise SyntaxError
