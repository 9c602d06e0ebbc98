"""Several formulas on one table: one for each target, or for each class but the last."""

from dataclasses import dataclass
from os import PathLike
from typing import Any

import numpy as np
from scipy.special import expit

from ..arrays import Bools, Data, Floats
from ..errors import InputError
from ..files import write_atomically
from ..formula import export
from ..formula.export import html, text
from . import model_file
from .model import GMDHNetwork, dumps, loads


@dataclass(frozen=True, eq=False, repr=False)
class NetworkSet:
    """The `networks` of several targets, or of a classifier.

    A classifier's first formula gives the log-odds of one class against all the others. Each later
    one gives those of the next class against the classes that remain. A set of one is saved and
    exported exactly as its network is.
    """

    networks: tuple[GMDHNetwork, ...]

    def __post_init__(self) -> None:
        columns = [network.columns for network in self.networks]
        if not columns:
            raise InputError("a set needs at least one model")
        if len({(own.inputs, own.named) for own in columns}) > 1:
            raise InputError("the models of a set must have the same input columns")
        if any(own.classes != self.classes[k:] for k, own in enumerate(columns)) or (
            self.classes and len(columns) not in (1, len(self.classes) - 1)
        ):
            raise InputError("the models of a set must be all of one classifier's, in their order")
        if len(set(self.names)) < len(self.names):
            raise InputError("the models of a set must have different targets")

    @property
    def classes(self) -> tuple[str, ...]:
        """In the order of the formulas. There are none for numeric targets."""
        return self.networks[0].columns.classes

    @property
    def names(self) -> list[str]:
        """Each formula's target, or its class."""
        return [*self.classes[:-1]] or [network.columns.target for network in self.networks]

    def predict(self, X: Data) -> Floats:
        """Each formula's value, (rows, formulas)."""
        return np.column_stack([network.predict(X) for network in self.networks])

    def predict_proba(self, X: Data) -> Floats:
        """The probability of each of the `classes`, (rows, classes)."""
        if not self.classes:
            raise InputError("these formulas have numeric targets, not classes: use predict")
        return probabilities(self.predict(X))

    def out_of_range(self, X: Data) -> Bools:
        """For each row, whether any formula flags it."""
        return np.any([network.out_of_range(X) for network in self.networks], axis=0)

    def formula(self, digits: int | None = None) -> str:
        """The models as Python assignments: exact, or rounded to `digits` for reading."""
        return text.render(*self.networks, digits=digits)

    def export(self, format: str) -> Any:
        """All the models as one text, module, C file, document or workbook."""
        return export.export(self.networks, format)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the models as JSON. An existing file is replaced whole or not at all."""
        write_atomically(path, self.to_json())

    def to_json(self) -> bytes:
        """The content of that file."""
        first, *others = contents = list(map(dumps, self.networks))
        return model_file.indented(model_file.joined(contents) if others else first)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> NetworkSet:
        """Read a saved set, or one saved model as a set of one. Nothing in the file is run."""
        return model_file.read(path, lambda json: cls(tuple(map(loads, model_file.parted(json)))))

    def __repr__(self) -> str:
        pairs = zip(self.names, self.networks, strict=True)
        members = "; ".join(f"{name}: {network.structure}" for name, network in pairs)
        return f"<NetworkSet {'of log-odds, ' * bool(self.classes)}{members}>"

    def _repr_html_(self) -> str:
        return html.render(*self.networks)


def probabilities(log_odds: Floats) -> Floats:
    """Of the classes (rows, formulas + 1), from their formulas' values (rows, formulas)."""
    ones = np.ones((len(log_odds), 1))
    remaining = np.cumprod(np.hstack([ones, expit(-log_odds)]), axis=1)
    return np.hstack([expit(log_odds), ones], dtype=float) * remaining
