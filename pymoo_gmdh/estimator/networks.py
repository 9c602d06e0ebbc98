"""A job's networks: structures are screened neuron by neuron, then searched on with refinement."""

from dataclasses import replace

import numpy as np
from pymoo.optimize import minimize
from pymoo.util.nds.non_dominated_sorting import find_non_dominated

from ..arrays import Floats, Ints
from ..network.batch import count_neurons
from ..network.layout import Layout
from ..robust import GMDHNSGA2, ResampledGMDHProblem
from ..robust.operators import repeats
from .budget import Budget, has_stalled
from .choice import CLOSE
from .front import design_points
from .job import Job
from .refined import LAYERS, RefinedProblem, refine
from .scoring import Candidate, Scorer, Scores
from .search import search
from .starts import by_importance, chain_links, linear_trees, starting_genomes

# These two are for 300 rows: see `_allowance`.
PLAIN_EVALUATIONS = 1200  # for up to 8 inputs; rises with the root of their number
REFINED_EVALUATIONS = 220

TRIAL_SPACING = 3  # the scales are compared on every third starting network
PLAIN_SHARE = 0.2  # of the time for networks
PLAIN_TABLES = 50
PLAIN_COPY_ROWS = 1000  # that noisy copies make up
N_BEST, N_SIZES = 4, 6  # shortlisted for their merit, and as the best of their size


def search_networks(
    job: Job,
    scorer: Scorer,
    choices: list[Floats],
    lines: list[float],
    budget: Budget,
    share: float,
) -> tuple[list[Candidate], Floats]:
    """The finalists, and the mean PE of each refined network in the order of evaluation.

    `choices` are the columns' log scales to try, of which the first has no logarithms. `lines` has
    the merits of the mean and the formulas. Until the networks lead those, their search ends when
    it stalls.
    """
    allowance, weighted = _allowance(len(scorer.rows)), replace(job, table=scorer.weighted.scored)
    plain, starts = _screen(weighted, min(allowance, 1.0), budget, share * PLAIN_SHARE)
    problems = [RefinedProblem(plain, scorer, origins) for origins in choices]
    trials = starts[-2::-TRIAL_SPACING]
    problem = min(problems, key=lambda p: sum(sorted(c.merit for c in p.candidates(trials))[:2]))
    to_beat = min(lines) / (1 + CLOSE) ** scorer.loss.power
    patience = allowance * job.effort  # generations

    def is_over(generations: list[Floats]) -> bool:
        merits = [np.min(Scores(*each.T).merit) for each in generations]
        history = np.log(np.minimum.accumulate([lines[0], *merits]) + 1e-300).tolist()
        return min(merits) > to_beat and has_stalled(history, patience, len(job.table))

    evaluations = REFINED_EVALUATIONS * allowance
    algorithm = GMDHNSGA2(pop_size=24, n_offsprings=12, sampling=starts)
    share *= 1 - PLAIN_SHARE
    genomes, logged = search(job, budget, share, problem, algorithm, evaluations, "scores", is_over)
    scores = [Scores(*row) for row in logged.tolist()]
    best = genomes[np.argmin([score.merit for score in scores])]
    layouts = _unsearched(job, [choices[0], problem.origins], best)
    finalists = _finalists(problem, genomes, scores, layouts)
    return finalists, np.array([score.mean_pe for score in scores])


def rehearse(*_: object) -> None:
    """A search on made-up rows, so that its kernels are compiled and cached."""
    rows = np.random.default_rng(0).random((20, 4))
    problem = ResampledGMDHProblem(rows[:, 1:], rows[:, 0], seed=0)
    minimize(problem, GMDHNSGA2(pop_size=4), ("n_gen", 2), seed=0)


def _allowance(n_rows: int) -> float:
    """The searches' length, from 1.6 down to 0.44: more rows cost more, and mislead less."""
    return (600 / (300 + min(n_rows, 1500))) ** 0.75


def _finalists(
    problem: RefinedProblem, genomes: Ints, scores: list[Scores], layouts: list[Layout]
) -> list[Candidate]:
    """The shortlist of the searched `genomes` and the unsearched `layouts`."""
    others = [refine(layout, problem.scorer) for layout in layouts]
    sizes = [*(4 * count_neurons(genomes) + 2), *(layout.n_coefficients for layout in layouts)]
    listed = _shortlist(scores + [candidate.scores for candidate in others], sizes)
    widest = max(len(layout.inputs) for layout in layouts)  # no choice of inputs flatters these
    ridges = [k for k, each in enumerate(layouts) if each.is_linear and len(each.inputs) == widest]
    listed = np.union1d(listed, len(genomes) + np.array(ridges, int))
    finalists = problem.candidates(genomes[listed[listed < len(genomes)]])
    return finalists + [others[i - len(genomes)] for i in listed[listed >= len(genomes)]]


def _screen(
    job: Job, allowance: float, budget: Budget, share: float
) -> tuple[ResampledGMDHProblem, Ints]:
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
        max_neurons=job.neuron_cap,
        n_jobs=job.n_jobs,
    )
    evaluations = PLAIN_EVALUATIONS * allowance * np.sqrt(max(job.table.X.shape[1] / 8, 1))
    algorithm = job.algorithm or GMDHNSGA2(pop_size=60)
    genomes, F = search(job, budget, share, problem, algorithm, evaluations, "F")
    mean_pe = F[:, problem.objective_names.index("mean PE")]
    return problem, starting_genomes(genomes, mean_pe, job.table, LAYERS, job.neuron_cap)


def _unsearched(job: Job, scales: list[Floats], best: Ints) -> list[Layout]:
    """Ridge regressions and, if the best network reads one input, chains of neurons on it."""
    trees = linear_trees(job.table, job.neuron_cap)
    layouts = [Layout.of(tree, "linear", True, origins) for origins in scales for tree in trees]
    if len(inputs := sorted(set(best.tolist()))) <= 2:
        only = [int(j) for j in by_importance(job.table) if j in inputs][:1]
        for links in chain_links(job.neuron_cap):
            layouts.append(Layout.linking(only, links, "quadratic", True, scales[-1]))
    return list(dict.fromkeys(layouts))


def _shortlist(scores: list[Scores], sizes: list[int]) -> Ints:
    """The rows worth a full refit: the best, the design points, and the best of several sizes."""
    merits = [score.merit for score in scores]
    order = np.argsort(merits, kind="stable")
    by_size = order[find_non_dominated(np.column_stack([sizes, merits])[order])]
    spaced = by_size[np.linspace(0, len(by_size) - 1, N_SIZES).round().astype(int)]
    rows = np.array([*order[:N_BEST], *design_points(scores).values(), *spaced])
    return rows[~repeats(rows)]
