"""A problem made of plain functions, and a short way to run it."""

from pymoo.core.problem import Problem
from pymoo.optimize import minimize

from pymoo_gmdh import GMDHEDA


class Function(Problem):
    """Minimises `F(X)` under the optional `G(X)` and `H(X)`, and records each batch."""

    def __init__(self, n_var, F, G=None, H=None, xl=0, xu=1, vtype=bool, n_obj=1):
        super().__init__(n_var, n_obj, int(bool(G)), int(bool(H)), xl=xl, xu=xu, vtype=vtype)
        self.functions, self.batches = {"F": F, "G": G, "H": H}, []

    def _evaluate(self, X, out, *args, **kwargs):
        self.batches.append(X)
        out.update({name: f(X) for name, f in self.functions.items() if f})


def run(problem, n_eval, seed=1, **options):
    return minimize(problem, GMDHEDA(**options), ("n_eval", n_eval), seed=seed)


def reaches(value, problem, n_eval, tolerance=1e-9):
    """Whether a feasible solution this good is found. The run stops there, to save time."""
    algorithm = GMDHEDA().setup(problem, termination=("n_eval", n_eval), seed=1)
    while algorithm.has_next():
        algorithm.next()
        if algorithm.opt[0].feas and algorithm.opt[0].f <= value + tolerance:
            return True
    return False
