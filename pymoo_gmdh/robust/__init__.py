"""Pareto design of GMDH networks on pymoo (Nariman-zadeh, Kalantary, Jamali and Ebrahimi)."""

from .algorithm import GMDHNSGA2
from .operators import GMDHCrossover, GMDHDuplicateElimination, GMDHMutation, GMDHSampling
from .problems import GMDHProblem, ResampledGMDHProblem, RobustGMDHProblem
from .selection import design_points, select_robust
from .survival import EpsilonSurvival
from .uncertainty import Absolute, Relative, Uncertainty

__all__ = [
    "GMDHNSGA2",
    "Absolute",
    "EpsilonSurvival",
    "GMDHCrossover",
    "GMDHDuplicateElimination",
    "GMDHMutation",
    "GMDHProblem",
    "GMDHSampling",
    "Relative",
    "ResampledGMDHProblem",
    "RobustGMDHProblem",
    "Uncertainty",
    "design_points",
    "select_robust",
]
