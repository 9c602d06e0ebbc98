"""A network as Jupyter shows it."""

from html import escape

from .model import GMDHNetwork

DIGITS = 5
# Without these classes, Jupyter typesets whatever lies between two dollar signs in a name.
NO_MATH = "tex2jax_ignore mathjax_ignore"


def as_html(network: GMDHNetwork) -> str:
    """What the network predicts and from what, its size, and its rounded formula."""
    summary = (
        f"{network.columns.target} from {', '.join(network.input_names)}; "
        f"{network.n_neurons} neuron(s), {network.n_coefficients} coefficients"
    )
    return (
        f'<div class="{NO_MATH}"><p><strong>GMDHNetwork</strong>: {escape(summary)}</p>'
        f'<pre style="white-space: pre-wrap">{escape(network.formula(DIGITS))}</pre>'
        f"<p><small>Rounded to {DIGITS} digits; <code>formula()</code> is exact.</small></p></div>"
    )
