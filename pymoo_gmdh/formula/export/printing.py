"""What the forms for people share: a name for everything, and the tables set apart."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..expression import LOOKUP, Apply, Expression
from ..formula import OUTPUT, Steps, variable
from ..model import Model
from ..rounding import to_digits
from ..tables import parts_of
from .classes import probability_formulas
from .names import identifiers, output_names, outputs
from .notation import PlainNotation

FACTOR, SHIFT = "kmaq", "bcdv"  # a table takes the first of these letters that no column has


@dataclass(frozen=True)
class LevelTable:
    """A constant for each level of the `category`. That and `name` are variables."""

    name: str
    category: str
    values: dict[str, float]
    otherwise: float


@dataclass(frozen=True)
class Printed:
    """A model's steps, and a notation in which no name clashes with another in its set."""

    model: Model
    steps: Steps
    notation: PlainNotation

    @property
    def tables(self) -> list[LevelTable]:
        tables = []
        for lookup, name in self.notation.tables.items():
            j, otherwise, values = parts_of(lookup)
            by_level = dict(zip(self.model.columns.categories[j], values, strict=True))
            tables.append(LevelTable(name, variable(j), by_level, otherwise))
        return tables


def printed_forms(models: Sequence[Model], digits: int | None = None) -> list[Printed]:
    """The printed formulas, exact or rounded."""
    steps = [
        (model.printed if digits is None else to_digits(model.printed, model.ranges, digits)).steps
        for model in models
    ]
    tables = _table_names(steps, [*models[0].columns.inputs, *output_names(models).values()])
    wishes = {variable(j): model.columns.inputs[j] for model in models for j in model.used_inputs}
    wishes |= output_names(models)
    wishes |= {x: name for model in models for x, name in named_inputs(model).items()}
    wishes |= {name: name for own in steps for name in own if name != OUTPUT}
    names = identifiers(wishes | {name: name for own in tables for name in own.values()})
    return [
        Printed(model, own, PlainNotation(names | {OUTPUT: names[output]}, lookups))
        for model, own, lookups, output in zip(models, steps, tables, outputs(models), strict=True)
    ]


def named_inputs(model: Model) -> dict[str, str]:
    """The column of each variable that the formula or a rule for gaps reads."""
    sources = [j for fill in (model.fills or {}).values() for j in fill.sources]
    return {variable(j): model.columns.inputs[j] for j in [*model.used_inputs, *sources]}


def printed_probabilities(models: Sequence[Model]) -> dict[str, Expression]:
    """Of each class, or for one formula of its own class alone."""
    chances = probability_formulas(models, guarded=False)
    return {
        c: p for c, p in chances.items() if len(models) > 1 or c == models[0].columns.classes[0]
    }


def gap_rules(model: Model, notation: PlainNotation, mark: str = "") -> list[str]:
    """A sentence for the inputs that are filled with their means, and one for each other.

    The `mark` stands on both sides of any mathematics.
    """

    def spell(expression: Expression) -> str:
        return f"{mark}{notation.spell(expression)}{mark}"

    means, rules = [], []
    for j, fill in (model.fills or {}).items():
        name, usual = spell(variable(j)), spell(fill.usual)
        if fill.sources:
            plane, sources = (
                spell(fill.plane),
                " or ".join(spell(variable(k)) for k in fill.sources),
            )
            rules.append(f"If {name} is missing, take {plane}, or {usual} without {sources}.")
        else:
            means.append(f"{name} = {usual}")
    return [f"For a missing value, take {', '.join(means)}."] * bool(means) + rules


def _table_names(formulas: list[Steps], columns: list[str]) -> list[dict[Apply, str]]:
    """k for a table that multiplies and b for any other, with numbers if there are several."""
    found = [
        dict(pair for step in steps.values() for pair in _lookups(step, SHIFT))
        for steps in formulas
    ]
    names: list[dict[Apply, str]] = [dict.fromkeys(own, "") for own in found]
    for letters in FACTOR, SHIFT:
        free = (a for a in letters if not any(re.fullmatch(rf"{a}\d*", x) for x in columns))
        letter = next(free, letters[0])
        places = [(k, t) for k, own in enumerate(found) for t in own if own[t] == letters]
        for number, (k, table) in enumerate(places, start=1):
            names[k][table] = f"{letter}{number}" if len(places) > 1 else letter
    return names


def _lookups(expression: Expression, letters: str) -> Iterator[tuple[Apply, str]]:
    if not isinstance(expression, Apply):
        return
    if expression.operation == LOOKUP:
        yield expression, letters
    for operand in expression.operands:
        yield from _lookups(operand, FACTOR if expression.operation in ("*", "/") else SHIFT)
