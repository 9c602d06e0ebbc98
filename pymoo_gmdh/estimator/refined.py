"""The design problem in which every network is refined before it is scored."""

from typing import Any

import joblib
import numpy as np
from pymoo.core.problem import Problem

from ..arrays import Data, Floats, Ints
from ..network.structure import Tree, from_genome
from ..robust import ResampledGMDHProblem
from .scoring import MERIT, Candidate, Scorer

LAYERS = 5  # one more than the first search has, so that its networks can grow


class RefinedProblem(Problem):
    """Minimise a refined network's merit, on the rows and draws of the problem `plain`.

    `origins` sets the columns' log scales. Each evaluation also returns its `summary`.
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
            self._known[tree] = self.scorer.refine(tree, "quadratic", self.origins)
        return self._known[tree]

    def _evaluate(self, X: Data, out: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        out["summary"] = np.array([candidate.summary for candidate in self.candidates(X)])
        out["F"] = out["summary"][:, MERIT]
