"""A model, or a set of them on one table, in other languages, with a module for each format."""

from collections.abc import Sequence
from importlib import import_module
from typing import Any

from ...errors import InputError
from ..model import Model

FORMATS = ("text", "python", "c", "latex", "sympy", "excel")


def export(models: Sequence[Model], format: str) -> Any:
    """Source text, or a `SymbolicNetwork` for "sympy", or a workbook's bytes for "excel"."""
    if format not in FORMATS:
        raise InputError(f"unknown format {format!r}: choose from {', '.join(FORMATS)}")
    return import_module(f".{format}", __name__).render(*models)
