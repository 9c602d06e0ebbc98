"""A fitted GMDH network."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from typing import Any

import numpy as np

from ..arrays import Bools, Data, Floats, Ints
from . import structure as trees
from .batch import links_of
from .dataset import Columns, Dataset
from .growth import best_network, grow_layers
from .intervals import Calibration
from .kernels import run_network
from .least_squares import TERMS, count_terms
from .scale import Scale
from .training import TrainingSet

CHUNK = 4096  # rows predicted together: their standardised copies stay in cache


@dataclass(frozen=True, eq=False, repr=False)
class GMDHNetwork:
    """A polynomial network: neurons of two sources each, the last of which gives the prediction.

    >>> X = np.random.default_rng(0).random((40, 3))
    >>> model = GMDHNetwork.fit("abcc", X, X[:, 0] * X[:, 1] + X[:, 2])
    >>> model.structure, model.n_neurons, model.predict(X).shape
    ('abcc', 2, (40,))

    Make one with `fit`, `grow` or `load`. A bounded network holds each input and each curved
    neuron to the range seen in fitting, plus 5%, and beyond that goes on along a ridge
    regression's slopes.
    """

    columns: Columns
    used_inputs: tuple[int, ...]  # the columns that the network reads
    scale: Scale  # of the used inputs
    target_scale: Scale
    links: Ints  # (neurons, 2): with m used inputs, source j < m is one and m + k is neuron k
    kinds: tuple[str, ...]  # "linear", "bilinear" or "quadratic" for each neuron
    neurons: Floats  # (neurons, 8): coefficients of 1, u, v, uv, u², v², then floor and ceiling
    slopes: Floats  # the target's change for a unit of each used input's overshoot
    units: Mapping[str, str] = field(default_factory=dict)  # by column name, where known
    calibration: Calibration | None = None

    @classmethod
    def fit(
        cls,
        structure: str,
        X: Data,
        y: Data,
        *,
        sample_weight: Data = None,
        neuron: str = "quadratic",
        bounded: bool = True,
    ) -> "GMDHNetwork":
        """Fit the network that `structure` spells, one neuron after another, by least squares.

        `neuron` is "quadratic", "bilinear" or "linear". `bounded=False` gives the raw polynomial.
        """
        data = Dataset.of(X, y, sample_weight)
        return fit_tree(trees.parse(structure, data.columns.inputs), data, neuron, bounded)

    @classmethod
    def grow(
        cls,
        X_train: Data,
        y_train: Data,
        X_check: Data,
        y_check: Data,
        *,
        keep: int | float = 8,
        max_layers: int = 8,
        max_inputs: int | None = None,
        neuron: str = "quadratic",
        bounded: bool = True,
    ) -> "GMDHNetwork":
        """Ivakhnenko's classic algorithm: add layers of all pairs while the check error falls.

        Each layer keeps its best `keep` neurons; a float is a ratio of the layer before. Growth
        also stops before the best neuron would read more than `max_inputs` inputs.
        """
        train = Dataset.of(X_train, y_train)
        check = Dataset.of(X_check, y_check, columns=train.columns)
        n_terms = count_terms(neuron)
        train.require_rows(n_terms, f"training a {neuron} neuron")
        check.require_rows(1, "the check set")
        training = TrainingSet(train, bounded)
        layers = grow_layers(training, check, n_terms, keep, max_layers, max_inputs)
        used, links, neurons = best_network(layers)
        return assemble(training.only(used), links, (neuron,) * len(links), neurons)

    def refine(self, X: Data, y: Data, *, sample_weight: Data = None) -> "GMDHNetwork":
        """A new network of this structure, with all coefficients fitted together to X and y."""
        from .refinement import refine

        return refine(self, Dataset.of(X, y, sample_weight, self.columns))

    def predict(self, X: Data) -> Floats:
        """One prediction a row. A DataFrame's columns are matched by name."""
        return self.predict_used(self.columns.read(X, self.used_inputs))

    def predict_used(self, used: Floats) -> Floats:
        """`predict` for finite values (rows, used inputs), with no checks."""
        prediction = np.empty(len(used))
        for start in range(0, len(used), CHUNK):
            inputs, overshoot = self.scale.encode(used[start : start + CHUNK].T)
            output = np.empty((1, inputs.shape[1]))
            run_network(inputs, self.steps, self.neurons, output)
            carried = np.einsum("j,jn->n", self.slopes, overshoot)
            prediction[start : start + CHUNK] = self.target_scale.decode(output)[0] + carried
        return prediction

    def residuals(self, tables: Floats) -> Floats:
        """Target less prediction (tables, rows) for tables (columns, tables, rows), target last."""
        used = tables[list(self.used_inputs)].reshape(len(self.used_inputs), -1)
        return tables[-1] - self.predict_used(used.T).reshape(tables[-1].shape)

    def predict_interval(self, X: Data, level: float = 0.9) -> tuple[Floats, Floats]:
        """Lower and upper limits that should hold the share `level` of new measurements."""
        if self.calibration is None:
            raise ValueError("this model has no intervals: fit GMDHRegressor(intervals=True)")
        prediction = self.predict(X)
        half_width = self.calibration.half_width(prediction, level)
        return prediction - half_width, prediction + half_width

    def out_of_range(self, X: Data) -> Bools:
        """For each row, whether an input that the network uses is outside the fitted range."""
        used = self.columns.read(X, self.used_inputs)
        return np.logical_or.reduce((used < self.scale.low) | (used > self.scale.high), axis=1)

    def formula(self, digits: int | None = None) -> str:
        """The network as lines of arithmetic: exact, or rounded to `digits` for reading."""
        from .export import text

        return text.render(self, digits)

    def export(self, format: str) -> Any:
        """The network as "text", "python", "c" or "latex" source, "sympy", or "excel" bytes."""
        from .export import export

        return export(self, format)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model as JSON. An existing file is replaced whole or not at all."""
        from .model_file import save

        save(self, path)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "GMDHNetwork":
        """Read a saved model. Nothing in the file is run."""
        from .model_file import load

        return load(path)

    @cached_property
    def tree(self) -> trees.Tree:
        return trees.from_links(self.used_inputs, self.links.tolist())

    @cached_property
    def steps(self) -> Ints:
        return _steps(self.links, self.kinds, len(self.used_inputs))

    @property
    def structure(self) -> str:
        """The canonical structure string, such as `abeecddd`."""
        return trees.to_text(self.tree, self.columns.inputs)

    @property
    def input_names(self) -> tuple[str, ...]:
        """The names of the inputs that the network uses."""
        return tuple(self.columns.inputs[j] for j in self.used_inputs)

    @property
    def n_neurons(self) -> int:
        """The network's size."""
        return len(self.links)

    @property
    def n_coefficients(self) -> int:
        """The free coefficients: an inner neuron's offset and scale belong to its reader."""
        return sum(TERMS[kind] - 2 for kind in self.kinds) + 2

    @property
    def is_linear(self) -> bool:
        """Whether every neuron is linear. Its columns may still be on log scales."""
        return set(self.kinds) == {"linear"}

    @property
    def bounded(self) -> bool:
        """False for a raw polynomial."""
        return bool(np.isfinite(self.scale.ceiling).all())

    def __repr__(self) -> str:
        return f"<GMDHNetwork {self.structure}: {self.columns.target}, {self.n_neurons} neuron(s)>"

    def _repr_html_(self) -> str:
        from .display import as_html

        return as_html(self)


def fit_tree(
    tree: trees.Tree, data: Dataset, neuron: str, bounded: bool, origins: Floats | None = None
) -> GMDHNetwork:
    """`GMDHNetwork.fit` on checked data. For `origins`, see `TrainingSet`."""
    data.require_rows(count_terms(neuron), f"fitting a {neuron} neuron")
    used, links = trees.inputs_of(tree), links_of(tree)
    training = TrainingSet(data, bounded, used, origins)
    kinds = (neuron,) * len(links)
    neurons = training.fit(_steps(links, kinds, len(used)), len(used) + len(links))
    return assemble(training, links, kinds, neurons)


def assemble(
    training: TrainingSet, links: Ints, kinds: tuple[str, ...], neurons: Floats
) -> GMDHNetwork:
    """The network whose neurons were fitted to this training set."""
    return GMDHNetwork(
        columns=training.data.columns,
        used_inputs=tuple(training.used),
        scale=training.scale,
        target_scale=training.target_scale,
        links=links,
        kinds=kinds,
        neurons=np.where(np.abs(neurons) < 1e-14, 0.0, neurons),  # rounding, kept out of formulas
        slopes=training.slopes()[0],
    )


def _steps(links: Ints, kinds: tuple[str, ...], n_inputs: int) -> Ints:
    slots = n_inputs + np.arange(len(links))
    return np.column_stack([links, slots, [TERMS[kind] for kind in kinds]])
