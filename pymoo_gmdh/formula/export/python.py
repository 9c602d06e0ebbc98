"""A module with `predict`, `out_of_range` and any intervals or classes, which needs only NumPy."""

from collections.abc import Iterable
from textwrap import indent

from ..formula import OUTPUT, Steps, variable
from ..intervals import SLACK
from ..model import Model
from ..region import DISTANCE, WIDENING
from .calculation import LOWER, SCORE, UPPER, Calculation, calculations
from .classes import probability_formulas, result_of
from .names import outputs
from .notation import Notation

TEMPLATE = '''\
"""A GMDH model, exported by pymoo-gmdh."""

from numbers import Real

import numpy as np

N_COLUMNS = {n_columns}
MATCH_BY_NAME = {named}
# Each category's levels, by its column's number. A table in a formula has the value for any other
# level first, and then one for each of these.
LEVELS = {levels}

{models}

MODELS = [{names}]


def predict(X):
    """One value a row of X, which is an array of all the table's columns or a DataFrame.

    With several models, each has a column.
    """
    return _stacked([np.full(len(X), model.predict(_read(X, model))) for model in MODELS])


def out_of_range(X):
    """For each row of X, whether it is outside the fitted ranges, or unlike the measured rows.

    A gap and an unseen level are outside them.
    """
    outside = np.zeros(len(X), bool)
    for model in MODELS:
        x = _read(X, model, model.optional)
        outside |= model.locate(x)[0] > 1
        for j, (low, high) in model.ranges.items():
            outside |= ~((x[j] >= low) & (x[j] <= high))
        for j, flags in model.flagged.items():
            outside |= flags[x[j]] > 0
    return outside
{functions}

def _stacked(results):
    return results[0] if len(results) == 1 else np.stack(results, axis=-1)


def _read(X, model, optional=None):
    """The values of a model's inputs, and of these optional ones, by column number."""
    wanted = {{**model.inputs, **model.sources, **(optional or {{}})}}
    labels = list(getattr(X, "columns", ()))
    if MATCH_BY_NAME and labels != list(range(len(labels))):
        names = [str(label) for label in labels]
        for name in model.inputs.values():
            if names.count(name) != 1:
                raise ValueError(f"X needs one column {{name!r}}, but has {{names.count(name)}}")
        found = {{j: X[labels[names.index(name)]] for j, name in wanted.items() if name in names}}
    else:
        X = np.asarray(X, object if LEVELS or isinstance(X, (list, tuple)) else None)
        if X.ndim != 2 or X.shape[1] != N_COLUMNS:
            raise ValueError(f"X must have the shape (rows, {{N_COLUMNS}}), not {{X.shape}}")
        found = {{j: X[:, j] for j in wanted}}
    x = {{}}
    for j, name in wanted.items():
        column = found.get(j, np.full(len(X), np.nan))
        x[j] = _places(column, LEVELS[j]) if j in LEVELS else _numbers(column)
        may_be_missing = model.fills_gaps or j not in model.inputs
        faults = np.isinf(x[j]) if may_be_missing else ~np.isfinite(x[j])
        if faults.any():
            row = np.argmax(faults)
            raise ValueError(f"column {{name!r}} has {{x[j][row]}} in row {{row}}")
    return x


def _numbers(column):
    if hasattr(column, "isna"):
        column = np.where(column.isna(), np.nan, np.asarray(column))
    return np.asarray(column, float)


def _places(column, levels):
    places = {{level: place for place, level in enumerate(levels, start=1)}}
    return np.array([places.get(_level(cell), 0) for cell in np.asarray(column, object)], int)


def _level(cell):
    """A cell as the name of a level: without spaces at its ends, "3" for 3.0, "" for a blank."""
    if isinstance(cell, str):
        return cell.strip()
    if isinstance(cell, Real) and float(cell).is_integer() and not isinstance(cell, bool):
        return str(int(cell))
    return "" if cell is None or str(cell) in ("nan", "<NA>", "NaT") else str(cell)
'''

MODEL = '''
class {name}:
    # Predicts {result} from these columns, counted from 0:
    inputs = {inputs}
    # The least and the greatest fitted value of each number, and 1 for each level that is flagged:
    ranges = {ranges}
    flagged = {flagged}
    fills_gaps = {fills_gaps}
    # Columns that help to fill a gap, and others that count for the flag or the intervals. They may
    # be absent or NaN.
    sources = {sources}
    optional = {optional}

    @staticmethod
    def predict(x):
{prediction}
        return {output}

    @staticmethod
    def locate(x):
        """The distance from the measured rows, which are within 1, and the intervals' widening."""
{region}
        return {distance}, {widening}
'''

LIMITS = """
    @staticmethod
    def limits(x, {output}, {widening}, {score}):
{body}
        return {lower}, {upper}

    # The errors on held-out rows, in units of the width:
    scores = [
{scores}
    ]
"""

INTERVAL = f'''

def predict_interval(X, level=0.9):
    """Lower and upper limits that should hold the share `level` of new measurements."""
    limits = []
    for model in MODELS:
        count, x = len(model.scores), _read(X, model, model.optional)
        rank = max(np.ceil((count + 1) * level - {SLACK}), 1)
        if not (level > 0 and rank <= count):
            raise ValueError(f"level must lie between 0 and {{count / (count + 1):.3f}}")
        y = np.full(len(X), model.predict(x))
        limits.append(model.limits(x, y, model.locate(x)[1], model.scores[int(rank) - 1]))
    lower, upper = _stacked(limits)
    return lower, upper
'''

CLASSES = '''

CLASSES = {names}


def predict_proba(X):
    """The probability of each of the CLASSES, (rows, classes)."""
    [{outputs}] = predict(X).reshape(len(X), len(MODELS)).T
    return np.column_stack([
{probabilities}
    ])


def predict_class(X):
    """The name of each row's likeliest class."""
    return np.array(CLASSES, object)[predict_proba(X).argmax(axis=1)]
'''

LINE = "        {}"
NO_REGION: Steps = {DISTANCE: 0.0, WIDENING: 1.0}
CHOICES = {
    "if_known": "np.where(np.isnan({0}), {2}, {1})",
    "if_negative": "np.where({} < 0, {}, {})",
}


class NumPyNotation(Notation):
    def call(self, function: str, arguments: list[str]) -> str:
        if function in CHOICES:
            return CHOICES[function].format(*arguments)
        return super().call(
            "np." + {"max": "maximum", "min": "minimum"}.get(function, function), arguments
        )


def render(*models: Model) -> str:
    parts, columns = calculations(models), models[0].columns
    names = [f"Model{output[1:]}" for output in outputs(models)]
    has_intervals = all(model.calibration for model in models)
    return TEMPLATE.format(
        n_columns=len(columns.inputs),
        named=columns.named,
        levels=_dict((f"{j}: {list(own)}," for j, own in parts[0].levels.items()), margin=""),
        models="\n".join(map(_model, parts, names)),
        names=", ".join(names),
        functions=INTERVAL * has_intervals + _classes(models),
    )


def _model(part: Calculation, name: str) -> str:
    model = part.model
    notation = NumPyNotation(
        {variable(j): f"x[{j}]" for j in model.read_inputs},
        {table: f"np.array({list(map(float, values))})" for table, values in part.tables.items()},
    )
    text = MODEL.format(
        name=name,
        result=result_of(model),
        inputs=_columns(model, model.used_inputs),
        ranges=_dict(f"{j}: {ends}," for j, ends in part.ranges.items()),
        flagged=_dict(f"{j}: {notation.tables[table]}," for j, table in part.flagged.items()),
        fills_gaps=model.fills is not None,
        sources=_columns(model, part.sources),
        optional=_columns(model, (j for j in model.optional_inputs if j not in part.sources)),
        prediction=notation.assignments(part.prediction, LINE),
        region=notation.assignments(part.region or NO_REGION, LINE),
        output=OUTPUT,
        distance=DISTANCE,
        widening=WIDENING,
    )
    if model.calibration is None:
        return text
    return text + LIMITS.format(
        body=notation.assignments(part.width | part.limits, LINE),
        scores=indent(notation.listing(model.calibration.scores.tolist()), "    "),
        output=OUTPUT,
        widening=WIDENING,
        score=SCORE,
        lower=LOWER,
        upper=UPPER,
    )


def _classes(models: tuple[Model, ...]) -> str:
    if not (chances := probability_formulas(models)):
        return ""
    return CLASSES.format(
        names=list(chances),
        outputs=", ".join(outputs(models)),
        probabilities="\n".join(f"        {NumPyNotation().spell(p)}," for p in chances.values()),
    )


def _columns(model: Model, columns: Iterable[int]) -> str:
    def entry(j: int) -> str:
        name = model.columns.inputs[j]
        unit = model.units.get(name)
        return f"{j}: {name!r}," + (f"  # in {unit!r}" if unit else "")

    return _dict(map(entry, columns))


def _dict(entries: Iterable[str], margin: str = "    ") -> str:
    lines = "".join(f"{margin}    {entry}\n" for entry in entries)
    return f"{{\n{lines}{margin}}}" if lines else "{}"
