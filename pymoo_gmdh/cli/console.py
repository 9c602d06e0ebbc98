"""Talking to the user: results on standard output, notes and one-line errors on standard error."""

import io
import platform
import re
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from typing import Any

import click

from ..errors import InputError

NOTE_END_LENGTH = 500  # of each end of a note that lists very many lines
INTERRUPTED = 130  # the exit status that shells give to Ctrl-C
COMMAND_LINE = "pymoo_gmdh.command_line"  # the key of the arguments, as typed, in `Context.meta`
PACKAGES = ("pymoo-gmdh", "pymoo", "numpy", "scipy", "numba", "scikit-learn")  # results rest on


def tell(*notes: str) -> None:
    for note in notes:
        if len(note) > 4 * NOTE_END_LENGTH:
            head, tail = note[:NOTE_END_LENGTH], note[-NOTE_END_LENGTH:]
            note = f"{head.rpartition(' ')[0]} ... {tail.partition(' ')[2]}"
        click.echo(note, err=True)


def command_line(*arguments: str) -> str:
    """A command of ours, quoted for this platform's shell."""
    words = ["pymoo-gmdh", *map(click.format_filename, arguments)]
    return " ".join(map(_quote_for_windows if sys.platform == "win32" else shlex.quote, words))


def run_settings(**own: str) -> dict[str, str]:
    """What is needed to repeat the run."""
    return {
        "command": command_line(*click.get_current_context().meta[COMMAND_LINE]),
        **own,
        "Python": platform.python_version(),
        **{package: version(package) for package in PACKAGES},
    }


def _quote_for_windows(word: str) -> str:
    """Double quotes suit cmd.exe and PowerShell. Backslashes escape only before a quote."""
    if re.fullmatch(r"[\w\\/:.=%+-]+", word):
        return word
    return '"' + re.sub(r'(\\*)("|$)', r"\1\1\2\2", word) + '"'


class Program(click.Group):
    """Commands in which a user's mistake gets one line and no traceback."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")  # a console may lack σ
        ctx.meta[COMMAND_LINE] = list(args)
        with _one_line_errors():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _one_line_errors():
            return super().invoke(ctx)


@contextmanager
def _one_line_errors() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError, click.exceptions.NoArgsIsHelpError:
        raise  # click ends quietly on the first, and shows the help for the second
    except KeyboardInterrupt:
        tell("Aborted.")
        sys.exit(INTERRUPTED)
    except click.UsageError as error:
        raise click.UsageError(" ".join(error.format_message().split())) from None
    except (InputError, OSError, MemoryError) as error:
        raise click.ClickException(" ".join(_explain(error).split())) from None


def _explain(error: Exception) -> str:
    match error:
        case MemoryError():
            cause = f" ({error})" if str(error) else ""
            return f"Out of memory{cause}: use fewer rows or inputs, or a larger machine."
        case OSError(filename=str(path)):
            return f"Can't use {path}: {error.strerror}. Check the path and its permissions."
    return str(error)
