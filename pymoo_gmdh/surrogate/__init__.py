"""Fitted models as a pymoo problem."""

from .problem import SurrogateProblem

__all__ = ["SurrogateProblem"]
