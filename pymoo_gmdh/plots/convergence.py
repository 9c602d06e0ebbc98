"""The best value so far, as a search goes on."""

import numpy as np
from matplotlib.axes import Axes
from pymoo.core.result import Result

from ..arrays import Data
from . import style
from .scales import set_scale


def plot_convergence(
    run: Result | Data, *, objective: int = 0, label: str | None = None, ax: Axes | None = None
) -> Axes:
    """The least feasible value of one objective against the number of evaluations.

    `run` is the result of `minimize(..., save_history=True)`, or one value for each evaluation,
    such as a regressor's `history_`. Runs drawn on the same Axes are told apart by `label`.
    """
    if isinstance(run, Result):
        if not run.history:
            raise ValueError("the result has no history: pass save_history=True to minimize()")
        counts = [state.evaluator.n_eval for state in run.history]
        values = [
            min((best.F[objective] for best in state.opt if best.feas), default=np.nan)
            for state in run.history
        ]
        names = getattr(run.problem, "objective_names", None)
        name = names[objective] if names else f"value of objective {objective}"
    else:
        counts, values, name = list(range(1, len(run) + 1)), run, "value"

    ax = style.axes(ax)
    ax.step(counts, np.fmin.accumulate(values), where="post", label=label)
    drawn = np.concatenate([line.get_ydata() for line in ax.lines])
    set_scale(ax, "y", np.unique(drawn[np.isfinite(drawn)]))
    ax.set(xlabel="Evaluations", ylabel=f"Least {name} so far")
    if label is not None:
        style.legend(ax)
    return ax
