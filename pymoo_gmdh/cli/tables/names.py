"""Making column names distinct, and finding the one that a user means."""

import difflib
import unicodedata
from collections.abc import Sequence

from ...errors import InputError
from .messages import listed, quoted, single_spaced

SHOWN_NAMES = 12  # when none is near, show the choice


def distinct_names(typed: Sequence[str]) -> list[str]:
    """Name a blank column by its position, as `column3`, and a repeat as `w (2)`."""
    names: list[str] = []
    taken = set(typed)
    for position, name in enumerate(typed, 1):
        if not name or name in names:
            stem = name = name or f"column{position}"
            copy = 1
            while name in taken:
                copy += 1
                name = f"{stem} ({copy})"
            taken.add(name)
        names.append(name)
    return names


def find_name(wanted: str, names: Sequence[str], kind: str, advice: str = "") -> int:
    """The index of `wanted`, or else of the one name that differs only in case and spacing."""
    if wanted in names:
        return names.index(wanted)
    key, keys = loose(wanted), [loose(name) for name in names]
    if keys.count(key) == 1:
        return keys.index(key)

    close = difflib.get_close_matches(key, keys)
    near = [name for name, other in zip(names, keys, strict=True) if key in other or other in close]
    if near:
        near.sort(key=lambda name: -difflib.SequenceMatcher(None, key, loose(name)).ratio())
        hint = f"Did you mean {listed(near, quoted)}?"
    else:
        hint = f"The {kind}s are {listed(names, quoted, SHOWN_NAMES)}."
    raise InputError(f"There is no {kind} {quoted(wanted)}. {hint}{advice}")


def require_each_once(names: Sequence[str]) -> None:
    for name in names:
        if names.count(name) > 1:
            raise InputError(
                f"Column {quoted(name)} is asked for twice: "
                "name it once, as a target, the group, an input or an excluded column."
            )


def loose(name: str) -> str:
    """What is left of a name if case and spacing don't count."""
    return single_spaced(unicodedata.normalize("NFKC", name)).casefold()
