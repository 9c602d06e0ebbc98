"""Table 1 and both figures of "Robust Pareto Design of GMDH-type Neural Networks", for any table.

    python problems/robust_pareto_paper.py TABLE.csv --target NAME

As in the paper, 50 rows train and 30 check, with 10% noise on every column: 100 tables to design
on and 2,500 fresh ones to check. Without a table, it uses the synthetic clay table.
"""

import argparse
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from pymoo.optimize import minimize

from pymoo_gmdh import GMDHNSGA2, GMDHProblem, RobustGMDHProblem, plots, select_robust
from pymoo_gmdh.cli.tables import read_table, training_data
from pymoo_gmdh.problems import synthetic_clay
from pymoo_gmdh.robust import design_points

N_ROWS = 80


def load(path, target):
    if path is None:
        print("The table is synthetic: generated, not measured.")
        table = synthetic_clay()
        return table.drop(columns="Su"), table["Su"]
    table = read_table(path)
    data = training_data(table, target or table.names[-1], regression=True)
    X = data.X.drop(columns=data.categories).dropna()
    print(*table.notes, *data.notes, sep="\n")
    print(f"The paper's method takes numbers only: {len(X)} whole rows of {', '.join(X)}.")
    return X, data.y[X.index]


def study(arrays, bounded, generations, seed):
    """The paper's two searches. Returns its Table 1, and the results for its figures."""
    plain = GMDHProblem(*arrays, bounded=bounded)
    robust = RobustGMDHProblem(*arrays, noise=0.10, n_samples=100, bounded=bounded, seed=seed)
    first, second = (
        minimize(problem, GMDHNSGA2(pop_size=100), ("n_gen", generations), seed=seed)
        for problem in (plain, robust)
    )
    points = {**design_points(first), "D": select_robust(second)}
    rows = {
        name: [model.structure, *plain.score(model), *robust.score(model, 2500, seed)]
        for name, model in points.items()
    }
    columns = ["structure", *plain.objective_names, *robust.objective_names]
    return pd.DataFrame.from_dict(rows, orient="index", columns=columns), first, second


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("table", nargs="?", type=Path)
    parser.add_argument("--target", help="the last column by default")
    parser.add_argument("--generations", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=Path("gmdh-robust-paper"))
    args = parser.parse_args()

    X, y = load(args.table, args.target)
    rows = np.random.default_rng(args.seed).permutation(len(y))[:N_ROWS]
    train, check = np.split(rows, [len(rows) * 5 // 8])
    arrays = X.iloc[train], y.iloc[train], X.iloc[check], y.iloc[check]
    args.out.mkdir(parents=True, exist_ok=True)
    for kind, bounded in [("raw", False), ("bounded", True)]:
        table, first, second = study(arrays, bounded, args.generations, args.seed)
        print(f"\nTable 1, {kind} networks. PE chose these models, so it is not a test error.")
        print(table.to_string(float_format="{:.4g}".format))
        table.to_csv(args.out / f"table-1-{kind}.csv", index_label="point")
        figure, (left, right) = plt.subplots(1, 2, figsize=(12, 4.5), layout="constrained")
        plots.plot_front(first, ax=left).set_title(f"Figure 1, {kind} networks")
        plots.plot_variances(second, ax=right).set_title(
            f"Figure 2, {kind} (A to C by mean errors)"
        )
        figure.savefig(args.out / f"figures-{kind}.png", dpi=120)
    print(f"\nWrote the tables and figures in {args.out}")


if __name__ == "__main__":
    main()
