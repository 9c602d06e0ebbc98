"""Forecasting a series with a formula in its own earlier values."""

from .forecaster import GMDHForecaster

__all__ = ["GMDHForecaster"]
