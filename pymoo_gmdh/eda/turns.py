"""The rule that shares the evaluations among the sources of strings."""

from collections import Counter
from collections.abc import Iterable

# The strings that each source gets in a round. Random ones seldom advance, but the sparse model
# needs hundreds of them to see through a deceptive problem.
ROUND = {"sparse": 10, "probing": 8, "dense": 4, "random": 78}
REWARD = 40  # strings for an advance, so a source that advances once in forty carries on
MOST_CREDIT = 200  # the dense model starts with this, since it alone learns from few strings
LONGEST_ROUND = 1000  # a source that advances by tiny amounts for ever must not shut out the rest


class Turns:
    """Each source has a credit of strings, and earns more whenever one of them beats the best.

    The source with the least credit spends it first. When all is spent, a new round begins.
    """

    def __init__(self) -> None:
        self.credit = Counter(dense=MOST_CREDIT)
        self.spent = 0  # in this round

    def share(self, count: int, maturity: float) -> Counter[str]:
        """How many of the next `count` strings each source proposes."""
        shares: Counter[str] = Counter()
        for _ in range(count):
            if not self.credit or self.spent == LONGEST_ROUND:
                self.credit |= _new_round(maturity)
                self.spent = 0
            source = min(self.credit, key=self.credit.__getitem__)
            self.credit -= Counter([source])
            self.spent += 1
            shares[source] += 1
        return shares

    def reward(self, sources: Iterable[str]) -> None:
        """Record that strings from these sources have beaten the best. Each source earns once."""
        for source in sorted(set(sources) & set(ROUND) - {"random"}):
            self.credit[source] = min(self.credit[source] + REWARD, MOST_CREDIT)

    def invite(self, source: str) -> None:
        """Let a source that has no credit propose the next string."""
        self.credit |= Counter([source])


def _new_round(maturity: float) -> Counter[str]:
    """As the sparse model matures, from 0 to 1, its strings take the place of random ones."""
    both = ROUND["sparse"] + ROUND["random"]
    sparse = max(ROUND["sparse"], int(both * maturity))
    return Counter(ROUND | {"sparse": sparse, "random": both - sparse})
