"""Matplotlib pictures of fronts, networks, classes and building blocks.

Each function draws on `ax`, or on a new pyplot figure, and returns the Axes.
"""

lazy from .blocks import plot_building_blocks, plot_linkage
lazy from .classes import plot_reliability, plot_roc
lazy from .convergence import plot_convergence
lazy from .diagram import plot_network
lazy from .errors import plot_error_distributions, plot_predictions, plot_residuals
lazy from .forecasts import plot_forecast
lazy from .fronts import plot_front, plot_objectives, plot_symbols, plot_variances
lazy from .inputs import plot_contributions, plot_response
lazy from .table import front_table

__all__ = [
    "front_table",
    "plot_building_blocks",
    "plot_contributions",
    "plot_convergence",
    "plot_error_distributions",
    "plot_forecast",
    "plot_front",
    "plot_linkage",
    "plot_network",
    "plot_objectives",
    "plot_predictions",
    "plot_reliability",
    "plot_residuals",
    "plot_response",
    "plot_roc",
    "plot_symbols",
    "plot_variances",
]
