"""One progress figure, and one request to stop, for the several designs of a fit."""

from .budget import Monitor


class Progress:
    def __init__(self, monitor: Monitor | None, n_parts: int) -> None:
        self.monitor, self.n_parts = monitor, n_parts
        self.shares: list[float] = []
        self.stopped = False

    def part(self, count: int = 1) -> Monitor:
        """The monitor for the next design, or for the next `count` together."""
        index = len(self.shares)
        self.shares.append(0.0)

        def report(share: float) -> bool:
            self.shares[index] = count * share
            if self.monitor and self.monitor(sum(self.shares) / self.n_parts):
                self.stopped = True
            return self.stopped

        return report

    def finish(self) -> None:
        if self.monitor and not self.stopped:
            self.monitor(1.0)
