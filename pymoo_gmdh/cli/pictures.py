"""The report's drawing as tasks for the workers, which need none of the report's other imports.

A task is a whole chapter: a worker draws one in the time that the command would take to import
matplotlib.
"""

from collections.abc import Callable, Sequence

from ..workers import Workers
from .figures import Figures
lazy from .drawing import picture

Pictures = dict[str, str]  # a data URL for each figure


def start_drawing(chapters: Sequence[Figures], workers: Workers) -> Callable[[], list[Pictures]]:
    """Returns a function that draws whatever is left, and gives all the pictures."""
    tasks = workers.start(_draw, None, chapters)
    return lambda: tasks.finish(lambda number, _: _draw(None, chapters[number]), lambda _: False)


def _draw(_: None, figures: Figures) -> Pictures:
    return {name: picture(figure) for name, figure in figures.items()}
