"""Running `minimize` within a job's budgets, and keeping all that it evaluates."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from pymoo.core.algorithm import Algorithm
from pymoo.core.population import Population
from pymoo.core.problem import Problem
from pymoo.optimize import minimize
lazy import joblib

from ..arrays import Floats, Ints
from ..network.batch import network_keys
from ..robust.operators import repeats, whole
from ..runs import minimize_resumable
from .budget import Budget
from .job import Job


def search(
    job: Job,
    budget: Budget,
    share: float,
    problem: Problem,
    algorithm: Algorithm,
    evaluations: float,
    output: str,
    is_over: Callable[[list[Floats]], bool] = lambda _: False,
) -> tuple[Ints, Floats]:
    """The different genomes evaluated, in order, and this `output` of the problem for each.

    `is_over` may end the search. It is given the outputs of each generation so far.
    """

    def record(running: Algorithm) -> None:
        batch = running.off if isinstance(running.off, Population) else running.pop
        running.data.setdefault("genomes", []).append(batch.get("X"))
        (outputs := running.data.setdefault("outputs", [])).append(batch.get(output))
        if budget.is_spent(share, min(running.termination.perc, 1.0)) or is_over(outputs):
            running.termination.terminate()
            running.termination.update(running)

    call = problem, algorithm, ("n_eval", max(int(evaluations * job.effort), 1))
    if job.checkpoint is None:
        result = minimize(*call, seed=job.seed, callback=record)
    else:
        name = joblib.hash((problem.fingerprint, *call[1:], job.seed))
        path = Path(job.checkpoint, f"{name}.checkpoint")
        result = minimize_resumable(*call, checkpoint=path, seed=job.seed, callback=record)
    budget.done += share
    X, values = np.vstack(result.data["genomes"]), np.vstack(result.data["outputs"])
    first = ~repeats(network_keys(whole(X)))
    return whole(X)[first], values[first]
