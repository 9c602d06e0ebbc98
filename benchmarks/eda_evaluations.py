"""Median evaluations to the optimum, for GMDHEDA and its peers, on shuffled and masked problems.

python benchmarks/eda_evaluations.py [--solvers gmdh gomea gomea-nmi ga] [--problems NAME ...]

Each seed draws its own instance, shuffle and run. The gomea solvers need `pip install gomea`.
"""

import argparse
import time
from functools import partial

import numpy as np
from pymoo.algorithms.soo.nonconvex.ga import GA
from pymoo.operators.crossover.ux import UniformCrossover
from pymoo.operators.mutation.bitflip import BitflipMutation
from pymoo.operators.sampling.rnd import BinaryRandomSampling
from pymoo.problems.single.knapsack import Knapsack

import pymoo_gmdh
from pymoo_gmdh.problems import (
    HIFF,
    NK,
    DeJongF3,
    Ising,
    LeadingOnes,
    MaxSat,
    OneMax,
    Shuffled,
    Trap,
)

TOLERANCE = 1e-9


class SolvedKnapsack(Knapsack):
    """pymoo's knapsack with room for a quarter of the weight, and its optimum."""

    def __init__(self, n_items, seed):
        weights, profits = np.random.default_rng(seed).integers(1, 100, (2, n_items))
        super().__init__(n_items, weights, profits, weights.sum() // 4)

    def _calc_pareto_front(self):
        best = np.zeros(self.C + 1)
        for weight, profit in zip(self.W, self.P, strict=True):
            best[weight:] = np.maximum(best[weight:], best[:-weight] + profit)
        return -best[-1]


STANDARD = {
    "onemax-100": lambda seed: OneMax(100),
    "trap4-40": lambda seed: Trap(40, 4),
    "trap5-50": lambda seed: Trap(50),
    "trap5-100": lambda seed: Trap(100),
    "trap5-200": lambda seed: Trap(200),
    "nk4-50": lambda seed: NK(50, 4, seed=seed),
    "nk5-50": lambda seed: NK(50, 5, seed=seed),
    "ising-64": lambda seed: Ising(8, seed=seed),
    "leadingones-100": lambda seed: LeadingOnes(100),
    "hiff-64": lambda seed: HIFF(64),
    "maxsat-100": lambda seed: MaxSat(100, seed=seed),
    "dejong-f3": lambda seed: DeJongF3(),
}
FURTHER = {
    "overlapping-60": lambda seed: Trap(60, overlap=2),
    "weighted-50": lambda seed: Trap(50, weights=2.0 ** np.arange(10)),
    "knapsack-100": lambda seed: SolvedKnapsack(100, seed),
    "trap7-49": lambda seed: Trap(49, 7),
}
PROBLEMS = STANDARD | FURTHER


def run_pymoo(make_algorithm, problem, seed, budget):
    """Evaluations up to the end of the batch that holds the optimum."""
    algorithm = make_algorithm().setup(problem, termination=("n_eval", budget), seed=seed)
    while algorithm.has_next():
        algorithm.next()
        best = algorithm.opt[0]
        if best.feas and best.f <= problem.optimum + TOLERANCE:
            return algorithm.evaluator.n_eval
    return np.inf


def run_gomea(tree_options, problem, seed, budget):
    """Evaluations up to the optimum itself. An infeasible string scores minus its violation."""
    import gomea

    target = -problem.optimum - TOLERANCE
    scores = []

    def score(X):
        if not problem.has_constraints():  # pymoo's own call would double the time of these runs
            return -float(problem.problem.objectives(problem.unshuffle(X))[0])
        F, G = problem.evaluate(X)
        return -float(G.clip(0).sum() or F[0, 0])

    class Fitness(gomea.fitness.BBOFitnessFunctionDiscrete):
        def objective_function(self, objective_index, variables):
            scores.append(score(np.array([variables])))
            return scores[-1]

    fitness = Fitness(problem.n_var, value_to_reach=target)
    tree = gomea.linkage.LinkageTree(**tree_options)  # gomea keeps no reference of its own
    gomea.DiscreteGOMEA(
        fitness=fitness, linkage_model=tree, random_seed=seed, max_number_of_evaluations=budget
    ).run()
    hits = np.flatnonzero(np.array(scores) >= target)
    return hits[0] + 1 if len(hits) else np.inf


def binary_ga():
    return GA(
        sampling=BinaryRandomSampling(), crossover=UniformCrossover(), mutation=BitflipMutation()
    )


SOLVERS = {
    "gmdh": partial(run_pymoo, lambda: pymoo_gmdh.GMDHEDA(), budget=50_000),
    "gomea": partial(run_gomea, {}, budget=500_000),
    "gomea-nmi": partial(
        run_gomea, {"similarity_measure": "NMI", "filtered": True}, budget=500_000
    ),
    "ga": partial(run_pymoo, binary_ga, budget=50_000),
}


def measure(solve, label, name, seeds):
    """Print one row of the table, and return its median."""
    problems = [Shuffled(PROBLEMS[name](seed), seed=seed) for seed in seeds]
    for problem in problems:
        problem.pareto_front()
    start = time.process_time()
    counts = np.array([solve(*run) for run in zip(problems, seeds, strict=True)])
    cost = 1000 * (time.process_time() - start) / counts.sum()
    print(
        f"{label:10} {name:16} median {np.median(counts):7.0f}  worst {counts.max():7.0f}  "
        f"solved {np.isfinite(counts).sum()}/{len(seeds)}  {cost or np.nan:.2f} ms an evaluation",
        flush=True,
    )
    return np.median(counts)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--solvers", nargs="+", choices=SOLVERS, default=["gmdh"])
    parser.add_argument("--problems", nargs="+", choices=PROBLEMS, default=list(PROBLEMS))
    parser.add_argument("--first-seed", type=int, default=2000)
    parser.add_argument("--runs", type=int, default=11)
    parser.add_argument("--budget", type=int, help="evaluations after which a run has failed")
    args = parser.parse_args()
    seeds = range(args.first_seed, args.first_seed + args.runs)

    for solver in args.solvers:
        SOLVERS[solver](Shuffled(Trap(20, 4)), 1)  # loads compiled code outside the timing
        solve = partial(SOLVERS[solver], budget=args.budget) if args.budget else SOLVERS[solver]
        medians = {name: measure(solve, solver, name, seeds) for name in args.problems}
        if standard := [medians[name] for name in medians if name in STANDARD]:
            mean = np.exp(np.mean(np.log(standard)))
            print(f"{solver:10} geometric mean of {len(standard)} standard problems {mean:.0f}\n")


if __name__ == "__main__":
    main()
