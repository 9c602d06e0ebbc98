"""One design's progress and time, which its searches share out."""

from collections.abc import Callable
from time import monotonic

Monitor = Callable[[float], bool | None]  # is told the share done, and returns True to stop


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
