"""Expressions as infix text, which formats adapt to their own language."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from textwrap import fill
from typing import ClassVar

import numpy as np

from ..expression import Apply, Expression

PRECEDENCE = {"+": 1, "-": 1, "*": 2, "/": 2}
POWER, ATOM = 3, 4  # the precedence of a power, and of what needs no brackets


@dataclass(frozen=True)
class Notation:
    """The arithmetic that Python and C share. `names` respells variables and `tables`."""

    names: Mapping[str, str] = field(default_factory=dict)
    tables: Mapping[Apply, str] = field(default_factory=dict)  # each lookup's variable
    operators: ClassVar[Mapping[str, str]] = {sign: f" {sign} " for sign in PRECEDENCE}

    def spell(self, expression: Expression, least_precedence: int = 0) -> str:
        match expression:
            case Apply(sign, (left, right)) if sign in PRECEDENCE:
                # a + (b + c) keeps its brackets: it rounds differently from a + b + c.
                rank = PRECEDENCE[sign]
                text = self.spell(left, rank) + self.operators[sign] + self.spell(right, rank + 1)
                return f"({text})" if rank < least_precedence else text
            case Apply("neg", (operand,)):
                text = "-" + self.spell(operand, ATOM if isinstance(operand, float) else POWER)
                return f"({text})" if least_precedence > PRECEDENCE["*"] else text
            case Apply("**", (base, float(exponent))):
                text = self.power(base, float(exponent))
                return f"({text})" if least_precedence > POWER else text
            case Apply("lookup", (str(category), *_)):
                return self.entry(self.tables[expression], category)
            case Apply(function, operands):
                return self.call(function, [self.spell(operand) for operand in operands])
            case str():
                return self.variable(expression)
            case _:
                text = self.number(float(expression))
                return f"({text})" if least_precedence == ATOM and expression < 0 else text

    def assignment(self, name: str, expression: Expression) -> str:
        return f"{self.variable(name)} = {self.spell(expression)}"

    def assignments(self, steps: Mapping[str, Expression], line: str) -> str:
        """The steps, each in its place in the template `line`."""
        return "\n".join(line.format(self.assignment(*step)) for step in steps.items())

    def listing(self, numbers: Iterable[float]) -> str:
        """The numbers between commas, on indented lines."""
        text = ", ".join(map(self.number, numbers))
        return fill(
            text, 96, initial_indent="    ", subsequent_indent="    ", break_on_hyphens=False
        )

    def variable(self, name: str) -> str:
        return self.names.get(name, name)

    def number(self, value: float) -> str:
        return repr(value)

    def power(self, base: Expression, exponent: float) -> str:
        return f"{self.spell(base, ATOM)}**{self.number(exponent)}"

    def entry(self, table: str, category: str) -> str:
        return f"{self.variable(table)}[{self.variable(category)}]"

    def call(self, function: str, arguments: list[str]) -> str:
        return f"{function}({', '.join(arguments)})"


class PlainNotation(Notation):
    """For people, with numbers as they would type them: 2, 0.004, 1500, 2.5e7."""

    def number(self, value: float) -> str:
        if value == 0 or 1e-4 <= abs(value) < 1e6:
            return repr(value + 0.0).removesuffix(".0")
        mantissa, exponent = np.format_float_scientific(value, trim="-").split("e")
        return f"{mantissa}e{int(exponent)}"
