"""A small expression tree. Floating-point order matters, so nothing here regroups terms."""

import operator
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any, NamedTuple, TypeAlias

import numpy as np

Expression: TypeAlias = "float | str | Apply"  # a number, a variable's name, or an operation

NUMERIC: Mapping[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "clip": np.clip,
    "log": np.log,
    "exp": np.exp,
}


class Apply(NamedTuple):
    """One of the operations that `NUMERIC` lists, on its operands."""

    operation: str
    operands: tuple[Expression, ...]


def apply(operation: str, *operands: Expression) -> Apply:
    return Apply(operation, operands)


def total(*terms: Expression) -> Expression:
    """The sum from left to right, with zeros left out and `a + -b` written `a - b`."""
    return reduce(_add, [term for term in terms if term != 0] or [0.0])


def product(left: Expression, right: Expression) -> Expression:
    """The product, with a number written first and a factor of one left out."""
    if left == 0 or right == 0:
        return 0.0
    if isinstance(right, float):
        left, right = right, left
    return right if left == 1 else apply("*", left, right)


def variables(expression: Expression) -> set[str]:
    if isinstance(expression, Apply):
        return set().union(*map(variables, expression.operands))
    return {expression} if isinstance(expression, str) else set()


def evaluate(
    expression: Expression,
    values: Mapping[str, Any],
    operations: Mapping[str, Callable[..., Any]] = NUMERIC,
) -> Any:
    if isinstance(expression, Apply):
        operands = (evaluate(operand, values, operations) for operand in expression.operands)
        return operations[expression.operation](*operands)
    return values[expression] if isinstance(expression, str) else expression


def _add(left: Expression, right: Expression) -> Expression:
    match right:
        case float() if right < 0:
            return apply("-", left, -right)
        case Apply("*", (float(factor), other)) if factor < 0:
            return apply("-", left, product(-factor, other))
    return apply("+", left, right)
