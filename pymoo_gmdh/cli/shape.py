"""The options that state a known shape, and the sentence that says it back."""

import math
from collections.abc import Sequence

from ..errors import InputError
from ..formula.columns import Columns
from .tables import Table
from .tables.messages import quoted
from .tables.names import loose

Limits = tuple[float | None, float | None]


def parse_trends(
    increasing: Sequence[str],
    decreasing: Sequence[str],
    table: Table,
    targets: Sequence[str],
    numeric: Sequence[str],
) -> dict[str, dict[str, int]]:
    """For each target, 1 or -1 by input. A statement is `[TARGET=]NAME,...`."""
    trends: dict[str, dict[str, int]] = {target: {} for target in targets}
    for option, sign, texts in ("--increasing", 1, increasing), ("--decreasing", -1, decreasing):
        for text in texts:
            own, names = addressed(text, table, targets)
            for name in (table.column(typed).name for typed in table.split([names])):
                if name not in numeric:
                    raise InputError(
                        f"{option} names {quoted(name)}, which is not a numeric input, so it can "
                        "have no trend."
                    )
                for target in own or targets:
                    if trends[target].setdefault(name, sign) != sign:
                        raise InputError(
                            f"{quoted(name)} is in both --increasing and --decreasing: keep one."
                        )
    return trends


def parse_limits(texts: Sequence[str], table: Table, targets: Sequence[str]) -> dict[str, Limits]:
    """By target. A statement is `[TARGET=]LOW,HIGH`, and a named one overrides a general one."""
    stated: dict[str | None, Limits] = {}
    for text in texts:
        own, ends = addressed(text, table, targets)
        if (target := own[0] if own else None) in stated:
            raise InputError(
                f"--target-range is given twice for {quoted(target or 'all')}: keep one."
            )
        stated[target] = _limits(ends, text)
    return {target: stated.get(target, stated.get(None, (None, None))) for target in targets}


def addressed(text: str, table: Table, targets: Sequence[str]) -> tuple[list[str], str]:
    """The target that a statement names before an `=`, if it does, and the rest of it."""
    for place in (place for place, sign in enumerate(text) if sign == "="):
        typed = text[:place].strip()
        alike = [name for name in targets if loose(name) == loose(typed)]
        if alike and text not in table.names:
            return [typed] if typed in alike else alike[:1], text[place + 1 :].strip()
    return [], text


def describe_shape(columns: Columns) -> str | None:
    """What holds for every model of a front."""
    low, high = columns.limits
    parts = [
        f"never {verb} as {' or '.join(map(quoted, names))} rises"
        for sign, verb in ((1, "falls"), (-1, "rises"))
        if (names := [name for name, own in columns.trends.items() if own == sign])
    ]
    parts += [f"is never below {low:.10g}"] if low is not None else []
    parts += [f"is never above {high:.10g}"] if high is not None else []
    if not parts:
        return None
    subject = quoted(columns.target)
    if columns.classes:
        subject = f"the probability that {subject} is {quoted(columns.classes[0])}"
    stated = " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
    return f"As stated, {subject} {stated}. This holds for every model, even outside the data."


def _limits(ends: str, statement: str) -> Limits:
    try:
        low, high = (end.strip() for end in ends.split(","))
        least, most = float(low or -math.inf), float(high or math.inf)
    except ValueError:
        least = most = math.nan
    if not least < most or least == -most == -math.inf:
        raise InputError(
            f"Can't read --target-range {quoted(statement)}: write LOW,HIGH with decimal points "
            'and LOW below HIGH, such as 0,100 or -1.5,2. One end may be empty, as in "0,".'
        )
    return least if least > -math.inf else None, most if most < math.inf else None
