"""A C99 file with `predict`, `out_of_range` and any `predict_interval`, each for one row."""

from ..expression import Expression
from ..formula import OUTPUT
from ..intervals import SLACK
from ..model import WIDTH, Model
from ..region import DISTANCE, WIDENING
from .names import label, read_columns
from .notation import Notation

TEMPLATE = """\
// A GMDH model, exported by pymoo-gmdh. Link with -lm.
// -ffp-contract=off keeps the library's rounding; -ffast-math would remove the checks for NaN.

#include <math.h>
{helpers}
// Predicts {target}.
// x is one row of the table's {n_columns} input column(s), of which only those below are read.
// The result is NAN if one of them is not finite.
double predict(const double x[{n_columns}])
{{
{checks}

{body}
    return {output};
}}
{optional}{region}
// 1 if one of those inputs is NAN or outside its fitted range, or if the row is unlike the
// measured ones; otherwise 0.
int out_of_range(const double x[{n_columns}])
{{
{ranges}
    return {is_far};
}}
{interval}"""

OPTIONAL = """
// The functions below also read these columns. Set one to NAN if its value is not known.
{}
"""

REGION = """
// The distance from the measured rows, which are within 1, and the intervals' widening.
struct place {{ double {distance}, {widening}; }};

static struct place locate(const double x[{n_columns}])
{{
{body}
    return (struct place){{{distance}, {widening}}};
}}
"""

INTERVAL = """
// The errors on held-out rows, in units of the width.
static const double scores[{count}] = {{
{scores}
}};

// Limits that should hold the share `level` of new measurements. Both are NAN if the prediction
// is, or if the level is not between 0 and {most}.
void predict_interval(const double x[{n_columns}], double level, double *lower, double *upper)
{{
    const double {output} = predict(x), rank = fmax(ceil(({count} + 1) * level - {slack}), 1);
    *lower = *upper = NAN;
    if (isnan({output}) || !(level > 0 && rank <= {count})) return;

{body}
    const double half = scores[(int)rank - 1] * {width};
    *lower = {lower};
    *upper = {output} + half;
}}
"""

LINE = "    const double {};"
NO_INPUT = "    (void)x;"
CLIP = """
static double clip(double x, double low, double high)
{
    return x < low ? low : x > high ? high : x;
}
"""


class CNotation(Notation):
    def power(self, base: Expression, exponent: float) -> str:
        return self.call("pow", [self.spell(base), self.number(exponent)])

    def call(self, function: str, arguments: list[str]) -> str:
        if function == "if_known":
            return "(isnan({0}) ? {2} : {1})".format(*arguments)
        return super().call({"max": "fmax", "min": "fmin"}.get(function, function), arguments)


def render(model: Model) -> str:
    notation = CNotation({x: f"x[{j}]" for x, j in read_columns(model).items()})
    body, n_columns = notation.assignments(model.computed.steps, LINE), len(model.columns.inputs)
    region, interval = _region(model, notation), _interval(model, notation)
    optional = [
        f"//   x[{j}]: {label(model, model.columns.inputs[j])}" for j in model.optional_inputs
    ]
    checks = "\n".join(
        f"    if (!isfinite(x[{j}])) return NAN;  // {label(model, model.columns.inputs[j])}"
        for j in model.used_inputs
    )
    ranges = "\n".join(
        f"    if (!(x[{j}] >= {low!r} && x[{j}] <= {high!r})) return 1;"
        for j, (low, high) in zip(model.used_inputs, model.ranges.T.tolist(), strict=True)
    )
    return TEMPLATE.format(
        helpers=CLIP if "clip(" in body + region + interval else "",
        target=label(model, model.columns.target),
        n_columns=n_columns,
        checks=checks or NO_INPUT,
        ranges=ranges or NO_INPUT,
        body=body,
        output=OUTPUT,
        optional=OPTIONAL.format("\n".join(optional)) if optional else "",
        region=region,
        is_far=f"locate(x).{DISTANCE} > 1" if region else "0",
        interval=interval,
    )


def _region(model: Model, notation: Notation) -> str:
    if not model.region_steps:
        return ""
    return REGION.format(
        n_columns=len(model.columns.inputs),
        body=notation.assignments(model.region_steps, LINE),
        distance=DISTANCE,
        widening=WIDENING,
    )


def _interval(model: Model, notation: Notation) -> str:
    if model.calibration is None:
        return ""
    count, lower = len(model.calibration.scores), f"{OUTPUT} - half"
    widening = {WIDENING: f"locate(x).{WIDENING}"} if model.region_steps else {}
    return INTERVAL.format(
        count=count,
        scores=notation.listing(model.calibration.scores.tolist()),
        most=f"{count / (count + 1):.3f}",
        n_columns=len(model.columns.inputs),
        slack=SLACK,
        body=notation.assignments({**widening, **model.width_steps}, LINE),
        output=OUTPUT,
        width=WIDTH,
        lower=f"{OUTPUT} >= 0 ? fmax({lower}, 0) : {lower}" if model.never_negative else lower,
    )
