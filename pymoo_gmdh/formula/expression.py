"""A small expression tree. Floating-point order matters, so nothing here regroups terms."""

from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any, NamedTuple

type Expression = float | str | Apply  # a number, a variable's name, or an operation

# Each operation's number of operands. An exponent is always a number.
OPERATIONS = {"+": 2, "-": 2, "*": 2, "/": 2, "**": 2, "neg": 1, "exp": 1, "log": 1}
OPERATIONS |= {"max": 2, "min": 2, "clip": 3}

# Two more. `if_known(x, a, b)` is a, or b where the input x is missing. `lookup(x, b, a0, a1, ...)`
# has a number for each level of the category x, and b for any other.
LOOKUP = "lookup"


class Apply(NamedTuple):
    """One of the `OPERATIONS`, on its operands."""

    operation: str
    operands: tuple[Expression, ...]


class Parameter(float):
    """A number that fitting may change. It is known by its identity, and is never tidied away."""

    __slots__ = ()


def apply(operation: str, *operands: Expression) -> Apply:
    return Apply(operation, operands)


def is_fixed(expression: Any, value: float) -> bool:
    return type(expression) is float and expression == value


def total(*terms: Expression) -> Expression:
    """The sum from left to right, with zeros left out and `a + -b` written `a - b`."""
    return reduce(_add, [term for term in terms if not is_fixed(term, 0)] or [0.0])


def product(left: Expression, right: Expression) -> Expression:
    """The product, with a number written first and a factor of 1 or -1 left out."""
    if isinstance(right, float) and not is_fixed(left, 1):
        left, right = right, left
    if is_fixed(left, 0) or is_fixed(right, 0):
        return 0.0
    if type(left) is float and abs(left) == 1 and not isinstance(right, Parameter):
        return right if left > 0 else negative(right)
    return right if is_fixed(left, 1) else Apply("*", (left, right))


def negative(expression: Expression) -> Expression:
    if type(expression) is float:
        return -expression
    return _without_minus(expression) or Apply("neg", (expression,))


def leaves(expression: Expression) -> list[float | str]:
    """The numbers and the uses of variables, in no order."""
    nodes = [expression]
    for node in nodes:
        if type(node) is Apply:
            nodes += node.operands
    return [node for node in nodes if not isinstance(node, Apply)]


def variables(expression: Expression) -> set[str]:
    return {leaf for leaf in leaves(expression) if isinstance(leaf, str)}


def substitute(
    expression: Expression, change: Callable[[Any], Expression], tidy: bool
) -> Expression:
    """The expression with each leaf changed. If `tidy`, zeros and ones that arise are left out."""
    if not isinstance(expression, Apply):
        return change(expression)
    operands = [substitute(operand, change, tidy) for operand in expression.operands]
    match expression.operation if tidy else "", operands:
        case "+", _:
            return total(*operands)
        case "-", [left, right]:
            return total(left, negative(right))
        case "*", [left, right]:
            return product(left, right)
    return apply(expression.operation, *operands)


def rewritten(expression: Expression, change: Callable[[Apply], Expression]) -> Expression:
    """The expression with each operation changed, from the innermost outward."""
    if not isinstance(expression, Apply):
        return expression
    operands = (rewritten(operand, change) for operand in expression.operands)
    return change(apply(expression.operation, *operands))


def count_symbols(expression: Expression, whole_tables: bool = True) -> int:
    """The numbers and the uses of variables. On the line, as in `k[soil]`, a table is two."""
    if not isinstance(expression, Apply):
        return 1
    if expression.operation == LOOKUP:
        return len(expression.operands) - 1 if whole_tables else 2
    return sum(count_symbols(operand, whole_tables) for operand in expression.operands)


def evaluate(
    expression: Expression,
    values: Mapping[str, Any],
    operations: Mapping[str, Callable[..., Any]],
) -> Any:
    if isinstance(expression, Apply):
        operands = (evaluate(operand, values, operations) for operand in expression.operands)
        return operations[expression.operation](*operands)
    return values[expression] if isinstance(expression, str) else expression


def _add(left: Expression, right: Expression) -> Expression:
    if (positive := _without_minus(right)) is not None:
        return Apply("-", (left, positive))
    return Apply("+", (left, right))


def _without_minus(expression: Expression) -> Expression | None:
    """Minus the expression, if it is printed with a leading minus sign."""
    if not isinstance(expression, Apply):
        return -expression if type(expression) is float and expression < 0 else None
    operation, (first, *rest) = expression
    if operation == "neg":
        return first
    if operation in ("*", "/") and (positive := _without_minus(first)) is not None:
        return Apply(operation, (positive, *rest))
    return None
