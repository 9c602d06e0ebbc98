"""Checks on the options that users pass."""

from collections.abc import Iterable
from inspect import signature
from numbers import Integral
from typing import Any

import numpy as np
from pymoo.core.algorithm import Algorithm

from .errors import InputError

PYMOO_OPTIONS = frozenset(signature(Algorithm).parameters) - {"kwargs"}


def check_count(name: str, value: Any, least: int, most: float = np.inf) -> int:
    """The option's value, if it is a whole number within the limits."""
    if not isinstance(value, Integral) or not least <= int(value) <= most:
        limits = f"at least {least}" if most == np.inf else f"from {least} to {most}"
        raise InputError(f"{name} must be a whole number, {limits}, got {value!r}")
    return int(value)


def refuse_unknown(
    owner: object, given: Iterable[str], known: Iterable[str] = PYMOO_OPTIONS
) -> None:
    """pymoo swallows a keyword that it doesn't know, so a typo would be silent."""
    if unknown := sorted(set(given) - set(known)):
        raise TypeError(f"{type(owner).__name__} got an unexpected keyword {unknown[0]!r}")
