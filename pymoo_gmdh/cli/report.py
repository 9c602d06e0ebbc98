"""The report of a fit: one HTML page that needs no other file."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from string import ascii_lowercase
from typing import Any

import numpy as np
import pandas as pd

from ..network import GMDHNetwork
from ..plots import style
from ..robust.sensitivity import contributions
from ..robust.uncertainty import Noise
from ..workers import Workers
from .blocks import Grid, number
from .figures import Figures, Responses, error_figures, front_figures
from .findings import chapters_of
from .fits import TargetFit, marked_rows, recommended_models
from .pages import template
from .pictures import start_drawing

PAGE, CHAPTER = "report.html.jinja", "chapter.html.jinja"
SAMPLE_ROWS = style.MOST_POINTS  # of a larger table, on which pictures and shares are worked out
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
    fits: Sequence[TargetFit],
    *,
    title: str,
    settings: Mapping[str, str],
    notes: Sequence[str],
    workers: Workers | None = None,
) -> str:
    """The page for the recommended models of a run.

    `settings` are the labelled values that repeat it; `notes` say what was read and left out.
    """
    values, figures = zip(*(chapter for fit in fits for chapter in _chapters(fit)), strict=True)
    drawn = start_drawing(figures, workers or Workers(0))
    texts = [chapter for fit in fits for chapter in chapters_of(fit, fits)]
    page, body = template(PAGE), template(CHAPTER)
    chapters = [
        {"title": text.title, "html": body.render(own, sections=text.sections, pictures=pictures)}
        for text, own, pictures in zip(texts, values, drawn(), strict=True)
    ]
    return page.render(title=title, settings=settings, notes=notes, chapters=chapters)


def _chapters(fit: TargetFit) -> list[tuple[dict[str, Any], Figures]]:
    """For each that the terminal shows: the template's further values, and the figures."""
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
        "most_points": style.MOST_POINTS,
    }
    overall = error_figures(sample, models, target)
    if used:
        overall["responses"] = Responses(models, sample.X, used[:MOST_CURVES], noise)
    fronts = []
    for member, own in zip(fit.members, shares, strict=True):
        tables = _front_tables(member, own, noise is not None)
        fronts.append((common | tables, front_figures(sample, member, own, noise, target)))
    if len(fronts) > 1:
        return [(common, overall), *fronts]
    return [(values, overall | figures) for values, figures in fronts]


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
