"""Hypervolume that `GMDHNSGA2` reaches, against the true front and against stock NSGA2.

Objectives are logarithms, normalised to the reference front, with the reference point 1.1.
Each run designs on its own 80 rows.
"""

import itertools

import numpy as np
import pandas as pd
from common import read_tables, show, table_arguments
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.indicators.hv import HV
from pymoo.operators.crossover.sbx import SBX
from pymoo.operators.mutation.pm import PM
from pymoo.operators.repair.rounding import RoundingRepair
from pymoo.operators.sampling.rnd import IntegerRandomSampling
from pymoo.optimize import minimize
from pymoo.util.nds.non_dominated_sorting import find_non_dominated

from pymoo_gmdh import GMDHNSGA2, RobustGMDHProblem
from pymoo_gmdh.network.batch import network_keys

STOCK_EVALUATIONS = 10_000


def stock_nsga2():
    """With the operators that pymoo's manual gives for integers."""
    options = {"prob": 1.0, "eta": 3.0, "vtype": float, "repair": RoundingRepair()}
    return NSGA2(sampling=IntegerRandomSampling(), crossover=SBX(**options), mutation=PM(**options))


def hypervolume(F, reference):
    front = np.log(reference[find_non_dominated(reference)])
    return HV(ref_point=np.full(4, 1.1))((np.log(F) - front.min(axis=0)) / np.ptp(front, axis=0))


def problems(tables, first_seed, max_layers):
    for (name, (X, y)), seed in itertools.product(
        tables.items(), range(first_seed, first_seed + 9)
    ):
        train, check, _ = np.split(np.random.default_rng(seed).permutation(len(y)), [50, 80])
        arrays = X[train], y[train], X[check], y[check]
        yield name, seed, RobustGMDHProblem(*arrays, max_layers=max_layers, seed=seed)


def against_the_true_front(tables, first_seed):
    genomes = np.array([*itertools.product(range(4), repeat=8)])
    genomes = genomes[np.unique(network_keys(genomes), return_index=True)[1]]
    half = len(genomes) // 2
    print(f"4 inputs, 3 layers: {len(genomes)} networks, {half} evaluated")
    for name, seed, problem in problems(tables, first_seed, 3):
        algorithm = GMDHNSGA2().setup(problem, termination=("n_eval", half), seed=seed)
        while algorithm.has_next():  # the last batch is cut, so as not to overshoot
            batch = algorithm.ask()[: half - algorithm.evaluator.n_eval]
            algorithm.tell(algorithm.evaluator.eval(problem, batch))
        every = problem.evaluate(genomes)
        yield name, hypervolume(algorithm.result().F, every) / hypervolume(every, every)


def against_stock(tables, first_seed):
    print(f"5 or more inputs, 4 layers: half of stock NSGA2's {STOCK_EVALUATIONS} evaluations")
    for name, seed, problem in problems(tables, first_seed, 4):
        stock = minimize(problem, stock_nsga2(), ("n_eval", STOCK_EVALUATIONS), seed=seed).F
        ours = minimize(problem, GMDHNSGA2(), ("n_eval", STOCK_EVALUATIONS // 2), seed=seed).F
        both = np.vstack([stock, ours])
        yield name, hypervolume(ours, both) / hypervolume(stock, both)


if __name__ == "__main__":
    args = table_arguments(__doc__).parse_args()
    tables = read_tables(args.tables)
    four = {name: table for name, table in tables.items() if table[0].shape[1] == 4}
    more = {name: tables[name] for name in sorted(tables.keys() - four.keys())[::2]}
    for runs in (
        against_the_true_front(four, args.first_seed),
        against_stock(more, args.first_seed),
    ):
        ratios = pd.DataFrame(runs, columns=["table", "ratio"])
        show(
            pd.concat([ratios, ratios.assign(table="all")]).groupby("table").agg(["median", "min"])
        )
