"""The ways to make new strings. Each returns `count` of them, which may repeat earlier ones."""

from dataclasses import dataclass

import numpy as np

from .archive import Leaders
from .coding import Coding
from .insertion import improve
from .model import Model

BOUNDARY = 1e-5  # a predicted constraint this close to its limit is taken to meet it
FIRST_STEPS = 5
P_RANDOM_START = 0.5


@dataclass
class Breeder:
    """Makes one generation's strings from the leaders and the model."""

    coding: Coding
    leaders: Leaders
    model: Model | None
    rng: np.random.Generator

    def random(self, count: int) -> np.ndarray:
        """Uniformly random strings, from which the model learns most."""
        return self.coding.random(count, self.rng)

    def insertion(self, count: int) -> np.ndarray:
        """Leaders and random strings, improved by inserting the model's blocks."""
        model, rng, n_bits = self.model, self.rng, self.coding.n_bits
        if model is None:
            return self.crossover(count)
        children = np.where(
            rng.random((count, 1)) < P_RANDOM_START, self.random(count), self._parents(count)
        )
        children[0] = self.leaders.rows.bits[rng.integers(self.leaders.n_best)]
        fitted = np.concatenate([surrogate.coefficients for surrogate in model.surrogates])
        draws = np.hstack([surrogate.draws for surrogate in model.surrogates])
        intercepts = np.array([surrogate.intercept for surrogate in model.surrogates])
        means = np.concatenate([surrogate.means for surrogate in model.surrogates])
        for index, (child, (goal, weights)) in enumerate(
            zip(children, self._goals(model, count), strict=True)
        ):
            coefficients = draws[rng.integers(len(draws))] if index else fitted
            shift = np.bincount(model.landscape.output, (coefficients - fitted) * means, len(goal))
            n_steps = int(n_bits ** rng.random()) if index else FIRST_STEPS * n_bits
            improve(
                model.landscape,
                child,
                coefficients,
                intercepts - shift - goal,
                weights,
                n_steps,
                rng,
            )
        return children

    def mutation(self, count: int) -> np.ndarray:
        """Leaders with a few bits flipped."""
        children, n_bits = self._parents(count), self.coding.n_bits
        children[np.arange(count), self.rng.integers(n_bits, size=count)] ^= True
        rates = ((n_bits / 2) ** self.rng.random((count, 1)) ** 2 - 1) / n_bits
        return children ^ (self.rng.random(children.shape) < rates)

    def crossover(self, count: int) -> np.ndarray:
        """Each variable from either of two leaders."""
        from_first = self.rng.random((count, len(self.coding.widths))) < 0.5
        mates = self.leaders.rows.bits[self.rng.integers(len(self.leaders.rows), size=count)]
        return np.where(from_first[:, self.coding.variable_of_bit], self._parents(count), mates)

    def _parents(self, count: int) -> np.ndarray:
        return self.leaders.rows.bits[self.leaders.pick(count, self.rng)]

    def _goals(self, model: Model, count: int) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each child, the outputs to get below, and the weights of the objectives."""
        m, rng = model.n_objectives, self.rng
        limits = [scale.zero() + BOUNDARY for scale in model.scales[m:]]
        if m == 1:
            return [(np.array([0.0, *limits]), np.ones(1))] * count
        front = self.leaders.rows.objectives[: self.leaders.n_best]
        front = np.column_stack([model.scales[k](front[:, k]) for k in range(m)])
        ends = front[rng.integers(len(front), size=(2, count))]
        goals = ends[0] + rng.random((count, 1)) * (ends[1] - ends[0])
        weights = rng.dirichlet(np.full(m, 0.5), count)
        alone = rng.random(count) < 0.25
        weights[alone] = np.eye(m)[rng.integers(m, size=alone.sum())] + 1e-3
        goals[alone] += 1e3 * (weights[alone] < 1)
        return [(np.array([*goal, *limits]), w) for goal, w in zip(goals, weights, strict=True)]
