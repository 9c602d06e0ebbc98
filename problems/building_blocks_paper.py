"""Table 4 and Figure 6 of Nazerfard, Bagheri Shouraki and Hakami, "Evolutionary GMDH-based
Identification of Building Blocks for Binary-Coded Systems".

python problems/building_blocks_paper.py table4 [--runs 40] [--jobs N]
python problems/building_blocks_paper.py figure6 [--runs 10] [--jobs N] [--plot figure6.png]

A generation of the paper replaces half the population, so every algorithm here gets
pop_size + generations × pop_size / 2 evaluations.
"""

import argparse
from itertools import product

import numpy as np
from joblib import Parallel, delayed
from matplotlib.figure import Figure
from pymoo.core.algorithm import Algorithm
from pymoo.core.population import Population

from pymoo_gmdh import GMDHEDA, ClassicGMDHEDA
from pymoo_gmdh.problems import DeJongF2, DeJongF3, DeJongF4, OneMax, Shuffled

FUNCTIONS = {  # the problem for a seed, the paper's generations, and the paper's mean
    "OneMax": (lambda seed: OneMax(100), 500, 84.66),
    "F2": (lambda seed: DeJongF2(), 300, 1.9e-5),
    "F3": (lambda seed: DeJongF3(), 300, -26.53),
    "F4": (lambda seed: DeJongF4(seed=seed), 500, 6.43),
}
# The paper gives no values for its Figure 6, so these are ours.
POP_SIZES, F4_TARGET, MAX_GENERATIONS = (50, 200, 800), 30.0, 500


class RandomSearch(Algorithm):
    """Keeps the better half of its population, and replaces the rest with `children`."""

    def __init__(self, pop_size):
        super().__init__()
        self.pop_size = pop_size

    def children(self, count):
        return self.random_state.random((count, self.problem.n_var)) < 0.5

    def _initialize_infill(self):
        return Population.new(X=RandomSearch.children(self, self.pop_size))

    def _infill(self):
        self.pop = self.pop[np.argsort(self.pop.get("f"))[: self.pop_size // 2]]
        return Population.new(X=self.children(self.pop_size // 2))

    def _advance(self, infills=None, **kwargs):
        self.pop = Population.merge(self.pop, infills)


class SimpleGA(RandomSearch):
    """The paper's GA: truncation, one-point crossover at 0.9, and bit flips at 0.05."""

    def children(self, count):
        rng, n_bits = self.random_state, self.problem.n_var
        first, second = self.pop.get("X")[rng.integers(len(self.pop), size=(2, count))]
        cuts = np.where(rng.random(count) < 0.9, rng.integers(1, n_bits, count), n_bits)
        crossed = np.where(np.arange(n_bits) < cuts[:, None], first, second)
        return crossed ^ (rng.random(crossed.shape) < 0.05)


ALGORITHMS = {
    "GMDHEDA": lambda pop_size: GMDHEDA(),
    "classic": ClassicGMDHEDA,
    "literal": lambda pop_size: ClassicGMDHEDA(pop_size, memory=0),
    "GA": SimpleGA,
    "random": RandomSearch,
}


def search(name, problem, pop_size, generations, target, seed):
    """The algorithm, once it has reached the target or spent its evaluations."""
    budget = pop_size + generations * pop_size // 2
    algorithm = ALGORITHMS[name](pop_size).setup(problem, termination=("n_eval", budget), seed=seed)
    algorithm.next()
    while algorithm.has_next() and algorithm.opt[0].f > target:
        algorithm.next()
    return algorithm


def final_value(name, function, seed):
    """The best value in the paper's sign, then the same without noise."""
    make, generations, _ = FUNCTIONS[function]
    problem = make(seed)
    noisy = function == "F4"
    target = -np.inf if noisy else problem.optimum
    best = search(name, problem, 100, generations, target, seed).opt[0]
    value = -best.f if function == "OneMax" else best.f
    return value, problem.noise_free(best.X) if noisy else value


def generations_to_target(name, pop_size, loose, seed):
    problem = DeJongF4(seed=seed)
    problem = Shuffled(problem, seed=seed, mask=False) if loose else problem
    algorithm = search(name, problem, pop_size, MAX_GENERATIONS, F4_TARGET, seed)
    return max(algorithm.evaluator.n_eval - pop_size, 0) / (pop_size / 2)


def table4(args, seeds, parallel):
    print(f"{'':18}{'mean':>10}{'best':>10}{'worst':>10}{'deviation':>10}  noise-free mean")
    for function in args.functions:
        print(f"{function:8}{'paper':10}{FUNCTIONS[function][2]:10.4g}")
        for name in args.algorithms:
            runs = parallel(delayed(final_value)(name, function, seed) for seed in seeds)
            values, noise_free = np.transpose(runs)
            ordered = np.sort(values)[:: -1 if function == "OneMax" else 1]
            figures = values.mean(), ordered[0], ordered[-1], values.std(ddof=1)
            row = f"{function:8}{name:10}" + "".join(f"{figure:10.4g}" for figure in figures)
            print(row + (f"  {noise_free.mean():.3g}" if function == "F4" else ""), flush=True)


def figure6(args, seeds, parallel):
    print(f"Mean generations to F4 <= {F4_TARGET:g}, at most {MAX_GENERATIONS}")
    print(f"{'population':16}" + "".join(f"{size:8}" for size in POP_SIZES))
    axes = Figure(layout="constrained").subplots()
    for (index, name), loose in product(enumerate(args.algorithms), (False, True)):
        means = [
            np.mean(parallel(delayed(generations_to_target)(name, size, loose, s) for s in seeds))
            for size in POP_SIZES
        ]
        label = f"{name}, {'loose' if loose else 'tight'}"
        print(f"{label:16}" + "".join(f"{mean:8.1f}" for mean in means), flush=True)
        axes.plot(POP_SIZES, means, "o--" if loose else "o-", color=f"C{index}", label=label)
    axes.set(xlabel="population", ylabel="generations", xscale="log", yscale="symlog")
    axes.figure.legend(loc="outside right upper")
    if args.plot:
        axes.figure.savefig(args.plot)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("study", choices=["table4", "figure6"])
    parser.add_argument("--runs", type=int)
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--algorithms", nargs="+", choices=ALGORITHMS, default=list(ALGORITHMS))
    parser.add_argument("--functions", nargs="+", choices=FUNCTIONS, default=list(FUNCTIONS))
    parser.add_argument("--plot", help="where to save Figure 6")
    args = parser.parse_args()
    study, runs = (table4, 40) if args.study == "table4" else (figure6, 10)
    study(args, range(args.first_seed, args.first_seed + (args.runs or runs)), Parallel(args.jobs))


if __name__ == "__main__":
    main()
