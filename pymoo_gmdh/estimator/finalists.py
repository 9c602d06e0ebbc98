"""The best formulas and networks: refitted on all rows, made ready to print, and scored again."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from ..formula.columns import UNSEEN
from ..formula.dataset import Dataset
from ..formula.expression import Parameter
from ..formula.fitting import steps_for
from ..formula.gaps import Fill
from ..formula.model import Model
from ..network import GMDHNetwork, shortening
from ..network.layout import Layout
from ..network.model import network_of
from ..network.refinement import JointFit
from ..short import finishing
from ..short.forms import Factor, Levels, Sum, Term
from ..short.sites import SMALL
from ..short.units import Units
from .scoring import Candidate, Fitted, Scorer

FINAL_STEPS, PRUNED_STEPS = 15, 8
CONSTANT = (Term(Parameter(0)),)


@dataclass(frozen=True)
class Finalist:
    network: GMDHNetwork
    scored: Candidate

    @property
    def merit(self) -> float:
        return self.scored.merit

    def with_fills(self, fills: Mapping[int, Fill]) -> Finalist:
        own = {j: fills[j] for j in self.network.used_inputs if j in fills}
        return replace(self, network=replace(self.network, fills=own))


@dataclass(frozen=True)
class Finisher:
    """`rows` are all that models are fitted to, weighted for the loss."""

    rows: Dataset
    scorer: Scorer
    units: Units

    def mean(self, table: Dataset) -> Finalist:
        """The constant that every other model must beat."""
        return cast(Finalist, replace(self, rows=table).formula(CONSTANT))

    def formula(self, terms: Sum) -> Finalist | None:
        fit = finishing.ShortFit.of(terms, self.rows, self.units)
        return self._finalist(fit, fit.model(self.rows), None)

    def network(self, candidate: Candidate) -> Finalist | None:
        fit, rows = cast(JointFit, candidate.fit), self.rows
        fit = fit.refitted(rows, steps_for(rows, FINAL_STEPS))
        if fit.layout.is_plane:
            return self._finalist(fit, finishing.printed(_plane(fit), rows), None)
        fit = shortening.pruned(fit).refitted(rows, steps_for(rows, PRUNED_STEPS))
        return self._finalist(fit, shortening.printed(fit, rows), fit.layout)

    def _finalist(self, fit: Fitted, model: Model | None, layout: Layout | None) -> Finalist | None:
        if model is None:
            return None
        return Finalist(network_of(model, layout), self.scorer.score(fit, model))


def _plane(fit: JointFit) -> Sum:
    """A linear network without logarithms, as one sum."""
    raw = fit.polynomial()
    scale, inputs, unit = raw.scale, fit.layout.inputs, raw.target_scale.spread.item()
    points = scale.centre[:, None] + np.eye(len(inputs), len(inputs) + 1) * scale.spread[:, None]
    points[np.isin(inputs, list(raw.tables))] = UNSEEN
    *stepped, middle = fit.fit.formula(points, fit.fit.values)
    slopes = (np.array(stepped) - middle) / scale.spread
    constant = Parameter(middle - slopes @ scale.centre or SMALL)
    tables = [Levels(j, tuple(map(Parameter, values))) for j, values in raw.tables.items()]
    terms = [
        Term(Parameter(c), (Factor(j),))
        for j, c in zip(inputs, slopes, strict=True)
        if j not in raw.tables
    ]
    return (Term(constant, tuple(Factor(table.times(unit / constant)) for table in tables)), *terms)
