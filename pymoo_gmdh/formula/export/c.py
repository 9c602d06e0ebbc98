"""A C99 file that defines `predict` and `out_of_range`, each for one row `const double x[]`."""

from ..expression import Expression
from ..formula import OUTPUT
from ..model import Model
from .names import input_columns, label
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

// 1 if one of those inputs is outside the fitted range, or is NAN; otherwise 0.
int out_of_range(const double x[{n_columns}])
{{
{ranges}
    return 0;
}}
"""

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
        return super().call({"max": "fmax", "min": "fmin"}.get(function, function), arguments)


def render(model: Model) -> str:
    notation = CNotation({x: f"x[{j}]" for x, j in input_columns(model).items()})
    body = "\n".join(
        f"    const double {notation.assignment(*step)};" for step in model.computed.steps.items()
    )
    checks = "\n".join(
        f"    if (!isfinite(x[{j}])) return NAN;  // {label(model, model.columns.inputs[j])}"
        for j in model.used_inputs
    )
    ranges = "\n".join(
        f"    if (!(x[{j}] >= {low!r} && x[{j}] <= {high!r})) return 1;"
        for j, (low, high) in zip(model.used_inputs, model.ranges.T.tolist(), strict=True)
    )
    return TEMPLATE.format(
        helpers=CLIP if "clip(" in body else "",
        target=label(model, model.columns.target),
        n_columns=len(model.columns.inputs),
        checks=checks or NO_INPUT,
        ranges=ranges or NO_INPUT,
        body=body,
        output=OUTPUT,
    )
