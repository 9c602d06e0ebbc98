"""What one run of `fit` holds for each target."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from ..network import NetworkSet


@dataclass(frozen=True)
class TargetFit:
    """A fitted regressor or classifier, with its rows. `caveats` say what its test error lacks."""

    estimator: Any
    X: pd.DataFrame
    y: pd.Series
    caveats: Sequence[str] = ()

    @property
    def members(self) -> list[Any]:
        """The estimators that hold a front: itself, or one for each class but the last."""
        return getattr(self.estimator, "estimators_", [self.estimator])

    @property
    def has_classes(self) -> bool:
        return hasattr(self.estimator, "classes_")


def marked_rows(member: Any) -> tuple[int, int]:
    """The front's rows of the recommended model and of the short formula."""
    return int(member.front_["recommended"].argmax()), int(member.front_["short"].argmax())


def recommended_models(*fits: TargetFit) -> NetworkSet:
    members = (member for fit in fits for member in fit.members)
    return NetworkSet(tuple(member.networks_[marked_rows(member)[0]] for member in members))
