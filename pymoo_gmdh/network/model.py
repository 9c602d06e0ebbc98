"""A fitted GMDH model, and what users do with it."""

from dataclasses import dataclass, fields, replace
from os import PathLike
from typing import Any

import numpy as np

from ..arrays import Data
from ..errors import InputError
from ..files import write_atomically
from ..formula import export, lines
from ..formula.dataset import Dataset
from ..formula.export import html, text
from ..formula.formula import OUTPUT
from ..formula.gaps import filled, learn_fills
from ..formula.model import Model
from ..formula.region import Survey
from ..formula.tables import with_scores
from ..parallel import one_blas_thread
from . import model_file
from . import structure as trees
from .growth import best_network, grow_layers
from .layout import Layout
from .least_squares import TERMS, count_terms
from .polynomial import Polynomial
from .refinement import JointFit
from .training import TrainingSet

REFINING_STEPS = 50


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class GMDHNetwork(Model):
    """A fitted model: a network of polynomial neurons, or a formula of one line.

    >>> X = np.random.default_rng(0).random((40, 3))
    >>> model = GMDHNetwork.fit("abcc", X, X[:, 0] * X[:, 1] + X[:, 2])
    >>> model.structure, model.n_neurons, model.predict(X).shape
    ('abcc', 2, (40,))

    Make one with `fit`, `grow` or `load`, or take it from a `GMDHRegressor`. `ranges` holds the
    least and the greatest fitted value of each used input, as two rows. A one-line formula has a
    `domain` of the same shape, in which it has no pole.
    """

    layout: Layout | None = None  # of its neurons, if it has any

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
    ) -> GMDHNetwork:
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
    ) -> GMDHNetwork:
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
        layout = Layout.linking(used, links, neuron, bounded)
        polynomial = Polynomial.of(layout, training.only(used), neurons)
        return network_of(polynomial.model(train.columns), layout)

    def refine(self, X: Data, y: Data, *, sample_weight: Data = None) -> GMDHNetwork:
        """A new model of this structure, with all coefficients fitted together to X and y."""
        return refined(self, Dataset.of(X, y, sample_weight, self.columns, self.fills is not None))

    def formula(self, digits: int | None = None) -> str:
        """The model as Python assignments: exact, or rounded to `digits` for reading."""
        return text.render(self, digits=digits)

    def export(self, format: str) -> Any:
        """The model as "text", "python", "c" or "latex" source, "sympy", or "excel" bytes."""
        return export.export([self], format)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model as JSON. An existing file is replaced whole or not at all."""
        write_atomically(path, model_file.indented(dumps(self)))

    @classmethod
    def load(cls, path: str | PathLike[str]) -> GMDHNetwork:
        """Read a saved model, short or long. Nothing in the file is run."""
        return model_file.read(path, loads)

    @property
    def structure(self) -> str:
        """The canonical structure string, such as `abeecddd`, or a one-line formula itself."""
        if self.layout is None:
            return text.right_side(self)
        return trees.to_text(self.layout.tree, self.columns.inputs)

    @property
    def n_neurons(self) -> int:
        """The network's neurons. A one-line formula has none."""
        return len(self.layout.links) if self.layout else 0

    @property
    def is_linear(self) -> bool:
        """Whether it is a plane, or all its neurons are linear (perhaps in logarithms)."""
        return self.layout.is_linear if self.layout else lines.is_plane(self.printed.steps[OUTPUT])

    @property
    def bounded(self) -> bool:
        """False for a raw polynomial."""
        return self.layout is None or self.layout.bounded

    def __repr__(self) -> str:
        if self.layout is None:
            return f"<GMDHNetwork {self.formula().splitlines()[-1]}>"
        return f"<GMDHNetwork {self.structure}: {self.columns.target}, {self.n_neurons} neuron(s)>"

    def _repr_html_(self) -> str:
        return html.render(self)


def network_of(model: Model, layout: Layout | None) -> GMDHNetwork:
    return GMDHNetwork(**{f.name: getattr(model, f.name) for f in fields(Model)}, layout=layout)


def fit_tree(tree: trees.Tree, data: Dataset, neuron: str, bounded: bool) -> GMDHNetwork:
    """`GMDHNetwork.fit` on checked data."""
    data.require_rows(count_terms(neuron), f"fitting a {neuron} neuron")
    layout = Layout.of(tree, neuron, bounded)
    return network_of(Polynomial.fit(layout, data).model(data.columns), layout)


def refined(network: GMDHNetwork, data: Dataset) -> GMDHNetwork:
    """`GMDHNetwork.refine` on checked data."""
    columns = network.columns
    if columns.classes or columns.trends or columns.limits != (None, None):
        raise InputError("refine can't keep classes or a stated shape: fit the estimator again")
    data.require_rows(TERMS["quadratic"], "refinement")
    data.require_moderate_sizes(target_only=True)
    data = data.rows(np.flatnonzero(data.weights))
    layout, fills = network.layout, {} if network.fills is None else learn_fills(data)
    data = replace(data, X=filled(data.X, fills), weights=data.weights / data.weights.mean())
    with one_blas_thread:
        if layout is None:
            model = lines.refitted(network, data)
        else:
            _check_logarithms(layout, data)
            joint = JointFit.of(layout, data := with_scores(data), REFINING_STEPS)
            model = joint.bounded_on(data).model(data.columns)
    if model is None:
        raise InputError("this formula has a pole among these rows, or just beside them")
    region = network.region and Survey(data).region(model.used_inputs)
    kept = None if network.fills is None else {j: fills[j] for j in network.fills}
    return network_of(replace(model, units=network.units, region=region, fills=kept), layout)


def dumps(network: GMDHNetwork) -> bytes:
    """The model file's content, as compact JSON."""
    return model_file.encode(network, network.layout)


def loads(content: str | bytes) -> GMDHNetwork:
    return network_of(*model_file.decode(content))


def _check_logarithms(layout: Layout, data: Dataset) -> None:
    names = [*(data.columns.inputs[j] for j in layout.inputs), data.columns.target]
    least = [*data.ranges[0, list(layout.inputs)], data.target_range[0]]
    for name, low, origin in zip(names, least, layout.origins, strict=True):
        if origin is not None and low <= origin:
            raise InputError(
                f"the network takes the logarithm of {name!r}, which must exceed {origin:.6g}"
            )
