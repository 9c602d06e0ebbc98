"""From a table of predicted fitness to readable building blocks (the paper's section 3.1)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

TIED_GAPS = 1e-9  # gaps that differ by less than this share of the table's range are ties


@dataclass(frozen=True)
class BuildingBlock:
    """The rule "if `bits` have these `values`, fitness is high", held with a `belief` in [0, 1].

    `objective` is the index of the objective that the rule is about.
    """

    bits: tuple[int, ...]
    values: tuple[bool, ...]
    belief: float
    objective: int = 0

    def __str__(self) -> str:
        literals = (f"{'' if v else '~'}x{b}" for b, v in zip(self.bits, self.values, strict=True))
        return f"{' '.join(literals)} (belief {self.belief:.2f})"


def combinations(n_bits: int) -> np.ndarray:
    """All strings of `n_bits` bits in counting order, as the rows of a boolean array."""
    return (np.arange(2**n_bits)[:, None] >> np.arange(n_bits)[::-1] & 1).astype(bool)


def extract_blocks(
    bits: Sequence[int], fitness: np.ndarray, objective: int = 0
) -> list[BuildingBlock]:
    """The rules for the high rows of a table, most believed first.

    `fitness` has a value, higher is better, for each row of `combinations(len(bits))`. Beliefs are
    min-max scaled, since the paper's f / max f (equation 7) fails for negative values.
    """
    if np.ptp(fitness) == 0:
        return []
    beliefs = (fitness - fitness.min()) / np.ptp(fitness)
    return karnaugh_groups(bits, beliefs, above_largest_gap(beliefs), objective)


def above_largest_gap(beliefs: np.ndarray) -> np.ndarray:
    """Which rows lie above the largest gap of the sorted table (equations 4 to 6)."""
    descending = np.sort(beliefs)[::-1]
    gaps = -np.diff(descending)
    return beliefs >= descending[np.argmax(gaps >= gaps.max() - TIED_GAPS)]


def karnaugh_groups(
    bits: Sequence[int], beliefs: np.ndarray, high: np.ndarray, objective: int = 0
) -> list[BuildingBlock]:
    """The prime implicants of the high rows, each with the highest belief among its rows."""
    # Each axis gains a third index, "either value", so that every cell is one group of the map.
    either = 2
    all_high, belief = high.reshape([2] * len(bits)), beliefs.reshape([2] * len(bits))
    for axis in range(len(bits)):
        all_high = np.concatenate([all_high, all_high.all(axis, keepdims=True)], axis)
        belief = np.concatenate([belief, belief.max(axis, keepdims=True)], axis)

    prime = all_high.copy()
    for axis in range(len(bits)):
        np.moveaxis(prime, axis, 0)[:either] &= ~np.moveaxis(all_high, axis, 0)[either]

    blocks = [
        BuildingBlock(
            bits=tuple(int(b) for b, value in zip(bits, cell, strict=True) if value != either),
            values=tuple(value == 1 for value in cell if value != either),
            belief=float(belief[tuple(cell)]),
            objective=objective,
        )
        for cell in np.argwhere(prime).tolist()
    ]
    return sorted(blocks, key=lambda block: (-block.belief, len(block.bits)))
