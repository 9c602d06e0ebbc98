"""`GMDHRegressor`, and the design procedure that it runs on the pymoo problems."""

from .regressor import GMDHRegressor

__all__ = ["GMDHRegressor"]
