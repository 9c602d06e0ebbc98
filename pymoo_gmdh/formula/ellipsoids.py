"""Ellipsoids that hold a cloud of points, and most new points like them.

An ellipsoid is a matrix E (axes, 1 + axes). The point u is inside if |E (1, u)| is at most 1.
Points are arrays (rows, axes), with each axis scaled to run from -1 to 1.
"""

from collections.abc import Iterable

import numpy as np

from ..arrays import Floats, Ints

MOST_CELLS = 12
MOST_NUMBERS = 600  # in all cells together, which bounds the size of the file and of each export
LEAST_ROWS, ROWS_AN_AXIS = 12, 4  # in a cell: enough for its shape, and to hide any one of them
LEAST_WIDTH = 0.005  # so that an exact relation among the axes survives the rounding of values
CELL_SHARE = 0.98  # of the rows, that a cell of the usual size would hold if it had not seen them
MARGIN = 1.1  # on the radius that such rows need
CLEARANCE = 1.02  # on the radius that the measured rows need
DIGITS = 4
N_PASSES = 4  # of k-means after each round of splits


def enclosing(points: Floats, n_free: int) -> list[Floats]:
    """One ellipsoid around all of these distinct points, then one for each of several cells.

    The cells follow curves and clusters. An axis after the first `n_free` is judged only by its
    regression on those, so that it can be left out where its value is unknown.
    """
    # Half the usual step between an axis's values is added to each width: that fills in a grid.
    steps = [np.diff(np.unique(axis)) for axis in points.T]
    blur = np.array([np.median(step) / 2 if len(step) else 0.0 for step in steps]) + LEAST_WIDTH
    whole, unseen = _shape(points, blur, n_free)
    found = [whole / (MARGIN * unseen.max())]
    if (labels := _cells(points)).any():
        shapes = [_shape(points[labels == k], blur, n_free) for k in range(labels.max() + 1)]
        radius = MARGIN * np.quantile(np.concatenate([unseen for _, unseen in shapes]), CELL_SHARE)
        found += [shape / radius for shape, _ in shapes]
    return found


def grown(ellipsoids: list[Floats], batches: Iterable[Floats]) -> list[Floats]:
    """The same in a few digits, and large enough that each point is in the first and in a cell."""
    stack, needed = np.array(ellipsoids), np.zeros(len(ellipsoids))
    for points in batches:
        squares = _squares(stack, points)
        needed[0] = max(needed[0], squares[0].max())
        if len(stack) > 1:
            cells = squares[1:, CLEARANCE**2 * squares[1:].min(axis=0) > 1]
            np.maximum.at(needed, 1 + cells.argmin(axis=0), cells.min(axis=0))
    factors = np.maximum(CLEARANCE * np.sqrt(needed), 1)
    return list((stack / factors[:, None, None]).round(DIGITS))


def distances(ellipsoids: list[Floats], points: Floats) -> Floats:
    """Each point's distance in the first ellipsoid, or in its nearest cell if that is more."""
    whole, *cells = _squares(np.array(ellipsoids), points)
    return np.sqrt(np.maximum(whole, np.min(cells, axis=0)) if cells else whole)


def _squares(ellipsoids: Floats, points: Floats) -> Floats:
    """The squared distances (..., rows) for one ellipsoid or a stack of them."""
    along = ellipsoids @ np.vstack([np.ones(len(points)), points.T])
    return np.einsum("...ij,...ij->...j", along, along)


def _shape(points: Floats, blur: Floats, n_free: int) -> tuple[Floats, Floats]:
    """The ellipsoid of one standard deviation, and each point's distance had it been left out."""
    n_rows, centre = len(points), points.mean(axis=0)
    covariance = (points - centre).T @ (points - centre) / n_rows + np.diag(blur**2)
    free = np.tril(np.linalg.inv(np.linalg.cholesky(covariance[:n_free, :n_free])))
    shared = covariance[n_free:, :n_free] @ free.T
    left = np.sqrt(covariance.diagonal()[n_free:] - (shared**2).sum(axis=1))
    whitening = np.zeros_like(covariance)
    whitening[:n_free, :n_free] = free
    whitening[n_free:] = np.hstack([-shared @ free, np.eye(len(left))]) / left[:, None]
    ellipsoid = np.column_stack([-whitening @ centre, whitening])
    squares = _squares(ellipsoid, points)
    unseen = squares * n_rows / np.maximum(n_rows - 1 - squares, 1)  # by Sherman and Morrison
    return ellipsoid, np.sqrt(unseen)


def _cells(points: Floats) -> Ints:
    """Each point's cell, by k-means. Cells are halved along their length while they are large."""
    n_rows, n_axes = points.shape
    least = max(LEAST_ROWS, ROWS_AN_AXIS * (n_axes + 1))
    most = min(MOST_CELLS, 2 * MOST_NUMBERS // (n_axes * (n_axes + 3)))
    points = points / (points.std(axis=0) + LEAST_WIDTH)
    labels = np.zeros(n_rows, np.int64)
    for _ in range(most.bit_length()):
        counts = np.bincount(labels)
        count = min(most - len(counts), sum(counts >= 2 * least))
        large = np.argsort(-counts, kind="stable")[:count]
        if not len(large):
            break
        for new, cell in enumerate(large, start=len(counts)):
            offsets = points[labels == cell] - points[labels == cell].mean(axis=0)
            length = np.linalg.eigh(offsets.T @ offsets)[1][:, -1]
            labels[labels == cell] = np.where(offsets @ length > 0, new, cell)
        labels = _regrouped(points, labels, least)
    return labels


def _regrouped(points: Floats, labels: Ints, least: int) -> Ints:
    """Move each point to the nearest centre, and dissolve cells of fewer than `least`."""
    for _ in range(N_PASSES):
        members = (labels == np.flatnonzero(np.bincount(labels))[:, None]).astype(float)
        centres = members @ points / members.sum(axis=1, keepdims=True)
        costs = (centres**2).sum(axis=1) - 2 * points @ centres.T
        labels = costs.argmin(axis=1)
    while (counts := np.bincount(labels, minlength=costs.shape[1])).min() < least:
        costs = np.delete(costs, counts.argmin(), axis=1)
        labels = costs.argmin(axis=1)
    return labels
