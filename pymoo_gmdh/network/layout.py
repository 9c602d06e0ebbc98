"""Which inputs and neurons feed each neuron of a network, and on which scales."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from . import structure
from .batch import links_of
from .least_squares import TERMS


@dataclass(frozen=True)
class Layout:
    """With m `inputs`, a link's source j < m is one of them, and the source m + k is neuron k.

    `origins` has an entry for each of those inputs and one for the target: a column is read as
    log(x - origin), or as it is for None.
    """

    inputs: tuple[int, ...]
    links: tuple[tuple[int, int], ...]
    kinds: tuple[str, ...]  # "linear", "bilinear" or "quadratic" for each neuron
    origins: tuple[float | None, ...]
    bounded: bool

    @classmethod
    def of(
        cls, tree: structure.Tree, neuron: str, bounded: bool, origins: Floats | None = None
    ) -> Layout:
        """`origins` has an entry for each of the table's columns, and NaN for None."""
        return cls.linking(structure.inputs_of(tree), links_of(tree), neuron, bounded, origins)

    @classmethod
    def linking(
        cls,
        inputs: list[int],
        links: Ints,
        neuron: str,
        bounded: bool,
        origins: Floats | None = None,
    ) -> Layout:
        own = [np.nan] * (len(inputs) + 1) if origins is None else origins[[*inputs, -1]].tolist()
        return cls(
            tuple(inputs),
            tuple((left, right) for left, right in links.tolist()),
            (neuron,) * len(links),
            tuple(None if np.isnan(origin) else origin for origin in own),
            bounded,
        )

    @property
    def tree(self) -> structure.Tree:
        return structure.from_links(self.inputs, self.links)

    @property
    def steps(self) -> Ints:
        """The neurons as `kernels` takes them."""
        slots = len(self.inputs) + np.arange(len(self.links))
        return np.column_stack([self.links, slots, [TERMS[kind] for kind in self.kinds]])

    @property
    def is_linear(self) -> bool:
        return set(self.kinds) == {"linear"}

    @property
    def is_plane(self) -> bool:
        return self.is_linear and set(self.origins) == {None}

    def terms_of(self, neuron: int) -> list[int]:
        """Which of u, v, uv, u², v² (1 to 5) a neuron has. With one source, v is left out."""
        count, (left, right) = TERMS[self.kinds[neuron]], self.links[neuron]
        return [term for term in range(1, count) if left != right or term in (1, 3)]

    @property
    def n_coefficients(self) -> int:
        """An inner neuron's offset and scale belong to its reader."""
        return sum(len(self.terms_of(k)) - 1 for k in range(len(self.links))) + 2
