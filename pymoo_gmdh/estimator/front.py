"""A front of models, its design points, and the ones to recommend."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from pymoo.util.nds.non_dominated_sorting import find_non_dominated
lazy import pandas as pd

from ..formula.loss import Loss, RelativeLoss, loss_of
from ..network import GMDHNetwork
from ..robust.selection import compromise, error_points
from .choice import Choice, Judge
from .finalists import Finalist
from .scoring import Scorer, Scores

OVERSTATED = 2.0  # times the residuals: an effect of the noise that the table plainly lacks
LUCK = 6.0  # ÷ rows: the share of the mean's error that the best of many guesses removes by chance
ROUNDING = 1e-12  # a squared error below this share of the target's variance counts as none


def design_points(scores: Sequence[Scores]) -> dict[str, int]:
    """The places of the paper's points A to D."""
    errors, objectives = [(s.te, s.pe) for s in scores], [s.objectives for s in scores]
    return {**error_points(np.array(errors)), "D": compromise(np.array(objectives))}


@dataclass(frozen=True)
class Front:
    """Non-dominated models, shortest first, with a choice among all and among the one-line ones."""

    finalists: list[Finalist]
    loss: Loss
    overall: Choice
    short: Choice

    @classmethod
    def of(cls, finalists: Sequence[Finalist], scorer: Scorer) -> Front:
        """The first of the `finalists` is the mean. A model that doesn't beat it is left out."""
        mean, rounding = finalists[0], ROUNDING * scorer.weighted.variance
        to_beat = mean.merit * np.exp(-LUCK / len(scorer.table))
        distinct = {"": mean}  # a plane may come from both searches: the better twin stays
        for finalist in sorted(finalists, key=lambda finalist: finalist.merit):
            if finalist.merit < to_beat:
                distinct.setdefault(finalist.network.formula(), finalist)
        kept = _non_dominated([*distinct.values()], rounding)
        judge = Judge([finalist.scored for finalist in kept], rounding, scorer.loss.power)
        is_short = np.array([finalist.network.is_short for finalist in kept])
        # Noisy inputs give every model much the same error, which would hide a real difference.
        choose = judge.lowest if scorer.noisy_inputs and scorer.noisy is not None else judge.choose
        overall = short = choose(np.arange(len(kept)))
        if not is_short[overall.chosen]:
            short = judge.choose(np.flatnonzero(is_short))
        return cls(kept, scorer.loss, overall, short)

    @property
    def networks(self) -> list[GMDHNetwork]:
        return [finalist.network for finalist in self.finalists]

    @property
    def recommended(self) -> Finalist:
        return self.finalists[self.overall.chosen]

    @property
    def best_short(self) -> Finalist:
        return self.finalists[self.short.chosen]

    def table(self) -> pd.DataFrame:
        rows, networks = range(len(self.finalists)), self.networks
        scores = pd.DataFrame([finalist.scored.scores for finalist in self.finalists])
        errors = {self.loss.column: scores.pop("error") ** (1 / self.loss.power)}
        merits, scores = scores["merit"], scores.loc[:, :"pe"]
        if isinstance(self.loss, RelativeLoss):
            errors["relative_error"] = np.sqrt(merits) / self.loss.typical
        points = design_points([finalist.scored.scores for finalist in self.finalists])
        return pd.DataFrame(
            {
                **errors,
                "symbols": [network.n_symbols for network in networks],
                "structure": [network.structure for network in networks],
                "neuron": [n.layout.kinds[-1] if n.layout else "none" for n in networks],
                "neurons": [network.n_neurons for network in networks],
                "coefficients": [network.n_coefficients for network in networks],
                **scores,
                "point": ["".join(p for p, at in points.items() if at == row) for row in rows],
                "short": [row == self.short.chosen for row in rows],
                "recommended": [row == self.overall.chosen for row in rows],
            }
        )

    def reason(self) -> str:
        """Why the recommended model is recommended."""
        return self.overall.reason(self.loss.title)

    def overstated_noise(self, noisy_inputs: bool) -> str | None:
        """Noise in a table's own values leaves residuals at least as large as its effect."""
        scores = self.recommended.scored.scores
        if noisy_inputs or not scores.mean_pe - scores.pe > OVERSTATED**2 * scores.pe:
            return None
        effect, error = np.sqrt([scores.mean_pe - scores.pe, scores.pe])
        return (
            f"The table is less noisy than stated: that noise alone would give an RMSE of "
            f"{effect:.3g}, but the rows are fitted to about {error:.3g}."
        )

    def tradeoff(self) -> pd.DataFrame:
        """The errors of the model that would be chosen without the noise, and of the chosen one."""
        both = self.finalists[self.overall.noise_ignored].scored, self.recommended.scored
        errors = np.array([(c.scores.pe * c.optimism, c.scores.noisy_error) for c in both])
        title = loss_of(self.recommended.network.columns).title
        return pd.DataFrame(
            errors ** (1 / self.loss.power),
            index=["noise ignored", "noise stated"],
            columns=[f"{title} as measured", f"{title} with noisy inputs"],
        )


def _non_dominated(finalists: Sequence[Finalist], rounding: float) -> list[Finalist]:
    """Shortest first. Of those that differ only by rounding, the first is kept."""

    def costs(finalist: Finalist) -> list[float]:
        s = finalist.scored.scores
        errors = np.maximum([s.merit, s.mean_te, s.mean_pe, s.te, s.pe], rounding)
        return [finalist.network.n_symbols, *errors, *np.maximum([s.var_te, s.var_pe], rounding**2)]

    distinct, rows = np.unique([costs(finalist) for finalist in finalists], True, axis=0)
    return [finalists[row] for row in rows[np.sort(find_non_dominated(distinct))]]
