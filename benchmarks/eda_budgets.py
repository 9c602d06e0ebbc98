"""Regret at small budgets, for GMDHEDA and its peers.

python benchmarks/eda_budgets.py {binary,mixed,further} RESULTS [--maxsat FOLDER] [--plot FILE]

Each run's curve is kept under RESULTS and is not run again, and the tables cover every solver that
has curves there. To add another release, put it on PYTHONPATH and pass `--solvers gmdh --label X`.
It needs `pip install ioh optuna`.
"""

import argparse
import time
from pathlib import Path

import eda_problems
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from pymoo.algorithms.soo.nonconvex.ga import GA
from pymoo.core.mixed import MixedVariableGA
from pymoo.core.termination import NoTermination
from pymoo.core.variable import Binary, Choice, Integer, Real
from pymoo.operators.crossover.ux import UniformCrossover
from pymoo.operators.mutation.bitflip import BitflipMutation
from pymoo.operators.sampling.rnd import BinaryRandomSampling

from pymoo_gmdh import GMDHEDA

BUDGETS = {"binary": (100, 300, 2000), "mixed": (50, 100, 200), "further": (50, 100, 200)}
SHORT = 300  # TPE and batches of 20 stop here, to save time; regret's unit is taken here too


class Run:
    """A problem, with the best feasible value after each evaluation and the time that it took."""

    def __init__(self, problem):
        self.problem, self.values, self.seconds = problem, [], 0.0
        self.named = hasattr(problem, "vars")
        self.variables = (
            problem.vars if self.named else dict.fromkeys(range(problem.n_var), Binary())
        )

    def evaluate(self, X):
        start = time.process_time()
        F, G = self.problem.evaluate(X, return_values_of=["F", "G"])
        self.seconds += time.process_time() - start
        self.values += np.where((G <= 0).all(axis=1), F[:, 0], np.inf).tolist()
        return F, G

    def evaluate_one(self, values):
        x = dict(zip(self.variables, values, strict=True)) if self.named else values
        F, G = self.evaluate(np.array([x]))
        return F[0, 0], G[0]


def options_of(variable):
    return variable.options if isinstance(variable, Choice) else [False, True]


def ask_and_tell(algorithm, run, budget, seed):
    """The algorithm is not told the budget."""
    algorithm.setup(run.problem, termination=NoTermination(), seed=seed)
    while len(run.values) < budget and (batch := algorithm.ask()) is not None:
        F, G = run.evaluate(batch.get("X"))
        algorithm.tell(infills=batch.set("F", F, "G", G))


def gmdh(run, budget, seed, **options):
    ask_and_tell(GMDHEDA(**options), run, budget, seed)


def ga(run, budget, seed):
    operators = {
        "sampling": BinaryRandomSampling(),
        "crossover": UniformCrossover(),
        "mutation": BitflipMutation(),
    }
    ask_and_tell(MixedVariableGA(20) if run.named else GA(20, **operators), run, budget, seed)


def random_search(run, budget, seed):
    rng = np.random.default_rng(seed)
    columns = [each.sample(budget, random_state=rng).tolist() for each in run.variables.values()]
    for values in zip(*columns, strict=True):
        run.evaluate_one(values)


def one_plus_one(run, budget, seed):
    """Changes each variable with probability 1/n, at least one; accepts ties; repeats nothing."""
    if any(isinstance(variable, Integer | Real) for variable in run.variables.values()):
        return
    rng = np.random.default_rng(seed)
    options = [options_of(variable) for variable in run.variables.values()]
    sizes = np.array([len(each) for each in options])
    parent, best, seen = rng.integers(sizes), np.inf, set()
    while len(seen) < budget:
        changed = rng.random(len(sizes)) < 1 / len(sizes)
        child = (parent + changed * rng.integers(1, sizes)) % sizes
        if changed.any() and child.tobytes() not in seen:
            seen.add(child.tobytes())
            value, _ = run.evaluate_one([each[k] for each, k in zip(options, child, strict=True)])
            parent, best = (child, value) if value <= best else (parent, best)


def tpe(run, budget, seed):
    import optuna

    def suggest(trial, name, variable):
        if isinstance(variable, Integer):
            return trial.suggest_int(name, *variable.bounds)
        if isinstance(variable, Real):
            return trial.suggest_float(name, *variable.bounds)
        return trial.suggest_categorical(name, options_of(variable))

    def objective(trial):
        values = [suggest(trial, str(name), each) for name, each in run.variables.items()]
        value, constraints = run.evaluate_one(values)
        for k, constraint in enumerate(constraints):
            trial.set_constraint(str(k), constraint)
        return value

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed))
    study.optimize(objective, n_trials=min(budget, SHORT))


SOLVERS = {
    "random": random_search,
    "EA": one_plus_one,
    "GA": ga,
    "TPE": tpe,
    "gmdh": gmdh,
    "gmdh-20": lambda run, budget, seed: gmdh(run, min(budget, SHORT), seed, pop_size=20),
}


def record(solve, problem, seed, budget, path):
    """Save the best value after each evaluation, and the solver's own CPU ms for each."""
    run, start = Run(problem), time.process_time()
    solve(run, budget, seed)
    if run.values:
        cost = 1000 * (time.process_time() - start - run.seconds) / len(run.values)
        path.parent.mkdir(parents=True, exist_ok=True)
        np.savez(path, curve=np.minimum.accumulate(run.values[:budget]), cost=cost)


def mean_curves(folder, seeds):
    """One problem's mean best value, by evaluations (rows) and solver, and the best value seen."""
    curves, best = {}, np.inf
    for solver in sorted(folder.iterdir()):
        paths = [solver / f"{seed}.npz" for seed in seeds]
        if all(path.exists() for path in paths):
            runs = pd.DataFrame([np.load(path)["curve"] for path in paths])
            curves[solver.name], best = runs.mean(skipna=False), min(best, runs.min(axis=None))
    return pd.DataFrame(curves).rename(index=lambda row: row + 1), best


def report(results, names, seeds, budgets):
    """Print the tables, and return the mean regret by evaluations (rows) and solver."""
    values, regrets, unit_at = {}, {}, min(budgets[-1], SHORT)
    for name in names:
        curves, best = mean_curves(results / name, seeds)
        values[name] = curves.assign(best_seen=best)
        regrets[name] = (curves - best) / (curves.loc[unit_at, "random"] - best)
    values, regrets = pd.concat(values), pd.concat(regrets)
    print(f"Mean best value at {unit_at}\n{values.xs(unit_at, level=1).to_string()}\n")
    mean = regrets.groupby(level=1).mean(skipna=False)
    for budget in budgets:
        table = regrets.xs(budget, level=1).T.assign(mean=mean.loc[budget]).T
        print(f"Regret at {budget}\n{table.round(4).to_string()}\n")
    return mean


def plot(regret, path):
    axes = Figure(figsize=(7, 4), layout="constrained").subplots()
    for solver, curve in regret.loc[20:].items():
        axes.loglog(
            curve, label=solver.replace("gmdh", "GMDHEDA"), lw=2.5 if solver == "gmdh" else 1.2
        )
    ticks = [20, 50, 100, 300, 1000, 2000], [0.03, 0.1, 0.3, 1]
    axes.set_xticks(ticks[0], map(str, ticks[0]))
    axes.set_yticks(ticks[1], map(str, ticks[1]))
    axes.set(xlabel="Evaluations", ylabel="Mean regret")
    axes.grid(color="0.9")
    axes.figure.legend(loc="outside right upper", frameon=False)
    axes.figure.savefig(path, dpi=110)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", choices=BUDGETS)
    parser.add_argument("results", type=Path)
    parser.add_argument("--maxsat", type=Path, help="folder of the three MaxSAT instances")
    parser.add_argument("--solvers", nargs="*", choices=SOLVERS, default=list(SOLVERS))
    parser.add_argument("--label", help="the name to keep the runs under, if not the solver's")
    parser.add_argument("--first-seed", type=int, default=2000)
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--plot", help="where to save the curves of mean regret")
    args = parser.parse_args()
    if args.suite == "binary" and args.maxsat is None:
        parser.error("the binary suite needs --maxsat")
    suites = {"mixed": eda_problems.MIXED, "further": eda_problems.FURTHER}
    problems = suites.get(args.suite) or eda_problems.binary(args.maxsat)
    seeds, budgets = range(args.first_seed, args.first_seed + args.runs), BUDGETS[args.suite]

    for solver in args.solvers:
        for name, make in problems.items():
            for seed in seeds:
                path = args.results / name / (args.label or solver) / f"{seed}.npz"
                if not path.exists():
                    record(SOLVERS[solver], make(seed), seed, budgets[-1], path)
    regret = report(args.results, problems, seeds, budgets)
    if args.plot:
        plot(regret, args.plot)


if __name__ == "__main__":
    main()
