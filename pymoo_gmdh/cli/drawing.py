"""The reports' figures as pictures that need no other file.

Matplotlib's layouts measure a figure several times before they draw it. Here the Axes have a fixed
place, a figure is drawn once, and the picture is then cut to whatever its labels took.
"""

import base64
import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG, RendererSVG
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox, IdentityTransform

from .. import plots
from ..plots.inputs import draw_response
from .figures import Plot, Responses

SETTINGS: dict[Any, Any] = {
    "svg.fonttype": "none",  # text stays text, so the browser's fonts supply any script
    "svg.hashsalt": "report",  # fixed ids make the page repeatable
}
POINTS = 72  # an inch, which is the unit of SVG
PAGE, MARGIN = 500, 10  # inches: more than any picture takes, and where its first Axes begin
CURVES_ACROSS = 3
CURVE_SIZE = 2.5, 1.8  # inches
CURVE_GAP = 0.3  # inches
OVERHANG = 24, 4  # points by which the numbers at the ends of an axis may pass them
PAD, LEGEND_GAP = 4, 8  # points


@contextmanager
def drawing() -> Iterator[None]:
    with matplotlib.rc_context(SETTINGS), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


def picture(shown: Plot | Responses) -> str:
    with drawing():
        return data_url(_plot(shown) if isinstance(shown, Plot) else _responses(shown))


def data_url(figure: Figure) -> str:
    FigureCanvasSVG(figure).print_svg(image := io.StringIO(), metadata={"Date": None})
    left, bottom, width, height = _extent(figure).padded(PAD).bounds
    top = figure.bbox.height - bottom - height
    frame = (
        f'width="{width:.0f}pt" height="{height:.0f}pt" '
        f'viewBox="{left:.0f} {top:.0f} {width:.0f} {height:.0f}"'
    )
    svg = re.sub(r'width="\S+" height="\S+" viewBox="[^"]+"', frame, image.getvalue(), count=1)
    return "data:image/svg+xml;base64," + base64.b64encode(svg.encode()).decode()


def _extent(figure: Figure) -> Bbox:
    """Of a figure that has just been drawn. An axis's label lies beyond its ticks' labels."""
    legends = [*figure.legends, *(ax.get_legend() for ax in figure.axes)]
    boxes = [legend.get_frame().get_window_extent() for legend in legends if legend]
    for ax in figure.axes:
        texts = ax.xaxis.label, ax.yaxis.label, ax.yaxis.offsetText, *ax.texts
        boxes += [text.get_window_extent() for text in texts if text.get_visible()]
    return Bbox.union(boxes + [ax.bbox.padded(*OVERHANG) for ax in figure.axes])


def _plot(plot: Plot) -> Figure:
    figure = _page()
    ax = _axes(figure, MARGIN, PAGE - MARGIN, *plot.size)
    getattr(plots, plot.function)(*plot.arguments, **plot.options, ax=ax).set(**plot.labels)
    return figure


def _responses(shown: Responses) -> Figure:
    """Each row of curves begins below the labels of the last."""
    across = min(len(shown.columns), 2 if len(shown.columns) == 4 else CURVES_ACROSS)
    figure, keys = _page(), dict[str, Any]()
    ruler, top = RendererSVG(PAGE, PAGE, io.StringIO()), float(PAGE - MARGIN)
    for place, column in enumerate(shown.columns):
        row, left = divmod(place, across)
        if row and not left:
            above: list[Any] = [ax.xaxis.get_tightbbox(ruler) for ax in figure.axes[-across:]]
            top = Bbox.union(above).y0 / POINTS - CURVE_GAP
        ax = _axes(figure, MARGIN + left * (CURVE_SIZE[0] + CURVE_GAP), top, *CURVE_SIZE)
        draw_response(ax, shown.models, shown.X, column, shown.noise)
        ax.yaxis.set_tick_params(labelleft=not left)
        ax.yaxis.offsetText.set_visible(not left)
        ax.set_ylabel(("Probability" if shown.models.classes else "Prediction") * (not left))
        handles, labels = ax.get_legend_handles_labels()
        if len(labels) > len(keys):  # a number's plot has more to explain than a category's
            keys = dict(zip(labels, handles, strict=True))
    first_row = Bbox.union([ax.bbox for ax in figure.axes[:across]]).padded(0, LEGEND_GAP)
    look: dict[str, Any] = {"ncols": 4, "frameon": False, "fontsize": "small"}
    legend = figure.legend(keys.values(), keys, loc="lower center", **look)
    legend.set_bbox_to_anchor((first_row.intervalx.mean(), first_row.y1), IdentityTransform())
    return figure


def _page() -> Figure:
    figure = Figure((PAGE, PAGE), POINTS)
    figure.set_layout_engine("none")  # whatever the user's matplotlibrc says
    return figure


def _axes(figure: Figure, left: float, top: float, width: float, height: float) -> Axes:
    """In inches. Those of a figure share one vertical scale."""
    box = left / PAGE, (top - height) / PAGE, width / PAGE, height / PAGE
    return figure.add_axes(box, sharey=figure.axes[0] if figure.axes else None)
