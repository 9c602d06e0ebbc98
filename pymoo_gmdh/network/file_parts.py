"""What all formats of the model file share."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from ..errors import InputError
from ..formula.columns import Columns
from .layout import Layout
from .structure import MAX_LAYERS

Index = Annotated[int, Meta(ge=0)]
Numbers = Annotated[list[float], Meta(min_length=1)]
Kind = Literal["linear", "bilinear", "quadratic"]


class Header(Struct, forbid_unknown_fields=False):
    format: str
    version: Annotated[int, Meta(ge=1)]

    def check(self, format: str, newest: int) -> None:
        if self.format != format:
            raise InputError(f"its format is {self.format!r}, not {format!r}")
        if self.version > newest:
            raise InputError(
                f"it has format version {self.version}, newer than this release reads "
                f"({newest}); upgrade pymoo-gmdh"
            )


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
