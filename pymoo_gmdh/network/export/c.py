"""A C99 file that defines `double predict(const double x[])`."""

from ..model import GMDHNetwork
from .names import label
from .notation import Notation
from .steps import OUTPUT, describe, input_columns

TEMPLATE = """\
// A GMDH network, exported by pymoo-gmdh. Link with -lm.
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
"""

CLIP = """
static double clip(double x, double low, double high)
{
    return x < low ? low : x > high ? high : x;
}
"""


def render(network: GMDHNetwork) -> str:
    notation = Notation({x: f"x[{j}]" for x, j in input_columns(network).items()})
    body = "\n".join(
        f"    const double {notation.assignment(*step)};" for step in describe(network).items()
    )
    checks = "\n".join(
        f"    if (!isfinite(x[{j}])) return NAN;  // {label(network, network.columns.inputs[j])}"
        for j in network.used_inputs
    )
    return TEMPLATE.format(
        helpers=CLIP if "clip(" in body else "",
        target=label(network, network.columns.target),
        n_columns=len(network.columns.inputs),
        checks=checks,
        body=body,
        output=OUTPUT,
    )
