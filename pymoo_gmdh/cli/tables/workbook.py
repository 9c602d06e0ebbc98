"""Workbooks: xlsx, xlsm, xlsb, xls and ods."""

import io
import zipfile
from typing import Any

import numpy as np
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from ...errors import InputError
from .grid import HEAD_ROWS, MAX_BYTES, MAX_CELLS, Source, check_size
from .messages import listed, quoted, single_spaced
from .names import find_name
from .numerals import numeral

ZIP_SIGNATURE = b"PK\x03\x04"
SIGNATURES = (ZIP_SIGNATURE, b"\xd0\xcf\x11\xe0")  # the second is the container of xls
SHOWN_SHEETS = 20  # the user has to choose among them


class SheetSource(Source):
    def __init__(self, sheet: CalamineSheet) -> None:
        self.rows: list[list] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        self.description, self.lines = f"sheet {quoted(sheet.name)}", np.arange(len(self.rows)) + 1

    def cells(self, row: int) -> list[Any]:
        return list(map(_cell, self.rows[row]))


def read_workbook(data: bytes, sheet: str | None) -> SheetSource:
    """Read the named sheet, or the only one that holds a table of numbers."""
    try:
        if data.startswith(ZIP_SIGNATURE):
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                expanded = sum(member.file_size for member in archive.infolist())
            check_size(expanded, MAX_BYTES, "bytes when unzipped")
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
            names = book.sheet_names
            name = _only_table(book) if sheet is None else names[find_name(sheet, names, "sheet")]
            return SheetSource(_load(book, name))
    except PasswordError:
        raise InputError("The workbook has a password: save a copy without one.") from None
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(
            f"Can't read the file as a workbook ({single_spaced(str(error))}): "
            "save the table alone as a new xlsx or CSV file."
        ) from None


def _load(book: CalamineWorkbook, name: str) -> CalamineSheet:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    last_row, last_column = sheet.end or (0, 0)
    check_size((last_row + 1) * (last_column + 1), MAX_CELLS, "cells")
    return sheet


def _only_table(book: CalamineWorkbook) -> str:
    names = [
        sheet.name
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    ]
    if len(names) > 1:
        numbers = {name: _numbers_in_a_row(_load(book, name)) for name in names}
        enough = min(2, max(numbers.values()))  # a cover sheet may hold a year or a version
        names = [name for name in names if numbers[name] >= enough]
    if len(names) != 1:
        choices = listed(names or book.sheet_names, quoted, SHOWN_SHEETS)
        raise InputError(f"Choose one of the workbook's sheets with --sheet: {choices}.")
    return names[0]


def _numbers_in_a_row(sheet: CalamineSheet) -> int:
    rows = sheet.to_python(nrows=HEAD_ROWS)
    return max((sum(bool(numeral(str(cell))) for cell in row) for row in rows), default=0)


def _cell(cell: object) -> str | float:
    match cell:
        case bool():
            return str(cell).upper()
        case float() | int():
            return float(cell)
        case CellError():
            return cell.value
    return str(cell)
