"""What a fitted model says about the problem: which bits interact, and their good settings."""

import numpy as np

from .model import Model
from .rules import BuildingBlock, combinations, extract_blocks
from .surrogate import Surrogate
from .terms import MAX_GROUP, ONE, Strings, is_parity, orders


def linkage_groups(model: Model) -> list[tuple[int, ...]]:
    """The largest sets of two or more bits that share a term of any surrogate."""
    terms = np.vstack([surrogate.terms for surrogate in model.surrogates])
    return [group for group in _largest_sets(terms) if len(group) > 1]


def building_blocks(model: Model) -> list[BuildingBlock]:
    """The rules of each objective's surrogate, most believed first."""
    blocks = [
        block
        for objective in range(model.n_objectives)
        for block in _blocks(model.surrogates[objective], objective)
    ]
    return sorted(dict.fromkeys(blocks), key=lambda block: (block.objective, -block.belief))


def _blocks(surrogate: Surrogate, objective: int) -> list[BuildingBlock]:
    terms, coefficients = surrogate.terms, surrogate.coefficients
    short = orders(terms) <= MAX_GROUP
    blocks = []
    for group in _largest_sets(terms[short]):
        inside = orders(terms[:, group]) == orders(terms)
        table = Strings(combinations(len(group))).predict(
            terms[inside][:, group], coefficients[inside]
        )
        blocks += extract_blocks(group, -table, objective)
    for term in terms[~short & ~is_parity(terms) & (coefficients < 0)]:
        bits = np.flatnonzero(term)
        blocks.append(
            BuildingBlock(tuple(bits.tolist()), tuple((term[bits] == ONE).tolist()), 1.0, objective)
        )
    return blocks


def _largest_sets(terms: np.ndarray) -> list[tuple[int, ...]]:
    """The terms' sets of bits, less those that lie inside another."""
    members = np.unique(terms != 0, axis=0).astype(np.float32)
    inside = members @ members.T == members.sum(axis=1)[:, None]
    return sorted(tuple(np.flatnonzero(row).tolist()) for row in members[inside.sum(axis=1) == 1])
