"""The `--noise` option."""

import math
from collections.abc import Sequence

from ..errors import InputError
from ..robust.uncertainty import Absolute, Relative
from .tables import Table
from .tables.messages import listed, quoted
from .tables.names import SHOWN_NAMES

Errors = dict[str, Absolute | Relative]


def parse_noise(
    statements: Sequence[str], table: Table, used: Sequence[str], worded: Sequence[str] = ()
) -> Errors:
    """The error of each `used` column that has one. `w=5%` overrides a general `10%`.

    The `worded` ones hold levels or classes, and have none.
    """
    stated: dict[str | None, Absolute | Relative] = {}
    for statement in statements:
        typed, named, size = statement.rpartition("=")
        name, error = table.column(typed).name if named else None, _error(size.strip(), statement)
        if name is None and isinstance(error, Absolute) and error.size:
            raise InputError(
                f"--noise {size} is ambiguous: write a percentage for every column, such as "
                f"--noise 10%, or --noise NAME={size} for that much in one column's own unit."
            )
        if name is not None and name not in used:
            raise InputError(
                f"--noise names {quoted(name)}, which is neither the target nor an input: "
                "leave it out, or name it in --inputs."
            )
        if name and name in worded and error.size:
            raise InputError(f"--noise names {quoted(name)}, which holds no amounts: leave it out.")
        if name in stated:
            raise InputError(f"--noise is given twice for {quoted(name or 'all')}: keep one.")
        stated[name] = error
    errors = {name: stated.get(name, stated.get(None)) for name in used if name not in worded}
    return {name: error for name, error in errors.items() if error and error.size}


def describe_noise(errors: Errors) -> str:
    """Say it back, since 5% of a water content is not 5 points of it."""
    parts = []
    for error in dict.fromkeys(errors.values()):
        relative = isinstance(error, Relative)
        size = f"{100 * error.size:g}% of each value" if relative else f"{error.size:g} units"
        names = [name for name in errors if errors[name] == error]
        parts.append(f"{size} in {listed(names, quoted, SHOWN_NAMES)}")
    return f"The noise has a standard deviation of {'; '.join(parts)}."


def _error(size: str, statement: str) -> Absolute | Relative:
    try:
        number = float(size.removesuffix("%"))
    except ValueError:
        number = math.nan
    if not 0 <= number < math.inf:
        raise InputError(
            f"Can't read --noise {quoted(statement)}: write it like 10%, w=2.5% or N60=2."
        )
    return Relative(number / 100) if size.endswith("%") else Absolute(number)
