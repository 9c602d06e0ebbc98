"""The reports' templates."""

from functools import cache

import jinja2

from ..formula.export import mathml
from .blocks import Grid, Prose


def template(name: str) -> jinja2.Template:
    return _environment().get_template(name)


@cache
def _environment() -> jinja2.Environment:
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
    return environment
