"""Robust GMDH formulas and building-block optimisation for pymoo."""

lazy from .eda import GMDHEDA, ClassicGMDHEDA
lazy from .estimator.classifier import GMDHClassifier
lazy from .estimator.regressor import GMDHRegressor
lazy from .forecast import GMDHForecaster
lazy from .network import GMDHNetwork, NetworkSet
lazy from .robust import GMDHNSGA2, GMDHProblem, RobustGMDHProblem, select_robust
lazy from .surrogate import SurrogateProblem

__all__ = [
    "GMDHEDA",
    "GMDHNSGA2",
    "ClassicGMDHEDA",
    "GMDHClassifier",
    "GMDHForecaster",
    "GMDHNetwork",
    "GMDHProblem",
    "GMDHRegressor",
    "NetworkSet",
    "RobustGMDHProblem",
    "SurrogateProblem",
    "select_robust",
]
