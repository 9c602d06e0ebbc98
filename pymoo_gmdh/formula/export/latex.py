"""A LaTeX document that needs no packages, and whose body can be pasted into another."""

import unicodedata
from collections.abc import Mapping
from typing import ClassVar

from ..expression import Apply, Expression
from ..model import Model
from .names import column_names, identifiers, label
from .notation import ATOM, PlainNotation

# Each step is inline mathematics in its own paragraph, so TeX breaks long lines by itself.
TEMPLATE = r"""\documentclass{article}
\begin{document}
\begingroup
\raggedright \leftskip=2em \parindent=-2em \parskip=0.5ex

%s

\bigskip

%s

\endgroup
\end{document}
"""

GREEK = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ"
GREEK_COMMANDS = r"""
    \alpha \beta \gamma \delta \varepsilon \zeta \eta \theta \iota \kappa \lambda \mu \nu \xi \pi
    \rho \sigma \tau \upsilon \varphi \chi \psi \omega
    \Gamma \Delta \Theta \Lambda \Xi \Pi \Sigma \Upsilon \Phi \Psi \Omega
"""
MATH = dict(zip(GREEK, GREEK_COMMANDS.split(), strict=True)) | {
    "µ": r"\mu",
    "°": r"^\circ",
    "²": "^2",
    "³": "^3",
    "·": r"\cdot",
    "×": r"\times",
    "±": r"\pm",
    "′": "'",
}
ACCENTED = "àáâãäåæçèéêëìíîïñòóôõöøùúûüýÿßÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÑÒÓÔÕÖØÙÚÛÜÝ"  # in the default fonts
SPECIAL = '\\{}$&#^_%~`"'


FUNCTIONS = {
    "clip": r"\mathrm{clip}",
    "log": r"\ln",
    "exp": r"\exp",
    "max": r"\max",
    "min": r"\min",
}
CLIP = r"$\mathrm{clip}(x, a, b) = \min(\max(x, a), b)$"


class LatexNotation(PlainNotation):
    operators: ClassVar[Mapping[str, str]] = {**PlainNotation.operators, "*": r" \cdot "}

    def variable(self, name: str) -> str:
        return self.names.get(name) or (f"{name[0]}_{{{name[1:]}}}" if name[1:] else name)

    def number(self, value: float) -> str:
        mantissa, _, exponent = super().number(value).partition("e")
        return rf"({mantissa} \times 10^{{{int(exponent)}}})" if exponent else mantissa

    def power(self, base: Expression, exponent: float) -> str:
        return f"{{{self.spell(base, ATOM)}}}^{{{self.number(exponent)}}}"

    def call(self, function: str, arguments: list[str]) -> str:
        return FUNCTIONS[function] + "(" + r",\allowbreak ".join(arguments) + ")"


class LineNotation(LatexNotation):
    """A formula of one line is set with fractions, and brackets that grow to hold them."""

    def spell(self, expression: Expression, least_precedence: int = 0) -> str:
        match expression:
            case Apply("/", (above, below)) if least_precedence < ATOM:
                return rf"\frac{{{self.spell(above)}}}{{{self.spell(below)}}}"
        return super().spell(expression, least_precedence)

    def assignment(self, name: str, expression: Expression) -> str:
        text = super().assignment(name, expression)
        return r"\displaystyle " + text.replace("(", r"\left(").replace(")", r"\right)")


def render(model: Model) -> str:
    columns, notation = column_names(model), LatexNotation()
    if model.is_short:
        notation = LineNotation(_own_names(columns) if model.columns.named else {})
    notes = [
        f"${notation.variable(x)}$: {_name_and_unit(model, column)}  % {label(model, column)}"
        for x, column in columns.items()
    ]
    equations = [f"${notation.assignment(*step)}$" for step in model.printed.steps.items()]
    if model.domain is None:
        notes.append(CLIP)
    else:
        for x, ends in zip(columns, model.domain.T.tolist(), strict=False):
            low, high = (notation.number(end).strip("()") for end in ends)
            equations.append(rf"for ${low} \le {notation.variable(x)} \le {high}$")
    return TEMPLATE % ("\n\n".join(notes), "\n\n".join(equations))


def _own_names(columns: Mapping[str, str]) -> dict[str, str]:
    """The table's plain names, unless one could be taken for the variable of another column."""
    plain = {
        x: name for x, name in identifiers(columns).items() if name.isascii() and name.isalnum()
    }
    if set(plain.values()) & (set(columns) - set(plain)):
        return {}
    return {x: rf"\mathit{{{name}}}" for x, name in plain.items()}


def _name_and_unit(model: Model, column: str) -> str:
    unit = model.units.get(column)
    return _verbatim(column) + (f" in {_verbatim(unit)}" if unit else "")


def _verbatim(text: str) -> str:
    """Typewriter type, the one default font that has all of ASCII."""
    return r"\texttt{" + "".join(map(_character, unicodedata.normalize("NFC", text))) + "}"


def _character(character: str) -> str:
    if character in MATH:
        return f"${MATH[character]}$"
    if character in SPECIAL:
        return rf"\symbol{{{ord(character)}}}"
    if character.isspace():
        return r"\ "
    if character in ACCENTED or (character.isascii() and character.isprintable()):
        return character
    return f"<U+{ord(character):04X}>"
