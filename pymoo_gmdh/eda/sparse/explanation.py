"""What a fitted model says about the problem: which bits interact, and their good settings."""

import numpy as np
from scipy.special import betaln

from ..rules import BuildingBlock, combinations, extract_blocks
from .model import SparseModel
from .terms import MAX_GROUP, ONE, Strings, is_parity, orders

FALSE_ALARMS = 0.01  # the chance of reporting a term of each order, were the data random
CAUTION = 2.0  # since the search chooses its own data, and the errors are not normal


def linkage_groups(model: SparseModel) -> list[tuple[int, ...]]:
    """The largest sets of two or more bits that share a term of any surrogate."""
    terms = np.vstack([each.terms[_sure(model, k)] for k, each in enumerate(model.surrogates)])
    return [group for group in _largest_sets(terms) if len(group) > 1]


def building_blocks(model: SparseModel) -> list[BuildingBlock]:
    """The rules of each objective's surrogate, most believed first."""
    blocks = [
        block for objective in range(model.n_objectives) for block in _blocks(model, objective)
    ]
    return sorted(dict.fromkeys(blocks), key=lambda block: (block.objective, -block.belief))


def _blocks(model: SparseModel, objective: int) -> list[BuildingBlock]:
    surrogate, sure = model.surrogates[objective], _sure(model, objective)
    terms, coefficients = surrogate.terms[sure], surrogate.coefficients[sure]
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


def _sure(model: SparseModel, output: int) -> np.ndarray:
    """The terms whose t² is well beyond what the luckiest of all terms like them would reach."""
    surrogate = model.surrogates[output]
    n_bits, order = surrogate.terms.shape[1], orders(surrogate.terms)
    log_rivals = -betaln(order + 1, n_bits - order + 1) - np.log(n_bits + 1)  # n choose the order
    log_rivals += ~is_parity(surrogate.terms) * order * np.log(2)
    variance = np.maximum(surrogate.variance, np.where(order > 1, model.check_errors[output], 0))
    return surrogate.gains / variance > CAUTION * 2 * (log_rivals - np.log(FALSE_ALARMS))


def _largest_sets(terms: np.ndarray) -> list[tuple[int, ...]]:
    """The terms' sets of bits, less those that lie inside another."""
    members = np.unique(terms != 0, axis=0).astype(np.float32)
    inside = members @ members.T == members.sum(axis=1)[:, None]
    return sorted(tuple(np.flatnonzero(row).tolist()) for row in members[inside.sum(axis=1) == 1])
