"""Two forms of pymoo's `minimize` for long jobs: one that resumes, and one that merges searches."""

import copy
import time
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from pymoo.core.algorithm import Algorithm
from pymoo.core.population import Population
from pymoo.core.problem import Problem
from pymoo.core.result import Result
from pymoo.optimize import minimize
from pymoo.util.optimum import filter_optimum

from .checkpoint import Checkpoint
from .errors import InputError
from .parallel import Cluster, Threads


def minimize_resumable(
    problem: Problem,
    algorithm: Algorithm,
    termination: Any = None,
    *,
    checkpoint: str | PathLike[str],
    every: float = 5.0,
    **kwargs: Any,
) -> Result:
    """`minimize`, saved to the file `checkpoint` every `every` seconds and at the end.

    The same call resumes from that file, to the same result as an unbroken run. A change in the
    problem's code or data, the algorithm, the termination or the seed is refused, and so is an
    algorithm that can't be saved, such as MOEAD. The file is a pickle, so open only your own.
    It holds neither the problem nor the callback.
    """
    ending = {} if termination is None else {"termination": termination}
    running = copy.deepcopy(algorithm).setup(problem, **kwargs, **copy.deepcopy(ending))
    file = Checkpoint(Path(checkpoint), algorithm, kwargs | ending, running)
    if file.path.exists():
        running = file.restore()
    file.path.parent.mkdir(parents=True, exist_ok=True)

    saved = time.monotonic()
    while running.has_next():
        running.next()  # only between these calls is the state whole
        if running.termination.force_termination:  # stopped early, so not to be resumed as done
            continue
        if time.monotonic() - saved >= every or not running.has_next():
            file.save(running)
            saved = time.monotonic()
    return minimize(problem, running, copy_algorithm=False)


def minimize_merged(
    problem: Problem,
    algorithm: Algorithm,
    termination: Any = None,
    *,
    seeds: Iterable[int],
    n_jobs: int | None = None,
    cluster: Cluster | None = None,
    **kwargs: Any,
) -> Result:
    """One independent search for each seed, on threads or a cluster, merged into one front.

    Other keywords go to `minimize`, and the result has the same form. Its `pop` holds each
    search's best, and its `algorithm` counts the evaluations of all.
    """
    least_infeasible = kwargs.get("return_least_infeasible", algorithm.return_least_infeasible)
    merged = Algorithm(return_least_infeasible=least_infeasible)
    merged.problem, merged.start_time = problem, time.time()
    job = (problem, algorithm, termination), kwargs
    searches = (cluster or Threads(n_jobs)).map(_search, job, seeds)
    if not searches:
        raise InputError("seeds must hold at least one seed")
    merged.evaluator.n_eval = sum(n_eval for _, n_eval in searches)
    merged.pop = Population([best for front, _ in searches for best in front])
    best = filter_optimum(merged.pop, least_infeasible=True)
    merged.opt = best[np.unique(best.get("F"), axis=0, return_index=True)[1]]
    result = merged.result()
    result.algorithm = merged
    return result


def _search(job: tuple[tuple[Any, ...], dict[str, Any]], seed: int) -> tuple[list[Any], int]:
    arguments, options = job
    done = minimize(*arguments, seed=seed, **options).algorithm
    return list(done.opt), done.evaluator.n_eval
