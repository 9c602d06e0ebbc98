"""The folder of results: making it before a search, filling it, and taking a model from it."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import InputError
from ..files import write_atomically
from ..network import GMDHNetwork
from .front_file import dump_front, pick_from_front
from .output import as_text, csv_bytes, unused_path

if TYPE_CHECKING:
    from ..estimator import GMDHRegressor

RESULTS = MODEL, FRONT, FRONT_TABLE, REPORT = "model.json", "front.json", "front.csv", "report.html"


@contextmanager
def results_folder(out: Path | None, name: str, overwrite: bool) -> Iterator[Path]:
    """`out`, or a new `gmdh-name`, ready to write in. A new one that stays empty is removed."""
    default = Path("gmdh-" + re.sub(r"\W+", "-", name).strip("-"))
    folder = out or (default if overwrite else unused_path(default))
    if not overwrite and any((folder / file).exists() for file in RESULTS):
        raise InputError(f"{folder} holds earlier results: give another --out, or add --overwrite.")
    is_new = not folder.exists()
    make_writable(folder, "--out")
    try:
        yield folder
    finally:
        if is_new:
            with suppress(OSError):
                folder.rmdir()


def make_writable(folder: Path, option: str) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(
            f"Can't write in the folder {folder}: {error.strerror}. Give another {option}."
        ) from None


def save_models(regressor: "GMDHRegressor", settings: dict[str, str], folder: Path) -> None:
    """Write all but the report. An interruption never leaves the files of two runs together."""
    for file in RESULTS[1:]:
        (folder / file).unlink(missing_ok=True)
    regressor.network_.save(folder / MODEL)
    write_atomically(folder / FRONT, dump_front(regressor, settings))
    front = regressor.front_.assign(structure=regressor.front_["structure"].map(as_text))
    rows = [("model", *front.columns), *front.itertuples()]
    write_atomically(folder / FRONT_TABLE, csv_bytes(rows))


def load_model(path: Path, pick: str | None) -> GMDHNetwork:
    """The model in a file or folder; with `pick`, one from the front that was saved with it."""
    if path.is_dir():
        path /= MODEL
    if pick is not None and path.name == MODEL:
        path = path.with_name(FRONT)
    if pick is None and path.name != FRONT:
        return GMDHNetwork.load(path)
    return pick_from_front(path, pick)
