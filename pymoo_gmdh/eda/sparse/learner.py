"""When the sparse model is refitted, and on which rows."""

import numpy as np

from ..archive import Archive
from ..coding import Coding
from ..ranking import Evaluations
from .insertion import Landscape
from .model import OutputScale, SparseModel, needs_ranks
from .surrogate import MAX_TERMS, SPARE_ROWS, Surrogate, SurrogateBuilder
from .terms import Strings, orders

LEAST_ROWS = 20
ROWS_PER_BIT = 50  # in the archive: about twice what blocks of five bits take to show
ARCHIVE_ROWS = 5000, 50_000  # least and most rows, which bound the time and memory of a refit
SAMPLE = 300  # recent strings that no model chose, which show the skew and the errors at large
PAUSE = 4, 0.02  # before the next refit, for each layer grown: evaluations, and a share of all
# For all outputs together, where most bits spell numbers. A smooth function of those has no end of
# small terms, and the dense model serves it better.
MAX_TERMS_OF_NUMBERS = 400
SHORT_STRING = 100  # bits; a longer one needs more random strings a bit, and costlier layers


class Learner:
    """Refits the model ever less often, so that its cost for each evaluation stays small."""

    def __init__(self, coding: Coding) -> None:
        self.coding = coding
        self.slowdown = np.sqrt(max(coding.n_bits / SHORT_STRING, 1))
        self.archive = Archive(capacity=int(np.clip(ROWS_PER_BIT * coding.n_bits, *ARCHIVE_ROWS)))
        self.sample: Evaluations | None = None
        self.n_sampled = 0
        self.model: SparseModel | None = None
        self.due: float = LEAST_ROWS

    @property
    def maturity(self) -> float:
        """Rises from 0 to 1 as the archive fills. A full one would drop random strings first."""
        return min(self.archive.n_added / self.archive.capacity, 1) ** self.slowdown

    def observe(self, rows: Evaluations, unbiased: np.ndarray, rng: np.random.Generator) -> None:
        """Take in results, and regrow the model from its last terms if that is due.

        The `unbiased` rows are those that were not chosen for their promise.
        """
        if len(new := rows[unbiased & ~rows.failed]):
            self.sample = (new + self.sample if self.sample else new)[:SAMPLE]
            self.n_sampled += len(new)
        self.archive.add(rows)
        if self.archive.n_added >= self.due:
            rows = self.archive.rows()
            n_layers = self._refit(rows, rng) if np.sum(~rows.failed) >= LEAST_ROWS else 1
            n_added, (least, share) = self.archive.n_added, PAUSE
            self.due = n_added + n_layers * (least + share * self.slowdown * n_added)

    def _refit(self, rows: Evaluations, rng: np.random.Generator) -> int:
        """Returns the number of layers that the surrogates grew."""
        bits, m = self.coding.to_bits(rows.points), rows.objectives.shape[1]
        sample = (self.sample or rows).objectives.T
        last = dict(enumerate(self.model.surrogates if self.model else []))
        outputs = rows.outputs()
        of_numbers = self.coding.is_ordered[self.coding.variable_of_bit].mean() > 0.5
        max_terms = MAX_TERMS_OF_NUMBERS // len(outputs) if of_numbers else MAX_TERMS
        scales, builders = [], []
        for k, (known, values) in enumerate(outputs):
            scales.append(OutputScale.of(values, by_rank=k < m and needs_ranks(values, sample[k])))
            strings, target = Strings(bits[known]), scales[k](values)
            builders.append(SurrogateBuilder(strings, target, last.get(k), max_terms))
        surrogates = [builder.run(rng) for builder in builders]
        errors = list(map(self._check_error, range(len(scales)), surrogates, scales))
        self.model = SparseModel(surrogates, scales, Landscape.of(surrogates), m, errors)
        return sum(builder.n_layers for builder in builders)

    def _check_error(self, output: int, surrogate: Surrogate, scale: OutputScale) -> float:
        """The error variance on the sample, which loses a degree of freedom to each interaction.

        The search's own strings are so alike that a wrong model can fit them exactly.
        """
        freedom = self.n_sampled - np.sum(orders(surrogate.terms) > 1) - SPARE_ROWS
        if not self.sample or freedom <= 0 or output >= len(outputs := self.sample.outputs()):
            return np.inf
        predicted = surrogate.predict(self.coding.to_bits(self.sample.points))
        return np.mean((scale(outputs[output][1]) - predicted) ** 2) * self.n_sampled / freedom
