"""Structures that are worth refining first."""

import numpy as np
from pymoo.util.nds.non_dominated_sorting import find_non_dominated

from ..arrays import Floats, Ints
from ..formula.dataset import Dataset
from ..network.batch import count_neurons, network_keys
from ..network.structure import Tree, from_genome, to_genome
from ..network.training import TrainingSet
from ..robust.operators import repeats

N_STARTS = 10
LONGEST_CHAIN = 4
MOST_LINEAR_INPUTS = 256  # the linear network's equations grow with the square of this


def starting_genomes(
    genomes: Ints, errors: Floats, table: Dataset, layers: int, max_neurons: int | None
) -> Ints:
    """From a search's genomes and their errors: the best of each size, then others near the top.

    Two more are added: a tree on all the important inputs, and one neuron on the most important.
    """
    cap = max_neurons or np.inf
    sizes = count_neurons(genomes)
    ranked = np.argsort(errors, kind="stable")
    ranked = ranked[sizes[ranked] <= cap]
    front = ranked[find_non_dominated(np.column_stack([errors, sizes])[ranked])]
    picks = np.concatenate([front[:: len(front) // N_STARTS + 1], ranked[:200:8]])
    trees = [from_genome(genome) for genome in genomes[picks[~repeats(picks)][:N_STARTS]]]
    inputs = by_importance(table)
    trees += [from_genome(inputs[: int(min(2 ** (layers - 1), cap + 1))]), int(inputs[0])]
    starts = np.array([to_genome(tree, layers) for tree in trees])
    return starts[~repeats(network_keys(starts))]


def linear_trees(table: Dataset, max_neurons: int | None) -> list[Tree]:
    """Trees on the most important 1, 2, 3, 4, 6, 9, ... inputs, and on all."""
    inputs = by_importance(table)[:MOST_LINEAR_INPUTS][: max_neurons and max_neurons + 1]
    sizes = [1]
    while sizes[-1] < len(inputs):
        sizes.append(min(max(sizes[-1] + 1, sizes[-1] * 3 // 2), len(inputs)))
    return [from_genome(inputs[:size]) for size in sizes]


def chain_links(max_neurons: int | None) -> list[Ints]:
    """Links of 2, 3 and 4 neurons on one input: each reads the neuron before it, and the input.

    A structure string can't spell these, as it takes two equal sources for no neuron.
    """
    lengths = range(2, min(LONGEST_CHAIN, max_neurons or LONGEST_CHAIN) + 1)
    return [np.array([[0, k] for k in range(length)]) for length in lengths]


def by_importance(table: Dataset) -> Ints:
    """The inputs, by the size of their effect in a ridge regression."""
    training = TrainingSet(table, bounded=True)
    return np.argsort(-np.abs(training.slopes()[0] * training.scale.spread), kind="stable")
