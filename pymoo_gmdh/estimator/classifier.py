"""The scikit-learn classifier."""

from copy import copy
from dataclasses import dataclass, replace
from numbers import Real

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.utils import column_or_1d

from ..arrays import Data, Floats, Ints
from ..errors import InputError
from ..formula.columns import BLANK, level_of, target_name
from .base import FrontEstimator
from .budget import Monitor
from .classes import asked, design_chain
from .contradictions import contradictions
from .held_out_classes import class_folds, hold_out_classes
from .intake import require_aligned
from .outer import outer_splits
from .progress import Progress

MOST_CLASSES = 50


@dataclass(eq=False, repr=False, kw_only=True)
class GMDHClassifier(ClassifierMixin, FrontEstimator):
    """A formula for the log-odds of a class.

    >>> X = np.random.default_rng(0).uniform(1, 10, (200, 2))
    >>> y = np.where(X[:, 0] > X[:, 1], "yes", "no")
    >>> classifier = GMDHClassifier(random_state=0).fit(X, y)
    >>> classifier.predict([[8, 2], [2, 8]]).tolist()
    ['yes', 'no']

    Its parameters are those of `GMDHRegressor` with the same names, and:

    - `held_out`: repeat the whole search on outer folds, for `held_out_`.
    - `monotonic_cst`: the trends of the chance of `classes_[1]`. It needs two classes.

    Attributes after `fit`:

    - `classes_`: the classes, in the order of `predict_proba`.
    - `network_`: the active `GMDHNetwork`, whose `predict` gives the log-odds of `classes_[1]`.
    - `held_out_`: with `held_out`, the `metrics` and a `verdict` on unseen rows, beside logistic
      regression's, and a `confusion()` matrix.
    - `front_`, `networks_`, `selected_`, `reason_`, `tradeoff_`, `history_`, `contradictions_`,
      `column_roles_`, `validation_`: as for the regressor, with log losses for errors.

    With more classes, `estimators_` holds a classifier with a front for each class but one. The
    first tells one class from all others, the second tells the next from those that remain, and so
    on. `network_` is then their `NetworkSet`.
    """

    held_out: bool = False

    def fit(
        self,
        X: Data,
        y: Data,
        sample_weight: Data = None,
        groups: Data = None,
        monitor: Monitor | None = None,
        time: Data = None,
    ) -> GMDHClassifier:
        """Design a front and pick a model. The arguments are as for `GMDHRegressor.fit`."""
        require_aligned(X, y=y, sample_weight=sample_weight, groups=groups, time=time)
        self._forget()
        self.classes_, codes = _classes(y)
        table, validation = self._table(X, codes, sample_weight, groups, time)
        names = tuple(map(level_of, self.classes_.tolist()))
        if table.columns.trends and len(names) > 2:
            raise InputError(f"monotonic_cst needs two classes, not {len(names)}")
        table = replace(table, columns=replace(table.columns, target=target_name(y), classes=names))
        whole = self._job(table, validation, loss="log", rivals={}, keep_outliers=True)
        outer = outer_splits(whole) if self.held_out else []
        progress, job = Progress(monitor, n_parts=1 + len(outer)), whole.encoded()
        folds = class_folds(whole, outer, self.cluster)
        designs = design_chain(job, progress.part())
        self.validation_, self.held_out_ = whole.validation, hold_out_classes(folds, progress)
        progress.finish()

        if len(designs) > 1:
            return self._gather([self._member()._adopt(found, job) for found in designs])
        self._adopt(designs[0], job)
        if table.columns.trends:
            rows = asked(job.table, self.network_.columns.classes)
            self.contradictions_ = contradictions(self.network_, rows)
        return self

    def predict_proba(self, X: Data) -> Floats:
        """The probability of each of `classes_`, (rows, classes)."""
        X, active = self._inputs(X), self._active()
        if not hasattr(self, "estimators_"):
            return np.column_stack([(found := active.predict_proba(X))[:, 1:].sum(1), found[:, 0]])
        places = [active.classes.index(level_of(name)) for name in self.classes_.tolist()]
        return active.predict_proba(X)[:, places]

    def predict(self, X: Data) -> Data:
        """The likeliest class for each row."""
        places = self.predict_proba(X).argmax(axis=1)
        return self.classes_[places]

    def _member(self) -> GMDHClassifier:
        """A classifier for one question of the chain, whose answers are False and True."""
        member = copy(self)
        member.classes_, member.held_out_ = np.array([False, True]), None
        return member


def _classes(y: Data) -> tuple[Data, Ints]:
    """The different labels, and each row's place among them."""
    if y is None:
        raise ValueError("GMDHClassifier requires y to be passed, but the target y is None")
    name = target_name(y)
    classes, codes = np.unique(_labels(y, name), return_inverse=True)
    if not 1 < len(classes) <= MOST_CLASSES:
        raise InputError(f"{name!r} has {len(classes)} class(es), and needs 2 to {MOST_CLASSES}")
    if len({level_of(label) for label in classes.tolist()}) < len(classes):
        raise InputError(f"two classes of {name!r} differ only in spaces at their ends: trim them")
    return classes, codes


def _labels(y: Data, name: str) -> Data:
    """An array of the cells' own type, whatever holds them."""
    column_or_1d(y, warn=True)
    cells = np.asarray(y, object).ravel().tolist()
    if blanks := [row for row, cell in enumerate(cells) if level_of(cell) == BLANK]:
        raise InputError(f"column {name!r} has no class (NaN) in row {blanks[0]} (counted from 0)")
    if all(isinstance(cell, str) for cell in cells):
        return np.array(cells, object)
    for cell in cells:
        if not isinstance(cell, Real | np.bool_):
            raise InputError(
                f"the classes of {name!r} must be all text or all whole numbers: use astype(str)"
            )
        if not float(cell).is_integer():
            raise InputError(f"{name!r} has continuous values such as {cell}: use GMDHRegressor")
    return np.array(cells)
