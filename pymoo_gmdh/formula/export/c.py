"""A C99 file with `predict`, `out_of_range` and any intervals or classes, each for one row."""

from collections.abc import Iterable, Iterator, Sequence

from ..columns import BLANK
from ..expression import Expression
from ..formula import OUTPUT, variable
from ..intervals import SLACK
from ..model import Model
from ..region import DISTANCE, WIDENING
from .calculation import LOWER, SCORE, UPPER, Calculation, calculations
from .classes import probability_formulas, result_of
from .names import as_typed, label, outputs
from .notation import Notation

HEAD = """\
// A GMDH model, exported by pymoo-gmdh. Link with -lm.
// -ffp-contract=off keeps the library's rounding; -ffast-math would remove the checks for NaN.

#include <math.h>
"""

CLIP_FUNCTION = """
static double clip(double x, double low, double high)
{
    return x < low ? low : x > high ? high : x;
}
"""

CODES = """
// Give a category as its level's code, or as NAN if it is blank. Any other number stands for a
// level that was not seen in fitting.
{codes}
// A code's place in a table, which has the value for any other level first.
static int place_of(double code, const double codes[], int count)
{{
    for (int k = 0; k < count; k++)
        if (code == codes[k] || (isnan(code) && isnan(codes[k]))) return k + 1;
    return 0;
}}
"""

CATEGORY = """
// x[{j}] is {name!r}.
static const double codes_{j}[] = {{
{entries}
}};
"""

MODEL = """
// Predicts {result}.
// x is one row of the table's {n_columns} input column(s), of which only those below are read.
// {refusal}
double predict{suffix}({row})
{{
{checks}

{body}
    return {output};
}}
{optional}{region}
// 1 if one of those inputs is NAN or outside its fitted range, or if the row is unlike the
// measured ones; otherwise 0.
int out_of_range{suffix}({row})
{{
{ranges}
    return {is_far};
}}
{interval}"""

REFUSES_GAPS = "The result is NAN if one of its numbers is not finite."
FILLS_GAPS = "Set a missing one to NAN, and it is filled in. The result is NAN if one is infinite."

OPTIONAL = """
// The functions below also read these columns. Set one to NAN if its value is not known.
{}
"""

REGION = """
// The distance from the measured rows, which are within 1, and the intervals' widening.
struct place{suffix} {{ double {distance}, {widening}; }};

static struct place{suffix} locate{suffix}({row})
{{
{body}
    return (struct place{suffix}){{{distance}, {widening}}};
}}
"""

INTERVAL = """
// The errors on held-out rows, in units of the width.
static const double scores{suffix}[{count}] = {{
{scores}
}};

// Limits that should hold the share `level` of new measurements. Both are NAN if the prediction
// is, or if the level is not between 0 and {most}.
void predict_interval{suffix}({row}, double level, double *{lower}, double *{upper})
{{
    const double {output} = predict{suffix}(x);
    const double rank = fmax(ceil(({count} + 1) * level - {slack}), 1);
    *{lower} = *{upper} = NAN;
    if (isnan({output}) || !(level > 0 && rank <= {count})) return;

{body}
{limits}
}}
"""

SET = """
// Each model's result, in the order above.
void predict({row}, double y[{count}])
{{
{predictions}
}}

// 1 if any model flags the row; otherwise 0.
int out_of_range({row})
{{
    return {flags};
}}
"""

SET_INTERVAL = """
// Each model's limits.
void predict_interval({row}, double level, double lower[{count}], double upper[{count}])
{{
{calls}
}}
"""

CLASSES = """
// The probability of each class, or NAN if a model gives that.
{codes}
void predict_proba({row}, double p[{count}])
{{
{log_odds}
    const int is_known = !isnan({total});
{probabilities}
}}

// The number of the likeliest class, or -1 if the probabilities are NAN.
int predict_class({row})
{{
    double p[{count}];
    int best = 0;
    predict_proba(x, p);
    for (int k = 1; k < {count}; k++)
        if (p[k] > p[best]) best = k;
    return isnan(p[best]) ? -1 : best;
}}
"""

LINE = "    const double {};"
NO_INPUT = "    (void)x;"
CHOICES = {"if_known": "(isnan({0}) ? {2} : {1})", "if_negative": "({} < 0 ? {} : {})"}


class CNotation(Notation):
    def power(self, base: Expression, exponent: float) -> str:
        return self.call("pow", [self.spell(base), self.number(exponent)])

    def call(self, function: str, arguments: list[str]) -> str:
        if function in CHOICES:
            return CHOICES[function].format(*arguments)
        return super().call({"max": "fmax", "min": "fmin"}.get(function, function), arguments)


def render(*models: Model) -> str:
    """In a set, each model's functions end in _1, _2 and so on."""
    parts = calculations(models)
    suffixes = [""] if len(models) == 1 else [f"_{k + 1}" for k in range(len(models))]
    sections = [_ModelFunctions(*pair) for pair in zip(parts, suffixes, strict=True)]
    text = "".join(section.text() for section in sections)
    helpers = CLIP_FUNCTION * any(section.clips for section in sections) + _codes(parts[0])
    return HEAD + helpers + text + _together(models, suffixes) + _classes(models, suffixes)


class _ModelFunctions:
    """One model's functions."""

    def __init__(self, part: Calculation, suffix: str) -> None:
        self.part, self.model, self.suffix = part, part.model, suffix
        names = {variable(j): f"x[{j}]" for j in self.model.read_inputs}
        for j, levels in part.levels.items():
            names[variable(j)] = f"place_of(x[{j}], codes_{j}, {len(levels)})"
        tables = {
            table: f"(const double[]){{{', '.join(repr(float(value)) for value in values)}}}"
            for table, values in part.tables.items()
        }
        self.notation = CNotation(names, tables)
        self.words = {"suffix": suffix, "row": _row(self.model), "output": OUTPUT}
        self.clips = "clip(" in self.notation.assignments(part.steps, "{}")

    def text(self) -> str:
        part, model = self.part, self.model
        optional = _lines(f"//   x[{j}]: {self._label(j)}" for j in model.optional_inputs)
        ranges = [f"!(x[{j}] >= {a!r} && x[{j}] <= {b!r})" for j, (a, b) in part.ranges.items()]
        ranges += [f"{self.notation.spell(table)} > 0" for table in part.flagged.values()]
        return MODEL.format(
            **self.words,
            result=result_of(model),
            n_columns=len(model.columns.inputs),
            refusal=REFUSES_GAPS if model.fills is None else FILLS_GAPS,
            checks=_lines(map(self._check, [*model.used_inputs, *part.sources])) or NO_INPUT,
            body=self.notation.assignments(part.prediction, LINE),
            optional=OPTIONAL.format(optional) if optional else "",
            region=self._region(),
            ranges=_lines(f"    if ({test}) return 1;" for test in ranges) or NO_INPUT,
            is_far=f"locate{self.suffix}(x).{DISTANCE} > 1" if part.region else "0",
            interval=self._interval(),
        )

    def _check(self, j: int) -> str:
        if j in self.part.levels:
            return f"    // x[{j}] is the code of {self._label(j)}"
        test = "!isfinite" if self.model.fills is None else "isinf"
        return f"    if ({test}(x[{j}])) return NAN;  // {self._label(j)}"

    def _label(self, j: int) -> str:
        return label(self.model, self.model.columns.inputs[j])

    def _region(self) -> str:
        if not self.part.region:
            return ""
        body = self.notation.assignments(self.part.region, LINE)
        return REGION.format(**self.words, body=body, distance=DISTANCE, widening=WIDENING)

    def _interval(self) -> str:
        if self.model.calibration is None:
            return ""
        part, scores = self.part, self.model.calibration.scores.tolist()
        given = {SCORE: f"scores{self.suffix}[(int)rank - 1]"}
        given |= {WIDENING: f"locate{self.suffix}(x).{WIDENING}"} if part.region else {}
        return INTERVAL.format(
            **self.words,
            count=len(scores),
            scores=self.notation.listing(scores),
            most=f"{len(scores) / (len(scores) + 1):.3f}",
            slack=SLACK,
            body=self.notation.assignments({**given, **part.width}, LINE),
            limits=self.notation.assignments(part.limits, "    *{};"),
            lower=LOWER,
            upper=UPPER,
        )


def _codes(part: Calculation) -> str:
    names = part.model.columns.inputs
    categories = "".join(
        CATEGORY.format(j=j, name=names[j], entries=_lines(_entries(levels)))
        for j, levels in part.levels.items()
    )
    return CODES.format(codes=categories) if categories else ""


def _entries(levels: Sequence[str]) -> Iterator[str]:
    """A level that is a number is its own code. A quoted one can't end or extend its comment."""
    for place, (level, typed) in enumerate(zip(levels, as_typed(levels), strict=True)):
        code = "NAN" if level == BLANK else place if isinstance(typed, str) else float(typed)
        yield f"    {code},  // {level!r}"


def _together(models: Sequence[Model], suffixes: list[str]) -> str:
    if len(models) == 1:
        return ""
    words, numbered = {"row": _row(models[0]), "count": len(models)}, list(enumerate(suffixes))
    text = SET.format(
        **words,
        predictions=_lines(f"    y[{k}] = predict{suffix}(x);" for k, suffix in numbered),
        flags=" || ".join(f"out_of_range{suffix}(x)" for suffix in suffixes),
    )
    calls = (f"    predict_interval{s}(x, level, lower + {k}, upper + {k});" for k, s in numbered)
    has_intervals = all(model.calibration for model in models)
    return text + SET_INTERVAL.format(**words, calls=_lines(calls)) * has_intervals


def _classes(models: Sequence[Model], suffixes: list[str]) -> str:
    if not (chances := probability_formulas(models)):
        return ""
    notation, names = CNotation(), outputs(models)
    calls = {name: f"predict{suffix}(x)" for name, suffix in zip(names, suffixes, strict=True)}
    return CLASSES.format(
        row=_row(models[0]),
        count=len(chances),
        codes=_lines(f"//   {k}: {name!r}" for k, name in enumerate(chances)),
        log_odds=notation.assignments(calls, LINE),
        total=" + ".join(names),
        probabilities=_lines(
            f"    p[{k}] = is_known ? {notation.spell(chance)} : NAN;"
            for k, chance in enumerate(chances.values())
        ),
    )


def _row(model: Model) -> str:
    return f"const double x[{len(model.columns.inputs)}]"


def _lines(lines: Iterable[str]) -> str:
    return "\n".join(lines)
