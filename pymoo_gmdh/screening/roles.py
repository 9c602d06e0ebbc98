"""What a column is for: a number, a category, a label that groups the rows, or an identifier."""

import re
from typing import Any, Literal

import numpy as np

from .groups import can_be_held_out

Role = Literal["number", "category", "label", "identifier"]

MANY_LEVELS = 8  # from which text is a label, if a level also has fewer rows than there are levels
MOST_LEVELS = 100  # of a category
LEVELS_A_ROW = 0.8  # levels for each row: a column with more is an identifier

_PLACES = r"site|bore[\W_]?hole|bh|well|station|location|specimen|subject|patient|participant"
_NUMBERED = r"(.*[\W_])?(id|no|nr)\W*|(?-i:.*[a-z]I[Dd])"
LABEL_NAME = re.compile(rf"({_PLACES})([\W_]*(id|no|nr|number|name|code))?\W*", re.IGNORECASE)
TEXT_LABEL_NAME = re.compile(rf"sample|batch|lot|core|hole|mix|run|{_NUMBERED}", re.IGNORECASE)
CODE_NAME = re.compile(r"(?i:.+[\W_]id)|.*[a-z]I[Dd]")


def role_of(name: str, values: Any, is_text: bool, may_group: bool = True) -> Role:
    """By its name and its levels. `values` holds floats, or text with "" for a blank.

    A label says which site or specimen each row is from. Unless it `may_group` the rows, it is
    taken as a number or a category.
    """
    if not is_text and not (
        may_group and (LABEL_NAME.fullmatch(name) or CODE_NAME.fullmatch(name))
    ):
        return "number"
    levels, counts = np.unique(values, return_counts=True)
    is_groupable = may_group and can_be_held_out(counts)
    if not is_text:
        is_whole = np.array_equal(levels, levels.round(), equal_nan=True)
        is_code = is_whole and len(counts) <= LEVELS_A_ROW * len(values)
        return "label" if is_groupable and is_code else "number"
    if len(written := counts[levels != ""]) > max(LEVELS_A_ROW * written.sum(), 2):
        return "identifier"
    is_many = len(counts) >= max(MANY_LEVELS, min(counts.mean(), MOST_LEVELS + 1))
    if is_groupable and (is_many or LABEL_NAME.fullmatch(name) or TEXT_LABEL_NAME.fullmatch(name)):
        return "label"
    return "category" if len(counts) <= MOST_LEVELS else "identifier"


def coarsest(labels: dict[Any, Any]) -> Any:
    """Of several label columns and their values, the one that gives the groups."""
    return min(labels, key=lambda column: len(np.unique(labels[column])))
