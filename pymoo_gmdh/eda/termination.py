"""When to stop, if the user does not say."""

from typing import Any

from pymoo.core.termination import Termination


class Stagnation(Termination):
    """Stop once `patience` evaluations have brought nothing better."""

    def __init__(self, patience: int) -> None:
        super().__init__()
        self.patience = patience

    def _update(self, algorithm: Any) -> float:
        return (algorithm.n_told - algorithm.last_advance) / self.patience
