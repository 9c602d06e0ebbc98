"""Many networks as one program, in which a sub-tree that several share is run once."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, Ints, Keys
from ..compiled import inlined, kernel
from .kernels import add_squared_errors
from .structure import Tree, depth, inputs_of, to_genome


@dataclass(frozen=True)
class Batch:
    """`steps` and `outputs` are as in `kernels`; uses[network, input] says what each reads."""

    steps: Ints
    outputs: Ints
    uses: Bools
    n_slots: int

    @classmethod
    def of(cls, genomes: Ints, n_inputs: int, n_terms: int) -> Batch:
        """The program for genomes (networks, genes) that are all different networks."""
        steps, outputs = _list_neurons(genomes, n_inputs, n_terms)
        uses = np.zeros((len(genomes), n_inputs), bool)
        np.put_along_axis(uses, genomes, True, axis=1)
        return cls(steps, outputs, uses, _reuse_slots(steps, n_inputs))

    def errors(self, neurons: Floats, slopes: Floats, tables: Floats, weights: Floats) -> Floats:
        """Weighted sums of squared standardised errors, (networks, tables)."""
        errors = np.zeros((len(self.uses), tables.shape[1]))
        add_squared_errors(
            tables, weights, self.steps, neurons, self.outputs, slopes, self.n_slots, errors
        )
        return errors


def links_of(tree: Tree) -> Ints:
    """Each neuron's two sources, as `Layout.links` holds them and as a batch orders them."""
    used = inputs_of(tree)
    steps, _ = _list_neurons(np.array([to_genome(tree, max(depth(tree), 1))]), used[-1] + 1, 0)
    return np.searchsorted([*used, *range(used[-1] + 1, used[-1] + 1 + len(steps))], steps[:, :2])


def _list_neurons(genomes: Ints, n_inputs: int, n_terms: int) -> tuple[Ints, Ints]:
    steps = np.full((genomes.size, 4), n_terms)
    outputs = np.full(genomes.size, -1)
    n_steps = _link(genomes, subtree_keys(genomes), n_inputs, steps, outputs)
    return steps[:n_steps], outputs[:n_steps]


def subtree_keys(genomes: Ints) -> Keys:
    """A 64-bit name for each sub-tree's canonical form, (networks, 2 genes - 1).

    The genes come first. Then place genes + k joins places 2k and 2k + 1, so the root is last.
    """
    genomes = np.ascontiguousarray(genomes, dtype=np.int64)
    keys = np.empty((len(genomes), 2 * genomes.shape[1] - 1), np.uint64)
    _fill_keys(genomes, keys)
    return keys


def network_keys(genomes: Ints) -> Keys:
    """One key a genome, equal for genomes that spell the same network."""
    return subtree_keys(genomes)[:, -1]


def count_neurons(genomes: Ints) -> Ints:
    """Each network's number of different neurons."""
    keys = subtree_keys(genomes)
    real = keys[:, :-1:2] != keys[:, 1::2]
    neurons = np.sort(keys[:, genomes.shape[1] :] * real, axis=1)
    return np.maximum(np.count_nonzero(np.diff(neurons, prepend=np.uint64(0)), axis=1), 1)


@inlined
def _scramble(x: np.uint64) -> np.uint64:
    """The SplitMix64 hash."""
    x += np.uint64(0x9E3779B97F4A7C15)
    x = (x ^ (x >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return x ^ (x >> np.uint64(31))


@kernel
def _fill_keys(genomes: Ints, keys: Keys) -> None:
    n_genes = genomes.shape[1]
    for g in range(len(genomes)):
        for i in range(n_genes):
            keys[g, i] = _scramble(np.uint64(genomes[g, i]))
        for k in range(n_genes - 1):
            a, b = keys[g, 2 * k], keys[g, 2 * k + 1]
            keys[g, n_genes + k] = a if a == b else _scramble(a + b)


@kernel
def _link(genomes: Ints, keys: Keys, n_inputs: int, steps: Ints, outputs: Ints) -> int:
    """List each different neuron once, step k in slot n_inputs + k, and count them."""
    n_genes = genomes.shape[1]
    size = 2 * genomes.size  # of a hash table from a key to its step
    known, step_of = np.empty(size, np.uint64), np.empty(size, np.int64)
    for i in range(size):
        step_of[i] = -1
    slot = np.empty(keys.shape[1], np.int64)
    n_steps = 0
    for g in range(len(genomes)):
        for i in range(n_genes):
            slot[i] = genomes[g, i]
        for k in range(n_genes - 1):
            left, right, key = slot[2 * k], slot[2 * k + 1], keys[g, n_genes + k]
            lone_input = k == n_genes - 2 and left < n_inputs
            if left == right and not lone_input:
                slot[n_genes + k] = left
                continue
            i = int(key >> np.uint64(33)) % size
            while step_of[i] >= 0 and known[i] != key:
                i = (i + 1) % size
            if step_of[i] < 0:
                # One order for every spelling, since it decides which dependent term is dropped.
                if min(left, right) >= n_inputs:
                    swap = keys[g, 2 * k] > keys[g, 2 * k + 1]
                else:
                    swap = left > right
                if swap:
                    left, right = right, left
                known[i], step_of[i] = key, n_steps
                steps[n_steps, 0], steps[n_steps, 1] = left, right
                n_steps += 1
            slot[n_genes + k] = n_inputs + step_of[i]
        outputs[slot[-1] - n_inputs] = g
    return n_steps


@kernel
def _reuse_slots(steps: Ints, n_inputs: int) -> int:
    """Renumber slots so that one is taken over after its last use, and count them."""
    last_use = np.empty(n_inputs + len(steps), np.int64)
    for k in range(len(steps)):
        last_use[steps[k, 0]] = last_use[steps[k, 1]] = last_use[n_inputs + k] = k
    free = np.empty(len(steps), np.int64)
    n_free, n_slots = 0, n_inputs
    for k in range(len(steps)):
        if n_free:
            n_free -= 1
            out = free[n_free]
        else:
            out = n_slots
            n_slots += 1
        steps[k, 2] = n_inputs + k
        for side in range(3):
            node = steps[k, side]
            if node >= n_inputs:
                steps[k, side] = out if side == 2 else steps[node - n_inputs, 2]
                if last_use[node] == k:
                    free[n_free] = steps[k, side]
                    n_free += 1
    return n_slots
