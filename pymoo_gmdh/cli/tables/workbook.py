"""Workbooks: xlsx, xlsm, xlsb, xls and ods."""

import io
import zipfile
from dataclasses import replace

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
from .grid import MAX_BYTES, MAX_CELLS, Grid, check_size, collect
from .messages import listed, one_line, quoted
from .names import find_name
from .numerals import is_numeral

ZIP_SIGNATURE = b"PK\x03\x04"
SIGNATURES = (ZIP_SIGNATURE, b"\xd0\xcf\x11\xe0")  # the second is the container of xls
SAMPLE_ROWS = 300  # a sheet with no numbers this far down is taken for prose
SHOWN_SHEETS = 20  # the user has to choose among them


def read_workbook(data: bytes, sheet: str | None) -> Grid:
    """Read the named sheet, or the only one that holds a table of numbers."""
    try:
        if data.startswith(ZIP_SIGNATURE):
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                expanded = sum(member.file_size for member in archive.infolist())
            check_size(expanded, MAX_BYTES, "bytes when unzipped")
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
            names = book.sheet_names
            name = _only_table(book) if sheet is None else names[find_name(sheet, names, "sheet")]
            return _grid(_load(book, name))
    except PasswordError:
        raise InputError("The workbook has a password: save a copy without one.") from None
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(
            f"Can't read the file as a workbook ({one_line(str(error))}): "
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
    rows = sheet.to_python(nrows=SAMPLE_ROWS)
    return max((sum(is_numeral(_text(cell)) for cell in row) for row in rows), default=0)


def _grid(sheet: CalamineSheet) -> Grid:
    rows: list[list] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    grid = collect((number, list(map(_text, row))) for number, row in enumerate(rows, 1))
    stored = [[type(cell) in (int, float) for cell in rows[line - 1]] for line in grid.lines]
    return replace(grid, source=f"sheet {quoted(sheet.name)}", stored=np.array(stored))


def _text(cell: object) -> str:
    match cell:
        case bool():
            return str(cell).upper()
        case float():
            return repr(cell).removesuffix(".0")
        case CellError():
            return cell.value
    return str(cell)
