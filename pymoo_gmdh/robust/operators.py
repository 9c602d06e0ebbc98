"""Genetic operators for network genomes. Each works alone in any of pymoo's genetic algorithms.

A sub-tree is a block of 2**k genes that starts at a multiple of its width.
"""

import math
from typing import Any

import numpy as np
from pymoo.core.crossover import Crossover
from pymoo.core.duplicate import DuplicateElimination
from pymoo.core.mutation import Mutation
from pymoo.core.population import Population
from pymoo.core.problem import Problem
from pymoo.core.sampling import Sampling

from ..arrays import Bools, Data, Ints, Keys
from ..compiled import inlined, kernel
from ..network.batch import network_keys

SAMPLING_ROUNDS = 20  # enough to find every network of a space smaller than the population
MOST_PRUNING = 0.6  # a sampled genome prunes each sub-tree with a chance drawn from 0 to this

# Mutation's moves on a sub-tree: change one gene; change one input throughout; make the sub-tree
# one source of a new neuron; replace it by one of its two sources.
CHANGE_GENE, CHANGE_INPUT, GROW, PRUNE, N_MOVES = range(5)


class GMDHSampling(Sampling):
    """Different networks of all sizes: fewer than asked for only if no more can be found."""

    def _do(
        self, problem: Problem, n_samples: int, *args: Any, random_state: Any, **kwargs: Any
    ) -> Ints:
        genomes = np.empty((0, problem.n_var), np.int64)
        for _ in range(SAMPLING_ROUNDS):
            genomes = np.vstack([genomes, random_genomes(problem, 2 * n_samples, random_state)])
            genomes = genomes[~repeats(network_keys(genomes))]
            if len(genomes) >= n_samples:
                break
        return genomes[:n_samples]


class GMDHCrossover(Crossover):
    """Two parents swap a sub-tree of the same depth, with the chance `prob`."""

    def __init__(self, prob: float = 0.9) -> None:
        super().__init__(n_parents=2, n_offsprings=2, prob=prob)

    def _do(self, problem: Problem, X: Data, *args: Any, random_state: Any, **kwargs: Any) -> Ints:
        return swap_subtrees(whole(X), random_state)


class GMDHMutation(Mutation):
    """Change an input, grow a neuron or prune one, with the chance `prob`."""

    def __init__(self, prob: float = 1.0) -> None:
        super().__init__(prob=prob)

    def _do(self, problem: Problem, X: Data, *args: Any, random_state: Any, **kwargs: Any) -> Ints:
        return mutate(problem, whole(X), random_state)


class GMDHDuplicateElimination(DuplicateElimination):
    """Genomes are duplicates if they spell the same network, however its halves are ordered."""

    def _do(self, pop: Population, other: Population | None, is_duplicate: Bools) -> Bools:
        keys = keys_of(pop)
        return is_duplicate | (repeats(keys) if other is None else np.isin(keys, keys_of(other)))


def whole(X: Data) -> Ints:
    """Genes as integers: real-coded operators leave fractions."""
    return np.rint(X).astype(np.int64)


def keys_of(pop: Population) -> Keys:
    return network_keys(whole([individual.X for individual in pop]))


def repeats(keys: Keys | Ints) -> Bools:
    """Which keys have come before."""
    repeated = np.ones(len(keys), bool)
    repeated[np.unique(keys, return_index=True)[1]] = False
    return repeated


def random_genomes(problem: Problem, count: int, rng: np.random.Generator) -> Ints:
    genomes = rng.integers(0, int(problem.xu[0]) + 1, (count, problem.n_var))
    chance = rng.uniform(0, MOST_PRUNING, (count, 1, 1))
    for layer in range(1, problem.n_var.bit_length()):
        blocks = genomes.reshape(count, -1, 2**layer)
        pruned = blocks[..., np.arange(2**layer) // 2]
        genomes = np.where(rng.random((*blocks.shape[:2], 1)) < chance, pruned, blocks)
    return genomes.reshape(count, -1)


def swap_subtrees(parents: Ints, rng: np.random.Generator) -> Ints:
    """Children (2, matings, genes) of parents of that shape."""
    children = parents.copy()
    _swap(children, rng.integers(0, 2**31, (parents.shape[1], 3)))
    return children


def mutate(problem: Problem, genomes: Ints, rng: np.random.Generator) -> Ints:
    """Genomes (count, genes), each with one sub-tree rewritten."""
    children = genomes.copy()
    _rewrite(children, int(problem.xu[0]) + 1, rng.integers(0, 2**31, (len(genomes), 4)))
    return children


@inlined
def _layers(n_genes: int) -> int:
    return int(math.log2(n_genes))


@kernel
def _swap(pairs: Ints, dice: Ints) -> None:
    """Each mating's three dice choose a width, then a sub-tree of each parent."""
    n_genes = pairs.shape[2]
    for m in range(len(dice)):
        width = 1 << (dice[m, 0] % _layers(n_genes))
        a, b = dice[m, 1] % n_genes // width * width, dice[m, 2] % n_genes // width * width
        for i in range(width):
            pairs[0, m, a + i], pairs[1, m, b + i] = pairs[1, m, b + i], pairs[0, m, a + i]


@kernel
def _rewrite(genomes: Ints, n_inputs: int, dice: Ints) -> None:
    """Each genome's four dice choose a move, a gene, the sub-tree around it, and a new input."""
    n_genes = genomes.shape[1]
    old = np.empty(n_genes, np.int64)
    for g in range(len(genomes)):
        move, gene, new = dice[g, 0] % N_MOVES, dice[g, 1] % n_genes, dice[g, 3] % n_inputs
        half = 1 << (dice[g, 2] % _layers(n_genes))
        start = gene // (2 * half) * (2 * half)
        for i in range(n_genes):
            old[i] = genomes[g, i]
        for i in range(2 * half):
            if move == CHANGE_GENE:
                value = new if start + i == gene else old[start + i]
            elif move == CHANGE_INPUT:
                value = new if old[start + i] == old[gene] else old[start + i]
            elif move == GROW:
                value = old[start + 2 * i] if i < half else new
            else:
                value = old[gene // half * half + i // 2]
            genomes[g, start + i] = value
