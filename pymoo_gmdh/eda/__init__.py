"""Building-block algorithms for pymoo. Start with `algorithm.py`.

A *string* is one solution, and a *point* is the same as a row of numbers. A *source* proposes
strings: the dense model, the sparse model, probing or chance. The *leaders* are the best strings so
far, and an *advance* is a result that beats them all.
"""

from .algorithm import GMDHEDA
from .classic import ClassicGMDHEDA
from .rules import BuildingBlock
from .termination import ClassicTermination

__all__ = ["GMDHEDA", "BuildingBlock", "ClassicGMDHEDA", "ClassicTermination"]
