"""The paper's design points: single networks picked from a front."""

import numpy as np
from pymoo.core.result import Result
from pymoo.util.nds.non_dominated_sorting import find_non_dominated

from ..arrays import Floats, Ints
from ..errors import InputError
from ..network import GMDHNetwork
from .problems import NetworkProblem


def select_robust(result: Result) -> GMDHNetwork:
    """Point D: the network of the front with the least sum of min-max normalised objectives."""
    X, F = _front(result)
    return result.problem.network(X[compromise(F)])


def design_points(result: Result) -> dict[str, GMDHNetwork]:
    """Points A (least PE), B (least TE) and C (their compromise), on the TE/PE front."""
    X, F = _front(result)
    return {name: result.problem.network(X[i]) for name, i in error_points(F[:, :2]).items()}


def compromise(F: Floats) -> int:
    """The non-dominated row with the least sum of objectives, each scaled to 0..1 on the front."""
    front = find_non_dominated(F)
    span = np.ptp(F[front], axis=0)
    scaled = (F[front] - F[front].min(axis=0)) / np.where(span > 0, span, 1.0)
    return int(front[scaled.sum(axis=1).argmin()])


def error_points(errors: Floats) -> dict[str, int]:
    """The rows of (TE, PE) that are points A, B and C."""
    te, pe = errors.T
    return {
        "A": int(np.lexsort((te, pe))[0]),
        "B": int(np.lexsort((pe, te))[0]),
        "C": compromise(errors),
    }


def _front(result: Result) -> tuple[Ints, Floats]:
    if not isinstance(result.problem, NetworkProblem):
        raise TypeError("the result must come from minimize() on one of the GMDH problems")
    if result.X is None:
        raise InputError("the search found no network within max_neurons: run it for longer")
    return np.atleast_2d(result.X), np.atleast_2d(result.F)
