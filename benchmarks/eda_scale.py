"""GMDHEDA's own work, on 1,000 bits and over a long run, its linkage groups, and bit order.

python benchmarks/eda_scale.py {cost,large,long,linkage,shuffling}
"""

import argparse
import resource
import time

import eda_problems
import numpy as np
from eda_budgets import Run, gmdh
from pymoo.optimize import minimize
from scipy.stats import mannwhitneyu

from pymoo_gmdh import GMDHEDA
from pymoo_gmdh.problems import (
    NK,
    DeJongF2,
    DeJongF3,
    DeJongF4,
    MaxSat,
    OneMax,
    Shuffled,
    Trap,
)

SEED = 2000


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def evaluations_to(target, problem, seed, budget, value=lambda best: best.f):
    algorithm = GMDHEDA().setup(problem, termination=("n_eval", budget), seed=seed)
    while algorithm.has_next():
        algorithm.next()
        if value(algorithm.opt[0]) <= target:
            return algorithm.evaluator.n_eval
    return np.inf


def cost():
    """CPU ms for each evaluation, without the problem's own time."""
    problems = {
        "trap-100": Shuffled(Trap(100), seed=SEED),
        "maxsat-100": MaxSat(100, seed=SEED),
        "nk-50": NK(50, 5, seed=SEED),
        "pest-control-25": eda_problems.pest_control(SEED),
        **{name: make(SEED) for name, make in eda_problems.MIXED.items()},
    }
    gmdh(Run(Trap(20)), 400, SEED)  # loads compiled code outside the timing
    for name, problem in problems.items():
        for budget in (300, 10_000):
            run, start = Run(problem), time.process_time()
            gmdh(run, budget, SEED)
            each = 1000 * (time.process_time() - start - run.seconds) / budget
            print(f"{name:16} {budget:6} evaluations, {each:.2f} ms each", flush=True)


def large():
    """A shuffled trap-5 of 1,000 bits."""
    count = evaluations_to(-1000, Shuffled(Trap(1000), seed=SEED), SEED, 200_000)
    print(
        f"solved in {count} evaluations, {time.process_time():.0f} CPU s, {peak_megabytes():.0f} MB"
    )


def long():
    """Time and memory along 100,000 evaluations of a landscape too rugged to model."""
    algorithm = GMDHEDA().setup(NK(100, 10), termination=("n_eval", 100_000), seed=SEED)
    step, start = 10_000, time.process_time()
    while algorithm.has_next():
        algorithm.next()
        if (count := algorithm.evaluator.n_eval) % step == 0:
            cost, start = 1000 * (time.process_time() - start) / step, time.process_time()
            print(f"{count:7} {cost:.2f} ms an evaluation, {peak_megabytes():.0f} MB", flush=True)


def linkage():
    """The bare call on shuffled traps: how often it ends solved, with the traps as its groups."""
    for n_bits, k in [(40, 4), (50, 5), (100, 5)]:
        solved = exact = 0
        for seed in range(SEED, SEED + 9):
            problem = Shuffled(Trap(n_bits, k), seed=seed)
            res = minimize(problem, GMDHEDA(), seed=seed)
            solved += res.F[0] == problem.optimum
            exact += res.algorithm.linkage_groups == problem.blocks
        print(f"trap-{k} of {n_bits} bits: solved {solved}/9, exact groups {exact}/9", flush=True)


def shuffling():
    """Evaluations to a target on the paper's functions, with the bits in order and shuffled."""

    def count(problem, target, seed, shuffle):
        searched = Shuffled(problem, seed=seed) if shuffle else problem
        if not isinstance(problem, DeJongF4):
            return evaluations_to(target, searched, seed, 25_000)
        plain = searched.unshuffle if shuffle else np.asarray
        return evaluations_to(
            target, searched, seed, 25_000, lambda best: problem.noise_free(plain(best.X))
        )

    for make, target in [(OneMax, -100), (DeJongF2, 1.9e-5), (DeJongF3, -30), (DeJongF4, 6.43)]:
        plain, shuffled = (
            [count(make(), target, seed, shuffle) for seed in range(SEED, SEED + 9)]
            for shuffle in (False, True)
        )
        print(
            f"{make.__name__:9} to {target:g}: median {np.median(plain):.0f} in order, "
            f"{np.median(shuffled):.0f} shuffled, p = {mannwhitneyu(plain, shuffled).pvalue:.2f}",
            flush=True,
        )


if __name__ == "__main__":
    studies = {study.__name__: study for study in (cost, large, long, linkage, shuffling)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=studies)
    studies[parser.parse_args().study]()
