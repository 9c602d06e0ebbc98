"""A model as Jupyter shows it."""

from html import escape

from ..model import Model
from . import text

DIGITS = 5
# Without these classes, Jupyter typesets whatever lies between two dollar signs in a name.
NO_MATH = "tex2jax_ignore mathjax_ignore"


def render(model: Model) -> str:
    """What the model predicts and from what, its size, and its formula."""
    summary = (
        f"{model.columns.target} from {', '.join(model.input_names) or 'no input'}; "
        f"{model.n_symbols} symbols, {model.n_coefficients} coefficients"
    )
    shown = text.render(model, DIGITS)
    note = f"<p><small>Rounded to {DIGITS} digits; <code>formula()</code> is exact.</small></p>"
    return (
        f'<div class="{NO_MATH}"><p><strong>GMDHNetwork</strong>: {escape(summary)}</p>'
        f'<pre style="white-space: pre-wrap">{escape(shown)}</pre>'
        f"{note if shown != text.render(model) else ''}</div>"
    )
