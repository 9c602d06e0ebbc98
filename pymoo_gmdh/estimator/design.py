"""From one table to a front of refined networks."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Floats, Ints
from ..memory import require_memory
from ..network.dataset import Dataset
from ..network.log_scales import scale_choices
from ..parallel import Threads, one_blas_thread
from ..robust import GMDHNSGA2, ResampledGMDHProblem
from .consensus import N_VOTERS, Consensus
from .front import Front, shortlist
from .job import Job
from .refined import LAYERS, RefinedProblem
from .scoring import MEAN_PE, MERIT, PE, Candidate, Scorer
from .search import Monitor, Searches
from .starts import linear_trees, starting_genomes

if TYPE_CHECKING:
    import pandas as pd

SEARCH_ROWS = 1500, 20_000  # the searches see a twentieth of a large table, within these limits
PLAIN_EVALUATIONS = 1200  # for up to 8 inputs; rises with the root of their number
REFINED_EVALUATIONS = 200  # for 300 rows; more rows cost more and mislead less, so get fewer
PLAIN_SHARE, REFINED_SHARE = 0.15, 0.7  # of the time; the rest is for the last refits
PLAIN_TABLES = 50
PLAIN_COPY_ROWS, FINAL_COPY_ROWS = 1000, 12_000  # that noisy copies make up
FINAL_ITERATIONS = 15
FINAL_ROW_ITERATIONS = 3e6  # a large table gets fewer iterations, down to 3: it starts close


@dataclass(frozen=True)
class Design:
    front: Front
    history: Floats  # the mean PE of each refined network, in the order of evaluation
    scorer: Scorer

    def tradeoff(self, job: Job, monitor: Monitor) -> "pd.DataFrame":
        """RMSEs of a design with no noise stated and of this one, allowing for optimism."""
        import pandas as pd

        rival = design(replace(job, noise=None, noisy_inputs=False), monitor).front.choice
        with one_blas_thread:
            noisy = self.scorer.score(rival.fit, rival.network, on_copies=False)
        errors = [(c.summary[PE] * c.optimism, c.merit) for c in (noisy, self.front.choice)]
        return pd.DataFrame(
            np.sqrt(errors),
            index=["noise ignored", "noise stated"],
            columns=["RMSE as measured", "RMSE with noisy inputs"],
        )


def design(job: Job, monitor: Monitor | None = None) -> Design:
    """Search structures fitted neuron by neuron, search on with refinement, then refit the best."""
    require_memory(40 * job.table.X.size, "fitting this table")
    rng = np.random.default_rng(job.seed)
    with one_blas_thread:
        sample = _subsample(job, rng)
        searches, scorer = Searches(sample, monitor), Scorer(sample)
        plain, starts = _search_plain(sample, searches)

        # Noise can take a value past a logarithm's origin, so noisy copies keep plain scales.
        choices = scale_choices(job.table)[: 1 if job.noisy_inputs else None]
        scales = [RefinedProblem(plain, scorer, origins) for origins in choices]
        first = {problem: problem.candidates(starts) for problem in scales}
        refined = min(scales, key=lambda p: sum(sorted(c.merit for c in first[p])[:3]))
        genomes, summaries = _search_refined(refined, starts, searches)

        linear = [
            scorer.refine(tree, "linear", problem.origins)
            for problem in dict.fromkeys([scales[0], refined])
            for tree in linear_trees(sample.table, job.max_neurons)
        ]
        best = refined.candidates(
            genomes[np.argsort(summaries[:, MERIT], kind="stable")[:N_VOTERS]]
        )
        varied = [candidate for problem in scales for candidate in first[problem]]
        consensus = Consensus(best + linear, varied + linear, scorer.rows, rng)

        listed = shortlist(np.vstack([summaries, [candidate.summary for candidate in linear]]))
        finalists = refined.candidates(genomes[listed[listed < len(genomes)]])
        finalists += [linear[i - len(genomes)] for i in listed[listed >= len(genomes)]]
        finished = _refit(finalists, job, scorer, consensus.points, rng)
        return Design(Front.of(finished, consensus, sample.labels), summaries[:, MEAN_PE], scorer)


def _subsample(job: Job, rng: np.random.Generator) -> Job:
    n_rows = len(job.table)
    count = int(np.clip(n_rows // 20, *SEARCH_ROWS))
    return job if n_rows <= count else job.on(np.sort(rng.choice(n_rows, count, replace=False)))


def _search_plain(job: Job, searches: Searches) -> tuple[ResampledGMDHProblem, Ints]:
    """The first search's problem, and genomes for the second to start from."""
    problem = ResampledGMDHProblem(
        job.table,
        None,
        cv=job.splits,
        noise=job.noise,
        n_samples=PLAIN_TABLES,
        noisy_copies=max(PLAIN_COPY_ROWS // len(job.table), 1) if job.noisy_inputs else 0,
        seed=job.seed,
        size_objective=job.algorithm is None,  # a user's algorithm gets the paper's four
        max_neurons=job.max_neurons,
        n_jobs=job.n_jobs,
    )
    evaluations = PLAIN_EVALUATIONS * np.sqrt(max(job.table.X.shape[1] / 8, 1))
    algorithm = job.algorithm or GMDHNSGA2(pop_size=60)
    genomes, F = searches.run(problem, algorithm, evaluations, PLAIN_SHARE, "F")
    return problem, starting_genomes(genomes, F[:, MEAN_PE], job.table, LAYERS, job.max_neurons)


def _search_refined(
    problem: RefinedProblem, starts: Ints, searches: Searches
) -> tuple[Ints, Floats]:
    n_rows = min(len(problem.scorer.rows), SEARCH_ROWS[0])
    evaluations = REFINED_EVALUATIONS * (600 / (300 + n_rows)) ** 0.75
    algorithm = GMDHNSGA2(pop_size=24, n_offsprings=12, sampling=starts)
    return searches.run(problem, algorithm, evaluations, REFINED_SHARE, "summary")


def _refit(
    finalists: list[Candidate], job: Job, scorer: Scorer, points: Dataset, rng: np.random.Generator
) -> list[Candidate]:
    """Refit on all rows, curved networks on the consensus points too, and score again."""
    rows = job.table
    if job.noisy_inputs:
        rows = scorer.noise.copies(rows, max(FINAL_COPY_ROWS // len(rows), 1), rng)
    guided = rows.joined(points)
    iterations = int(np.clip(FINAL_ROW_ITERATIONS // len(rows), 3, FINAL_ITERATIONS))

    def refit(_: None, candidate: Candidate) -> Candidate:
        data = rows if candidate.network.is_linear else guided
        fit = candidate.fit.improve(data, iterations, reweigh=False)
        return scorer.score(fit, fit.bounded_on(rows))

    return Threads(job.n_jobs).map(refit, None, finalists)
