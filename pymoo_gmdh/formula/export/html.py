"""A model as Jupyter shows it."""

from html import escape

from ..model import Model
from . import text
from .classes import meaning

N_SHOWN = 5  # significant digits
# Without these classes, Jupyter typesets whatever lies between two dollar signs in a name.
NO_MATH = "tex2jax_ignore mathjax_ignore"


def render(*models: Model) -> str:
    """What each model predicts and from what, its size, and its formula."""
    kind = "GMDHNetwork" if len(models) == 1 else "NetworkSet"
    summaries = "<br>".join(escape(_summary(model)) for model in models)
    shown = text.render(*models, digits=N_SHOWN)
    note = f"<p><small>Rounded to {N_SHOWN} digits; <code>formula()</code> is exact.</small></p>"
    return (
        f'<div class="{NO_MATH}"><p><strong>{kind}</strong>: {summaries}</p>'
        f'<pre style="white-space: pre-wrap">{escape(shown)}</pre>'
        f"{note if shown != text.render(*models) else ''}</div>"
    )


def _summary(model: Model) -> str:
    result = f"{meaning(model)}," if model.columns.classes else model.columns.target
    return (
        f"{result} from {', '.join(model.input_names) or 'no input'}; "
        f"{model.n_symbols} symbols, {model.n_coefficients} coefficients"
    )
