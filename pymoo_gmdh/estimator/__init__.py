"""`GMDHRegressor`, and the design procedure that it runs on the pymoo problems."""

from .classifier import GMDHClassifier
from .regressor import GMDHRegressor

__all__ = ["GMDHClassifier", "GMDHRegressor"]
