"""A recursion as an engineer reads it: assignments for one step, in the table's own names."""

from ..formula.columns import Columns
from ..formula.export.names import identifiers
from ..formula.export.notation import PlainNotation
from ..formula.expression import Expression, apply, negative, product, total
from ..formula.formula import OUTPUT, variable
from .calendar import Calendar
from .model import Recursion
from .rule import FIRST_INPUT, LEVEL_ROW, Rule, Z

OUR_NAMES = "z", "level", "season"
HEADER = [  # two lines, on which Python would take "coding:" in a user's name for an encoding
    "# Each step runs these lines; log is the natural logarithm.",
    "# A name that ends in _1 is the value 1 step earlier, and so on.",
]


def render(model: Recursion, columns: Columns, calendar: Calendar) -> str:
    """Lines that are valid Python, given `clip`, `exp` and the earlier values."""
    notation, rule = _notation(model, columns), model.rule
    steps = _steps(model)
    notes = [f"Where {notation.variable(OUTPUT)} is known, z = {notation.spell(_encoded(model))}."]
    if len(offsets := model.encoding.offsets.tolist()) > 1:
        phases = [calendar.phase(time, len(offsets)) for time in range(len(offsets))]
        listed = (f"{notation.number(x)} ({name})" for x, name in zip(offsets, phases, strict=True))
        notes.append(f"season is {', '.join(listed)}.")
    if "level" in steps:
        last = calendar.label(model.time - 1 - model.recent.shape[1] + rule.reach)
        notes.append(f"level is {model.recent[LEVEL_ROW, rule.reach - 1]:.10g} at {last}.")
    notes += [
        f"{notation.variable(own)} is {name!r}."
        for own, name in _named(rule, columns).items()
        if notation.variable(own) != name
    ]
    lines = [notation.assignment(*step) for step in steps.items()]
    notes += ["clip(x, low, high) is min(max(x, low), high)."] * bool(rule.limits)
    return "\n".join([*HEADER, *(f"# {note}" for note in notes), *lines])


def _steps(model: Recursion) -> dict[str, Expression]:
    rule, encoding = model.rule, model.encoding
    z = rule.formula.steps[OUTPUT]
    steps = {"z": apply("clip", z, *rule.limits) if rule.limits else z}
    if LEVEL_ROW in rule.reads[1] and rule.smoothing < 1:
        kept = product(round(1 - rule.smoothing, 12), "level_1")
        steps["level"] = total(product(rule.smoothing, "z"), kept)
    y = total("z", _offset(model))
    if encoding.scale == "log":
        return steps | {OUTPUT: apply("exp", y)}
    y = apply("max", 0.0, y) if encoding.never_negative else y
    return steps | {OUTPUT: apply("**", y, 2.0) if encoding.scale == "root" else y}


def _encoded(model: Recursion) -> Expression:
    scaled: dict[str, Expression] = {
        "log": apply("log", OUTPUT),
        "root": apply("**", OUTPUT, 0.5),
        "plain": OUTPUT,
    }
    return total(scaled[model.encoding.scale], negative(_offset(model)))


def _offset(model: Recursion) -> Expression:
    offsets = model.encoding.offsets
    return "season" if len(offsets) > 1 else offsets.item()


def _named(rule: Rule, columns: Columns) -> dict[str, str]:
    """The user's name for the target, and for each used input."""
    return {OUTPUT: columns.target} | {f"input{j}": columns.inputs[j] for j in rule.used_inputs}


def _notation(model: Recursion, columns: Columns) -> PlainNotation:
    """A user's name gains _ if it is one of ours, or could be read as an earlier value."""
    rule = model.rule
    wishes = {name: name for name in OUR_NAMES}
    wishes |= {own: name + "_" * (name in OUR_NAMES) for own, name in _named(rule, columns).items()}
    names = identifiers(wishes)
    stems = {Z: "z", LEVEL_ROW: "level" if rule.smoothing < 1 else "z"}
    for own, name in names.items():
        while name.rpartition("_")[2].isdigit() or (name != names[own] and name in names.values()):
            name += "_"
        names[own] = name
    stems |= {FIRST_INPUT + j: names[f"input{j}"] for j in rule.used_inputs}
    for column, lag, row in zip(rule.formula.inputs, *rule.reads, strict=True):
        names[variable(column)] = f"{stems[row]}_{lag}" if lag else stems[row]
    return PlainNotation(names)
