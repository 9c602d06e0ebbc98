"""Designs found on a fitted model, judged by the synthetic process that made its table.

Each table has 200 rows of correlated inputs, and noise of a tenth of the truth's deviation.
Stock DE maximises the recommended model, with and without the constraint on distance.
"""

import argparse

import numpy as np
import pandas as pd
from common import show
from pymoo.algorithms.soo.nonconvex.de import DE
from pymoo.optimize import minimize
from scipy.special import ndtr

from pymoo_gmdh import GMDHRegressor, SurrogateProblem

N_ROWS, NOISE = 200, 0.1


def shares(rng, correlations):
    """Uniform values from 0 to 1, linked by a Gaussian copula."""
    return ndtr(rng.multivariate_normal(np.zeros(len(correlations)), correlations, N_ROWS)).T


def mix_inputs(rng):
    """Slag replaces cement, and water follows the binder less what the plasticiser saves."""
    cement, slag, plasticiser = shares(rng, [[1, -0.7, 0.3], [-0.7, 1, 0], [0.3, 0, 1]])
    cement, slag, plasticiser = 150 + 350 * cement, 250 * slag, 12 * plasticiser
    water = 130 + 0.15 * (cement + slag) - 3 * plasticiser + rng.normal(0, 6, N_ROWS)
    return {"cement": cement, "slag": slag, "plasticiser": plasticiser, "water": water}


def mix(x):
    """Abrams's law, with a loss where the mix is too dry to compact."""
    ratio = x.water / (x.cement + 0.6 * x.slag)
    dryness = np.maximum(0.36 - x.water / (x.cement + x.slag) - 0.006 * x.plasticiser, 0)
    return 120 / 7**ratio * np.exp(-40 * dryness**2)


def reactor_inputs(rng):
    """Hot runs are short, and at high pressure."""
    links = [[1, -0.8, 0.6, 0], [-0.8, 1, -0.5, 0], [0.6, -0.5, 1, 0.3], [0, 0, 0.3, 1]]
    heat, time, pressure, catalyst = shares(rng, links)
    return {
        "kelvin": 330 + 60 * heat,
        "minutes": 10 + 80 * time,
        "bar": 1 + 4 * pressure,
        "catalyst": 0.5 + 1.5 * catalyst,
    }


def reactor(x):
    """The yield of B in A → B → C."""
    first = 0.03 * x.catalyst * x.bar**0.3 * np.exp(4000 * (1 / 360 - 1 / x.kelvin))
    second = 0.008 * np.exp(7000 * (1 / 360 - 1 / x.kelvin))
    return (
        100 * first / (first - second) * (np.exp(-second * x.minutes) - np.exp(-first * x.minutes))
    )


def alloy_inputs(rng):
    return dict(zip("abcde", shares(rng, 0.7 + 0.3 * np.eye(5)), strict=True))


def alloy(x):
    """Gains that saturate, an interaction, and a brittle phase where a outruns b."""
    gains = 30 * np.sqrt(x.a + 0.1) + 25 * x.c / (0.4 + x.c) + 20 * x.d * (1 - x.e) - 15 * x.b
    return 100 + gains - 60 * np.maximum(x.a - x.b - 0.3, 0) ** 2


PROCESSES = {
    "mix": (mix_inputs, mix),
    "reactor": (reactor_inputs, reactor),
    "alloy": (alloy_inputs, alloy),
}


def measure(names, seeds, effort):
    for name in names:
        inputs, truth = PROCESSES[name]
        for seed in seeds:
            rng = np.random.default_rng(seed)
            X = pd.DataFrame(inputs(rng))
            true = truth(X)
            y = (true + rng.normal(0, NOISE * true.std(), N_ROWS)).rename("y")
            model = GMDHRegressor(intervals=True, effort=effort, random_state=seed).fit(X, y)
            for kept, options in {"near": {}, "ranges only": {"max_distance": None}}.items():
                problem = SurrogateProblem(maximize=[model], **options)
                best = problem.table(minimize(problem, DE(40), ("n_gen", 60), seed=seed).X)
                value, design = truth(best).item(), best.iloc[0]
                yield {
                    "designs": kept,
                    "process": name,
                    "in interval": design.y_lower <= value <= design.y_upper,
                    "rows beaten": np.mean(true < value),
                    "excess promised, in deviations": (design.y - value) / true.std(),
                }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--processes", nargs="+", choices=PROCESSES, default=list(PROCESSES))
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--effort", type=float, default=1.0)
    args = parser.parse_args()
    seeds = range(args.first_seed, args.first_seed + args.seeds)
    runs = pd.DataFrame(measure(args.processes, seeds, args.effort))
    summary = dict.fromkeys(runs.columns[2:], "median") | {"in interval": "mean"}
    show(runs.groupby(["designs", "process"]).agg(summary))
