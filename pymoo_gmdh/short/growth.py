"""Growing formulas as GMDH grows networks: layer by layer, from the best few."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

import numpy as np
from scipy.special import logit

from ..arrays import Floats
from ..formula.expression import Parameter
from ..formula.fitting import Fit, Pinning
from .forms import (
    Factor,
    Group,
    Levels,
    Sum,
    Term,
    count_entries,
    count_symbols,
    shape,
    with_numbers,
)
from .moves import PRICE, growths
from .pieces import MOST_PAIRED, logarithm
from .simplifying import Pin, has_odd_exponent, loosened, regroupings, simple_values
from .sites import SMALL
from .table import GrowthTable
from .tidying import tidy

N_PARENTS = 6  # in each layer, all of different sizes
N_GROWN, N_PRUNED = 4, 2  # children of each
FIRST_STEPS, MORE_STEPS = 5, 15  # of a child's fit; it gets more only if it is near the front
NEAR = 0.12  # in the logarithm of the squared error
PULL = 0.2  # a parent ranks by its gap to the front, and this share of its gap to the best
SLACK = 4  # symbols past the limit, from which pruning may come back
EXACT_LAYERS = 2  # that an exact formula gets, to become shorter
NOISE_FREE = 12.0  # a gain in log error, to an R² of 0.999994: such rows may follow an exact law
RESTART_EVERY = 7  # layers, while no exact formula is found for such rows
RESTART_SYMBOLS = 8  # a restart grows from the unused formulas of up to this size


@dataclass(slots=True)
class Grown:
    terms: Sum
    symbols: int
    score: float  # the logarithm of the leave-one-out error, plus a price for each parameter
    is_spent: bool = False  # whether it was a parent, or was left behind by a restart


class Growth:
    """The formulas `found` so far, by their shapes.

    `least[s]` is the score to beat with at most s symbols. Those are the symbols on the line,
    unless `whole_tables` count. `history` has the simplest formula's criterion, then the best
    one's after each layer.
    """

    def __init__(self, table: GrowthTable, max_symbols: int, whole_tables: bool) -> None:
        self.table, self.max_symbols, self.whole_tables = table, max_symbols, whole_tables
        self.tried: set[str] = set()
        self.found: dict[str, Grown] = {}
        self.n_exact_layers = 0
        self.least = np.full(max_symbols + SLACK + 1, np.inf)
        self.adopt(_starts(table))
        self.history = [self._criterion(self.front()[0])]

    def adopt(self, sums: Iterable[Sum]) -> None:
        for terms in sums:
            self._try_and_prune(terms)

    def add_layer(self) -> None:
        is_near_miss = self.history[0] - self.history[-1] > NOISE_FREE and not self.n_exact_layers
        if is_near_miss and self.n_layers % RESTART_EVERY == 0:
            self._restart()
        for parent in self._parents():
            parent.is_spent = True
            self._breed(parent)
        self.n_exact_layers += self.least[self.max_symbols] < self.table.priced(self.table.exact)
        self.history.append(self._criterion(self.best()))

    def front(self) -> list[Grown]:
        """The formulas that beat all shorter ones, shortest first."""
        front: list[Grown] = []
        for grown in sorted(self.found.values(), key=lambda g: (g.symbols, g.score)):
            if not front or grown.score < front[-1].score:
                front.append(grown)
        return front

    def best(self) -> Grown:
        return min(self.front(), key=self._criterion)

    @property
    def n_layers(self) -> int:
        return len(self.history) - 1

    @property
    def is_done(self) -> bool:
        """Whether it has an exact formula, and has had time to shorten it."""
        return self.n_exact_layers > EXACT_LAYERS

    def _criterion(self, grown: Grown) -> float:
        """The Bayesian information criterion, with symbols for parameters."""
        return grown.score + grown.symbols * np.log(self.table.n_rows) / self.table.n_rows

    def _restart(self) -> None:
        """Leave the best line of descent, which fills every size with its own near-twins."""
        self.least[:] = np.inf
        for grown in self.found.values():
            grown.is_spent |= grown.symbols > RESTART_SYMBOLS
            if not grown.is_spent:
                self._lower_least(grown)

    def _lower_least(self, grown: Grown) -> None:
        np.minimum(self.least[grown.symbols :], grown.score, out=self.least[grown.symbols :])

    def _parents(self) -> list[Grown]:
        price = 2 / self.table.n_rows  # what a useless parameter gains by chance
        front = np.minimum.accumulate(self.least + price * np.arange(len(self.least))).tolist()

        def rank(grown: Grown) -> float:
            own = grown.score + price * grown.symbols
            gap = own - front[min(grown.symbols, self.max_symbols)]
            return gap + PULL * (own + PRICE * grown.symbols)

        by_size: dict[int, Grown] = {}
        for grown in sorted((g for g in self.found.values() if not g.is_spent), key=rank):
            by_size.setdefault(grown.symbols, grown)
        return list(by_size.values())[:N_PARENTS]

    def _breed(self, parent: Grown) -> None:
        terms, table, room = parent.terms, self.table, len(self.least) - 1 - parent.symbols
        if not np.isfinite((fit := table.fit(terms, 0)).products).all():
            return
        pinning = Pinning.of(fit)
        for _, pin in self._pins(terms, fit, pinning)[:N_PRUNED]:
            self._try(_pinned(terms, fit, pinning.pin_all(pin.places, pin.value)))
        for other in map(_tidied, regroupings(terms)):
            if count_symbols(other) < count_symbols(terms):
                self._try(other)
        self._try_and_prune(loosened(terms, table.signed))
        for _ in islice(filter(self._try, growths(terms, table, room)), N_GROWN):
            pass
        if len(terms) > 1 and room > 0:
            self._try(_raised(terms, _sign_of(table)))

    def _pins(self, terms: Sum, fit: Fit, pinning: Pinning) -> list[tuple[float, Pin]]:
        """Each pin with its change of the priced error, the best first."""
        squares, priced = fit.squares + pinning.cost, self.table.priced
        now, pins = priced(squares), []
        for pin in simple_values(terms, fit.formula.tape, pinning.values.tolist()):
            if pin.places[0] not in pinning.pinned:
                after = squares + pinning.cost_of_all(pin.places, pin.value)
                pins.append((priced(after, -PRICE * (pin.saved + 0.5)) - now, pin))
        return sorted(pins)

    def _try(self, terms: Sum) -> bool:
        """Fit a sum and keep it if it is good. Returns whether it was new."""
        if not self._is_new(terms):
            return False
        fit = self.table.fit(terms, FIRST_STEPS)
        if self._is_near(terms, fit):
            self._keep(terms, fit if fit.converged else self.table.improve(fit, MORE_STEPS))
        return True

    def _try_and_prune(self, terms: Sum) -> None:
        """Fit a sum, then try it with all the parameters pinned that don't pay their price."""
        if not self._is_new(terms):
            return
        if not np.isfinite((fit := self.table.fit(terms, MORE_STEPS)).products).all():
            return
        if count_symbols(terms) < len(self.least) and self._is_near(terms, fit):
            self._keep(terms, fit)
        pinning = Pinning.of(fit)
        while (pins := self._pins(terms, fit, pinning)) and pins[0][0] < 0:
            pinning = pinning.pin_all(pins[0][1].places, pins[0][1].value)
        self._try(_pinned(terms, fit, pinning))

    def _is_new(self, terms: Sum) -> bool:
        count = len(self.tried)
        self.tried.add(shape(terms))
        return bool(terms) and len(self.tried) > count

    def _is_near(self, terms: Sum, fit: Fit) -> bool:
        size = min(count_symbols(terms), len(self.least) - 1)
        return self.table.priced(fit.squares) < self.least[size] + NEAR

    def _keep(self, terms: Sum, fit: Fit) -> None:
        table = self.table
        if not np.isfinite(low := table.least_value(fit)) or not table.seems_to_have_trends(fit):
            return
        fitted = fit.formula.tape.by_identity(map(Parameter, fit.values))
        terms = _tidied(with_numbers(terms, fitted))
        symbols = count_symbols(terms) + (table.never_negative and low < 0)
        symbols += count_entries(terms) if self.whole_tables else 0
        if not terms or has_odd_exponent(terms) or symbols >= len(self.least):
            return
        score = table.score(terms, fit)
        self.tried.add(key := shape(terms))
        if score < (self.found[key].score - 1e-3 if key in self.found else np.inf):
            self.found[key] = Grown(terms, symbols, score)
            self._lower_least(self.found[key])


def _starts(table: GrowthTable) -> Iterator[Sum]:
    """A constant and a plane, then the exponential and the power law that fit log y.

    Log-odds get a plane in logarithms for those two. A constant varies with the main categories.
    """
    first, y, sign = table.order[:MOST_PAIRED], table.y, _sign_of(table)
    mean = Parameter((logit(y.mean()) if table.logistic else y.mean()) or SMALL)
    yield (Term(mean),)

    def by_level(*factors: Factor) -> tuple[Factor, ...]:
        levels = [Levels.fresh(j, each.shape[1]) for j, each in table.indicators.items()]
        return (*map(Factor, levels[:MOST_PAIRED]), *factors)

    slopes = (Term(Parameter(0), (Factor(j),)) for j in first)
    yield (Term(mean, by_level()), *slopes)
    if table.logistic:
        logs = (logarithm(Factor(j)) if table.positive[j] else (Factor(j),) for j in first)
        yield (Term(mean, by_level()), *(Term(Parameter(0), piece) for piece in logs))
    if table.logistic or not (kept := sign * y > 0).any():
        return

    def fit_logarithm(columns: Floats) -> tuple[Parameter, list[Parameter]]:
        rows = np.vstack([np.ones(len(y)), columns]).T[kept]
        offset, *slopes = np.linalg.lstsq(rows, np.log(sign * y[kept]), rcond=1e-6)[0]
        return Parameter(sign * np.exp(offset)), list(map(Parameter, slopes))

    scale, rates = fit_logarithm(table.inputs[first])
    plane = tuple(Term(rate, (Factor(j),)) for j, rate in zip(first, rates, strict=True))
    yield (Term(scale, by_level(Factor(Group("exp", plane)))),)
    if used := [j for j in first if table.positive[j]]:
        scale, exponents = fit_logarithm(np.log(table.inputs[used]))
        yield (Term(scale, by_level(*map(Factor, used, exponents))),)


def _sign_of(table: GrowthTable) -> float:
    return 1.0 if np.median(table.y) >= 0 else -1.0


def _raised(terms: Sum, sign: float) -> Sum:
    """The whole sum to a power that starts at 1."""
    inner = tuple([Term(Parameter(sign * c), factors) for c, factors in terms])
    return (Term(sign, (Factor(Group("", inner), Parameter(1)),)),)


def _pinned(terms: Sum, fit: Fit, pinning: Pinning) -> Sum:
    return _tidied(with_numbers(terms, fit.formula.tape.by_identity(pinning.numbers())))


def _tidied(terms: Sum) -> Sum:
    """Nothing, if the numbers have no normal form."""
    with suppress(ArithmeticError, ValueError):
        return tidy(terms)
    return ()
