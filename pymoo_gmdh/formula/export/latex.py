"""A LaTeX document that needs no packages, and whose body can be pasted into another."""

import unicodedata
from collections.abc import Iterator, Mapping
from typing import ClassVar

from ..expression import Apply, Expression
from ..formula import OUTPUT, variable
from ..model import Model
from .classes import meaning
from .names import identifiers, label, output_names, outputs
from .notation import ATOM, PlainNotation
from .printing import Printed, gap_rules, named_inputs, printed_forms, printed_probabilities

# Each step is inline mathematics in its own paragraph, so TeX breaks long lines by itself.
TEMPLATE = r"""\documentclass{article}
\begin{document}
\begingroup
\raggedright \leftskip=2em \parindent=-2em \parskip=0.5ex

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
CLIP_NOTE = r"$\mathrm{clip}(x, a, b) = \min(\max(x, a), b)$"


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
        return self.displayed(super().assignment(name, expression))

    def displayed(self, text: str) -> str:
        return r"\displaystyle " + text.replace("(", r"\left(").replace(")", r"\right)")


def render(*models: Model) -> str:
    results = dict(zip(outputs(models), models, strict=True))
    inputs = {x: (model, name) for model in models for x, name in named_inputs(model).items()}
    parts, names = printed_forms(models), dict[str, str]()
    if models[0].columns.named and all(model.is_short for model in models):
        tables = [table.name for part in parts for table in part.tables]
        wishes = {x: name for x, (_, name) in inputs.items()} | output_names(models)
        names = _own_names(wishes, tables)
    shared = LineNotation(names)
    notes = [_note(shared.variable(x), *pair) for x, pair in inputs.items()]
    notes += [_result(shared.variable(x), model) for x, model in results.items()]
    blocks = [
        list(_equations(part, names | {OUTPUT: shared.variable(x)}))
        for part, x in zip(parts, results, strict=True)
    ]
    if any(FUNCTIONS["clip"] in line for block in blocks for line in block):
        notes.append(CLIP_NOTE)
    blocks[-1] += [
        f"The probability of {_verbatim(name)} is ${shared.displayed(shared.spell(chance))}$."
        for name, chance in printed_probabilities(models).items()
    ]
    return TEMPLATE % "\n\n\\bigskip\n\n".join("\n\n".join(block) for block in [notes, *blocks])


def _equations(part: Printed, names: Mapping[str, str]) -> Iterator[str]:
    """One model's steps, its domain, its tables and its rules for gaps."""
    model, tables = part.model, part.notation.tables
    notation = (LineNotation if model.is_short else LatexNotation)(names, tables)
    yield from (f"${notation.assignment(*step)}$" for step in part.steps.items())
    domain = [] if model.domain is None else model.domain.T.tolist()
    for j, ends in zip(model.used_inputs, domain, strict=False):
        if j not in model.columns.categories:
            low, high = (notation.number(end).strip("()") for end in ends)
            yield rf"for ${low} \le {notation.variable(variable(j))} \le {high}$"
    for table in part.tables:
        cases = [(_verbatim(level) if level else "a blank", x) for level, x in table.values.items()]
        cases.append(("any other", table.otherwise))
        values = "; ".join(f"${notation.number(x)}$ for {level}" for level, x in cases)
        yield f"where ${notation.entry(table.name, table.category)}$ is {values}"
    yield from gap_rules(model, notation, "$")


def _note(symbol: str, model: Model, column: str) -> str:
    unit = model.units.get(column)
    text = _verbatim(column) + (f" in {_verbatim(unit)}" if unit else "")
    return f"${symbol}$: {text}  % {label(model, column)}"


def _result(symbol: str, model: Model) -> str:
    if model.columns.classes:
        return f"${symbol}$: {meaning(model, _verbatim)}"
    return _note(symbol, model, model.columns.target)


def _own_names(columns: Mapping[str, str], tables: list[str]) -> dict[str, str]:
    """The table's plain names, unless one could be taken for a table or another column."""
    plain = {
        x: name for x, name in identifiers(columns).items() if name.isascii() and name.isalnum()
    }
    if set(plain.values()) & ({*columns, *tables} - set(plain)):
        return {}
    return {x: rf"\mathit{{{name}}}" for x, name in plain.items()}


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
