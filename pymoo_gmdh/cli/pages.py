"""What the reports share: their templates, and pictures that need no other file."""

import base64
import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import jinja2
import matplotlib
from matplotlib.figure import Figure

from ..formula.export import mathml
from .blocks import Grid, Prose

# Text stays text, so the browser's fonts supply any script; fixed ids make the page repeatable.
SVG: dict[Any, str] = {"svg.fonttype": "none", "svg.hashsalt": "report"}


def template(name: str) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["mathml"] = mathml.render
    environment.tests["prose"] = lambda block: isinstance(block, Prose)
    environment.tests["grid"] = lambda block: isinstance(block, Grid)
    return environment.get_template(name)


@contextmanager
def drawing() -> Iterator[None]:
    with matplotlib.rc_context(SVG), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


def data_url(figure: Figure) -> str:
    image = io.BytesIO()
    figure.savefig(image, format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(image.getvalue()).decode()
