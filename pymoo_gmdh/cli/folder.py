"""The folder of results, which one run holds at a time and replaces whole or not at all."""

import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

lazy from filelock import FileLock, Timeout

from ..errors import InputError
from .console import tell
from .output import unused_path

MODEL, FRONT, FRONT_TABLE = "model.json", "front.json", "front.csv"
HELD_OUT, REPORT = "held-out.csv", "report.html"
RESULTS = MODEL, FRONT, FRONT_TABLE, HELD_OUT, REPORT
FORECAST_PLOT, FORECAST = "forecast.png", "forecast.csv"
FORECAST_RESULTS = MODEL, FORECAST_PLOT, FORECAST, REPORT
EXPORTED = re.compile(r"model(-\d\d?)?\.xlsx")  # what `export` saves beside a model
SPARE = Path("gmdh-unfinished")  # for models that can't take their place in the folder

# Hidden in the folder while a run holds it. Renaming DRAFT to READY decides the replacement.
LOCK, DRAFT, READY, OLD = ".gmdh-lock", ".gmdh-draft", ".gmdh-ready", ".gmdh-old"


@dataclass(frozen=True)
class ResultsFolder:
    """Write the results in `draft`, then `publish` them."""

    path: Path
    table: Path  # may lie among the results, and is not one of them
    names: tuple[str, ...] = RESULTS  # of the files that this run writes

    @property
    def draft(self) -> Path:
        return self.path / DRAFT

    def earlier(self) -> list[Path]:
        """The files of an earlier run, and the workbooks that were exported from its model."""
        has_model, names = (self.path / MODEL).exists(), set(self.names)
        for kind in RESULTS, FORECAST_RESULTS:  # the first two files show which command ran
            if all((self.path / name).exists() for name in kind[:2]):
                names.update(kind)
        return [
            file
            for file in sorted(self.path.iterdir())
            if file.name in names or (has_model and EXPORTED.fullmatch(file.name))
            if file.resolve() != self.table.resolve()
        ]

    def publish(self, complete: bool) -> Path:
        """Put the draft in place, and say where. A search cut short replaces nothing."""
        earlier = self.earlier()
        if earlier and not complete:
            return self.set_aside()
        (self.path / OLD).mkdir()
        for file in earlier:
            if (self.draft / file.name).exists():
                shutil.copymode(file, self.draft / file.name)
            file.rename(self.path / OLD / file.name)
        self.draft.rename(self.path / READY)
        _settle(self.path)
        for name in filter(EXPORTED.fullmatch, (file.name for file in earlier)):
            tell(f"Removed {name}, which held the earlier model.")
        return self.path

    def set_aside(self) -> Path:
        spare = shutil.move(self.draft, unused_path(SPARE))
        tell(f"Left {self.path} as it was, and put this run's models in {spare}.")
        return Path(spare)


@contextmanager
def results_folder(
    out: Path | None, table: Path, overwrite: bool, names: tuple[str, ...] = RESULTS
) -> Iterator[ResultsFolder]:
    """Hold `out`, or a new folder named after the table. A new one that stays empty is removed."""
    default = Path("gmdh-" + re.sub(r"\W+", "-", table.stem).strip("-"))
    folder = ResultsFolder(out or (default if overwrite else unused_path(default)), table, names)
    is_new = not folder.path.exists()
    make_writable(folder.path, "--out")
    try:
        with _held(folder.path):
            if table.name in names and table.resolve().parent == folder.path.resolve():
                raise InputError(f"The results would replace {table}: give another --out.")
            if not overwrite and folder.earlier():
                raise InputError(
                    f"{folder.path} holds earlier results: give another --out, or add --overwrite."
                )
            folder.draft.mkdir()
            try:
                yield folder
            finally:
                if (folder.draft / MODEL).exists():  # the search was done, so don't lose it
                    folder.set_aside()
    finally:
        if is_new:
            with suppress(OSError):
                folder.path.rmdir()


def make_writable(folder: Path, option: str) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(
            f"Can't write in the folder {folder}: {error.strerror}. Give another {option}."
        ) from None


def recover(folder: Path) -> None:
    """Make the folder whole, if a run was killed while it replaced the results."""
    if (folder / OLD).exists() or (folder / READY).exists():
        with _held(folder):
            pass


@contextmanager
def _held(folder: Path) -> Iterator[None]:
    """The system holds the lock, so that it ends with the process, however that ends."""
    try:
        lock = FileLock(folder / LOCK).acquire(blocking=False)
    except Timeout:
        raise InputError(
            f"Another run is writing in {folder}: wait for it, or give another --out."
        ) from None
    with lock:
        try:
            _settle(folder)
            yield
        finally:
            _settle(folder)
            with suppress(OSError):  # Windows removes it on release
                (folder / LOCK).unlink()


def _settle(folder: Path) -> None:
    """Finish a replacement that was decided, or undo one that was not. Safe to repeat."""
    for file in list((folder / (READY if (folder / READY).exists() else OLD)).glob("*")):
        file.replace(folder / file.name)
    for name in DRAFT, OLD, READY:
        if (folder / name).exists():
            shutil.rmtree(folder / name)
