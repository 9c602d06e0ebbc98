"""Running `minimize` within a job's budgets, and keeping all that it evaluates."""

from collections.abc import Callable
from pathlib import Path
from time import monotonic

import joblib
import numpy as np
from pymoo.core.algorithm import Algorithm
from pymoo.core.population import Population
from pymoo.core.problem import Problem
from pymoo.optimize import minimize

from ..arrays import Floats, Ints
from ..network.batch import network_keys
from ..robust.operators import repeats, whole
from ..runs import minimize_resumable
from .job import Job

Monitor = Callable[[float], bool | None]  # is told the share done, and returns True to stop


class Searches:
    """One design's searches, each of which takes the next part of its progress and its time."""

    def __init__(self, job: Job, monitor: Monitor | None) -> None:
        self.job, self.monitor = job, monitor
        self.began, self.done = monotonic(), 0.0

    def run(
        self, problem: Problem, algorithm: Algorithm, evaluations: float, share: float, output: str
    ) -> tuple[Ints, Floats]:
        """The different genomes evaluated, in order, and this `output` of the problem for each."""
        job = self.job

        def record(running: Algorithm) -> None:
            batch = running.off if isinstance(running.off, Population) else running.pop
            running.data.setdefault("log", []).append(batch.get("X", output))
            if self._must_stop(share, min(running.termination.perc, 1.0)):
                running.termination.terminate()
                running.termination.update(running)

        call = problem, algorithm, ("n_eval", max(int(evaluations * job.effort), 1))
        if job.checkpoint is None:
            result = minimize(*call, seed=job.seed, callback=record)
        else:
            name = joblib.hash((problem.fingerprint, *call[1:], job.seed))
            path = Path(job.checkpoint, f"{name}.checkpoint")
            result = minimize_resumable(*call, checkpoint=path, seed=job.seed, callback=record)
        self.done += share
        X, values = map(np.vstack, zip(*result.data["log"], strict=True))
        first = ~repeats(network_keys(whole(X)))
        return whole(X)[first], values[first]

    def _must_stop(self, share: float, progress: float) -> bool:
        if self.monitor and self.monitor(self.done + share * progress):
            return True
        limit = self.job.max_time
        return limit is not None and monotonic() - self.began > (self.done + share) * limit
