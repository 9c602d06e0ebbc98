"""Random formulas and networks on synthetic tables, and NumPy's reading of them."""

import operator
from dataclasses import replace

import numpy as np

from pymoo_gmdh.formula.dataset import Dataset
from pymoo_gmdh.formula.expression import Parameter, evaluate
from pymoo_gmdh.formula.lines import one_line
from pymoo_gmdh.network import shortening
from pymoo_gmdh.network.layout import Layout
from pymoo_gmdh.network.model import network_of
from pymoo_gmdh.network.polynomial import Polynomial
from pymoo_gmdh.network.refinement import JointFit
from pymoo_gmdh.network.structure import from_genome
from pymoo_gmdh.short.forms import Factor, Group, Term, formula_of, with_numbers
from pymoo_gmdh.short.tidying import tidy

NUMPY = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": np.divide, "**": np.power}
NUMPY |= {"neg": np.negative, "exp": np.exp, "log": np.log}
NUMPY |= {"max": np.maximum, "min": np.minimum, "clip": np.clip}

RANGES = [(1, 3), (0.01, 100), (0, 5), (-2, 2), (-9, -4), (1000, 1010), (2e-5, 8e-5)]
EXPONENTS = [1.0] * 6 + [-1.0] * 3 + [2.0, 2.0, -2.0, 3.0, 0.5, -0.5, 1.5, 9.0]


def by_numpy(formula, inputs):
    """Each step's values for inputs (inputs, rows)."""
    values = {f"x{j}": row for j, row in zip(formula.inputs, inputs, strict=True)}
    with np.errstate(all="ignore"):
        for name, step in formula.steps.items():
            values[name] = evaluate(step, values, NUMPY) + np.zeros(inputs.shape[1])
    return values


def random_sum(rng, depth=2):
    """A sum over four columns, not yet tidy."""

    def factor():
        free = Parameter(round(rng.uniform(-2, 2), 2) or 0.3)
        exponent = free if rng.random() < 0.2 else float(rng.choice(EXPONENTS))
        if depth == 0 or rng.random() < 0.6:
            return Factor(int(rng.integers(4)), exponent)
        function = ["", "", "exp", "log"][rng.integers(4)]
        return Factor(Group(function, random_sum(rng, depth - 1)), exponent)

    def term():
        size = 1.0 if rng.random() < 0.2 else float(f"{rng.lognormal(-0.5, 1.5):.3g}")
        coefficient = Parameter(size if rng.random() < 0.7 else -size)
        return Term(coefficient, tuple(factor() for _ in range(rng.integers(3))))

    return tuple(term() for _ in range(rng.integers(1, 4)))


def line(terms, X, never_negative=False):
    """The one-line model of a sum with its numbers fixed, or None if it has a pole near X."""
    tape = formula_of(terms).tape
    formula = formula_of(with_numbers(terms, tape.by_identity(tape.numbers[tape.free])))
    data = Dataset.of(X, np.linspace(0 if never_negative else -1, 1, len(X)))
    model = one_line(formula, data, len(tape.free))
    return model and network_of(model, None)


def random_line(seed):
    rng = np.random.default_rng(seed)
    while True:
        X = np.array([RANGES[k] for k in rng.integers(len(RANGES), size=4)], float).T
        try:
            terms = tidy(random_sum(rng), for_print=True)
        except ArithmeticError, ValueError:
            continue
        model = line(terms, X, never_negative=rng.random() < 0.4)
        if model and model.used_inputs:
            return model


def table(n_inputs, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.uniform(1, 3, (60, n_inputs)).round(6)
    return X, X[:, 0] * X[:, -1] + np.exp(X.mean(axis=1)) + rng.normal(0, 0.1, 60)


def layout_of(genes, neuron="quadratic", bounded=True, origins=None):
    origins = None if origins is None else np.array(origins, float)
    return Layout.of(from_genome(genes), neuron, bounded, origins)


def network(genes, X, y, neuron="quadratic", bounded=True, origins=None):
    """A network that is fitted neuron by neuron."""
    data, layout = Dataset.of(X, y), layout_of(genes, neuron, bounded, origins)
    return network_of(Polynomial.fit(layout, data).model(data.columns), layout)


def shortened(genes, X, y, neuron="quadratic", origins=None):
    """A network as the estimator gives it: refined, pruned and rounded."""
    data = Dataset.of(X, y)
    joint = JointFit.of(layout_of(genes, neuron, True, origins), data, 12)
    joint = shortening.pruned(joint).refitted(data, 12)
    return network_of(shortening.printed(joint, data), joint.layout)


def random_network(seed):
    rng = np.random.default_rng(seed)
    genes, (X, y) = rng.integers(4, size=rng.integers(1, 17)), table(4, seed)
    neuron = ["linear", "bilinear", "quadratic", "quadratic"][rng.integers(4)]
    origins = rng.choice([np.nan, np.nan, 0.0, -3.5], 5)
    return (shortened if seed % 2 else network)(genes, X, y, neuron, origins=origins)


def renamed(model, names, target):
    columns = replace(model.columns, inputs=tuple(names), target=target, named=True)
    return replace(model, columns=columns)
