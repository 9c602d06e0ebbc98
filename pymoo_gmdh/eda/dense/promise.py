"""How much a point promises: its expected improvement, times its chance of being feasible."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import erfcx, log_ndtr

from .geometry import Geometry
from .process import Process

# Times the objectives' deviations, by the share of variables that are bits or choices. Among those
# a search must look further afield, or it settles on the first local optimum.
BOLDNESS = 2.5
DAMPING = 1e-9  # keeps a correction defined where constraints are flat or parallel


@dataclass(frozen=True)
class Promise:
    """The processes of the objectives and the constraints, and the `front` to improve on."""

    geometry: Geometry
    objectives: list[Process]
    constraints: list[Process]  # each is met at zero or below
    front: np.ndarray  # (points, objectives); empty while nothing is feasible

    def __call__(self, points: np.ndarray) -> np.ndarray:
        """The logarithm of each point's promise.

        With several objectives, the improvement over a member of the front is the greatest in any
        objective, and the least over all members counts.
        """
        X, promise = self.geometry.features(points), np.zeros(len(points))
        if len(self.front):
            boldness = BOLDNESS ** (1 - len(self.geometry.numbers) / points.shape[1])
            predictions = (process.predict(X) for process in self.objectives)
            gains = [
                log_improvement(values[:, None], mean, boldness * deviation)
                for values, (mean, deviation) in zip(self.front.T, predictions, strict=True)
            ]
            promise += np.max(gains, axis=0).min(axis=0)
        for process in self.constraints:
            mean, deviation = process.predict(X)
            promise += log_ndtr(-mean / deviation)
        return promise

    def including(self, points: np.ndarray) -> "Promise":
        """The promise once the front also has the predicted objectives of these points."""
        X = self.geometry.features(points)
        predicted = np.column_stack([process.predict(X)[0] for process in self.objectives])
        return replace(self, front=np.vstack([self.front, predicted]))

    def awaiting(self, point: np.ndarray) -> "Promise":
        """The promise if this point gives just what is predicted. Its twins then promise little."""
        X = self.geometry.features(point[None])
        feasible = all(process.predict(X)[0] <= 0 for process in self.constraints)
        return replace(
            self.including(point[None]) if feasible else self,
            objectives=[process.believing(X[0]) for process in self.objectives],
            constraints=[process.believing(X[0]) for process in self.constraints],
        )

    def corrected(self, points: np.ndarray) -> np.ndarray:
        """The points after a Gauss-Newton step toward the constraints that they seem to break.

        The step is in the reals, or else in the integers. No random step would meet an equality.
        """
        geometry, coding = self.geometry, self.geometry.coding
        movable = coding.is_continuous if coding.is_continuous.any() else coding.is_ordered
        if not (self.constraints and movable.any()):
            return points
        X = geometry.features(points)
        means, gradients = zip(*(process.tangent(X) for process in self.constraints), strict=True)
        excess = np.column_stack(means).clip(0)[:, :, None]
        J = np.stack(gradients, axis=1)[:, :, movable[geometry.variable_of_feature]] * (excess > 0)
        multipliers = np.linalg.solve(J @ J.mT + DAMPING * np.eye(len(means)), excess)
        points = points.copy()
        points[:, movable] -= (multipliers * J).sum(axis=1) * coding.span[movable]
        return coding.nearest(points)


def log_improvement(best: np.ndarray, mean: np.ndarray, deviation: np.ndarray) -> np.ndarray:
    """Log E max(best − y, 0) for a normal y, accurate also where that is tiny."""
    z = (best - mean) / deviation
    far = np.minimum(np.abs(z), 1e6)
    # In deviations, it is φ(z) (1 − |z| Φ(−|z|) / φ(z)) at −|z|, and |z| more than that at |z|.
    ratio = np.sqrt(np.pi / 2) * erfcx(far / np.sqrt(2))
    tail = np.log1p(-far * ratio) - (z**2 + np.log(2 * np.pi)) / 2
    return np.log(deviation) + np.where(z > 0, np.log(np.abs(z) + np.exp(tail)), tail)
