"""Your own binary problem: choose sensors for a site, on a budget.

Each sensor is worth something alone, and some are worth much more as a complete set.
Replace `_evaluate` with your simulation.
"""

import numpy as np
from pymoo.core.problem import ElementwiseProblem
from pymoo.optimize import minimize

from pymoo_gmdh import GMDHEDA


class Sensors(ElementwiseProblem):
    def __init__(self):
        super().__init__(n_var=30, n_ieq_constr=1, xl=0, xu=1, vtype=bool)
        rng = np.random.default_rng(0)
        self.worth, self.price = rng.uniform(1, 5, (2, 30))
        self.sets = [[0, 11, 22], [3, 7, 19, 28], [5, 14, 25]]

    def _evaluate(self, x, out, *args, **kwargs):
        worth = self.worth @ x + 20 * sum(x[members].all() for members in self.sets)
        out["F"] = -worth  # pymoo minimises
        out["G"] = self.price @ x - 40  # and wants constraints at or below zero


if __name__ == "__main__":
    res = minimize(Sensors(), GMDHEDA(), ("n_eval", 500), seed=1)
    print(f"Sensors {np.flatnonzero(res.X)} are worth {-res.F[0]:.1f}")
    print("Sensors that work together:", res.algorithm.linkage_groups)
    for block in res.algorithm.building_blocks:
        if len(block.bits) > 1:
            print(" ", block)
