"""Matplotlib pictures of fronts, networks, classes and building blocks.

Each function draws on `ax`, or on a new pyplot figure, and returns the Axes.
"""

import lazy_loader

# The names are listed in __init__.pyi, so that `style` can be read without importing matplotlib.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
