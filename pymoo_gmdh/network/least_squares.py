"""Least-squares kernels: one neuron's coefficients, and the slopes that carry a network outward.

A neuron's terms are 1, u, v, uv, u², v². A linear one has the first 3, a bilinear one the first 4.
"""

import numpy as np

from ..arrays import Bools, Floats
from ..compiled import inlined, kernel, vector_kernel
from ..formula.descent import cholesky_solve

TERMS = {"linear": 3, "bilinear": 4, "quadratic": 6}

SAFE_PIVOT = 1e-6  # normal equations lose about 1e-16 / pivot, so below this we orthogonalise
DEPENDENT = 1e-10  # a term with less than this share of its length left is rounding error
LEAST_RIDGE = 1e-10  # keeps the slopes of exactly collinear inputs finite


def count_terms(neuron: str) -> int:
    if neuron not in TERMS:
        raise ValueError(f"neuron must be one of {', '.join(TERMS)}, not {neuron!r}")
    return TERMS[neuron]


@vector_kernel
def _normal_equations(u: Floats, v: Floats, y: Floats, w: Floats, g: Floats) -> None:
    """Fill g (7, 6): the terms' weighted products below the diagonal, then those with y.

    m21 is the sum of w u² v, and so on. Two passes keep the running sums in registers.
    """
    m20 = m11 = m02 = m40 = m31 = m22 = m13 = m04 = m00 = 0.0
    for i in range(len(y)):
        uu, uv, vv = u[i] * u[i], u[i] * v[i], v[i] * v[i]
        wuu, wvv = w[i] * uu, w[i] * vv
        m00, m20, m11, m02 = m00 + w[i], m20 + wuu, m11 + w[i] * uv, m02 + wvv
        m40, m31, m22 = m40 + wuu * uu, m31 + wuu * uv, m22 + wuu * vv
        m13, m04 = m13 + wvv * uv, m04 + wvv * vv
    m10 = m01 = m30 = m21 = m12 = m03 = y00 = y10 = y01 = y11 = y20 = y02 = 0.0
    for i in range(len(y)):
        wu, wv = w[i] * u[i], w[i] * v[i]
        wuu, wvv = wu * u[i], wv * v[i]
        m10, m01, m30, m21 = m10 + wu, m01 + wv, m30 + wuu * u[i], m21 + wuu * v[i]
        m12, m03 = m12 + wvv * u[i], m03 + wvv * v[i]
        y00, y10, y01 = y00 + w[i] * y[i], y10 + wu * y[i], y01 + wv * y[i]
        y11, y20, y02 = y11 + wu * v[i] * y[i], y20 + wuu * y[i], y02 + wvv * y[i]
    g[0, 0] = m00
    g[1, 0], g[1, 1] = m10, m20
    g[2, 0], g[2, 1], g[2, 2] = m01, m11, m02
    g[3, 0], g[3, 1], g[3, 2], g[3, 3] = m11, m21, m12, m22
    g[4, 0], g[4, 1], g[4, 2], g[4, 3], g[4, 4] = m20, m30, m21, m31, m40
    g[5, 0], g[5, 1], g[5, 2], g[5, 3], g[5, 4], g[5, 5] = m02, m12, m03, m13, m22, m04
    g[6, 0], g[6, 1], g[6, 2], g[6, 3], g[6, 4], g[6, 5] = y00, y10, y01, y11, y20, y02


@vector_kernel
def _dot(a: Floats, b: Floats, w: Floats) -> float:
    total = 0.0
    for i in range(len(w)):
        total += w[i] * a[i] * b[i]
    return total


@vector_kernel
def _orthogonal_fit(u: Floats, v: Floats, y: Floats, w: Floats, n_terms: int, c: Floats) -> None:
    """Modified Gram-Schmidt on the terms and y. A dependent term gets the coefficient 0."""
    q = np.empty((7, len(y)))
    for i in range(len(y)):
        q[0, i], q[1, i], q[2, i] = 1.0, u[i], v[i]
        q[3, i], q[4, i], q[5, i] = u[i] * v[i], u[i] * u[i], v[i] * v[i]
        q[n_terms, i] = y[i]
    r = np.empty((7, 7))
    for j in range(n_terms):
        r[j, j] = _dot(q[j], q[j], w)
    for j in range(n_terms):
        left = _dot(q[j], q[j], w)
        independent = left > DEPENDENT * DEPENDENT * r[j, j]
        for k in range(j + 1, n_terms + 1):
            r[j, k] = share = _dot(q[j], q[k], w) / left if independent else 0.0
            for i in range(len(y)):
                q[k, i] -= share * q[j, i]
    for j in range(n_terms - 1, -1, -1):
        c[j] = r[j, n_terms]
        for k in range(j + 1, n_terms):
            c[j] -= r[j, k] * c[k]


@inlined
def fit_neuron(
    u: Floats, v: Floats, y: Floats, w: Floats, n_terms: int, scratch: Floats, c: Floats
) -> None:
    """Set c[:n_terms] to minimise the sum of w (y - terms · c)². `scratch` is (7, 6)."""
    _normal_equations(u, v, y, w, scratch)
    if cholesky_solve(scratch, n_terms, c) < SAFE_PIVOT:
        _orthogonal_fit(u, v, y, w, n_terms, c)


@kernel
def ridge_slopes(correlation: Floats, n_rows: int, uses: Bools, slopes: Floats) -> None:
    """Set slopes (networks, inputs) to the ridge regression of y on the inputs that each uses.

    `correlation` (inputs + 1, inputs + 1) has y last. With m inputs that explain the share R² of
    y, the penalty is m (1 - R²) / (R² (n_rows - m)): none for an exact linear law.
    """
    n_inputs = uses.shape[1]
    system = np.empty((n_inputs + 1, n_inputs))
    solution = np.empty(n_inputs)
    used = np.empty(n_inputs, np.int64)
    for network in range(len(uses)):
        m = 0
        for j in range(n_inputs):
            used[m] = j
            m += uses[network, j]
        penalty = 0.0
        for _ in range(2):  # the first pass measures R²
            for a in range(m):
                for b in range(a + 1):
                    system[a, b] = correlation[used[a], used[b]]
                system[a, a] += penalty + LEAST_RIDGE
                system[n_inputs, a] = correlation[n_inputs, used[a]]
            cholesky_solve(system, m, solution)
            explained = LEAST_RIDGE
            for a in range(m):
                explained += solution[a] * correlation[n_inputs, used[a]]
                slopes[network, used[a]] = solution[a]
            penalty = m * abs(1.0 - explained) / (explained * max(n_rows - m, 1))
