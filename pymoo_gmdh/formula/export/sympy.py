"""The model in SymPy, step by step or as one expression."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import sympy
from sympy.printing.numpy import NumPyPrinter

from ..columns import codes_of
from ..expression import Expression, evaluate
from ..formula import OUTPUT, variable
from ..model import Model
from ..rounding import EXACT_DIGITS
from .calculation import Calculation, calculations
from .classes import probability_formulas
from .names import claim, output_names
from .printing import named_inputs


class clip(sympy.Function):
    """min(max(x, low), high). Nested `Min` and `Max` are very slow to substitute into."""

    _imp_ = staticmethod(np.clip)  # what `lambdify` calls

    @classmethod
    def eval(cls, x: sympy.Expr, low: sympy.Expr, high: sympy.Expr) -> sympy.Expr | None:
        if x is sympy.nan:
            return x
        return (
            sympy.Min(sympy.Max(x, low), high)
            if all(v.is_comparable for v in (x, low, high))
            else None
        )

    def _eval_derivative(self, symbol: sympy.Symbol) -> sympy.Expr:
        x, low, high = self.args
        above, below = sympy.Heaviside(x - low), sympy.Heaviside(high - x)
        held = (1 - above) * low.diff(symbol) + (1 - below) * high.diff(symbol)
        return above * below * x.diff(symbol) + held


class if_known(sympy.Function):
    """`known`, or `otherwise` where x is NaN."""

    @staticmethod
    def _imp_(x: Any, known: Any, otherwise: Any) -> Any:
        return np.where(np.isnan(x), otherwise, known)[()]

    @classmethod
    def eval(cls, x: sympy.Expr, known: sympy.Expr, otherwise: sympy.Expr) -> sympy.Expr | None:
        return otherwise if x is sympy.nan else known if x.is_number else None

    def _eval_derivative(self, symbol: sympy.Symbol) -> sympy.Expr:
        x, known, otherwise = self.args
        return if_known(x, known.diff(symbol), otherwise.diff(symbol))


class SymbolicNetwork:
    """`inputs` holds a symbol for each used column, named as typed.

    `steps` holds equations in running order, the last of which gives the prediction. The first
    fill gaps, and may read the `optional` columns. A category's symbol stands for a level's place
    among its `levels`, from 0. For a classifier, `probabilities` has each class's, from log-odds.
    """

    def __init__(
        self, part: Calculation, output: sympy.Symbol, probabilities: dict[str, sympy.Expr]
    ) -> None:
        model, columns = part.model, part.model.columns
        self._steps, self._printed = part.prediction, model.printed.steps
        self._symbols = {
            variable(j): sympy.Symbol(columns.inputs[j])
            for j in (*model.used_inputs, *part.sources)
        }
        self.inputs = tuple(map(sympy.Symbol, model.input_names))
        self.optional = tuple(self._symbols.values())[len(self.inputs) :]
        self.levels = {x: columns.levels[x.name] for x in self.inputs if x.name in columns.levels}
        self.probabilities = probabilities
        taken = {output.name, *(symbol.name for symbol in self._symbols.values())}
        symbols = self._symbols | {x: sympy.Symbol(claim(x, taken)) for x in self._steps}
        symbols[OUTPUT] = output
        self.steps = tuple(
            sympy.Eq(symbols[name], _build(step, symbols), evaluate=False)
            for name, step in self._steps.items()
        )

    def expression(self) -> sympy.Expr:
        """The printed formula as one expression. A network's grows fivefold with each layer."""
        values = dict(self._symbols)
        for name, step in self._printed.items():
            values[name] = _build(step, values)
        return values[OUTPUT]

    def lambdify(self) -> Callable[..., Any]:
        """A NumPy function of `inputs`, and then of any `optional` ones that are known.

        It takes a category as its levels' names, and computes each step once, at any depth.
        """
        symbols = {name: sympy.Symbol(name) for name in [*self._symbols, *self._steps]}
        steps = [(symbols[name], _build(step, symbols)) for name, step in self._steps.items()]
        own = {"clip": "clip", "if_known": "if_known"}
        function = sympy.lambdify(
            [symbols[name] for name in self._symbols],
            symbols[OUTPUT],
            modules=[{"if_known": if_known._imp_}, "numpy"],
            printer=NumPyPrinter(
                {"order": "none", "fully_qualified_modules": False, "user_functions": own}
            ),
            cse=lambda output: (steps, output),
        )

        def predict(*columns: Any) -> Any:
            given = [*map(self._coded, self.inputs, columns), *columns[len(self.inputs) :]]
            return function(*given, *[np.nan] * len(self.optional[len(given) - len(self.inputs) :]))

        return predict if self.levels or self.optional else function

    def _coded(self, symbol: sympy.Symbol, column: Any) -> Any:
        if symbol not in self.levels:
            return column
        cells = np.asarray(column, object)
        return codes_of(cells.ravel().tolist(), self.levels[symbol]).reshape(cells.shape)

    def __repr__(self) -> str:
        return "\n".join(f"{step.lhs} = {step.rhs}" for step in self.steps)


def render(*models: Model) -> SymbolicNetwork | dict[str, SymbolicNetwork]:
    """For a set, each model's under the name of its result."""
    taken = {name for model in models for name in named_inputs(model).values()}
    results = {x: sympy.Symbol(claim(name, taken)) for x, name in output_names(models).items()}
    chances = {
        c: _build(p, results) for c, p in probability_formulas(models, guarded=False).items()
    }
    networks = {
        symbol.name: SymbolicNetwork(part, symbol, chances)
        for part, symbol in zip(calculations(models), results.values(), strict=True)
    }
    return networks if len(models) > 1 else networks.popitem()[1]


def _build(expression: Expression, values: Mapping[str, sympy.Expr]) -> sympy.Expr:
    return _exact(evaluate(expression, values, _OPERATIONS))


def _exact(value: float | sympy.Expr) -> sympy.Expr:
    """SymPy's usual 15 digits would change the coefficients when it prints code."""
    return sympy.Float(value, EXACT_DIGITS) if isinstance(value, float) else value


def _held(function: Callable[..., sympy.Expr]) -> Callable[..., sympy.Expr]:
    """The function unevaluated: multiplying out (x - centre) / spread would lose digits."""
    return lambda *operands: function(*map(_exact, operands), evaluate=False)


def _table(code: sympy.Expr, otherwise: float, *values: float) -> sympy.Expr:
    cases = [(_exact(value), sympy.Eq(code, k)) for k, value in enumerate(values)]
    return sympy.Piecewise(*cases, (_exact(otherwise), True))


_add, _multiply = _held(sympy.Add), _held(sympy.Mul)
_OPERATIONS: Mapping[str, Callable[..., sympy.Expr]] = {
    "+": _add,
    "-": lambda a, b: _add(a, -b if isinstance(b, float) else _multiply(-1, b)),
    "*": _multiply,
    "/": lambda a, b: _multiply(a, _held(sympy.Pow)(b, -1)),
    "**": lambda a, b: _held(sympy.Pow)(a, int(b) if b.is_integer() else b),
    "neg": lambda a: _multiply(-1, a),
    "max": lambda a, b: _held(clip)(b, a, sympy.oo),
    "min": lambda a, b: _held(clip)(b, -sympy.oo, a),
    "clip": _held(clip),
    "lookup": _table,
    "if_known": _held(if_known),
    "log": _held(sympy.log),
    "exp": _held(sympy.exp),
}
