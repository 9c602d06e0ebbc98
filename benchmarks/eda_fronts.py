"""GMDHEDA on several objectives, against binary NSGA2 and against GMDHNSGA2.

python benchmarks/eda_fronts.py [--problems NAME ...] [--first-seed N] [--runs N]
"""

import argparse

import eda_problems
import numpy as np
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.indicators.hv import HV
from pymoo.operators.crossover.pntx import TwoPointCrossover
from pymoo.operators.crossover.ux import UniformCrossover
from pymoo.operators.mutation.bitflip import BitflipMutation
from pymoo.operators.sampling.rnd import BinaryRandomSampling
from pymoo.optimize import minimize
from pymoo.problems.multi.zdt import ZDT5

from pymoo_gmdh import GMDHEDA, GMDHNSGA2, RobustGMDHProblem, select_robust
from pymoo_gmdh.problems import LeadingOnesTrailingZeros, Shuffled, TrapInverseTrap, synthetic_clay

NSGA2_BUDGET = 20_000
ROBUST_BUDGET = 4000
CROSSOVERS = TwoPointCrossover, UniformCrossover
POP_SIZES = 100, 20  # pymoo's default, and one that suits a short run
PROBLEMS = {  # each with its reference point, just beyond the worst values
    "trap-inverse-50": lambda seed: (Shuffled(TrapInverseTrap(50), seed=seed), [1.0, 1.0]),
    "lotz-50": lambda seed: (Shuffled(LeadingOnesTrailingZeros(50), seed=seed), [1.0, 1.0]),
    "zdt5": lambda seed: (ZDT5(normalize=False), [32.0, 61.0]),
}


def nsga2_volumes(problem, volume, seed, budget=NSGA2_BUDGET, pop_size=100):
    """The final hypervolume with each of two crossovers."""
    operators = {"sampling": BinaryRandomSampling(), "mutation": BitflipMutation()}
    runs = (NSGA2(pop_size, crossover=crossover(), **operators) for crossover in CROSSOVERS)
    return [volume(minimize(problem, run, ("n_eval", budget), seed=seed).F) for run in runs]


def choosing_features(name, seeds):
    """Print the mean hypervolumes of error and share of features, up to the point (1, 1)."""
    volume, theirs, ours = HV(ref_point=np.ones(2)), [], []
    for seed in seeds:
        problem = eda_problems.FRONTS[name](seed)
        ours.append(volume(minimize(problem, GMDHEDA(), ("n_eval", 300), seed=seed).F))
        theirs.append([nsga2_volumes(problem, volume, seed, 1500, size) for size in POP_SIZES])
    print(f"{name}: GMDHEDA at 300 {np.mean(ours):.4f} (worst {min(ours):.4f})")
    for size, (two_point, uniform) in zip(POP_SIZES, np.mean(theirs, axis=0), strict=True):
        print(f"  NSGA2({size}) at 1500: two-point {two_point:.4f}, uniform {uniform:.4f}")


def against_nsga2(name, seed):
    """Evaluations to reach NSGA2's hypervolume, then its and our share of the true front's."""
    problem, reference = PROBLEMS[name](seed)
    volume = HV(ref_point=np.array(reference))
    target = max(nsga2_volumes(problem, volume, seed))
    front = problem.pareto_front(n_pareto_points=31) if name == "zdt5" else problem.pareto_front()
    whole = volume(front)

    algorithm = GMDHEDA().setup(problem, termination=("n_eval", NSGA2_BUDGET // 2), seed=seed)
    reached, ours = np.inf, 0.0
    while algorithm.has_next() and ours < whole - 1e-9:
        algorithm.next()
        ours = volume(algorithm.opt.get("F"))
        if ours >= target - 1e-9:
            reached = min(reached, algorithm.evaluator.n_eval)
    return reached, target / whole, ours / whole


def against_gmdh_nsga2(seed):
    """Each objective's best, as a ratio of GMDHNSGA2's."""
    table = synthetic_clay(seed=seed).to_numpy()
    train, check = table[:50], table[50:80]
    problem = RobustGMDHProblem(
        train[:, :-1], train[:, -1], check[:, :-1], check[:, -1], noise=0.1, seed=seed
    )
    ours, theirs = (
        minimize(problem, algorithm, ("n_eval", ROBUST_BUDGET), seed=seed)
        for algorithm in (GMDHEDA(), GMDHNSGA2())
    )
    select_robust(ours)
    return ours.F.min(axis=0) / theirs.F.min(axis=0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    names = [*eda_problems.FRONTS, *PROBLEMS, "robust"]
    parser.add_argument("--problems", nargs="+", choices=names, default=names)
    parser.add_argument("--first-seed", type=int, default=2000)
    parser.add_argument("--runs", type=int, default=9)
    args = parser.parse_args()
    seeds = range(args.first_seed, args.first_seed + args.runs)

    for name in args.problems:
        if name in eda_problems.FRONTS:
            choosing_features(name, seeds)
            continue
        if name == "robust":
            ratios = np.array([against_gmdh_nsga2(seed) for seed in seeds])
            print(
                f"robust: best of each objective over GMDHNSGA2's, at {ROBUST_BUDGET} evaluations"
            )
            print(f"  median {np.median(ratios, 0).round(3)}  worst {ratios.max(0).round(3)}")
            continue
        runs = np.array([against_nsga2(name, seed) for seed in seeds])
        reached, theirs, ours = np.median(runs, axis=0)
        print(
            f"{name}: reaches NSGA2's final hypervolume in {reached:.0f} evaluations "
            f"(worst {runs[:, 0].max():.0f}). Share of the true front's: NSGA2 {theirs:.3f} at "
            f"{NSGA2_BUDGET}, GMDHEDA {ours:.3f} at {NSGA2_BUDGET // 2}",
            flush=True,
        )


if __name__ == "__main__":
    main()
