"""Two forms of pymoo's `minimize` for long jobs: one that resumes, and one that merges searches."""

import copy
import io
import pickle
import time
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any

import joblib
import numpy as np
from pymoo.core.algorithm import Algorithm
from pymoo.core.population import Population
from pymoo.core.problem import Problem
from pymoo.core.result import Result
from pymoo.optimize import minimize
from pymoo.util.optimum import filter_optimum

from .errors import InputError
from .files import write_atomically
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

    The same call resumes from that file, to the same result as an unbroken run. The file is a
    pickle, so open only your own. It holds neither the problem nor the callback.
    """
    path = Path(checkpoint)
    shape = (type(problem).__name__, problem.n_var, problem.n_obj, problem.xl, problem.xu)
    data = getattr(problem, "fingerprint", None)
    job = joblib.hash((shape, data, algorithm, termination, kwargs.get("seed"))).encode()
    if termination is not None:
        kwargs["termination"] = copy.deepcopy(termination)
    algorithm = copy.deepcopy(algorithm).setup(problem, **kwargs)
    live = [problem, algorithm.callback, algorithm.display]
    if path.exists():
        algorithm = _restore(path, job, live)
    path.parent.mkdir(parents=True, exist_ok=True)

    saved = time.monotonic()
    while algorithm.has_next():
        algorithm.next()  # only between these calls is the state whole
        if algorithm.termination.force_termination:  # stopped early, so not to be resumed as done
            continue
        if time.monotonic() - saved >= every or not algorithm.has_next():
            write_atomically(path, job + _snapshot(algorithm, live))
            saved = time.monotonic()
    return minimize(problem, algorithm, copy_algorithm=False)


def minimize_merged(
    problem: Problem,
    algorithm: Algorithm,
    termination: Any = None,
    *,
    seeds: Iterable[int],
    n_jobs: int | None = None,
    cluster: Cluster | None = None,
) -> Result:
    """One independent search for each seed, on threads or a cluster, merged into one front."""
    workers = cluster or Threads(n_jobs)
    fronts = workers.map(_search, (problem, algorithm, termination), seeds)
    if not fronts:
        raise InputError("seeds must hold at least one seed")
    result = Result()
    result.problem, result.pop = problem, Population([best for front in fronts for best in front])
    result.opt = filter_optimum(result.pop)
    if result.opt is not None:
        result.opt = result.opt[np.unique(result.opt.get("F"), axis=0, return_index=True)[1]]
        result.X, result.F, result.G, result.H = result.opt.get("X", "F", "G", "H")
    return result


def _search(job: tuple[Problem, Algorithm, Any], seed: int) -> list[Any]:
    return list(minimize(*job, seed=seed).algorithm.opt)


def _snapshot(algorithm: Algorithm, live: list[Any]) -> bytes:
    """Pickle the algorithm, with a placeholder for each of the live objects."""
    places = {id(thing): place for place, thing in enumerate(live)}

    class Pickler(pickle.Pickler):
        def persistent_id(self, thing: Any) -> int | None:
            return places.get(id(thing))

    Pickler(file := io.BytesIO()).dump((algorithm, time.time() - algorithm.start_time))
    return file.getvalue()


def _restore(path: Path, job: bytes, live: list[Any]) -> Algorithm:
    class Unpickler(pickle.Unpickler):
        def persistent_load(self, place: int) -> Any:
            return live[place]

    with path.open("rb") as file:
        if file.read(len(job)) != job:
            raise InputError(
                f"{path} is not a checkpoint of this problem, algorithm, termination and seed: "
                "remove it, or name another file"
            )
        try:
            algorithm, elapsed = Unpickler(file).load()
        except (pickle.UnpicklingError, EOFError) as error:
            raise InputError(f"the checkpoint {path} is damaged ({error}): remove it") from None
    algorithm.start_time = time.time() - elapsed
    return algorithm
