"""The ways to make new strings. Each returns `count` of them, which may repeat earlier ones."""

from dataclasses import dataclass

import numpy as np

from .archive import Leaders
from .coding import Coding
from .insertion import improve
from .model import Model
from .probing import Prober

FIRST_STEPS = 3  # insertion steps for each bit in a batch's first child; the others get up to 1
RANDOM_STARTS = 0.9  # children that start from leaders are too alike to teach the model much
HEAT = 4.0  # coefficients stray by up to this many standard errors, so that doubtful terms vary
BOUNDARY = 1e-5  # a predicted constraint this close to its limit is taken to meet it
ALONE = 0.25  # share of children that pursue one of several objectives


@dataclass
class Breeder:
    """Makes one generation's strings from the leaders and the model."""

    coding: Coding
    leaders: Leaders
    model: Model | None
    prober: Prober
    rng: np.random.Generator

    def random(self, count: int) -> np.ndarray:
        """Uniformly random strings, from which the model learns most."""
        return self.coding.random(count, self.rng)

    def insertion(self, count: int) -> np.ndarray:
        """A best string and mostly random ones, improved by inserting the model's blocks."""
        model, rng, n_bits = self.model, self.rng, self.coding.n_bits
        if model is None:
            return self.crossover(count)
        afresh = rng.random((count, 1)) < RANDOM_STARTS
        children = np.where(afresh, self.random(count), self._parents(count))
        steps = (n_bits ** rng.random(count)).astype(int)
        heats = HEAT ** rng.random(count)
        children[0], steps[0] = self._best(1)[0], FIRST_STEPS * n_bits
        heats[0] *= rng.integers(2)

        goals, weights = self._goals(model, count)
        for k, child in enumerate(children):
            coefficients, intercepts = model.draw(heats[k], rng)
            offsets = intercepts - goals[k]
            improve(model.landscape, child, coefficients, offsets, weights[k], steps[k], rng)
        return children

    def probing(self, count: int) -> np.ndarray:
        """The best strings, with bits flipped that are thought to do no harm."""
        return self.prober.children(self._best(count), self.rng)

    def mutation(self, count: int) -> np.ndarray:
        """Leaders with a few bits flipped, and now and then many."""
        children, n_bits = self._parents(count), self.coding.n_bits
        children[np.arange(count), self.rng.integers(n_bits, size=count)] ^= True
        further = (n_bits / 2) ** self.rng.random((count, 1)) ** 2 - 1
        return children ^ (self.rng.random(children.shape) < further / n_bits)

    def crossover(self, count: int) -> np.ndarray:
        """Each bit from either of two leaders; for numbers, a step of differential evolution."""
        coding, rng = self.coding, self.rng
        parents, first = self._parents(count), self._any_leaders(count)
        if coding.is_binary:
            return np.where(rng.random(parents.shape) < 0.5, parents, first)
        base, first, second = map(coding.levels, (parents, first, self._any_leaders(count)))
        moved = rng.random(base.shape) < rng.uniform(0.2, 1.2, (count, 1))
        steps = np.rint(rng.uniform(0.2, 1.0, (count, 1)) * (first - second) * moved)
        return coding.strings((base + steps).clip(0, coding.top))

    def _best(self, count: int) -> np.ndarray:
        return self.leaders.rows.bits[self.rng.integers(self.leaders.n_best, size=count)]

    def _parents(self, count: int) -> np.ndarray:
        return self.leaders.rows.bits[self.leaders.pick(count, self.rng)]

    def _any_leaders(self, count: int) -> np.ndarray:
        return self.leaders.rows.bits[self.rng.integers(len(self.leaders.rows), size=count)]

    def _goals(self, model: Model, count: int) -> tuple[np.ndarray, np.ndarray]:
        """For each child, the targets to get below, and the weights of the objectives.

        With several objectives a child sets out from between two points of the front, in a random
        direction, so it can reach gaps and concave parts that no weighted sum would.
        """
        m, rng = model.n_objectives, self.rng
        limits = np.tile([scale.zero() + BOUNDARY for scale in model.scales[m:]], (count, 1))
        if m == 1:
            return np.column_stack([np.zeros(count), limits]), np.ones((count, 1))
        front = model.targets(self.leaders.rows[: self.leaders.n_best])[:m].T
        start, end = front[rng.integers(len(front), size=(2, count))]
        goals = start + rng.random((count, 1)) * (end - start)
        weights = rng.dirichlet(np.full(m, 0.5), count)
        alone = rng.random(count) < ALONE
        ignored = ~np.eye(m, dtype=bool)[rng.integers(m, size=count)] & alone[:, None]
        weights[alone] = 1.0
        weights[ignored], goals[ignored] = 1e-3, 1e6  # never the worst, but they break ties
        return np.column_stack([goals, limits]), weights
