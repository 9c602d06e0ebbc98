"""A one-line formula in MathML, which browsers typeset without scripts or fonts of ours."""

from dataclasses import dataclass
from html import escape

from ..expression import Apply, Expression
from ..formula import OUTPUT
from ..model import Model
from .notation import ATOM, POWER, PRECEDENCE, PlainNotation
from .printing import LevelTable, printed_forms

TIGHT = 'lspace="0" rspace="0" stretchy="false"'
SIGNS = {"+": "+", "-": "−", "*": "·"}


def render(model: Model) -> str:
    """One element for the formula, and then one for each of its tables."""
    (part,) = printed_forms([model])
    setter = _Typesetter(part.notation)
    equations = [(setter.set(OUTPUT), setter.set(part.steps[OUTPUT]))]
    equations += map(setter.table, part.tables)
    return "".join(f'<math display="block">{a}<mo>=</mo>{b}</math>' for a, b in equations)


@dataclass(frozen=True)
class _Typesetter:
    notation: PlainNotation

    def set(self, expression: Expression, least_precedence: int = 0) -> str:
        """One element, in brackets if it binds less tightly than `least_precedence`."""
        element, precedence = self._element(expression)
        return _bracketed(element) if precedence < least_precedence else element

    def table(self, table: LevelTable) -> tuple[str, str]:
        """The two sides of a definition by cases."""
        cases = [(f"“{level}”" if level else "blank", x) for level, x in table.values.items()]
        rows = "".join(
            f'<mtr><mtd>{self.set(x)}</mtd><mtd style="text-align: left">'
            f"<mtext>{escape(level)}</mtext></mtd></mtr>"
            for level, x in [*cases, ("any other", table.otherwise)]
        )
        return self._entry(table.name, table.category), _row(
            f'<mo>{{</mo><mtable style="margin: 0.4em 0">{rows}</mtable>'
        )

    def _entry(self, table: str, category: str) -> str:
        return _row(
            self.set(table), f"<mo {TIGHT}>[</mo>", self.set(category), f"<mo {TIGHT}>]</mo>"
        )

    def _element(self, expression: Expression) -> tuple[str, int]:
        match expression:
            case Apply("/", (above, below)):
                return f"<mfrac>{self.set(above)}{self.set(below)}</mfrac>", POWER
            case Apply("**", (base, exponent)):
                return f"<msup>{self.set(base, ATOM)}{self.set(exponent)}</msup>", POWER
            case Apply("neg", (operand,)):
                return _row("<mo>−</mo>", self.set(operand, PRECEDENCE["*"])), PRECEDENCE["*"]
            case Apply(sign, (left, right)) if sign in SIGNS:
                rank = PRECEDENCE[sign]
                sides = self.set(left, rank), self.set(right, rank + 1)
                return _row(sides[0], f"<mo>{SIGNS[sign]}</mo>", sides[1]), rank
            case Apply("lookup", (str(category), *_)):
                return self._entry(self.notation.tables[expression], category), ATOM
            case Apply(function, operands):
                arguments = _bracketed("<mo>,</mo>".join(map(self.set, operands)))
                return _row(f"<mi>{'ln' if function == 'log' else function}</mi>", arguments), ATOM
            case str():
                return f'<mi class="name">{escape(self.notation.variable(expression))}</mi>', ATOM
        mantissa, _, exponent = self.notation.number(expression).replace("-", "−").partition("e")
        if not exponent:
            return f"<mn>{mantissa}</mn>", ATOM
        power = f"<mo>×</mo><msup><mn>10</mn><mn>{exponent}</mn></msup>"
        return _row(f"<mn>{mantissa}</mn>", power), PRECEDENCE["*"]


def _row(*elements: str) -> str:
    return f"<mrow>{''.join(elements)}</mrow>"


def _bracketed(elements: str) -> str:
    return _row("<mo>(</mo>", elements, "<mo>)</mo>")
