"""How `fit` uses the cores: processes for a small table's folds, and threads for a large one."""

from typing import Any

from ..parallel import Cluster, Threads
from ..workers import Workers, tune_process
lazy from ..estimator.networks import rehearse

MOST_WORKERS = 5  # one for each outer fold
LARGE = 300_000  # cells, from which most of a fit is in kernels, and a copy of the table is costly
DRAWING = "matplotlib", "matplotlib.axes", "pandas", "pymoo_gmdh.cli.drawing"  # in short steps


def workers_for(options: dict[str, Any]) -> Workers:
    """They start before this process imports the estimator, so that all import at once."""
    tune_process()
    has_folds = options["intervals"] and options["jobs"] and not options.get("scheduler")
    count = min(Threads(options["jobs"]).count - 1, MOST_WORKERS) if has_folds else 0
    return Workers(count, "pymoo_gmdh.estimator.outer", *DRAWING)


def sharing(jobs: int, n_cells: int, cluster: Cluster | None, workers: Workers) -> dict[str, Any]:
    """The estimator's parameters."""
    if n_cells < LARGE:
        workers.start(rehearse, None, [None])  # while this process compiles the formulas' kernels
        return {"n_jobs": None, "cluster": cluster or workers}
    workers.close()
    return {"n_jobs": jobs, "cluster": cluster}
