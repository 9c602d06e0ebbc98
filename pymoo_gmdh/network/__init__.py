"""The GMDH model: structures, least squares, growth, refinement, exports and the model file."""

from .model import GMDHNetwork
from .model_set import NetworkSet

__all__ = ["GMDHNetwork", "NetworkSet"]
