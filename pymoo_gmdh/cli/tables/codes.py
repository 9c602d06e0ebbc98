"""Numbers that stand for a missing value, such as -999, known by how they sit in their column."""

import re
from collections.abc import Iterator

import numpy as np

# What loggers and surveys write for no reading: 999, -99.9, -999.25, 8888, a type's limit.
CUSTOMARY = re.compile(
    r"-9|-?99+(\.9+|\.25)?|-?([78])\2\2+|-?3276[78]|65535|.*e\+[3-9]\d|.*e\+3\d\d"
)
FAR_GAP, VERY_FAR_GAP = 2, 10  # gaps from the other values, in multiples of their whole range
DESIGN_LEVELS = 5  # a column with no more values was set, not measured
SAMPLE_ROWS = 20_000  # show how a column's values lie
CODES_AN_END = 3  # at each end of a column


def find_codes(values: np.ndarray) -> Iterator[tuple[float, bool]]:
    """Each extreme value that is or may be a code, and whether that is sure. Never zero."""
    sample = values[:: len(values) // SAMPLE_ROWS + 1]
    low, high = (end.reduce(sample, initial=np.nan) for end in (np.fmin, np.fmax))
    sample = np.append(sample, values[(values < low) | (values > high)])  # a code may be rare
    for end in np.fmin, np.fmax:
        rest = sample
        for _ in range(CODES_AN_END):
            value = float(end.reduce(rest, initial=np.nan))
            customary = bool(CUSTOMARY.fullmatch(f"{value:.10g}"))
            if not value or not (customary or value.is_integer()):
                break
            count, rest = int(np.count_nonzero(rest == value)), rest[abs(rest - value) > 0]
            # Two codes, such as -999 and -998, must not pass for each other's neighbours.
            others = rest[abs(rest - value) > 0.15 * abs(value)] if value <= -99 else rest
            if (sure := _is_code(value, count, customary, others)) is None:
                break
            yield value, sure


def _is_code(value: float, count: int, customary: bool, others: np.ndarray) -> bool | None:
    """True if the column can't take this value, False if that is doubtful, None if it can."""
    wrong_sign = value < 0 and bool((others > value / 10).all())
    if customary and wrong_sign and (value <= -999 or (value <= -99 and count > 1 and len(others))):
        return True
    if len(others) < 3 or (count < 2 and not customary):
        return None
    levels, counts = np.unique(others, return_counts=True)
    gap, span = abs(levels - value).min(), np.ptp(levels)
    if count < 2:
        return False if gap > (FAR_GAP if wrong_sign else VERY_FAR_GAP) * max(span, 1) else None
    if len(levels) <= DESIGN_LEVELS * (3 if counts.mean() >= 3 else 1):  # or more, if replicated
        odd = abs(value) >= 99 and (wrong_sign or (customary and gap > span))
        stands_out = 2 * count < counts.max() or gap > VERY_FAR_GAP**2 * span > 0  # from any level
        return False if odd and stands_out else None
    if wrong_sign:
        is_round = customary or value % 100 == 0 or value == -1
        if gap > (np.quantile(others, 0.25) - levels[0] if is_round else FAR_GAP * span):
            return True
        return False if gap > span / 2 or (is_round and count > counts[0]) else None
    if gap > FAR_GAP * span:
        return customary
    return False if customary and gap > span / 2 else None
