"""A pymoo result as the table that the front plots read."""

import numpy as np
import pandas as pd
from pymoo.core.result import Result

from ..robust.problems import NetworkProblem
from ..robust.selection import compromise, error_points


def front_table(result: Result) -> pd.DataFrame:
    """The front of a GMDH problem: structure, objectives and design points, by rising TE.

    The columns are named as in `GMDHRegressor.front_`, and the index is the row of `result.X`.
    """
    problem = getattr(result, "problem", None)
    if not isinstance(problem, NetworkProblem):
        raise TypeError("a front is a regressor's front_, or minimize()'s result on a GMDH problem")
    if result.X is None:
        raise ValueError("the search found no network within max_neurons, so it has no front")
    F = np.atleast_2d(result.F)
    points = error_points(F[:, :2])
    if "var PE" in problem.objective_names:
        points["D"] = compromise(F)
    names = [name.lower().replace(" ", "_") for name in problem.objective_names]
    table = pd.DataFrame(F, columns=names)
    table.insert(0, "structure", [problem.decode(genome) for genome in np.atleast_2d(result.X)])
    table["point"] = ["".join(p for p, at in points.items() if at == row) for row in table.index]
    return table.sort_values(names[0], kind="stable")
