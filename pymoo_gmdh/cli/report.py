"""The report of a fit: one HTML page that needs no other file."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from string import ascii_lowercase
from typing import Any

import numpy as np
import pandas as pd

from ..network import GMDHNetwork
from ..plots import style
from ..plots.errors import MOST_POINTS
from ..robust.sensitivity import contributions
from ..robust.uncertainty import Noise
from .blocks import Grid, number
from .figures import error_figures, front_figures, response_figures
from .findings import chapters_of
from .fits import TargetFit, marked_rows, recommended_models
from .pages import data_url, drawing, template

PAGE, CHAPTER = "report.html.jinja", "chapter.html.jinja"
SAMPLE_ROWS = MOST_POINTS  # of a larger table, on which the pictures and the shares are worked out
SHARES = {"effect": "Share of the variation", "noise": "Share of the noise"}
OBJECTIVES = {
    "te": "TE",
    "pe": "PE",
    "mean_te": "Mean TE",
    "mean_pe": "Mean PE",
    "var_te": "Variance of TE",
    "var_pe": "Variance of PE",
}
MOST_CURVES = 18


def render_report(
    fits: Sequence[TargetFit], *, title: str, settings: Mapping[str, str], notes: Sequence[str]
) -> str:
    """The page for the recommended models of a run.

    `settings` are the labelled values that repeat it; `notes` say what was read and left out.
    """
    chapters = [chapter for fit in fits for chapter in _chapters(fit, fits)]
    return template(PAGE).render(title=title, settings=settings, notes=notes, chapters=chapters)


def _chapters(fit: TargetFit, run: Sequence[TargetFit]) -> Iterator[dict[str, str]]:
    """The titles and the markup of those that the terminal shows, with pictures and more tables."""
    models, sample = recommended_models(fit), _sample(fit)
    network, noise = models.networks[0], _noise(fit.members[0])
    shares = [_input_shares(own, sample.X, noise) for own in models.networks]
    used = list(dict.fromkeys(pd.concat(shares).sort_values("effect", ascending=False).index))
    target = style.with_unit(network, network.columns.target)
    common = {
        "held_out": fit.estimator.held_out_,
        "classes": models.classes,
        "has_categories": bool(network.columns.levels),
        "target": target,
        "noisy": noise is not None,
        "n_rows": len(fit.X) if len(sample.X) == SAMPLE_ROWS else len(sample.X),
        "n_drawn": len(sample.X),
        "n_used": len(used),
        "most_curves": MOST_CURVES,
        "most_points": MOST_POINTS,
    }
    chapters = chapters_of(fit, run)
    fronts = dict(enumerate(zip(fit.members, shares, strict=True), len(chapters) - len(shares)))
    for place, chapter in enumerate(chapters):
        figures, tables = dict[str, Any](), dict[str, Any]()
        with drawing():
            if place == 0:
                figures |= error_figures(sample, models, target)
                figures |= response_figures(models, sample.X, used[:MOST_CURVES], noise)
            if place in fronts:
                figures |= front_figures(sample, *fronts[place], noise, target)
                tables = _front_tables(*fronts[place], noise is not None)
            pictures = {name: data_url(figure) for name, figure in figures.items()}
        own = {"sections": chapter.sections, "pictures": pictures}
        yield {"title": chapter.title, "html": template(CHAPTER).render(common | tables | own)}


def _sample(fit: TargetFit) -> TargetFit:
    """The rows that are drawn: no gross errors, and at most `SAMPLE_ROWS`."""
    outliers = [] if fit.has_classes else fit.estimator.outliers_["row"]
    rows = np.delete(np.arange(len(fit.X)), outliers)
    rows = np.random.default_rng(0).choice(rows, min(len(rows), SAMPLE_ROWS), replace=False)
    return replace(fit, X=fit.X.iloc[rows], y=fit.y.iloc[rows])


def _noise(member: Any) -> Any:
    """The stated noise, if there is any."""
    return None if Noise.of(member.noise, member.network_.columns).exact else member.noise


def _input_shares(network: GMDHNetwork, X: pd.DataFrame, noise: Any) -> pd.DataFrame:
    shares = contributions(network, X, noise).iloc[list(network.used_inputs)]
    return shares.sort_values("effect", ascending=False, kind="stable")


def _front_tables(member: Any, shares: pd.DataFrame, noisy: bool) -> dict[str, Any]:
    network = member.networks_[marked_rows(member)[0]]
    return {
        "network": network,
        "shares": _shares(network, shares),
        "objectives": _objectives(member, noisy),
        "letters": _letters(member),
    }


def _shares(network: GMDHNetwork, shares: pd.DataFrame) -> Grid:
    rows = [
        [style.with_unit(network, name), *(f"{share:.1%}" for share in own)]
        for name, *own in shares.itertuples()
    ]
    return Grid("inputs", ["Input", *(SHARES[column] for column in shares)], rows)


def _objectives(member: Any, noisy: bool) -> Grid:
    """Without noise, the means are TE and PE again."""
    shown = [name for name in OBJECTIVES if noisy or not name.startswith("mean")]
    rows = [
        [
            str(row),
            " ".join(model["point"]),
            *(number(model[name]) for name in shown),
            f"{model['structure']} ({model['neuron']})" if model["neurons"] else "no neurons",
        ]
        for row, model in enumerate(member.front_.to_dict("records"))
    ]
    headings = ["Model", "Point", *(OBJECTIVES[name] for name in shown), "Structure"]
    return Grid("objectives", headings, rows, (0, 1, len(headings) - 1), marked_rows(member)[0])


def _letters(member: Any) -> dict[str, str]:
    """The input for which each letter of a structure stands, if structures are in letters."""
    if not any(network.layout and network.structure.isalpha() for network in member.networks_):
        return {}
    return dict(zip(ascii_lowercase, member.network_.columns.inputs, strict=False))
