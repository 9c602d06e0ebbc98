"""A formula as files hold it: each step in postfix order, such as `6.1 x0 0.72 ** *`.

A table of three levels is `x1 0.5 0.2 0.4 0.9 lookup3`, with the value for an unseen level first.
"""

import math
import re
from collections.abc import Collection, Iterator, Mapping, Sequence

from ..errors import InputError
from .expression import LOOKUP, OPERATIONS, Apply, Expression
from .formula import OUTPUT, Formula, Steps, variable

STEP_NAME = re.compile(r"[eghnz]\d{1,6}|y", re.ASCII)  # exports write these into code as they are
TABLE = re.compile(rf"{LOOKUP}(\d{{1,6}})", re.ASCII)
DEEPEST = 100  # operations within one another, which Python's recursion must be able to follow


def write(formula: Formula) -> dict[str, str]:
    return {name: " ".join(_tokens(step)) for name, step in formula.steps.items()}


def read(lines: Mapping[str, str], inputs: Sequence[int]) -> Formula:
    known = set(map(variable, inputs))
    steps: Steps = {}
    for name, line in lines.items():
        if not STEP_NAME.fullmatch(name):
            raise InputError(f"{name[:20]!r} is not the name of a step")
        steps[name] = _expression(line, name, known)
        known.add(name)
    if list(steps)[-1:] != [OUTPUT]:
        raise InputError(f"its last step is not {OUTPUT}")
    return Formula(steps, inputs)


def _tokens(expression: Expression) -> Iterator[str]:
    if isinstance(expression, Apply):
        for operand in expression.operands:
            yield from _tokens(operand)
        n_levels = len(expression.operands) - 2
        yield f"{LOOKUP}{n_levels}" if expression.operation == LOOKUP else expression.operation
    else:
        yield expression if isinstance(expression, str) else repr(float(expression))


def _expression(line: str, name: str, known: Collection[str]) -> Expression:
    stack: list[tuple[Expression, int]] = []  # with their depths
    for token in line.split():
        if not (table := TABLE.fullmatch(token)) and token not in OPERATIONS:
            stack.append((token if token in known else _number(token, name), 0))
            continue
        if len(stack) < (count := int(table[1]) + 2 if table else OPERATIONS[token]):
            raise InputError(f"step {name} has too few operands for {token}")
        operands, depths = zip(*stack[-count:], strict=True)
        if max(depths) >= DEEPEST or (token == "**" and not isinstance(operands[1], float)):
            raise InputError(f"step {name} is too deep, or has an exponent that is no number")
        if table and not all(isinstance(operand, float) for operand in operands[1:]):
            raise InputError(f"step {name} has a table of something else than numbers")
        stack[-count:] = [(Apply(LOOKUP if table else token, operands), 1 + max(depths))]
    if len(stack) != 1:
        raise InputError(f"step {name} is not one expression")
    return stack[0][0]


def _number(token: str, name: str) -> float:
    try:
        if math.isfinite(number := float(token)):
            return number
    except ValueError:
        pass
    raise InputError(f"step {name} reads {token[:20]!r}, which is no number or earlier value")
