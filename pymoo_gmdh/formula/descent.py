"""Kernels that fit a formula's parameters by least squares.

`code` and `numbers` are as in `kernels`, and `free` lists the parameters' slots. `rows`
(inputs + 2, rows) holds the inputs, then the target, then the square roots of the weights.

If the fit is `logistic`, the target is a probability and the formula gives its log-odds.
"""

import numpy as np

from ..arrays import Floats, Ints
from ..compiled import inlined, kernel
from .kernels import backward, forward, new_block

FAILED_STEPS = 8  # in a row, after which the fit gives up
SUREST = 30.0  # log-odds, past which a row's weight stops falling


@inlined
def _chance(odds: float) -> tuple[float, float]:
    """The probability p for these log-odds, and the root of p (1 - p)."""
    half = np.exp(-min(abs(odds), SUREST) / 2)
    likelier = 1 / (1 + half * half)
    return likelier if odds > 0 else 1 - likelier, half * likelier


@kernel
def deviations(odds: Floats) -> Floats:
    """The standard deviation of an outcome, for each of these log-odds."""
    roots = np.empty(len(odds))
    for i in range(len(odds)):
        roots[i] = _chance(odds[i])[1]
    return roots


@inlined
def _deviance(odds: float, target: float) -> float:
    """Twice the log loss."""
    return 2 * (max(odds, 0.0) - target * odds + np.log1p(np.exp(-abs(odds))))


@kernel
def cholesky_solve(system: Floats, n: int, solution: Floats) -> float:
    """Solve G x = b, and return the least pivot as a share of its diagonal entry.

    G's lower triangle is system[:n, :n] and b is system[-1, :n]; both are overwritten.
    """
    least = 1.0
    last = len(system) - 1
    for j in range(n):
        pivot = system[j, j]
        for k in range(j):
            pivot -= system[j, k] * system[j, k]
        if not pivot > 0.0:
            return 0.0
        least = min(least, pivot / system[j, j])
        system[j, j] = inverse = 1.0 / np.sqrt(pivot)
        for i in range(j + 1, n + 1):
            row = i if i < n else last
            total = system[row, j]
            for k in range(j):
                total -= system[row, k] * system[j, k]
            system[row, j] = total * inverse
    for j in range(n - 1, -1, -1):
        total = system[last, j]
        for k in range(j + 1, n):
            total -= system[k, j] * solution[k]
        solution[j] = total * system[j, j]
    return least


@kernel
def linearise(
    code: Ints, numbers: Floats, free: Ints, rows: Floats, logistic: bool, out: Floats
) -> Floats:
    """Set out (parameters + 1, rows) to the weighted Jacobian J, then the weighted residuals r.

    If `out` is empty, return [J; r] times its transpose instead, a block of rows at a time.
    """
    size, values = len(free) + 1, new_block(numbers, rows.shape[1])
    width, last = values.shape[1], len(code) - 1
    slopes, block = np.empty(values.shape), np.empty((size, width))
    total, part, deviance = np.zeros((size, size)), np.empty((size, size)), 0.0
    for start in range(0, rows.shape[1], width):
        count = min(width, rows.shape[1] - start)
        forward(code, rows, start, values)
        for i in range(count):
            slopes[last, i] = root = rows[len(rows) - 1, np.uintp(start + i)]
            block[size - 1, i] = root * (rows[len(rows) - 2, np.uintp(start + i)] - values[last, i])
        for i in range(count if logistic else 0):
            root, target, odds = slopes[last, i], rows[len(rows) - 2, start + i], values[last, i]
            chance, deviation = _chance(odds)
            slopes[last, i] = root * deviation
            block[size - 1, i] = root * (target - chance) / deviation
            deviance += root * root * _deviance(odds, target)
        for i in range(count, width):
            slopes[last, i] = block[size - 1, i] = 0.0
        backward(code, values, slopes)
        for j in range(len(free)):
            slot = np.uintp(free[j])
            for i in range(width):
                block[j, i] = slopes[slot, i]
        for j in range(len(out)):
            for i in range(count):
                out[j, np.uintp(start + i)] = block[j, i]
        if not len(out):
            np.dot(block, block.T, part)
            for a in range(size):
                for b in range(size):
                    total[a, b] += part[a, b]
    if logistic:
        total[size - 1, size - 1] = deviance
    return total


@inlined
def _cost(
    code: Ints, numbers: Floats, free: Ints, rows: Floats, logistic: bool, prior: Floats
) -> float:
    """rᵀr, or the deviance, + Σ penalty (parameter - centre)²."""
    values, cost = new_block(numbers, rows.shape[1]), 0.0
    for start in range(0, rows.shape[1], values.shape[1]):
        forward(code, rows, start, values)
        for i in range(min(values.shape[1], rows.shape[1] - start)):
            root, target, value = rows[-1, start + i], rows[-2, start + i], values[-1, i]
            cost += root * root * (_deviance(value, target) if logistic else (target - value) ** 2)
    for j in range(len(free)):
        cost += prior[1, j] * (numbers[free[j]] - prior[0, j]) ** 2
    return cost


@kernel
def descend(
    code: Ints,
    numbers: Floats,
    free: Ints,
    rows: Floats,
    logistic: bool,
    prior: Floats,
    products: Floats,
    n_steps: int,
    tolerance: float,
    damping: float,
    alike: bool,
) -> tuple[Floats, float, bool]:
    """Levenberg-Marquardt from the normal equations `products`, changing `numbers` in place.

    `prior` (2, parameters) holds centres and penalties. It stops once a step changes the cost by
    less than the share `tolerance`. Returns the last normal equations and damping, and whether it
    stopped of itself. The damping is a share of each diagonal entry, or of their mean if the
    parameters are `alike` in size.
    """
    p, trial = len(free), numbers.copy()
    system, step = np.empty((p + 1, p)), np.empty(p)
    cost, failures = _cost(code, numbers, free, rows, logistic, prior), 0
    while n_steps > 0 and failures < FAILED_STEPS and 0 < cost < np.inf:
        mean = 0.0
        for a in range(p):
            mean += products[a, a] / p
        for a in range(p):
            for b in range(a + 1):
                system[a, b] = products[a, b]
            system[a, a] += damping * (mean if alike else products[a, a]) + prior[1, a] + 1e-300
            system[p, a] = products[p, a] - prior[1, a] * (numbers[free[a]] - prior[0, a])
        solved = cholesky_solve(system, p, step) > 0
        for j in range(p):
            trial[free[j]] = numbers[free[j]] + step[j]
        gain = cost - _cost(code, trial, free, rows, logistic, prior) if solved else np.nan
        if gain > 0:
            for j in range(p):
                numbers[free[j]] = trial[free[j]]
            products = linearise(code, numbers, free, rows, logistic, np.empty((0, 0)))
            cost, failures = cost - gain, 0
            n_steps, damping = n_steps - 1, max(damping / (4 if alike else 8), 1e-13)
        else:
            failures += 1
            damping = max(damping, 1e-6) * 4**failures
        if abs(gain) <= tolerance * cost:
            return products, damping, True
    return products, damping, n_steps > 0
