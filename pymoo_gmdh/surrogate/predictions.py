"""From what a user names as a model to the formulas that predict one number."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import Floats
from ..errors import InputError
from ..formula.columns import level_of
from ..network import GMDHNetwork, NetworkSet
from ..network.model_set import probabilities


@dataclass(frozen=True)
class Prediction:
    """A target from its one network, or a class's probability from a classifier's `networks`."""

    name: str
    networks: tuple[GMDHNetwork, ...]
    class_number: int | None = None

    @classmethod
    def of(cls, models: NetworkSet, picked: Any) -> Prediction:
        """`picked` is one of their targets or classes, or None if there is only one."""
        names = list(models.classes) or models.names
        kind = "class" if models.classes else "target"
        if picked is None and len(names) > 1:
            raise InputError(
                f"say which {kind} is meant, in a pair such as [(model, {names[0]!r})]: "
                f"the model has {', '.join(names)}"
            )
        name = names[0] if picked is None else level_of(picked) if models.classes else picked
        if name not in names:
            raise InputError(f"the model has no {kind} {picked!r}, but {', '.join(names)}")
        k = names.index(name)
        if not models.classes:
            return cls(name, models.networks[k : k + 1])
        if len(models.networks) < len(names) - 1:
            raise InputError("this is only one of a classifier's formulas: give the classifier")
        return cls(f"p_{name}", models.networks[: k + 1], k)

    def value(self, results: list[Floats]) -> Floats:
        """The prediction, from the result of each of its networks."""
        if self.class_number is None:
            return results[0]
        return probabilities(np.column_stack(results))[:, self.class_number]


def opened(item: Any) -> NetworkSet | None:
    """A model or a set, a fitted estimator's active one, or that in a file or a results folder."""
    if isinstance(item, PathLike) or (isinstance(item, str) and item.lower().endswith(".json")):
        path = Path(item)
        return NetworkSet.load(path / "model.json" if path.is_dir() else path)
    if isinstance(found := getattr(item, "network_", item), GMDHNetwork | NetworkSet):
        return found if isinstance(found, NetworkSet) else NetworkSet((found,))
    if hasattr(item, "fit"):
        raise InputError(
            f"{type(item).__name__} holds no GMDH model: give a fitted GMDHRegressor or "
            "GMDHClassifier"
        )
    return None
