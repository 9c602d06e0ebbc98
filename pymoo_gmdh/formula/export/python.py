"""A module with `predict`, `out_of_range` and any `predict_interval`, which needs only NumPy."""

from ..formula import OUTPUT
from ..intervals import SLACK
from ..model import WIDTH, Model
from ..region import DISTANCE, WIDENING
from .names import label, read_columns
from .notation import Notation

TEMPLATE = '''\
"""A GMDH model, exported by pymoo-gmdh."""

import numpy as np

# Predicts {target} from these columns, counted from 0:
INPUTS = {{
{inputs}
}}
# The least and the greatest fitted value of each:
RANGES = {{
{ranges}
}}
# Columns that count for the flag or the intervals, unless they are absent or NaN:
OPTIONAL = {{{optional}}}
N_COLUMNS = {n_columns}
MATCH_BY_NAME = {named}


def predict(X):
    """One prediction a row of X: an array of all the table's columns, or a DataFrame."""
    x = _read(X)
{body}
    return np.full(len(X), {output})


def out_of_range(X):
    """For each row of X, whether it is outside the fitted ranges, or unlike the measured rows."""
    outside = {is_far}
    for j, values in _read(X).items():
        outside |= (values < RANGES[j][0]) | (values > RANGES[j][1])
    return outside
{interval}{region}

def _read(X, optional=None):
    """The values of each input, and of these optional ones, by its column's number."""
    wanted = {{**INPUTS, **(optional or {{}})}}
    labels = list(getattr(X, "columns", ()))
    if MATCH_BY_NAME and any(isinstance(label, str) for label in labels):
        names = [str(label) for label in labels]
        for name in INPUTS.values():
            if names.count(name) != 1:
                raise ValueError(f"X needs one column {{name!r}}, but has {{names.count(name)}}")
        found = {{j: X[labels[names.index(name)]] for j, name in wanted.items() if name in names}}
        x = {{j: np.asarray(found.get(j, np.full(len(X), np.nan)), float) for j in wanted}}
    else:
        X = np.asarray(X, float)
        if X.ndim != 2 or X.shape[1] != N_COLUMNS:
            raise ValueError(f"X must have the shape (rows, {{N_COLUMNS}}), not {{X.shape}}")
        x = {{j: X[:, j] for j in wanted}}
    for j, name in INPUTS.items():
        if not np.isfinite(x[j]).all():
            row = np.argmin(np.isfinite(x[j]))
            raise ValueError(f"column {{name!r}} has {{x[j][row]}} in row {{row}}")
    return x
'''

REGION = '''

def _locate(x):
    """The distance from the measured rows, which are within 1, and the intervals' widening."""
{body}
    return {distance}, {widening}
'''

INTERVAL = '''

# The errors on held-out rows, in units of the width:
SCORES = [
{scores}
]
NEVER_NEGATIVE = {never_negative}


def predict_interval(X, level=0.9):
    """Lower and upper limits that should hold the share `level` of new measurements."""
    rank = max(np.ceil((len(SCORES) + 1) * level - {slack}), 1)
    if not (level > 0 and rank <= len(SCORES)):
        raise ValueError(f"level must lie between 0 and {{len(SCORES) / (len(SCORES) + 1):.3f}}")
    x, {output} = _read(X, OPTIONAL), predict(X)
{body}
    half = SCORES[int(rank) - 1] * {width}
    floor = np.where(NEVER_NEGATIVE & ({output} >= 0), 0.0, -np.inf)
    return np.maximum({output} - half, floor), {output} + half
'''

LINE = "    {}"


class NumPyNotation(Notation):
    def call(self, function: str, arguments: list[str]) -> str:
        if function == "if_known":
            return "np.where(np.isnan({0}), {2}, {1})".format(*arguments)
        return super().call(
            "np." + {"max": "maximum", "min": "minimum"}.get(function, function), arguments
        )


def render(model: Model) -> str:
    notation = NumPyNotation({x: f"x[{j}]" for x, j in read_columns(model).items()})
    region, is_far = "", "np.zeros(len(X), bool)"
    if model.region_steps:
        body = notation.assignments(model.region_steps, LINE)
        region = REGION.format(body=body, distance=DISTANCE, widening=WIDENING)
        is_far = "_locate(_read(X, OPTIONAL))[0] > 1"
    return TEMPLATE.format(
        target=label(model, model.columns.target),
        inputs="\n".join(_entry(model, j) for j in model.used_inputs),
        ranges="\n".join(
            f"    {j}: {tuple(ends)},"
            for j, ends in zip(model.used_inputs, model.ranges.T.tolist(), strict=True)
        ),
        optional="".join(f"\n{_entry(model, j)}" for j in model.optional_inputs)
        + "\n" * bool(model.optional_inputs),
        n_columns=len(model.columns.inputs),
        named=model.columns.named,
        body=notation.assignments(model.computed.steps, LINE),
        output=OUTPUT,
        is_far=is_far,
        interval=_interval(model, notation),
        region=region,
    )


def _interval(model: Model, notation: Notation) -> str:
    if model.calibration is None:
        return ""
    widening = f"    {WIDENING} = _locate(x)[1]\n" if model.region_steps else ""
    return INTERVAL.format(
        scores=notation.listing(model.calibration.scores.tolist()),
        never_negative=model.never_negative,
        slack=SLACK,
        body=widening + notation.assignments(model.width_steps, LINE),
        output=OUTPUT,
        width=WIDTH,
    )


def _entry(model: Model, j: int) -> str:
    name = model.columns.inputs[j]
    unit = model.units.get(name)
    return f"    {j}: {name!r}," + (f"  # in {unit!r}" if unit else "")
