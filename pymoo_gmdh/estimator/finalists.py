"""The best formulas and networks: refitted on all rows, made ready to print, and scored again."""

from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from ..formula.dataset import Dataset
from ..formula.expression import Parameter
from ..formula.fitting import steps_for
from ..formula.model import Model
from ..network import GMDHNetwork, shortening
from ..network.layout import Layout
from ..network.model import network_of
from ..network.refinement import JointFit
from ..short import finishing
from ..short.forms import Factor, Sum, Term
from ..short.units import Units
from .scoring import Candidate, Fitted, Scorer

FINAL_STEPS, PRUNED_STEPS = 15, 8


@dataclass(frozen=True)
class Finalist:
    network: GMDHNetwork
    scored: Candidate

    @property
    def merit(self) -> float:
        return self.scored.merit


@dataclass(frozen=True)
class Finisher:
    """`rows` are all that models are fitted to, weighted. Curved networks also get `points`."""

    rows: Dataset
    scorer: Scorer
    units: Units
    points: Dataset | None = None

    def mean(self, table: Dataset) -> Finalist:
        """The constant that every other model must beat."""
        return cast(Finalist, replace(self, rows=table).formula((Term(Parameter(0)),)))

    def formula(self, terms: Sum) -> Finalist | None:
        fit = finishing.ShortFit.of(terms, self.rows, self.units)
        return self._finalist(fit, fit.model(self.rows), None)

    def network(self, candidate: Candidate) -> Finalist | None:
        fit, rows = cast(JointFit, candidate.fit), self.rows
        guided = rows if fit.layout.is_linear or not self.points else rows.joined(self.points)
        fit = fit.refitted(guided, steps_for(rows, FINAL_STEPS))
        if fit.layout.is_plane:
            return self._finalist(fit, finishing.printed(_plane(fit), rows), None)
        fit = shortening.pruned(fit).refitted(guided, steps_for(rows, PRUNED_STEPS))
        return self._finalist(fit, shortening.printed(fit, rows), fit.layout)

    def _finalist(self, fit: Fitted, model: Model | None, layout: Layout | None) -> Finalist | None:
        if model is None:
            return None
        return Finalist(network_of(model, layout), self.scorer.score(fit, model))


def _plane(fit: JointFit) -> Sum:
    """A linear network without logarithms, as one sum."""
    scale, inputs = fit.start.scale, fit.layout.inputs
    points = scale.centre[:, None] + np.eye(len(inputs), len(inputs) + 1) * scale.spread[:, None]
    *stepped, middle = fit.fit.formula(points, fit.fit.values)
    slopes = (np.array(stepped) - middle) / scale.spread
    terms = [Term(Parameter(c), (Factor(j),)) for j, c in zip(inputs, slopes, strict=True)]
    return (Term(Parameter(middle - slopes @ scale.centre)), *terms)
