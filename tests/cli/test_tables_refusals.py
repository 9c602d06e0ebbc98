"""Files that can't be read as one table, or are too large."""

import io
import zipfile

import pytest

from pymoo_gmdh.cli.tables import read_table
from pymoo_gmdh.errors import InputError
from tests.cli.saved_tables import BODY, CLEAN, TWO_SHEETS

MISTAKES = {
    "Found no cells": ("\n", {}),
    "no rows of data": ("depth,w,Su\n", {}),
    "4 cells in line 3, but the header in line 1 has 3": (CLEAN.replace("1.5,", "1,5,"), {}),
    "2 cells in line 3.*NA in empty cells": (CLEAN.replace(",", " ").replace("-32.5", ""), {}),
    "--separator space": ("a\t\tb\n1\t\t2\n10000000\t2\n", {}),
    "line 2 runs on too far": (CLEAN.replace("113", '"113'), {}),
    "second table seems to start in line 7": (CLEAN + "\nSite B\na,b,c\n" + BODY, {}),
    "not a table": (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", {}),
    "not utf-8 text": ("°C,y".encode("cp1252"), {"encoding": "utf-8"}),
    "give its --encoding": (CLEAN, {"encoding": "no-such"}),
    '--sheet: "Field", "Lab"': (TWO_SHEETS, {}),
    'no sheet "Feild". Did you mean "Field"': (TWO_SHEETS, {"sheet": "Feild"}),
    "leave out --sheet": (CLEAN, {"sheet": "Lab"}),
    "as a workbook": (TWO_SHEETS[:200], {}),
    "--header 9 is blank": (CLEAN, {"header": 9}),
    "--decimal is point or comma": (CLEAN, {"decimal": "dot"}),
    "--separator .* is not one of": (CLEAN, {"separator": ":"}),
    "limit of 16,384 columns": ("1," * 20_000, {}),
    "limit of 50,000,000 cells": ("1," * 10_000 + "\n" * 6_000, {}),
}


@pytest.mark.parametrize("message", MISTAKES)
def test_a_mistake_gets_a_message_that_names_it(read, message):
    content, options = MISTAKES[message]
    with pytest.raises(InputError, match=message):
        read(content, **options)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"nowhere\.csv"):
        read_table(tmp_path / "nowhere.csv")


def test_files_are_refused_by_size_on_disk_and_unzipped(read, monkeypatch):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", " " * 2000)
    for module in ("table", "workbook"):
        monkeypatch.setattr(f"pymoo_gmdh.cli.tables.{module}.MAX_BYTES", 1000)
    with pytest.raises(InputError, match="1,000 bytes when unzipped"):
        read(packed.getvalue())
    with pytest.raises(InputError, match="1,000 bytes:"):
        read(CLEAN * 100)
