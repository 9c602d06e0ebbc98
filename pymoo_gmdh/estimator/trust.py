"""Telling a front's models where they were measured, and how far off they tend to be."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from ..arrays import Floats, Ints
from ..formula.calibrating import calibrated, calibrated_like
from ..formula.columns import BLANK
from ..formula.dataset import Dataset
from ..formula.region import Survey
from ..formula.tables import recoded, seen_columns, with_levels
from ..network import GMDHNetwork
from .front import Front


@dataclass(frozen=True)
class Unseen:
    """Held-out rows, their group labels, and the recommended and the short model's predictions."""

    rows: Dataset
    labels: Ints
    predicted: Floats
    short: Floats

    @classmethod
    def pooled(cls, folds: Sequence[Unseen]) -> Unseen:
        arrays = zip(*((fold.labels, fold.predicted, fold.short) for fold in folds), strict=True)
        return cls(reduce(Dataset.joined, (f.rows for f in folds)), *map(np.concatenate, arrays))


def surveyed(network: GMDHNetwork, survey: Survey) -> GMDHNetwork:
    """With its region. A blank is a gap, so it is outside a category's range even as a level."""
    levels = network.columns.categories
    ranges = network.ranges.copy()
    for k, j in enumerate(network.used_inputs):
        if BLANK in levels.get(j, ()):
            ranges[0, k] = np.clip(1, *ranges[:, k])
    return replace(network, ranges=ranges, region=survey.region(network.used_inputs))


def trusted(front: Front, table: Dataset, unseen: Unseen | None) -> list[GMDHNetwork]:
    """The models with their regions in the table, and with intervals if rows were held out.

    Those are measured for two models. Each other one takes after the one of its own kind.
    """
    table = recoded(table, seen_columns(table))
    survey = Survey(table)
    models = [surveyed(_with_levels_of(table, network), survey) for network in front.networks]
    if unseen is None:
        return models
    rows = recoded(unseen.rows, table.columns)
    best, short = front.overall.chosen, front.short.chosen
    held_out = {short: unseen.short} | {best: unseen.predicted}
    measured = {k: calibrated(models[k], rows, y, unseen.labels) for k, y in held_out.items()}

    def borrowing(k: int) -> GMDHNetwork:
        like = short if models[k].is_short else best
        mine, theirs = front.finalists[k].merit, front.finalists[like].merit
        ratio = float(np.sqrt(mine / theirs)) if theirs else 1.0
        return calibrated_like(models[k], measured[like], ratio, rows)

    return [measured.get(k) or borrowing(k) for k in range(len(models))]


def _with_levels_of(table: Dataset, network: GMDHNetwork) -> GMDHNetwork:
    """A level that only gross errors or rows of no weight had is as unknown as any other."""
    old, new = network.columns, table.columns
    if old.levels == new.levels:
        return network
    return replace(
        network,
        columns=replace(old, levels=new.levels),
        printed=with_levels(network.printed, old, new),
        computed=with_levels(network.computed, old, new),
        ranges=table.ranges[:, list(network.used_inputs)],
    )
