"""From a classifier's formulas, which give log-odds, to the probabilities of its classes."""

from collections.abc import Callable, Sequence
from functools import reduce

from ..expression import Expression, apply, negative
from ..model import Model
from .names import as_typed, label, outputs

MOST_LOG_ODDS = 700.0  # `exp` overflows a little beyond this


def probability_formulas(models: Sequence[Model], guarded: bool = True) -> dict[str, Expression]:
    """Of each class, from the models' `outputs`, sorted as a classifier's `classes_` are.

    Each formula shares out what the earlier ones left. Numeric targets have no classes.
    """

    def divided(share: Expression, x: Expression) -> Expression:
        x = apply("min", x, MOST_LOG_ODDS) if guarded else x
        return apply("/", share, apply("+", 1.0, apply("exp", x)))

    if not (last := models[-1].columns.classes):
        return {}
    log_odds: list[Expression] = [*outputs(models)]
    chains = {
        m.columns.classes[0]: [*log_odds[:k], negative(log_odds[k])] for k, m in enumerate(models)
    }
    chains[" or ".join(last[1:])] = log_odds
    whole: Expression = 1.0
    ordered = sorted(zip(as_typed(chains), chains, strict=True))
    return {name: reduce(divided, chains[name], whole) for _, name in ordered}


def meaning(model: Model, quoted: Callable[[str], str] = repr) -> str:
    """Such as: the log-odds that 'liquefied' is 'yes' rather than 'no'."""
    first, *others = map(quoted, model.columns.classes)
    outcome = quoted(model.columns.target)
    return f"the log-odds that {outcome} is {first} rather than {' or '.join(others)}"


def result_of(model: Model) -> str:
    """What it predicts, on one line that can stand in a comment."""
    return meaning(model) if model.columns.classes else label(model, model.columns.target)
