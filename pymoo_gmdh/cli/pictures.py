"""The report's figures as tasks for the workers, which need none of the report's other imports."""

from collections.abc import Callable, Sequence

from ..workers import Workers
from .figures import Figures, Plot, Responses
lazy from .drawing import picture

Pictures = dict[str, str]  # a data URL for each figure


def start_drawing(chapters: Sequence[Figures], workers: Workers) -> Callable[[], list[Pictures]]:
    """Returns a function that draws whatever is left, and gives all the pictures."""
    figures = [figure for chapter in chapters for figure in chapter.values()]
    tasks = workers.start(_draw, None, figures)

    def finish() -> list[Pictures]:
        drawn = iter(tasks.finish(lambda number, _: picture(figures[number]), lambda _: False))
        return [{name: next(drawn) for name in chapter} for chapter in chapters]

    return finish


def _draw(_: None, figure: Plot | Responses) -> str:
    return picture(figure)
