"""The paper's objectives in plain NumPy with SVD. It shares no code with the package.

The tests check the compiled path against it, and the benchmarks time against it.
"""

import numpy as np
from pymoo.core.problem import Problem


def terms(u, v, n_terms=6):
    return np.stack([np.ones_like(u), u, v, u * v, u * u, v * v][:n_terms], axis=-1)


def network_output(genome, X_fit, y_fit, X, n_terms=6):
    """Fit the genome's raw network on X_fit and y_fit, and run it on X (..., inputs)."""
    known = {}

    def neuron(left, right):
        """Each source, like the result, is a pair: its values on X_fit, and on X."""
        scaled = []
        for on_fit, on_X in (left, right):
            centre, spread = on_fit.mean(), on_fit.std() or 1.0
            scaled.append(((on_fit - centre) / spread, (on_X - centre) / spread))
        (u_fit, u), (v_fit, v) = scaled
        design = terms(u_fit, v_fit, n_terms)
        c = np.zeros(6)
        c[:n_terms] = np.linalg.lstsq(design, y_fit, rcond=1e-10)[0]
        return design @ c[:n_terms], c[0] + u * (c[1] + c[3] * v + c[4] * u) + v * (c[2] + c[5] * v)

    def visit(genes):
        """The canonical name of a sub-tree, whose values are then in `known`."""
        if len(genes) == 1:
            name = int(genes[0])
            known.setdefault(name, (X_fit[:, name], X[..., name]))
            return name
        left, right = visit(genes[: len(genes) // 2]), visit(genes[len(genes) // 2 :])
        if left == right:
            return left
        name = frozenset((left, right))
        if name not in known:
            known[name] = neuron(known[left], known[right])
        return name

    root = visit(genome)
    return (neuron(known[root], known[root]) if isinstance(root, int) else known[root])[1]


def objectives(genome, X_train, y_train, tables, n_terms=6):
    """Mean TE, mean PE, var TE, var PE over tables (tables, rows, inputs + 1), training first."""
    squares = (tables[..., -1] - network_output(genome, X_train, y_train, tables, n_terms)) ** 2
    te, pe = squares[:, : len(y_train)].mean(axis=1), squares[:, len(y_train) :].mean(axis=1)
    return np.array([te.mean(), pe.mean(), te.var(ddof=1), pe.var(ddof=1)])


class ReferenceProblem(Problem):
    """`objectives` on the tables of a `RobustGMDHProblem`."""

    def __init__(self, problem):
        super().__init__(n_var=problem.n_var, n_obj=4, xl=problem.xl, xu=problem.xu, vtype=int)
        self.train = problem.table
        # Stored column by column, which is the quickest layout for NumPy here.
        self.tables = np.moveaxis(np.ascontiguousarray(np.moveaxis(problem.tables(), 2, 0)), 0, 2)

    def _evaluate(self, X, out, *args, **kwargs):
        with np.errstate(all="ignore"):
            F = [objectives(genome, self.train.X, self.train.y, self.tables) for genome in X]
        out["F"] = np.fmin(F, 1e150)
