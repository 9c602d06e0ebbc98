"""Building-block algorithms for pymoo."""

from .algorithm import GMDHEDA
from .rules import BuildingBlock

__all__ = ["GMDHEDA", "BuildingBlock"]
