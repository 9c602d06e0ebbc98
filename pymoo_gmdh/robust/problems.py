"""The design of a network's structure as a pymoo problem."""

from collections.abc import Sequence
from typing import Any, TypedDict, Unpack

import numpy as np
from pymoo.core.problem import Problem
lazy import joblib

from ..arrays import Data, Floats, Ints
from ..errors import InputError
from ..fingerprints import digests
from ..formula.dataset import Dataset
from ..memory import require_memory
from ..network import GMDHNetwork, structure
from ..network.batch import count_neurons, network_keys
from ..network.least_squares import count_terms
from ..network.model import fit_tree, refined
from ..options import check_count
from ..parallel import Cluster, Threads
from .monte_carlo import FoldRows, MonteCarlo
from .splits import make_splits
from .uncertainty import Noise

WORST = 1e150  # stands for an overflow: pymoo's sorting and crowding can't take NaN or inf


class Options(TypedDict, total=False):
    max_layers: int
    neuron: str
    bounded: bool
    size_objective: bool
    max_neurons: int | None
    n_jobs: int | None
    cluster: Cluster | None


class NetworkProblem(Problem):
    """The options and methods of the three GMDH problems.

    A genome, which is a row of pymoo's `X`, is `2**max_layers` column numbers.

    Options:

    - `max_layers`: the depth of the deepest network.
    - `neuron`: "quadratic", "bilinear" or "linear".
    - `bounded`: False gives the paper's raw polynomials.
    - `size_objective`: add the number of neurons as a last objective.
    - `max_neurons`: cap that number, as a constraint.
    - `n_jobs`, `cluster`: threads, or a Dask `Cluster`, to evaluate a population on.
    """

    error_names: tuple[str, ...] = ("mean TE", "mean PE", "var TE", "var PE")

    def __init__(
        self,
        table: Dataset,
        folds: Sequence[FoldRows],
        noise: Any = None,
        n_tables: int = 1,
        seed: int | None = 0,
        noisy_copies: int = 0,
        /,
        *,
        max_layers: int = 4,
        neuron: str = "quadratic",
        bounded: bool = True,
        size_objective: bool = False,
        max_neurons: int | None = None,
        n_jobs: int | None = None,
        cluster: Cluster | None = None,
    ) -> None:
        check_count("max_layers", max_layers, 1, structure.MAX_LAYERS)
        check_count("max_neurons", 1 if max_neurons is None else max_neurons, 1)
        check_count("noisy_copies", noisy_copies, 0)
        for train, check in folds:
            train.require_rows(count_terms(neuron), f"training a {neuron} neuron")
            check.require_rows(1, "the check set")
        noise = Noise.of(noise, table.columns)
        if noisy_copies and not any(noise.errors[:-1]):
            raise InputError("fitting on noisy copies needs noise to be stated for an input")
        self.draws = MonteCarlo(
            folds, noise, n_tables, _entropy(seed), bounded=bounded, noisy_copies=noisy_copies
        )
        self.table = table  # the rows that `network` fits on
        self.max_layers, self.neuron, self.bounded = max_layers, neuron, bounded
        self.size_objective, self.max_neurons = size_objective, max_neurons
        self.threads, self.cluster = Threads(n_jobs), cluster
        self.objective_names = self.error_names + ("neurons",) * size_objective
        super().__init__(
            n_var=2**max_layers,
            n_obj=len(self.objective_names),
            n_ieq_constr=int(max_neurons is not None),
            xl=0,
            xu=len(table.columns.inputs) - 1,
            vtype=int,
        )

    def encode(self, text: str) -> Ints:
        """The genome of a structure string."""
        tree = structure.parse(text, self.table.columns.inputs)
        if (layers := structure.depth(tree)) > self.max_layers:
            raise InputError(f"the structure has {layers} layers; max_layers is {self.max_layers}")
        return np.array(structure.to_genome(tree, self.max_layers))

    def decode(self, genome: Data) -> str:
        """The canonical structure string of a genome."""
        return structure.to_text(self._tree(genome), self.table.columns.inputs)

    def network(self, genome: Data) -> GMDHNetwork:
        """The fitted network of a genome."""
        return self._fit(self._tree(genome), self.table, self.neuron)

    def errors(
        self, model: GMDHNetwork, n_samples: int | None = None, seed: int | None = None
    ) -> Floats:
        """A model's TE and PE as two rows, on the search's tables or on `n_samples` fresh ones."""
        inputs = self.table.columns.inputs
        if len(model.columns.inputs) != len(inputs) or (
            model.columns.named and self.table.columns.named and model.columns.inputs != inputs
        ):
            raise InputError(f"the model's columns are {model.columns.inputs}, not {inputs}")
        draws = self.draws
        if n_samples is not None or seed is not None:
            n_samples = len(draws.folds) * draws.n_tables if n_samples is None else n_samples
            check_count("n_samples", n_samples, 2)
            n_tables = 1 if draws.noise.exact else -(-n_samples // len(draws.folds))
            # The stream differs from the search's even where the user gives the same seed.
            draws = MonteCarlo(draws.folds, draws.noise, n_tables, _entropy(seed) + 2**128)
        with np.errstate(over="ignore", invalid="ignore"):
            return draws.errors_of(self._on_each_fold(model), self.threads)

    def score(
        self, model: GMDHNetwork, n_samples: int | None = None, seed: int | None = None
    ) -> Floats:
        """A model's objectives, on the search's tables or on `n_samples` fresh ones."""
        errors = self.errors(model, n_samples, seed)
        return self._objectives(errors[None], np.array([model.n_neurons]))[0]

    @property
    def fingerprint(self) -> str:
        """A hash of all that decides the objectives, by which a checkpoint knows its problem."""
        draws = self.draws
        drawn = draws.folds, draws.noise.profile(), draws.n_tables, draws.seed, draws.noisy_copies
        incidental = "draws", "threads", "cluster", "callback"
        settings = {name: value for name, value in vars(self).items() if name not in incidental}
        return joblib.hash(digests(drawn=drawn, settings=settings))

    def _objectives(self, errors: Floats, sizes: Ints | None) -> Floats:
        F = moments(errors) if len(self.error_names) > 2 else np.fmin(errors[:, :, 0], WORST)
        return np.column_stack([F, sizes]) if self.size_objective and sizes is not None else F

    def _evaluate(self, X: Data, out: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        genomes = self._genomes(X)
        _, first, twin = np.unique(network_keys(genomes), return_index=True, return_inverse=True)
        genomes = genomes[first]
        if self.cluster is None:
            errors = _errors(self, genomes)
        else:
            parts = np.array_split(genomes, min(self.cluster.count, len(genomes)))
            errors = np.concatenate(self.cluster.map(_errors, self, parts))
        sizes = count_neurons(genomes) if self.size_objective or self.max_neurons else None
        out["F"] = self._objectives(errors, sizes)[twin]
        if sizes is not None and self.max_neurons:
            out["G"] = sizes[twin] - self.max_neurons

    def _on_each_fold(self, model: GMDHNetwork) -> list[GMDHNetwork]:
        return [model]

    def _fit(self, tree: structure.Tree, rows: Dataset, neuron: str) -> GMDHNetwork:
        return fit_tree(tree, self.draws.rows_to_fit(rows), neuron, self.bounded)

    def _tree(self, genome: Data) -> structure.Tree:
        if np.shape(genome) != (self.n_var,):
            raise InputError(f"a genome has {self.n_var} genes, not the shape {np.shape(genome)}")
        return structure.from_genome(self._genomes(genome))

    def _genomes(self, X: Data) -> Ints:
        """Whole numbers; real-coded operators give fractions, which are rounded."""
        genes = np.rint(np.asarray(X, dtype=float))
        if not ((genes >= 0) & (genes <= self.xu[0])).all():
            raise InputError(f"genes must be column numbers from 0 to {self.xu[0]:.0f}")
        return genes.astype(np.int64)


class GMDHProblem(NetworkProblem):
    """Minimise the mean squared errors on the training rows (TE) and on the check rows (PE).

    `NetworkProblem` lists the options.
    """

    error_names = ("TE", "PE")

    def __init__(
        self, X_train: Data, y_train: Data, X_check: Data, y_check: Data, **options: Unpack[Options]
    ) -> None:
        fold = _fold(X_train, y_train, X_check, y_check)
        super().__init__(fold[0], [fold], **options)


class RobustGMDHProblem(NetworkProblem):
    """Minimise the means and variances of TE and PE over `n_samples` noisy tables.

    Coefficients are fitted once, on the measured training rows or on `noisy_copies` noisy copies
    of them. All networks see the same tables. `Uncertainty` lists the forms of `noise`.
    """

    def __init__(
        self,
        X_train: Data,
        y_train: Data,
        X_check: Data,
        y_check: Data,
        *,
        noise: Any = 0.10,
        n_samples: int = 100,
        noisy_copies: int = 0,
        seed: int | None = 0,
        **options: Unpack[Options],
    ) -> None:
        check_count("n_samples", n_samples, 2)
        fold = _fold(X_train, y_train, X_check, y_check)
        super().__init__(fold[0], [fold], noise, n_samples, seed, noisy_copies, **options)
        if self.draws.noise.exact:
            raise InputError("no noise is stated: use ResampledGMDHProblem or GMDHProblem")

    def tables(self) -> Floats:
        """The noisy tables (tables, rows, columns): training rows first, and the target last."""
        train, check = self.draws.folds[0]
        shape = (self.draws.n_tables, len(train) + len(check), train.X.shape[1] + 1)
        require_memory(8 * np.prod(shape, dtype=float), "holding all the tables")
        tables = np.empty(shape)
        sides = np.split(tables, [len(train)], axis=1)
        for index, block in enumerate(self.draws.blocks):
            sides[block.side][block.tables, block.rows] = np.moveaxis(self.draws.draw(index), 0, 2)
        return tables


class ResampledGMDHProblem(NetworkProblem):
    """Minimise the means and variances of TE and PE over splits of the rows, with a refit on each.

    It needs no noise figure. `cv` is a number of folds, a scikit-learn splitter or a list of
    (training, check) indices; rows of one group never sit on both sides. If `noise` is stated, the
    splits also share out `n_samples` noisy tables. `network` fits on all rows.
    """

    def __init__(
        self,
        X: Data,
        y: Data,
        *,
        cv: Any = 5,
        groups: Data = None,
        sample_weight: Data = None,
        noise: Any = None,
        n_samples: int = 100,
        noisy_copies: int = 0,
        seed: int | None = 0,
        **options: Unpack[Options],
    ) -> None:
        check_count("n_samples", n_samples, 2)
        table = X if isinstance(X, Dataset) else Dataset.of(X, y, sample_weight)
        splits = make_splits(table, cv, groups, seed)
        require_memory(40 * len(splits) * table.X.size, f"{len(splits)} splits of the table")
        folds = [(table.rows(train), table.rows(check)) for train, check in splits]
        exact = Noise.of(noise, table.columns).exact
        n_tables = 1 if exact else -(-n_samples // len(folds))
        super().__init__(table, folds, noise, n_tables, seed, noisy_copies, **options)

    def _on_each_fold(self, model: GMDHNetwork) -> list[GMDHNetwork]:
        folds, layout = self.draws.folds, model.layout
        if layout is None:
            return [refined(model, self.draws.rows_to_fit(train)) for train, _ in folds]
        return [self._fit(layout.tree, train, layout.kinds[-1]) for train, _ in folds]


def moments(errors: Floats) -> Floats:
    """Means, then variances over N - 1 (equations 4 and 5), of errors (networks, 2, draws)."""
    with np.errstate(over="ignore", invalid="ignore"):
        return np.fmin(np.hstack([errors.mean(axis=2), errors.var(axis=2, ddof=1)]), WORST)


def _errors(problem: NetworkProblem, genomes: Ints) -> Floats:
    with np.errstate(over="ignore", invalid="ignore"):
        return problem.draws.errors(genomes, count_terms(problem.neuron), problem.threads)


def _fold(X_train: Data, y_train: Data, X_check: Data, y_check: Data) -> FoldRows:
    """Copies, since the tables are drawn from them later."""
    train = Dataset.of(X_train, y_train)
    check = Dataset.of(X_check, y_check, columns=train.columns)
    return train.rows(np.arange(len(train))), check.rows(np.arange(len(check)))


def _entropy(seed: int | None) -> int:
    return np.random.SeedSequence(seed).entropy  # type: ignore[return-value]
