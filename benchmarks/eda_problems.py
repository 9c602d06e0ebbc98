"""Problems from outside this project, for runs of a few hundred evaluations. All are minimised.

Each list maps a name to a function that makes the problem from a seed.
"""

from functools import cache

import numpy as np
from pymoo.core.problem import ElementwiseProblem
from pymoo.core.variable import Binary, Choice, Integer, Real
from scipy.linalg import cho_factor, cho_solve
from scipy.spatial.distance import cdist
from sklearn import datasets
from sklearn.preprocessing import PolynomialFeatures, scale

from pymoo_gmdh.problems import Shuffled

MAXSAT = {
    "maxsat-28": "maxcut-johnson8-2-4.clq.wcnf",
    "maxsat-43": "maxcut-hamming8-2.clq.wcnf",
    "maxsat-60": "frb-frb10-6-4.wcnf",
}
STAGES, SIMULATIONS = 25, 100


class Bits(ElementwiseProblem):
    def __init__(self, n_bits, function, n_obj=1):
        super().__init__(n_var=n_bits, n_obj=n_obj, xl=0, xu=1, vtype=bool)
        self.function = function

    def _evaluate(self, x, out, *args, **kwargs):
        out["F"] = self.function(x.astype(bool))


class Mixed(ElementwiseProblem):
    """`function` takes the variables' values in order, and returns F, then each G."""

    def __init__(self, variables, function, n_constraints=0):
        named = {f"x{k}": variable for k, variable in enumerate(variables)}
        super().__init__(vars=named, n_ieq_constr=n_constraints)
        self.function = function

    def _evaluate(self, x, out, *args, **kwargs):
        values = np.atleast_1d(self.function(*(x[name] for name in self.vars)))
        out["F"] = values[0]
        if self.n_ieq_constr:
            out["G"] = values[1:]


def maxsat(path):
    """Weighted MaxSAT with standardised weights, as in Oh et al. 2019."""
    lines = [line.split() for line in path.read_text().splitlines()]
    n_bits = next(int(line[2]) for line in lines if line[:1] == ["p"])
    clauses = [list(map(int, line[:-1])) for line in lines if line and line[0] not in "cp"]
    weights = scale([float(clause[0]) for clause in clauses])
    width = max(map(len, clauses)) - 1
    literals = np.array([np.resize(clause[1:], width) for clause in clauses])
    return Bits(n_bits, lambda x: -weights @ (x[abs(literals) - 1] == (literals > 0)).any(axis=1))


def pbo(number, n_bits):
    import ioh

    function = ioh.get_problem(number, 1, n_bits, ioh.ProblemClass.PBO)
    return Bits(n_bits, lambda x: -function(x.astype(int).tolist()))


def contamination():
    """Where to clean along a food chain (Hu et al. 2010)."""
    rng = np.random.default_rng(0)
    start = rng.beta(1, 30, SIMULATIONS)
    spread, cleaning = (rng.beta(1, b, (STAGES, SIMULATIONS)) for b in (17 / 3, 3 / 7))

    def cost(x):
        z, total = start, x.sum()
        for stage, clean in enumerate(x):
            z = z * (1 - cleaning[stage]) if clean else z + spread[stage] * (1 - z)
            total += 0.95 - np.count_nonzero(z < 0.1) / SIMULATIONS
        return total

    return Bits(STAGES, cost)


def pest_control(seed):
    """No pesticide, or one of four, at each station (Oh et al. 2019)."""
    rng = np.random.default_rng(0)
    start, spread = rng.beta(1, 30, SIMULATIONS), rng.beta(1, 17 / 3, (STAGES, SIMULATIONS))
    chances = rng.random((STAGES, SIMULATIONS))
    prices, discounts = (1, 0.8, 0.7, 0.5), (0.2, 0.3, 0.3, 0)

    def cost(*uses):
        z, total, b = start, 0.0, [2 / 7, 3 / 7, 3 / 7, 5 / 7]
        for stage, k in enumerate(uses):
            total += np.count_nonzero(z > 0.1) / SIMULATIONS
            if k < 0:
                z = z + spread[stage] * (1 - z)
                continue
            z = z * chances[stage] ** (1 / b[k])  # distributed as 1 − Beta(1, b)
            b[k] += (1, 2.5, 2, 0.5)[k] / 175
            total += prices[k] * (1 - discounts[k] * uses.count(k) / STAGES)
        return total

    order = np.random.default_rng(seed)
    choices = [Choice(options=(order.permutation(5) - 1).tolist()) for _ in range(STAGES)]
    return Mixed(choices, cost)


@cache
def table(name):
    """The first 300 rows of one of scikit-learn's tables, standardised."""
    X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    return scale(X)[:300], y[:300]


def neighbour_error(name, chosen):
    """The leave-one-out error of one nearest neighbour on the chosen columns."""
    X, y = table(name)
    if not chosen.any():
        return 1 - np.bincount(y).max() / len(y)
    X = X[:, chosen]
    distances = (X**2).sum(axis=1) - 2 * X @ X.T
    np.fill_diagonal(distances, np.inf)
    return np.mean(y[distances.argmin(axis=1)] != y)


def features(name):
    return Bits(table(name)[0].shape[1], lambda x: neighbour_error(name, x) + 0.05 * x.mean())


def feature_front(name):
    """Two objectives: the error, and the share of the columns that are used."""
    n_bits = table(name)[0].shape[1]
    return Bits(n_bits, lambda x: [neighbour_error(name, x), x.mean()], n_obj=2)


def regression_terms():
    """The BIC of least squares on some of the diabetes table's terms of order one and two."""
    X, y = datasets.load_diabetes(return_X_y=True)
    terms, y = scale(PolynomialFeatures(2, include_bias=False).fit_transform(X)), y - y.mean()
    gram, moments = terms.T @ terms + 1e-8 * np.eye(65), terms.T @ y

    def bic(x):
        error = y @ y - moments[x] @ np.linalg.solve(gram[np.ix_(x, x)], moments[x])
        return len(y) * np.log(error / len(y)) + (x.sum() + 1) * np.log(len(y))

    return Bits(65, bic)


def ellipsoid(seed):
    """Synthetic: ten integers in a rotated bowl, with curvatures from 1 to 100."""
    rng = np.random.default_rng(seed)
    axes = np.linalg.qr(rng.normal(size=(10, 10)))[0] * np.logspace(0, 1, 10)
    centre = rng.integers(2, 19, 10)
    return Mixed([Integer(bounds=(0, 20))] * 10, lambda *x: np.sum(((x - centre) @ axes) ** 2))


def pressure_vessel(seed):
    """The cost of a tank whose plates come in sixteenths of an inch (Sandgren 1990)."""

    def design(shell, head, radius, length):
        shell, head = shell / 16, head / 16
        cost = 0.6224 * shell * radius * length + 1.7781 * head * radius**2
        cost += 3.1661 * shell**2 * length + 19.84 * shell**2 * radius
        volume = np.pi * radius**2 * (length + 4 / 3 * radius)
        return cost, 0.0193 * radius - shell, 0.00954 * radius - head, 1 - volume / 1_296_000

    return Mixed([Integer(bounds=(1, 99))] * 2 + [Real(bounds=(10, 200))] * 2, design, 3)


def kernel_ridge(seed):
    """Tune kernel ridge on 100 diabetes rows: the kernel, two reals and each column's weight."""
    X, y = table("diabetes")
    y = scale(y)
    shapes = {
        "gaussian": lambda d: np.exp(-d),
        "exponential": lambda d: np.exp(-np.sqrt(d)),
        "cauchy": lambda d: 1 / (1 + d),
    }

    def error(shape, log_ridge, log_gamma, *weights):
        rows = X * weights / 4
        K = shapes[shape](10**log_gamma * cdist(rows, rows[:100], "sqeuclidean"))
        dual = cho_solve(cho_factor(K[:100] + 10**log_ridge * np.eye(100)), y[:100])
        return np.mean((K[100:] @ dual - y[100:]) ** 2)

    settings = [Choice(options=list(shapes)), Real(bounds=(-4, 2)), Real(bounds=(-4, 1))]
    return Mixed(settings + [Integer(bounds=(0, 4))] * 10, error)


def speed_reducer(seed):
    """Golinski's gearbox: six reals, a number of teeth and eleven constraints."""

    def design(b, m, z, l1, l2, d1, d2):
        weight = 0.7854 * b * m**2 * (3.3333 * z**2 + 14.9334 * z - 43.0934)
        weight += 7.4777 * (d1**3 + d2**3) + 0.7854 * (l1 * d1**2 + l2 * d2**2)
        weight -= 1.508 * b * (d1**2 + d2**2)
        loads = [
            27 / (b * m**2 * z),
            397.5 / (b * m**2 * z**2),
            1.93 * l1**3 / (m * z * d1**4),
            1.93 * l2**3 / (m * z * d2**4),
            np.sqrt((745 * l1 / (m * z)) ** 2 + 16.9e6) / (110 * d1**3),
            np.sqrt((745 * l2 / (m * z)) ** 2 + 157.5e6) / (85 * d2**3),
            m * z / 40,
            5 * m / b,
            b / (12 * m),
            (1.5 * d1 + 1.9) / l1,
            (1.1 * d2 + 1.9) / l2,
        ]
        return weight, *np.subtract(loads, 1)

    bounds = [(2.6, 3.6), (0.7, 0.8), (7.3, 8.3), (7.3, 8.3), (2.9, 3.9), (5, 5.5)]
    reals = [Real(bounds=pair) for pair in bounds]
    return Mixed([*reals[:2], Integer(bounds=(17, 28)), *reals[2:]], design, 11)


def ackley(seed):
    """Synthetic: Ackley's function of twenty bits and three reals, with a random optimum."""
    rng = np.random.default_rng(seed)
    centre = np.r_[rng.integers(2, size=20), rng.uniform(-0.8, 0.8, 3)]

    def value(*x):
        x = x - centre
        bowl, ripples = np.sqrt(np.mean(x**2)), np.mean(np.cos(2 * np.pi * x))
        return 20 + np.e - 20 * np.exp(-0.2 * bowl) - np.exp(ripples)

    return Mixed([Binary()] * 20 + [Real(bounds=(-1, 1))] * 3, value)


def rosenbrock(seed):
    """Synthetic: Rosenbrock's valley in three integers and three reals."""

    def value(*x):
        x = np.array(x)
        return np.sum(100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2)

    return Mixed([Integer(bounds=(-5, 10)), Real(bounds=(-5, 10))] * 3, value)


def facilities():
    """Synthetic: which of 40 depots to open for 100 customers on a plane."""
    rng = np.random.default_rng(0)
    distances, rents = cdist(rng.random((40, 2)), rng.random((100, 2))), rng.uniform(0.5, 1.5, 40)
    return Bits(40, lambda x: rents @ x + distances[x].min(axis=0, initial=2).sum())


def shuffled(make, *arguments):
    return lambda seed: Shuffled(make(*arguments), seed=seed)


def binary(maxsat_folder):
    """The thirteen problems of bits and choices."""
    return {name: shuffled(maxsat, maxsat_folder / file) for name, file in MAXSAT.items()} | {
        "contamination-25": shuffled(contamination),
        "pest-control-25": pest_control,
        "labs-50": shuffled(pbo, 18, 50),
        "queens-64": shuffled(pbo, 23, 64),
        "independent-set-50": shuffled(pbo, 22, 50),
        "ising-64": shuffled(pbo, 20, 64),
        "rugged-onemax-50": shuffled(pbo, 9, 50),
        "epistasis-48": shuffled(pbo, 7, 48),
        "features-30": shuffled(features, "breast_cancer"),
        "terms-65": shuffled(regression_terms),
    }


MIXED = {"ellipsoid": ellipsoid, "pressure-vessel": pressure_vessel, "kernel-ridge": kernel_ridge}
FURTHER = {  # never used for tuning
    "speed-reducer": speed_reducer,
    "ackley-23": ackley,
    "rosenbrock-6": rosenbrock,
    "facilities-40": shuffled(facilities),
    "features-64": shuffled(features, "digits"),
    "ising-ring-50": shuffled(pbo, 19, 50),
    "neutral-onemax-90": shuffled(pbo, 6, 90),
    "nk-40": shuffled(pbo, 25, 40),
}
FRONTS = {name: shuffled(feature_front, name) for name in ("breast_cancer", "digits")}
