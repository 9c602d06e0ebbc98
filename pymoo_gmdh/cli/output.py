"""Writing CSV and other output, without replacing a file unasked."""

import codecs
import csv
import io
import os
import re
import stat
import sys
from collections.abc import Iterable
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..files import write_atomically
from .console import tell
from .tables.numerals import numeral

FORMULA = re.compile(r"\s*[-+=@].*\w", re.DOTALL)  # a bare dash marks a missing value


def as_text(cell: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{cell}" if FORMULA.match(cell) and not numeral(cell) else cell


def csv_bytes(rows: Iterable[Iterable[Any]], separator: str = ",") -> bytes:
    with io.TextIOWrapper(buffer := io.BytesIO(), "utf-8", newline="") as text:
        csv.writer(text, delimiter=separator, lineterminator="\n").writerows(rows)
        text.flush()
        return buffer.getvalue()


def for_excel(text: bytes) -> bytes:
    """Without a byte-order mark, Excel reads a UTF-8 file in the local code page."""
    return text if text.isascii() else codecs.BOM_UTF8 + text


def goes_to_file(out: Path | None) -> bool:
    """Whether `deliver` will write a file, perhaps by `> file`, and not a pipe or a screen."""
    with suppress(io.UnsupportedOperation):
        return out is not None or stat.S_ISREG(os.fstat(sys.stdout.fileno()).st_mode)
    return False


def unused_path(stem: Path, suffix: str = "") -> Path:
    """The first of `stem`, `stem-2`, `stem-3`, ... that doesn't exist."""
    paths = (Path(f"{stem}{f'-{number}' if number > 1 else ''}{suffix}") for number in count(1))
    return next(path for path in paths if not path.exists())


def deliver(content: bytes, out: Path | None, overwrite: bool) -> None:
    """Write to the file `out`, or else to standard output."""
    if out is None:
        sys.stdout.buffer.write(content)
        sys.stdout.buffer.flush()
        return
    if out.exists() and not out.is_file():
        raise InputError(f"{out} is not a file: give --out a file's name.")
    if out.exists() and not overwrite:
        raise InputError(f"{out} exists: give another --out, or add --overwrite.")
    try:
        write_atomically(out, content)
    except OSError as error:
        raise InputError(f"Can't write {out}: {error.strerror}. Give another --out.") from None
    tell(f"Wrote {out}.")
