"""From one table to a front of models: grow formulas, search networks, finish both, and choose."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats
from ..formula.dataset import Dataset
from ..formula.loss import loss_of, softened
from ..memory import require_memory
from ..network.log_scales import scale_choices
from ..parallel import Threads, one_blas_thread
from ..robust.uncertainty import Noise
from ..short.finishing import ShortFit
from ..short.units import Units
from .budget import Budget, Monitor
from .finalists import CONSTANT, Finisher
from .formulas import Weighting, grow_formulas
from .front import Front
from .gap_weights import weighed_for_gaps
from .job import Job
from .networks import search_networks
from .scoring import Scorer, emphasised
from .validation import Validation

SEARCH_ROWS = 1500, 20_000  # the searches see a twentieth of a large table, within these limits
FORMULA_SHARE, NETWORK_SHARE = 0.4, 0.45  # of the time; the rest is for finishing
SEARCH_COPY_ROWS, FINAL_COPY_ROWS = 2000, 12_000  # that noisy copies make up


@dataclass(frozen=True)
class Design:
    front: Front
    history: Floats  # the mean PE of each refined network, in the order of evaluation


def design(job: Job, monitor: Monitor | None = None) -> Design:
    require_memory(40 * job.table.X.size, "fitting this table")
    rng, budget = np.random.default_rng(job.seed), Budget(job.max_time, monitor)
    with one_blas_thread, np.errstate(all="ignore"):  # a wild candidate just scores badly
        job = weighed_for_gaps(job)
        sample = _subsample(job, rng)
        seen = softened(_copies(sample, SEARCH_COPY_ROWS, 2, rng))
        every = softened(_copies(job, FINAL_COPY_ROWS, 1, rng))
        units = Units.of(every)
        formulas = grow_formulas(sample, seen, units, budget, FORMULA_SHARE)
        weighting = formulas.weighting
        scorer = Scorer(sample, seen, weighting)

        rows = emphasised(every, weighting(job.table).weights / job.table.weights)
        finisher, threads = Finisher(rows, scorer, units), Threads(job.n_jobs)
        lines = [finisher.mean(softened(job.table))]
        lines += filter(None, threads.map(Finisher.formula, finisher, formulas.sums))

        # Noise can take a value past a logarithm's origin, so noisy copies keep plain scales.
        scales = scale_choices(job.table)[: 1 if job.noisy_inputs else None]
        merits = [line.merit for line in lines]
        networks, history = search_networks(sample, scorer, scales, merits, budget, NETWORK_SHARE)
        finalists = lines + threads.map(Finisher.network, finisher, networks)
        most = max(job.max_symbols or np.inf, lines[0].network.n_symbols)
        allowed = [f.with_fills(job.fills) for f in finalists if f and f.network.n_symbols <= most]
        front = Front.of(allowed, scorer)
        return Design(front, history)


def constant_design(job: Job) -> Design:
    """For rows that are too few to split. Its errors are those of the fit itself."""
    rows, every = softened(job.table), np.arange(len(job.table))
    units, alone = Units.of(rows), Validation.stated(rows, None, None, None)
    weighting = Weighting(loss_of(rows.columns), ShortFit.of(CONSTANT, rows, units))
    scorer = Scorer(replace(job, splits=[(every, every)] * 2, validation=alone), rows, weighting)
    mean = Finisher(rows, scorer, units).mean(rows).with_fills(job.fills)
    return Design(Front.of([mean], scorer), np.empty(0))


def _subsample(job: Job, rng: np.random.Generator) -> Job:
    n_rows = len(job.table)
    count = int(np.clip(n_rows // 20, *SEARCH_ROWS))
    return job if n_rows <= count else job.on(np.sort(rng.choice(n_rows, count, replace=False)))


def _copies(job: Job, n_rows: int, least: int, rng: np.random.Generator) -> Dataset:
    """The job's table or, if its inputs will be noisy, about `n_rows` of noisy copies."""
    if not job.noisy_inputs:
        return job.table
    noise = Noise.of(job.noise, job.table.columns)
    return noise.copies(job.table, max(n_rows // len(job.table), least), rng)
