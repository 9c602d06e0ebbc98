"""The model in SymPy, step by step or as one expression."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import sympy
from sympy.printing.numpy import NumPyPrinter

from ..expression import Expression, evaluate
from ..formula import OUTPUT
from ..model import Model
from .names import claim, column_names, input_columns

DIGITS = 17  # SymPy's usual 15 would change the coefficients when it prints code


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


class SymbolicNetwork:
    """`inputs` holds a symbol for each used column, named as typed.

    `steps` holds equations in running order, the last of which gives the prediction.
    """

    def __init__(self, model: Model) -> None:
        self._steps, self._printed = model.computed.steps, model.printed.steps
        self._variables = list(input_columns(model))
        self.inputs = tuple(map(sympy.Symbol, model.input_names))
        taken, columns = set(model.input_names), column_names(model)
        symbols = dict(zip(self._variables, self.inputs, strict=True))
        for name in reversed(self._steps):  # the target chooses its name first
            symbols[name] = sympy.Symbol(claim(columns.get(name, name), taken))
        self.steps = tuple(
            sympy.Eq(symbols[name], _build(step, symbols), evaluate=False)
            for name, step in self._steps.items()
        )

    def expression(self) -> sympy.Expr:
        """The printed formula as one expression. A network's grows fivefold with each layer."""
        values = dict(zip(self._variables, self.inputs, strict=True))
        for name, step in self._printed.items():
            values[name] = _build(step, values)
        return values[OUTPUT]

    def lambdify(self) -> Callable[..., Any]:
        """A NumPy function of `inputs` that computes each step once, at any depth."""
        symbols = {name: sympy.Symbol(name) for name in [*self._variables, *self._steps]}
        steps = [(symbols[name], _build(step, symbols)) for name, step in self._steps.items()]
        return sympy.lambdify(
            [symbols[name] for name in self._variables],
            symbols[OUTPUT],
            modules="numpy",
            printer=NumPyPrinter(
                {
                    "order": "none",
                    "fully_qualified_modules": False,
                    "user_functions": {"clip": "clip"},
                }
            ),
            cse=lambda output: (steps, output),
        )

    def __repr__(self) -> str:
        return "\n".join(f"{step.lhs} = {step.rhs}" for step in self.steps)


def render(model: Model) -> SymbolicNetwork:
    return SymbolicNetwork(model)


def _build(expression: Expression, values: Mapping[str, sympy.Expr]) -> sympy.Expr:
    return _exact(evaluate(expression, values, _OPERATIONS))


def _exact(value: float | sympy.Expr) -> sympy.Expr:
    return sympy.Float(value, DIGITS) if isinstance(value, float) else value


def _held(function: Callable[..., sympy.Expr]) -> Callable[..., sympy.Expr]:
    """The function unevaluated: multiplying out (x - centre) / spread would lose digits."""
    return lambda *operands: function(*map(_exact, operands), evaluate=False)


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
    "log": _held(sympy.log),
    "exp": _held(sympy.exp),
}
