"""A LaTeX document that needs no packages, and whose body can be pasted into another."""

import unicodedata
from collections.abc import Mapping
from typing import ClassVar

from ..model import GMDHNetwork
from .names import label
from .notation import Notation
from .steps import column_names, describe

# Each step is inline mathematics in its own paragraph, so TeX breaks long lines by itself.
TEMPLATE = r"""\documentclass{article}
\begin{document}
\begingroup
\raggedright \leftskip=2em \parindent=-2em \parskip=0.5ex

%s

$\mathrm{clip}(x, a, b) = \min(\max(x, a), b)$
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


class LatexNotation(Notation):
    operators: ClassVar[Mapping[str, str]] = {**Notation.operators, "*": r" \cdot "}

    def variable(self, name: str) -> str:
        return f"{name[0]}_{{{name[1:]}}}" if name[1:] else name

    def number(self, value: float) -> str:
        mantissa, _, exponent = repr(value).partition("e")
        return rf"({mantissa} \times 10^{{{int(exponent)}}})" if exponent else mantissa

    def call(self, function: str, arguments: list[str]) -> str:
        command = {"clip": r"\mathrm{clip}", "log": r"\ln", "exp": r"\exp"}[function]
        return command + "(" + r",\allowbreak ".join(arguments) + ")"


def render(network: GMDHNetwork) -> str:
    notation = LatexNotation()
    legend = [
        f"${notation.variable(variable)}$: {_name_and_unit(network, column)}"
        f"  % {label(network, column)}"
        for variable, column in column_names(network).items()
    ]
    equations = [f"${notation.assignment(*step)}$" for step in describe(network).items()]
    return TEMPLATE % ("\n\n".join(legend), "\n\n".join(equations))


def _name_and_unit(network: GMDHNetwork, column: str) -> str:
    unit = network.units.get(column)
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
