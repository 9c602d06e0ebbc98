"""Expressions as infix text, which formats adapt to their own language."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import ClassVar

from .expression import Apply, Expression

PRECEDENCE = {"+": 1, "-": 1, "*": 2, "/": 2}


@dataclass(frozen=True)
class Notation:
    """The arithmetic that Python and C share. `names` respells variables."""

    names: Mapping[str, str] = field(default_factory=dict)
    operators: ClassVar[Mapping[str, str]] = {sign: f" {sign} " for sign in PRECEDENCE}

    def spell(self, expression: Expression, least_precedence: int = 0) -> str:
        match expression:
            case Apply(sign, (left, right)) if sign in PRECEDENCE:
                # a + (b + c) keeps its brackets: it rounds differently from a + b + c.
                rank = PRECEDENCE[sign]
                text = self.spell(left, rank) + self.operators[sign] + self.spell(right, rank + 1)
                return f"({text})" if rank < least_precedence else text
            case Apply(function, operands):
                return self.call(function, [self.spell(operand) for operand in operands])
            case str():
                return self.variable(expression)
            case _:
                return self.number(expression)

    def assignment(self, name: str, expression: Expression) -> str:
        return f"{self.variable(name)} = {self.spell(expression)}"

    def variable(self, name: str) -> str:
        return self.names.get(name, name)

    def number(self, value: float) -> str:
        return repr(value)

    def call(self, function: str, arguments: list[str]) -> str:
        return f"{function}({', '.join(arguments)})"
