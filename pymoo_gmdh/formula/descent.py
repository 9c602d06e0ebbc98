"""Kernels that fit a formula's parameters by least squares.

`code` and `numbers` are as in `kernels`, and `free` lists the parameters' slots. `rows`
(inputs + 2, rows) holds the inputs, then the target, then the square roots of the weights.

If the fit is `logistic`, the target is a probability and the formula gives its log-odds.
"""

import numpy as np

from ..arrays import Floats, Ints
from ..compiled import inlined, kernel, vector_kernel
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


@inlined
def _three(slots: Ints, first: int) -> tuple[np.uintp, np.uintp, np.uintp]:
    """Past the end, the last one is repeated."""
    second, third = min(first + 1, len(slots) - 1), min(first + 2, len(slots) - 1)
    return np.uintp(slots[first]), np.uintp(slots[second]), np.uintp(slots[third])


@vector_kernel
def _add_products(block: Floats, slots: Ints, total: Floats) -> None:
    """Add the dot products of these rows to the lower triangle of `total`, which has 2 to spare.

    Three rows by three stay in registers. On so few rows, BLAS takes two to five times as long.
    """
    for j in range(0, len(slots), 3):
        a, b, c = _three(slots, j)
        for k in range(0, j + 1, 3):
            u, v, w = _three(slots, k)
            au = av = aw = bu = bv = bw = cu = cv = cw = 0.0
            for i in range(block.shape[1]):
                x, y, z = block[u, i], block[v, i], block[w, i]
                au, av, aw = au + block[a, i] * x, av + block[a, i] * y, aw + block[a, i] * z
                bu, bv, bw = bu + block[b, i] * x, bv + block[b, i] * y, bw + block[b, i] * z
                cu, cv, cw = cu + block[c, i] * x, cv + block[c, i] * y, cw + block[c, i] * z
            for n, product in enumerate((au, av, aw, bu, bv, bw, cu, cv, cw)):
                total[j + n // 3, k + n % 3] += product


@kernel
def linearise(
    code: Ints, numbers: Floats, free: Ints, rows: Floats, logistic: bool, most: float, out: Floats
) -> Floats:
    """Set out (parameters + 1, rows) to the weighted Jacobian J, then the weighted residuals r.

    If `out` is empty, return [J; r] times its transpose instead, a block of rows at a time. Its
    last entry is rᵀr, or the deviance. As soon as that passes `most`, the others are given up.
    """
    size, values = len(free) + 1, new_block(code, numbers, rows.shape[1])
    width, last, residual = values.shape[1], len(code) - 1, len(code)
    slopes, slots = np.empty((len(code) + 1, width)), np.empty(size, np.int64)
    for j in range(size):
        slots[j] = free[j] if j < len(free) else residual
    total, products, error = np.zeros((size + 2, size + 2)), np.empty((size, size)), 0.0
    for start in range(0, rows.shape[1], width):
        count = min(width, rows.shape[1] - start)
        forward(code, rows, start, values)
        for i in range(count):
            row = np.uintp(start + i)
            root, target, value = rows[-1, row], rows[-2, row], values[last, i]
            expected, deviation = _chance(value) if logistic else (value, 1.0)
            slopes[last, i] = root * deviation
            slopes[residual, i] = root * (target - expected) / deviation
            error += root**2 * (_deviance(value, target) if logistic else (target - value) ** 2)
        if error > most:
            break
        for i in range(count, width):
            slopes[last, i] = slopes[residual, i] = 0.0
        backward(code, values, slopes)
        for j in range(len(out)):
            for i in range(count):
                out[j, np.uintp(start + i)] = slopes[slots[j], i]
        if not len(out):
            _add_products(slopes, slots, total)
    for a in range(size):
        for b in range(a + 1):
            products[a, b] = products[b, a] = total[a, b]
    products[-1, -1] = error
    return products


@inlined
def _penalty(numbers: Floats, free: Ints, prior: Floats) -> float:
    total = 0.0
    for j in range(len(free)):
        total += prior[1, j] * (numbers[free[j]] - prior[0, j]) ** 2
    return total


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
    cost, failures = products[p, p] + _penalty(numbers, free, prior), 0
    while n_steps > 0 and failures < FAILED_STEPS and 0 < cost < np.inf:
        mean = 0.0
        for a in range(p):
            mean += products[a, a] / p
        for a in range(p):
            for b in range(a + 1):
                system[a, b] = products[a, b]
            system[a, a] += damping * (mean if alike else products[a, a]) + prior[1, a] + 1e-300
            system[p, a] = products[p, a] - prior[1, a] * (numbers[free[a]] - prior[0, a])
        tried, gain = products, np.nan
        if cholesky_solve(system, p, step) > 0:
            for j in range(p):
                trial[free[j]] = numbers[free[j]] + step[j]
            room = cost - _penalty(trial, free, prior)
            most = room + tolerance * cost
            tried = linearise(code, trial, free, rows, logistic, most, np.empty((0, 0)))
            gain = room - tried[p, p]
        if gain > 0:
            for j in range(p):
                numbers[free[j]] = trial[free[j]]
            products, cost, failures = tried, cost - gain, 0
            n_steps, damping = n_steps - 1, max(damping / (4 if alike else 8), 1e-13)
        else:
            failures += 1
            damping = max(damping, 1e-6) * 4**failures
        if abs(gain) <= tolerance * cost:
            return products, damping, True
    return products, damping, n_steps > 0
