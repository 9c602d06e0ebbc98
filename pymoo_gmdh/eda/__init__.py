"""Building-block algorithms for pymoo."""

from .algorithm import GMDHEDA
from .classic import ClassicGMDHEDA
from .rules import BuildingBlock
from .termination import ClassicTermination

__all__ = ["GMDHEDA", "BuildingBlock", "ClassicGMDHEDA", "ClassicTermination"]
