"""From a classifier's formulas, which give log-odds, to the probabilities of its classes."""

from collections.abc import Callable, Sequence
from functools import reduce

from ..expression import Expression, apply, negative
from ..model import Model

MOST_LOG_ODDS = 700.0  # `exp` overflows a little beyond this


def class_names(models: Sequence[Model]) -> list[str]:
    """Each formula's class, and then what remains. There are none for numeric targets."""
    if not (last := models[-1].columns.classes):
        return []
    return [*(model.columns.classes[0] for model in models), " or ".join(last[1:])]


def probabilities(log_odds: Sequence[str], guarded: bool = True) -> list[Expression]:
    """Of those classes, from these variables. Each formula shares out what the earlier left."""

    def divided(share: Expression, x: Expression) -> Expression:
        x = apply("min", x, MOST_LOG_ODDS) if guarded else x
        return apply("/", share, apply("+", 1.0, apply("exp", x)))

    whole: Expression = 1.0
    chains: list[list[Expression]] = [[*log_odds[:k], negative(x)] for k, x in enumerate(log_odds)]
    chains.append([*log_odds])
    return [reduce(divided, chain, whole) for chain in chains]


def meaning(model: Model, quoted: Callable[[str], str] = repr) -> str:
    """Such as: the log-odds that 'liquefied' is 'yes' rather than 'no'."""
    first, *others = map(quoted, model.columns.classes)
    outcome = quoted(model.columns.target)
    return f"the log-odds that {outcome} is {first} rather than {' or '.join(others)}"
