"""The acquisition function: a point's expected improvement, times its chance of feasibility."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import log_ndtr

from ...compiled import kernel
from .geometry import Geometry
from .process import GaussianProcess

# Times the objectives' deviations, by the share of variables that are bits or choices. Among those
# a search must look further afield, or it settles on the first local optimum.
EXPLORATION = 2.5
DAMPING = 1e-9  # keeps a correction defined where constraints are flat or parallel


@dataclass(frozen=True)
class Acquisition:
    """The processes of the objectives and the constraints, and the `front` to improve on."""

    geometry: Geometry
    objectives: list[GaussianProcess]
    constraints: list[GaussianProcess]  # each is met at zero or below
    front: np.ndarray  # (points, objectives); empty while nothing is feasible

    def __call__(self, points: np.ndarray) -> np.ndarray:
        """The logarithm of each point's acquisition value.

        With several objectives, the improvement over a member of the front is the greatest in any
        objective, and the least over all members counts.
        """
        X, acquisition = self.geometry.features(points), np.zeros(len(points))
        if len(self.front):
            exploration = EXPLORATION ** (1 - len(self.geometry.numbers) / points.shape[1])
            means, deviations = np.stack([process.predict(X) for process in self.objectives], 1)
            acquisition += least_gains(self.front, means, exploration * deviations)
        for process in self.constraints:
            mean, deviation = process.predict(X)
            acquisition += log_ndtr(-mean / deviation)
        return acquisition

    def including(self, points: np.ndarray) -> Acquisition:
        """The acquisition once the front also has the predicted objectives of these points."""
        X = self.geometry.features(points)
        predicted = np.column_stack([process.predict(X)[0] for process in self.objectives])
        return replace(self, front=np.vstack([self.front, predicted]))

    def with_pending(self, point: np.ndarray) -> Acquisition:
        """The acquisition if this point gave its predicted result, so points near it score low."""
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


@kernel
def least_gains(front: np.ndarray, means: np.ndarray, deviations: np.ndarray) -> np.ndarray:
    """Out[i] = min over members of `front` (k, m), of the max log improvement in an objective.

    `means` and `deviations` are (m, points).
    """
    out = np.full(means.shape[1], np.inf)
    for i in range(len(out)):
        for member in front:
            gain = -np.inf
            for j in range(len(member)):
                if gain < out[i]:  # or else this member is not the least
                    gain = max(gain, log_improvement(member[j], means[j, i], deviations[j, i]))
            out[i] = min(out[i], gain)
    return out


@kernel
def log_improvement(best: float, mean: float, deviation: float) -> float:
    """Log E max(best − y, 0) for a normal y, accurate also where that is tiny."""
    z = (best - mean) / deviation
    log_density = -(z**2 + math.log(2 * math.pi)) / 2
    if z < -25:  # the asymptotic series, since both terms below would soon underflow
        return log_density + math.log(deviation / z**2 * (1 - 3 / z**2 + 15 / z**4))
    return math.log(deviation * (z * math.erfc(-z / math.sqrt(2)) / 2 + math.exp(log_density)))
