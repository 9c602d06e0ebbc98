"""What scikit-learn's interface adds to a `Designer`: its rules for parameters and for inputs."""

from collections.abc import Callable
from numbers import Integral, Real
from typing import Any, Self

from pymoo.core.algorithm import Algorithm
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_random_state, check_scalar
from sklearn.utils.validation import check_is_fitted, validate_data
lazy import pandas as pd

from ..arrays import Bools, Data
from ..formula.dataset import Dataset
from ..robust import sensitivity
from .designer import Designer
from .intake import holds_text
from .validation import Validation


class FrontEstimator(Designer, BaseEstimator):
    def select(self, model: int | str) -> Self:
        """Make a model active: a row of `front_`, "short", or a design point from "A" to "D"."""
        check_is_fitted(self, "network_")
        return super().select(model)

    def out_of_range(self, X: Data) -> Bools:
        """For each row, whether it is outside the fitted ranges, or unlike every measured row.

        A row with a gap or an unseen level is flagged too.
        """
        X = self._inputs(X)
        return self._active().out_of_range(X)

    def contributions(self, X: Data, noise: Any = None) -> pd.DataFrame:
        """Each input's share of the predictions' variation over X, and of that from noise."""
        shares = self._sensitivities(sensitivity.contributions, X, noise)
        if len(shares) == 1:
            return shares[0]
        return pd.concat(shares, axis=1, keys=self._active().names)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _sensitivities(self, measure: Callable[..., Any], X: Data, noise: Any) -> list[Any]:
        """For each active model, under this noise or else the fit's."""
        X = self._inputs(X)
        return self._each(
            lambda own: measure(own.network_, X, own._noise_for(own.network_.columns, noise))
        )

    def _inputs(self, X: Data, reset: bool = False) -> Data:
        """Apply scikit-learn's rules. Infinity is left for `Dataset`, which names its place."""
        if not reset:
            check_is_fitted(self, "network_")
        if hasattr(X, "columns"):
            X = super()._inputs(X)
        elif not holds_text(X):
            return validate_data(self, X, reset=reset, ensure_all_finite=False)
        return validate_data(self, X, reset=reset, skip_check_array=True)

    def _seed(self) -> int:
        return int(check_random_state(self.random_state).randint(2**31))

    def _table(self, *rows: Data) -> tuple[Dataset, Validation]:
        self._check_options()
        return super()._table(*rows)

    def _check_options(self) -> None:
        check_scalar(self.effort, "effort", Real, min_val=0, include_boundaries="neither")
        for name in "max_symbols", "max_neurons":
            if (limit := getattr(self, name)) is not None:
                check_scalar(limit, name, Integral, min_val=1)
        if self.max_time is not None:
            check_scalar(self.max_time, "max_time", Real, min_val=0, include_boundaries="neither")
        if not isinstance(self.algorithm, Algorithm | None):
            raise TypeError(
                f"algorithm must be a pymoo algorithm such as NSGA2(): {self.algorithm!r}"
            )
        if self.checkpoint is not None and not isinstance(self.random_state, Integral):
            raise ValueError("checkpoint needs a whole number as random_state, to resume with")
