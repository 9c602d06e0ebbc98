"""Draw front.png, the README's picture."""

from pathlib import Path

from matplotlib.figure import Figure
from pymoo.optimize import minimize

from pymoo_gmdh import GMDHNSGA2, RobustGMDHProblem, plots, select_robust
from pymoo_gmdh.problems import synthetic_clay

table = synthetic_clay()
X, y = table.drop(columns="Su"), table["Su"]
problem = RobustGMDHProblem(X[:50], y[:50], X[50:], y[50:], noise="10%")
result = minimize(problem, GMDHNSGA2(), ("n_gen", 100), seed=1)

figure = Figure((11, 3.8), layout="constrained")
left, right = figure.subplots(1, 2)
plots.plot_front(result, ax=left).set_title("The search's errors under 10% noise")
plots.plot_network(select_robust(result), ax=right).set_title("Network D")
figure.suptitle("Synthetic clay table", fontweight="bold")
figure.savefig(Path(__file__).with_suffix(".png"), dpi=130)
