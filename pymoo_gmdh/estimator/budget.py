"""One design's progress and time, which its searches share out, and when one should end."""

from collections.abc import Callable, Sequence
from math import ceil
from time import monotonic

Monitor = Callable[[float], bool | None]  # is told the share done, and returns True to stop

NOTABLE = 4.0  # ÷ rows: the gain in log error that one more parameter brings by chance 1 time in 20
LITTLE = 0.02  # in log error: 1% of the RMSE, which seldom changes the recommended model


def has_stalled(history: Sequence[float], patience: float, n_rows: int) -> bool:
    """Whether the last steps of a search gained little, or no more than chance would.

    `history` has the logarithm of the mean's error, then of the least error after each step. The
    search waits `patience` steps for each factor e that it has gained: precise rows can tell many
    models apart, while a long search on noisy ones would mostly fit their noise.
    """
    n_steps = ceil(patience * max(history[0] - history[-1], 1))
    least = max(NOTABLE / n_rows, LITTLE)
    return len(history) > n_steps and history[-1 - n_steps] - history[-1] < least


class Budget:
    """`done` is the share of the work that finished searches stand for."""

    def __init__(self, max_time: float | None, monitor: Monitor | None) -> None:
        self.max_time, self.monitor = max_time, monitor
        self.began, self.done = monotonic(), 0.0

    def is_spent(self, share: float, progress: float) -> bool:
        """Whether the running search, which has this share and has come so far, must stop."""
        if self.monitor and self.monitor(self.done + share * progress):
            return True
        limit = self.max_time
        return limit is not None and monotonic() - self.began > (self.done + share) * limit
