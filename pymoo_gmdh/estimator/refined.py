"""The design problem in which every network is refined before it is scored."""

from typing import Any

import numpy as np
from pymoo.core.problem import Problem
lazy import joblib

from ..arrays import Data, Floats, Ints
from ..network.layout import Layout
from ..network.refinement import JointFit
from ..network.structure import Tree, from_genome
from ..robust import ResampledGMDHProblem
from .scoring import Candidate, Scorer

LAYERS = 5  # one more than the first search has, so that its networks can grow
N_STEPS = 13  # enough to rank structures; the few that are kept get more


def refine(layout: Layout, scorer: Scorer) -> Candidate:
    rows = scorer.rows
    fit = JointFit.of(layout, rows, N_STEPS)
    needs_bounds = scorer.noisy is not None
    return scorer.score(fit, fit.bounded_on(rows).model(rows.columns) if needs_bounds else None)


class RefinedProblem(Problem):
    """Minimise a refined network's merit, on the rows and draws of the problem `plain`.

    `origins` sets the columns' log scales. Each evaluation also returns its `scores`.
    """

    def __init__(self, plain: ResampledGMDHProblem, scorer: Scorer, origins: Floats) -> None:
        super().__init__(n_var=2**LAYERS, n_obj=1, xl=0, xu=plain.xu[0], vtype=int)
        self.plain, self.scorer, self.origins = plain, scorer, origins
        self.max_neurons = plain.max_neurons  # GMDHNSGA2 breeds nothing larger
        self._known: dict[Tree, Candidate] = {}

    @property
    def fingerprint(self) -> str:
        return joblib.hash((self.plain.fingerprint, self.origins))

    def candidates(self, genomes: Ints) -> list[Candidate]:
        return self.plain.threads.map(RefinedProblem._candidate, self, map(from_genome, genomes))

    def _candidate(self, tree: Tree) -> Candidate:
        if tree not in self._known:
            self._known[tree] = refine(
                Layout.of(tree, "quadratic", True, self.origins), self.scorer
            )
        return self._known[tree]

    def _evaluate(self, X: Data, out: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        candidates = self.candidates(X)
        out["scores"] = np.array([candidate.scores for candidate in candidates])
        out["F"] = np.array([candidate.merit for candidate in candidates])
