"""The design of a product or a process on fitted models, as a pymoo problem."""

import warnings
from collections.abc import Iterator, Mapping
from numbers import Real
from typing import Any, Literal

import numpy as np
import pandas as pd
from pymoo.core.problem import Problem

from ..arrays import Data, Floats
from ..errors import InputError
from ..formula.columns import Columns
from ..formula.export.names import claim
from ..formula.region import DISTANCE
from ..network import GMDHNetwork
from ..options import check_count
from ..robust.monte_carlo import VALUES_PER_DRAW
from ..robust.uncertainty import Noise, perturb
from .quantities import Quantities, Values, named_items
from .space import DesignSpace, limits


class SurrogateProblem(Problem):
    """Find the inputs that make fitted models' predictions best, among designs like those measured.

    >>> from pymoo.algorithms.soo.nonconvex.de import DE
    >>> from pymoo.optimize import minimize
    >>> from pymoo_gmdh import GMDHRegressor
    >>> X = np.random.default_rng(0).random((60, 2))
    >>> model = GMDHRegressor(effort=0.05, random_state=0).fit(X, X[:, 1] - (X[:, 0] - 0.3) ** 2)
    >>> problem = SurrogateProblem(maximize=[model], fixed={"x1": 0.5})
    >>> result = minimize(problem, DE(pop_size=20), ("n_gen", 20), seed=0)
    >>> problem.table(result.X)[["x0", "x1", "y"]].round(2).values
    array([[0.3, 0.5, 0.5]])

    - `minimize`, `maximize`: lists of quantities, or dicts that name them. A quantity is a fitted
      regressor, a `GMDHNetwork`, the path of a saved one, an input's name, or a function. A
      function takes a DataFrame of designs, with their inputs and predictions, and gives one number
      a row. `(model, name)` is one of several targets, or the probability of a classifier's class.
    - `constraints`: each a function that must be at most 0, or `(quantity, low, high)` with None
      for an open end.
    - `fixed`, `bounds`: values, and `(low, high)`, by input name. Bounds default to fitted ranges.
      A category is fixed at a level, and its bounds are a list of levels.
    - `max_distance`: how far from each model's measured rows a design may be. Four in five of those
      rows are within the "usual" distance, and all are within 1. None drops this constraint.
    - `noise`: how the inputs stray from a design's values, in any form that `Uncertainty` lists.
      Quantities are then judged by their means over `n_draws` draws, and each model among the
      objectives adds its variance as another.
    - `quantile`: with noise, judge by this quantile alone, on each quantity's bad side.

    `variables` names the columns of X, and `objective_names` those of F. F holds minus each
    quantity that is maximised. If a category varies, each design is a dict, as pymoo's
    mixed-variable algorithms and `GMDHEDA` take it.
    """

    def __init__(
        self,
        *,
        minimize: Any = (),
        maximize: Any = (),
        constraints: Any = (),
        fixed: Mapping[str, Any] | None = None,
        bounds: Mapping[str, Any] | None = None,
        max_distance: float | Literal["usual"] | None = "usual",
        noise: Any = None,
        quantile: float | None = None,
        n_draws: int = 256,
    ) -> None:
        minimized, maximized = named_items(minimize), named_items(maximize)
        constrained = [(name, *_constraint(item)) for name, item in named_items(constraints)]
        if not minimized and not maximized:
            raise InputError("give something to minimize or to maximize")
        self._quantities = Quantities([*minimized, *maximized, *(each[:2] for each in constrained)])
        names = iter(self._quantities.names)
        self._goals = [(next(names), sign) for sign in [1] * len(minimized) + [-1] * len(maximized)]
        self._limits = [
            (name, sign, end)
            for name, (*_, pair) in zip(names, constrained, strict=True)
            for sign, end in zip((-1, 1), limits(name, pair), strict=True)
            if np.isfinite(end)
        ]
        self._near = self._distance_limits(max_distance)
        must_be_measured = any(most <= 1 for _, most in self._near)
        self._space = DesignSpace.of(self._quantities, fixed or {}, bounds or {}, must_be_measured)
        self._set_noise(noise, quantile, n_draws)

        self.variables = self._space.variables
        self.objective_names = [name for name, _ in self._goals]
        self.objective_names += [f"variance of {name}" for name in self._with_variance]
        super().__init__(
            n_obj=len(self.objective_names),
            n_ieq_constr=len(self._limits) + len(self._near),
            **self._space.declaration(),
        )

    def bounds(self) -> tuple[Floats, Floats]:
        """The variables' lower and upper bounds, which an algorithm for real numbers asks for."""
        if choices := self._space.choices:
            raise InputError(
                f"{choices[0]!r} is a category: fix it at one level, or use GMDHEDA or pymoo's "
                "MixedVariableGA"
            )
        return super().bounds()

    def table(self, X: Data, level: float = 0.9) -> pd.DataFrame:
        """A row for each design in X, such as a result's: its inputs and its quantities.

        A model with intervals adds `<name>_lower` and `<name>_upper` at this level. With noise,
        each model and function adds `<name>_mean`, `<name>_sd` and any `<name>_quantile`. Last come
        the greatest `distance` from any model's rows, and whether any flags it as `out_of_range`.
        """
        if X is None:
            raise InputError(
                "the search found no feasible design: run it for longer, loosen the constraints, "
                "or raise max_distance, such as to 1"
            )
        inputs = self._space.inputs_at(self._space.read(X))
        values = self._quantities.at(inputs)
        columns = self._quantities.written(inputs)
        taken = set(values)
        for name, column in self._results(inputs, values, level):
            columns[name if column is values.get(name) else claim(name, taken)] = column
        return pd.DataFrame(columns)

    def _evaluate(self, X: Data, out: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        X = self._space.read(X)
        step = max(VALUES_PER_DRAW // (self._n_draws * len(self._space.extents)), 1)
        blocks = (self._outputs(X[start : start + step]) for start in range(0, len(X), step))
        out["F"], out["G"] = np.split(np.vstack(list(blocks)), [self.n_obj], axis=1)

    def _outputs(self, X: Floats) -> Floats:
        """The objectives and then the constraints, (designs, both)."""
        inputs = self._space.inputs_at(X)
        drawn = self._drawn(inputs)
        return np.column_stack(
            [
                *(self._cost(sign * drawn[name]) for name, sign in self._goals),
                *(drawn[name].var(axis=0) for name in self._with_variance),
                *(self._cost(sign * (drawn[name] - end)) for name, sign, end in self._limits),
                *(self._distance(model, inputs) - most for model, most in self._near),
            ]
        )

    def _drawn(self, inputs: Values) -> Values:
        """Every quantity, (draws, designs). All designs get the same draws.

        An input is judged as it was designed, though models and functions see it with its noise.
        """
        places = [self._quantities.inputs.index(name) for name in inputs]
        errors = [self._noise.errors[j] for j in places]
        tables = perturb(np.array(list(inputs.values())), errors, self._scores[places])
        drawn = self._quantities.at(dict(zip(inputs, tables.reshape(len(tables), -1), strict=True)))
        results = {name: values.reshape(self._n_draws, -1) for name, values in drawn.items()}
        return results | {name: values[None] for name, values in inputs.items()}

    def _cost(self, draws: Floats) -> Floats:
        """One number a design, from draws of something that is better when it is lower."""
        return np.quantile(draws, self._quantile, axis=0) if self._quantile else draws.mean(axis=0)

    def _results(self, inputs: Values, values: Values, level: float) -> Iterator[tuple[str, Any]]:
        """The table's columns after the inputs."""
        quantities, drawn = self._quantities, self._drawn(inputs)
        read = {m: quantities.matrix(m, inputs, m.read_inputs) for m in quantities.networks}
        signs = {name: sign for name, sign, *_ in [*self._limits, *self._goals]}
        for name in [*quantities.predictions, *quantities.functions]:
            yield name, values[name]
            prediction = quantities.predictions.get(name)
            if prediction and (model := prediction.networks[0]).calibration:
                ends = model.limits_at(read[model], level)
                yield from zip((f"{name}_lower", f"{name}_upper"), ends, strict=True)
            if not self._noise.exact:
                yield f"{name}_mean", drawn[name].mean(axis=0)
                yield f"{name}_sd", drawn[name].std(axis=0)
            if self._quantile and name in signs:
                yield f"{name}_quantile", signs[name] * self._cost(signs[name] * drawn[name])
        yield "distance", np.max([self._distance(model, inputs) for model in read], axis=0)
        yield "out_of_range", np.any([model.flags_at(read[model]) for model in read], axis=0)

    def _distance(self, model: GMDHNetwork, inputs: Values) -> Floats:
        return model.assess(self._quantities.matrix(model, inputs, model.read_inputs), DISTANCE)[1]

    def _distance_limits(self, max_distance: Any) -> list[tuple[GMDHNetwork, float]]:
        """Each model that has a region, and the greatest distance from it that is allowed."""
        if max_distance is None:
            return []
        is_usual = max_distance == "usual"
        if not (is_usual or (isinstance(max_distance, Real) and 0 < float(max_distance) < np.inf)):
            raise InputError(
                f"max_distance is a positive number, 'usual' or None: {max_distance!r}"
            )
        models = self._quantities.networks
        if blind := [model.columns.target for model in models if model.region is None]:
            warnings.warn(
                f"the model of {blind[0]!r} knows only its inputs' ranges, so a design may be "
                "unlike any measured row: fit it with GMDHRegressor, or pass max_distance=None",
                stacklevel=3,
            )
        return [
            (model, model.region.usual_distance if is_usual else max_distance)
            for model in models
            if model.region
        ]

    def _set_noise(self, noise: Any, quantile: float | None, n_draws: int) -> None:
        check_count("n_draws", n_draws, 2)
        models, inputs = self._quantities.predictions, self._quantities.inputs
        columns = Columns(inputs, next(iter(models)), levels=self._quantities.levels)
        self._noise = Noise.of(noise, columns).only(range(len(inputs)))
        if quantile is not None and not (isinstance(quantile, Real) and 0 < quantile < 1):
            raise InputError(f"quantile must lie between 0 and 1, such as 0.95, not {quantile!r}")
        if quantile is not None and self._noise.exact:
            raise InputError("quantile needs noise on an input, such as noise='5%'")
        self._quantile = quantile and max(quantile, 1 - quantile)
        self._n_draws = 1 if self._noise.exact else n_draws
        self._scores = self._noise.even_scores(self._n_draws)
        by_variance = not self._noise.exact and quantile is None
        self._with_variance = [name for name, _ in self._goals if name in models and by_variance]


def _constraint(item: Any) -> tuple[Any, Any]:
    """The quantity, and its (low, high)."""
    if isinstance(item, list | tuple) and len(item) == 3:
        return item[0], item[1:]
    if callable(item):
        return item, (None, 0.0)
    raise InputError(f"constraints must list functions, or (quantity, low, high), not {item!r}")
