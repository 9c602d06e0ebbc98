"""What all formats of the model file share."""

from itertools import pairwise
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta, Struct

from ..errors import InputError
from ..formula.dataset import Columns
from ..formula.intervals import Calibration
from .layout import Layout
from .structure import MAX_LAYERS

Index = Annotated[int, Meta(ge=0)]
Numbers = Annotated[list[float], Meta(min_length=1)]
Kind = Literal["linear", "bilinear", "quadratic"]


class Header(Struct, forbid_unknown_fields=False):
    format: str
    version: Annotated[int, Meta(ge=1)]


class Intervals(Struct, forbid_unknown_fields=True):
    knots: Numbers
    sizes: Numbers
    scores: Numbers

    @classmethod
    def of(cls, calibration: Calibration) -> "Intervals":
        return cls(**{name: values.tolist() for name, values in vars(calibration).items()})

    def calibration(self) -> Calibration:
        require(len(self.knots) == len(self.sizes), "its intervals need one size for each knot")
        is_sorted = all(a <= b for part in (self.knots, self.scores) for a, b in pairwise(part))
        require(is_sorted, "its intervals' knots or scores are out of order")
        require(min(self.sizes + self.scores) >= 0, "its intervals have a negative width")
        return Calibration(*map(np.array, (self.knots, self.sizes, self.scores)))


def require(condition: bool, fault: str) -> None:
    if not condition:
        raise InputError(f"it is damaged ({fault})")


def check_inputs(columns: Columns, used: list[int]) -> None:
    names = columns.inputs
    is_sound = len(set(names)) == len(names) and used == sorted(set(used) & set(range(len(names))))
    require(is_sound, "its inputs don't match its columns")


def check_links(layout: Layout) -> None:
    """The kernels check no index, so every one is checked here."""
    depths = [0] * len(layout.inputs)
    for number, sources in enumerate(layout.links, start=1):
        is_sound = max(sources) < len(depths)
        require(is_sound, f"neuron {number} reads a source that does not come before it")
        depths.append(1 + max(depths[source] for source in sources))
    require(max(depths) <= MAX_LAYERS, f"it is deeper than {MAX_LAYERS} layers")
