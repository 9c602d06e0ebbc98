"""A network in other languages: `steps` describes it once, and a module a format spells that."""

from importlib import import_module
from typing import Any

from ..model import GMDHNetwork

FORMATS = ("text", "python", "c", "latex", "sympy", "excel")


def export(network: GMDHNetwork, format: str) -> Any:
    """Source text, or a `SymbolicNetwork` for "sympy", or a workbook's bytes for "excel"."""
    if format not in FORMATS:
        raise ValueError(f"unknown format {format!r}: choose from {', '.join(FORMATS)}")
    return import_module(f".{format}", __name__).render(network)
