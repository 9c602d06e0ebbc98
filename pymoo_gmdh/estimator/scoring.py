"""Refining a structure, and scoring the result on splits of the rows and on noisy tables."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats
from ..network import GMDHNetwork
from ..network.dataset import Dataset
from ..network.log_scales import scale_choices
from ..network.model import fit_tree
from ..network.refinement import JointFit
from ..network.structure import Tree
from ..network.training import TrainingSet
from ..robust.problems import moments
from ..robust.uncertainty import Noise
from .job import Job

N_TABLES = 16  # noisy tables, each scored on every split
ITERATIONS = 13  # enough to rank structures; the few that are kept get more
COPY_ROWS = 2000  # noisy copies make up about this many rows
OPTIMISM = 1.5  # searching fits the check rows too: log error rises by this × freedom / rows

# A network can bend to fit one mistyped value, and a linearised refit doesn't unbend it. So where
# it fits a gross outlier only by having seen it, it is charged ridge regression's error there.
GROSS = 12.0  # median absolute residuals of ridge regression: 8 standard deviations
MEMORISED = 0.1  # the fitted squared error, as a share of that when the row is left out

# A summary's entries. `te` and `pe` are on the measured rows, and the first four on all draws.
# The merit is the PE with noisy inputs, raised to allow for optimism. It leaves out the target's
# noise, which adds the same to every network's error.
SUMMARY = ("mean_te", "mean_pe", "var_te", "var_pe", "te", "pe", "coefficients", "merit")
OBJECTIVES, NOISE_FREE = slice(0, 4), slice(4, 6)
MEAN_PE, PE, SIZE, MERIT = 1, 5, 6, 7


@dataclass(frozen=True)
class Candidate:
    """A refined network and its scores. `losses` splits its merit among the rows."""

    fit: JointFit
    network: GMDHNetwork
    summary: Floats
    losses: Floats
    optimism: float  # the factor that the merit includes

    @property
    def merit(self) -> float:
        return self.summary[MERIT]


class Scorer:
    """Each split's refit is linearised, so scoring a network costs far less than refining it."""

    def __init__(self, job: Job) -> None:
        self.table = table = job.table
        self.noise = noise = Noise.of(job.noise, table.columns)
        rng = np.random.default_rng(job.seed)
        self.measured = table.stacked()[:, None]
        self.noisy = (
            None if noise.exact else replace(noise, latin=True).draw(table.stacked(), N_TABLES, rng)
        )
        self.rows = table  # those that networks are fitted to
        if job.noisy_inputs:
            self.rows = noise.copies(table, max(COPY_ROWS // len(table), 2), rng)

        self.outliers = _gross_errors(table)
        self.shares = np.zeros((2, len(job.splits), len(table)))  # of each side of each split
        for number, split in enumerate(job.splits):
            for side, rows in enumerate(split):
                self.shares[side, number, rows] = table.weights[rows] / table.weights[rows].sum()

    def refine(self, tree: Tree, neuron: str, origins: Floats) -> Candidate:
        network = fit_tree(tree, self.rows, neuron, True, origins)
        fit = JointFit.start(network, self.rows).improve(self.rows, ITERATIONS)
        return self.score(fit, fit.bounded_on(self.rows))

    def score(self, fit: JointFit, network: GMDHNetwork, on_copies: bool = True) -> Candidate:
        """Unless `on_copies`, the network was fitted to the measured rows whatever the job says."""
        rows, n_splits = self.rows if on_copies else self.table, self.shares.shape[1]
        n_copies = len(rows) // len(self.table)
        left_out = [np.flatnonzero(mask) for mask in np.tile(self.shares[0] == 0, n_copies)]
        shifts = fit.shifts(rows, left_out).reshape(n_splits, n_copies, -1)
        shifts = shifts.mean(axis=1, keepdims=True)
        fitted = network.residuals(self.measured)
        measured = drawn = judged = (fitted - shifts) ** 2
        if self.noisy is not None:  # all three are (splits, tables, rows)
            residuals = network.residuals(self.noisy) - shifts
            drawn, judged = residuals**2, (residuals - (self.noisy[-1] - self.table.y)) ** 2
        errors = np.einsum("stn,asn->ast", drawn, self.shares).reshape(1, 2, -1)
        noise_free = np.einsum("stn,asn->a", measured, self.shares) / n_splits
        alone = fitted[0] ** 2 < MEMORISED * measured.max(axis=(0, 1))
        judged = np.maximum(judged, self.outliers * alone)
        optimism = np.exp(OPTIMISM * fit.freedom / len(self.table))
        losses = np.einsum("stn,sn->n", judged, self.shares[1]) * optimism / errors.shape[2]
        summary = np.array([*moments(errors)[0], *noise_free, network.n_coefficients, losses.sum()])
        return Candidate(fit, network, summary, losses, optimism)


def _gross_errors(table: Dataset) -> Floats:
    """Ridge regression's squared error at gross outliers, and 0 at the other rows.

    The tail of a skewed table is ordinary on log scales, so an outlier must stand out there too.
    """
    logs = TrainingSet(table, True, origins=scale_choices(table)[-1])
    sizes, log_sizes = map(_distances, (table, replace(table, X=logs.inputs.T, y=logs.target)))
    gross = (sizes > GROSS * np.median(sizes)) & (log_sizes > GROSS * np.median(log_sizes))
    return np.where(gross, sizes**2, 0.0)


def _distances(table: Dataset) -> Floats:
    """How far each row lies from a ridge regression through the middle of the rows."""
    residuals = table.y - table.X @ TrainingSet(table, bounded=True).slopes()[0]
    return np.abs(residuals - np.median(residuals))
