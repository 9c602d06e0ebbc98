"""The options of `fit`, and the estimators that they ask for."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..estimator.job import LEAST_ROWS
from ..estimator.regression import RegressionDesigner
from ..estimator.rivals import parse_rivals
from ..formula.columns import Columns
from .folder import make_writable
from .noise import Errors, parse_noise
from .shape import addressed, parse_limits, parse_trends
from .tables import Table, TrainingData, training_data
from .tables.messages import counted, quoted
lazy from ..estimator.classifier import GMDHClassifier


@dataclass(frozen=True)
class Request:
    """The options of `fit` that shape the models."""

    target: Sequence[str]
    seed: int
    effort: float
    intervals: bool
    jobs: int
    inputs: Sequence[str] = ()
    exclude: Sequence[str] = ()
    categorical: Sequence[str] = ()
    group: str | None = None
    time: str | None = None
    independent_rows: bool = False
    keep_outliers: bool = False
    compare: Sequence[str] = ()
    noise: Sequence[str] = ()
    noisy_inputs: bool = False
    increasing: Sequence[str] = ()
    decreasing: Sequence[str] = ()
    target_range: Sequence[str] = ()
    loss: str = "auto"
    max_symbols: int | None = None
    max_neurons: int | None = None
    max_time: float | None = None
    scheduler: str | None = None
    checkpoint: Path | None = None

    def select(self, table: Table) -> TrainingData:
        if sum(map(bool, (self.group, self.time, self.independent_rows))) > 1:
            raise InputError(
                "--group, --time and --independent-rows each decide the splits: give one."
            )
        return training_data(
            table,
            *self.target,
            inputs=table.split(self.inputs),
            exclude=table.split(self.exclude),
            categorical=table.split(self.categorical),
            group=self.group,
            time=self.time,
            independent_rows=self.independent_rows,
            regression=self.loss != "auto",
        )

    def errors(self, table: Table, data: TrainingData) -> Errors:
        """The stated noise, by column."""
        targets = [*data.by_target()]
        worded = [*data.categories, *targets * data.has_classes]
        noise = parse_noise(self.noise, table, [*data.X, *targets], worded)
        if self.noisy_inputs and not noise:
            raise InputError("--noisy-inputs needs the noise: add --noise 10%, or your own figure.")
        return noise

    def estimators(self, table: Table, data: TrainingData, noise: Errors) -> dict[str, Any]:
        """One for each target, not yet fitted. No mistake is left to cost an earlier search."""
        self._check(data)
        targets, numeric = [*data.by_target()], [x for x in data.X if x not in data.categories]
        trends = parse_trends(self.increasing, self.decreasing, table, targets, numeric)
        limits = parse_limits(self.target_range, table, targets)
        rivals = _rivals(self.compare, table, targets)

        estimators: dict[str, Any] = {}
        for target in targets:
            shared: dict[str, Any] = self._shared() | {
                "noise": {x: noise[x] for x in noise if x in (*numeric, target)} or None,
                "categorical_features": data.categories or None,
                "monotonic_cst": trends[target] or None,
            }
            if data.has_classes:
                estimators[target] = GMDHClassifier(held_out=self.intervals, **shared)
                continue
            levels: dict[str, tuple[str, ...]] = dict.fromkeys(data.categories, ())
            parse_rivals(rivals[target], Columns(tuple(data.X), target, True, levels))
            estimators[target] = RegressionDesigner(
                intervals=self.intervals,
                keep_outliers=self.keep_outliers,
                compare=rivals[target],
                loss=self.loss,
                target_range=limits[target],
                **shared,
            )
        return estimators

    def _shared(self) -> dict[str, Any]:
        return {
            "noisy_inputs": self.noisy_inputs,
            "independent_rows": self.independent_rows,
            "max_symbols": self.max_symbols,
            "max_neurons": self.max_neurons,
            "max_time": self.max_time,
            "effort": self.effort,
            "checkpoint": self.checkpoint and self.checkpoint.resolve(),  # workers start elsewhere
            "random_state": self.seed,
        }

    def _check(self, data: TrainingData) -> None:
        if self.scheduler and not self.intervals:
            raise InputError("--scheduler runs the outer folds: drop it, or drop --no-intervals.")
        if self.compare and not self.intervals:
            raise InputError("--compare needs the outer folds: drop it, or drop --no-intervals.")
        if self.jobs == 0:
            raise InputError("--jobs is a number of cores, or -1 for all.")
        if data.has_classes:
            self._check_classes(data)
        for target, own in data.by_target().items():
            if len(own.y) < min(LEAST_ROWS, len(data.y)):
                raise InputError(
                    f"{quoted(target)} has a value in {counted(len(own.y), 'row')}, but a formula "
                    f"needs at least {LEAST_ROWS} rows."
                )
        if self.checkpoint:
            make_writable(self.checkpoint, "--checkpoint")

    def _check_classes(self, data: TrainingData) -> None:
        target, classes = quoted(data.y.name), data.y.unique()
        for_numbers = {
            "--loss": self.loss != "auto",
            "--compare": self.compare,
            "--target-range": self.target_range,
            "--keep-outliers": self.keep_outliers,
        }
        if option := next((name for name, given in for_numbers.items() if given), None):
            is_choice = data.could_be_numbers and self.loss == "auto"
            advice = ", or add --loss squared to take them as numbers" * is_choice
            raise InputError(
                f"{option} is for a numeric target, but {target} has classes: drop it{advice}."
            )
        if len(classes) > 2 and (self.increasing or self.decreasing):
            raise InputError(
                f"--increasing and --decreasing need a numeric target or two classes, but {target} "
                f"has {len(classes)}: drop them."
            )


def _rivals(
    texts: Sequence[str], table: Table, targets: Sequence[str]
) -> dict[str, dict[str, str]]:
    """For each target, each formula under the name before its `=`, or else under its own text."""
    rivals: dict[str, dict[str, str]] = {target: {} for target in targets}
    for text in texts:
        own, rest = addressed(text, table, targets)
        if not own and targets[1:]:
            raise InputError(
                f"--compare {quoted(text)} doesn't say which target it is for: start it with "
                f"{quoted(f'{targets[0]}=')} or the like."
            )
        name, _, formula = (part.strip() for part in rest.partition("="))
        name, formula = (name, formula) if formula else (text, rest)
        if rivals[(own or targets)[0]].setdefault(name, formula) != formula:
            raise InputError(f"--compare has two formulas named {quoted(name)}: rename one.")
    return rivals
