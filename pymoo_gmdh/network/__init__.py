"""The GMDH model: structures, least squares, growth, refinement, exports and the model file."""

from .model import GMDHNetwork

__all__ = ["GMDHNetwork"]
