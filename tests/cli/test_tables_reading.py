"""Files of each kind come out as the table that was saved."""

import csv
import datetime
import io
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from pymoo_gmdh.cli.tables.delimited import TextFile
from pymoo_gmdh.cli.tables.grid import CellGrid, Source
from pymoo_gmdh.cli.tables.numerals import MISSING
from pymoo_gmdh.errors import InputError
from tests.cli.saved_tables import BODY, CLEAN, NAMES, TWO_SHEETS, VALUES, workbook

NAN = np.nan
AS_TYPED = {"missing": ["none"], "summary": ["none"]}


def values(table):
    return np.column_stack([column.values for column in table.columns])


SAME_TABLE = {
    "CR line ends": CLEAN.replace("\n", "\r"),
    "doubled line ends": CLEAN.replace("\n", "\r\r\n"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16 tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "semicolons": "sep=;\n" + CLEAN.replace(",", ";").replace(".", ",").replace("\n", ";\n"),
    "spaces and decimal commas": CLEAN.replace(",", "   ").replace(".", ","),
    "padded commas": CLEAN.replace(",", " ,  "),
    "header as a comment": "# " + CLEAN.replace(",", " "),
    "Markdown": "```\n|depth|w|Su|\n|---|---|---|\n|"
    + BODY.replace(",", "|").replace("\n", "|\n|"),
    "title": "Clay tests, site A\n\n" + CLEAN,
    "metadata with numbers": "Project,640\nRig,7\n\n" + CLEAN,
    "group names": "Place,Laboratory,\n" + CLEAN,
    "units": "depth,w,Su\nm,%,kPa\n" + BODY,
    "dashes for units": "depth,w,Su\n,-,-\n" + BODY,
    "blank rows and columns": CLEAN.replace(",", ",,").replace("\n", "\n,,,,\n"),
    "separators alone at the end": CLEAN + ',,\n;;,,\n"","",""\n',
    "trailing minus": CLEAN.replace("-32.5", "32.5-"),
    "repeated header": CLEAN.replace("1.5,", "\ndepth,w,Su\n1.5,"),
    "comment": CLEAN.replace("1.5,", "# new cone\n1.5,"),
    "totals and a footnote": CLEAN + "Total,15.5,1434\nMean,5.2,478\n\nSource: our lab\n",
    "thousands": CLEAN.replace("1250", '"1,250"'),
    "thousands with points": CLEAN.replace(",", ";").replace(".", ",").replace("1250", "1.250"),
    "sheet": workbook(Data=[NAMES, *VALUES]),
    "sheet among others": workbook(
        Empty=[],
        About=[["Year", 2024]],
        Data=[["Clay"], [], *([None, *r] for r in [NAMES, *VALUES])],
    ),
    "numbers as text in a sheet": workbook(Data=list(csv.reader(CLEAN.splitlines()))),
    "xls": (Path(__file__).parent / "clay.xls").read_bytes(),
    "ods": (Path(__file__).parent / "clay.ods").read_bytes(),
}


@pytest.mark.parametrize("kind", SAME_TABLE)
def test_each_way_of_saving_gives_the_same_table(read, kind):
    table = read(SAME_TABLE[kind])
    assert table.names == NAMES
    assert_array_equal(values(table), VALUES)
    assert not any(column.doubt for column in table.columns)


@given(
    rows=st.integers(2, 5).flatmap(
        lambda width: st.lists(
            st.lists(st.integers(-(10**7), 10**7), min_size=width, max_size=width),
            min_size=1,
            max_size=6,
        )
    ),
    separator=st.sampled_from(",;\t| "),
    mark=st.sampled_from(".,"),
    grouped=st.booleans(),
    end=st.sampled_from(["\n", "\r\n", "\r"]),
    title=st.sampled_from(["", "Site A, 2024; draft", "Report 7"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_numbers_and_cells_survive_any_dialect(
    read, rows, separator, mark, grouped, end, title, encoding
):
    numbers = np.array(rows) / 100
    names = ["T (°C)", "Größe", "d, µm", "q; kN/m²", "é"][: numbers.shape[1]]
    marks = str.maketrans(".,", ".," if mark == "." else ",.")
    cells = [[f"{x:{',' * grouped}.2f}".translate(marks) for x in row] for row in numbers]
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=end).writerows([names, *cells])

    table = read((title + end + text.getvalue()).encode(encoding), **AS_TYPED)

    assert table.names == names
    assert list(table.rows()) == cells
    assert_array_equal(values(table), numbers)


@given(st.text('ab12,;.\t "\n-%#', max_size=60) | st.binary(max_size=60))
def test_any_content_gives_a_table_or_a_one_line_error(read, content):
    try:
        table = read(content)
    except InputError as error:
        message = str(error)
    else:
        message = table.notes[0]
        assert values(table).shape == table.shape
    assert len(message.splitlines()) == 1


@pytest.mark.parametrize(
    "name", ["σ'v", "γ", "µ", "°C", "Глубина", "深度", "Ø²³±½", "=1+1", "<b>x</b>"]
)
def test_names_are_kept_as_typed(read, name):
    assert read(f"{name},y\n1,2\n").names == [name, "y"]


def test_names_are_tidied_and_made_distinct(read):
    table = read('"pier\n  width",w,w,w (2),,empty\n1,2,3,4,5,\n6,7,8,9,0,\n')
    assert table.names == ["pier width", "w", "w (3)", "w (2)", "column5", "empty"]


def test_notes_say_what_was_read_and_skipped(read):
    table = read("Site A\n\ndepth,w,Su\n(m),,(kPa)\n" + BODY + "Total,1,2\n")
    assert [column.unit for column in table.columns] == ["m", "", "kPa"]
    assert table.notes == [
        "Read 3 rows and 3 columns from table.csv (comma-separated ascii text).",
        "Took the column names from line 3.",
        "Took the units from line 4.",
        "Skipped line 1, above the table.",
        "Skipped line 8: totals or statistics of other rows.",
    ]


def test_rows_keep_their_cells_and_lines(read):
    table = read('id,x,remark\n007,1.50,"two\nlines"\n\n008,?,\n009,failed,\n')
    assert list(table.rows()) == [
        ["007", "1.50", "two\nlines"],
        ["008", "?", ""],
        ["009", "failed", ""],
    ]
    assert [table.place(row) for row in range(3)] == ["line 2", "line 5", "line 6"]


def test_a_last_row_of_sums_is_skipped_without_a_label(read):
    assert_array_equal(values(read(CLEAN + BODY + "9,31,2868\n")), VALUES * 2)


def test_a_short_row_is_padded_and_noted(read):
    table = read(CLEAN.replace(",71", ""))
    assert_array_equal(table.column("Su").values, [113, NAN, 1250])
    assert "absent from the end of line 3" in table.notes[-1]


def test_a_first_row_of_stray_cells_is_not_the_header(read):
    table = read("depth,w,Su\n0.1,lost,lost\n" + BODY)
    assert (table.names, table.shape) == (NAMES, (4, 3))


def test_details_above_a_narrow_table_are_skipped(read):
    assert read("Site,North\nRig,7\n\nx,y\n" + "1,2\n3,4\n" * 2).names == ["x", "y"]


def test_one_row_under_a_title_is_split_at_its_commas(read):
    assert read('Report 7\nT (°C),w\n"0,50","1,25"\n').names == ["T (°C)", "w"]


def test_headerless_spaced_file_with_quoted_text(read):
    table = read('18.0  8\t"ford torino"\n15.0  ?\t"amc rebel sst"\n')
    assert table.names == ["column1", "column2", "column3"]
    assert list(table.rows())[1] == ["15.0", "?", "amc rebel sst"]


@pytest.mark.parametrize("separator", ["\t", ", ", " ; ", " | "])
def test_spaces_in_labels_are_not_taken_for_the_separator(read, separator):
    text = "bore hole,N,w\nBH 1,2,3\nBH 2,5,7\n".replace(",", separator)
    assert read(text).names == ["bore hole", "N", "w"]


def test_a_name_lost_to_a_legacy_encoding_suggests_the_option(read):
    content = "深度,σ\n1,2\n".encode("gbk")
    with pytest.raises(InputError, match="--encoding"):
        read(content).column("σ")
    assert read(content, encoding="gbk").names == ["深度", "σ"]


def test_numbers_in_brackets_are_not_guessed_to_be_negative(read):
    assert "minus signs" in read("x,y\n(1.5),6\n2,2\n(3),4\n7,1\n").column("x").doubt


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32"])
@pytest.mark.parametrize("names", [["a", "σ"], ["深度", "y"]])
def test_unicode_is_recognised_with_or_without_a_byte_order_mark(read, names, encoding):
    assert read(f"{','.join(names)}\r\n1,2\r\n3,5\r\n".encode(encoding)).names == names


def test_a_fault_of_ours_is_not_called_a_wrong_encoding(read, monkeypatch):
    monkeypatch.setattr("pymoo_gmdh.cli.tables.delimited.split", lambda *_: [][0])
    with pytest.raises(IndexError):
        read(CLEAN)


CELLS = [
    "1.5",
    "1,5",
    "-2e3",
    "1.234",
    "1,234",
    "7",
    "007",
    "1_0",
    "inf",
    "1e999",
    "NA",
    "--",
    "TRUE",
    "5%",
    "0x1",
    "word",
]


@settings(max_examples=40, deadline=None)
@given(
    rows=st.lists(st.lists(st.sampled_from([*CELLS, "", " 4 ", "a\nb"]), max_size=4), max_size=6),
    separator=st.sampled_from(",;\t"),
    decimal=st.sampled_from([None, "point", "comma"]),
    end=st.sampled_from(["\n", "\r\n", "\r"]),
)
def test_pandas_reads_a_block_as_we_read_it_cell_by_cell(rows, separator, decimal, end):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=end).writerows([[1, 2, 3]] * 300 + rows)
    source = TextFile(np.frombuffer(text.getvalue().encode(), np.uint8), None, separator)
    quick = CellGrid(source, decimal)
    source.columns = partial(Source.columns, source)
    slow = CellGrid(source, decimal)
    assert_array_equal(quick.lines, slow.lines)
    assert_array_equal(quick.values, slow.values)
    assert_array_equal(quick.kinds.clip(MISSING), slow.kinds.clip(MISSING))


def test_aligned_names_may_hold_spaces(read):
    assert read("Depth (m)   qc (MPa)\n0.5  1.2\n1.0  1.4\n").names == ["Depth (m)", "qc (MPa)"]


@pytest.mark.parametrize("header", ["y,400,410", "0,1,2", "age,7d,28d", "m,N,s"])
def test_names_may_look_like_numbers_or_units(read, header):
    assert read(f"{header}\n{BODY}").names == header.split(",")


def test_merged_header_cells_take_the_name_above(read):
    rows = [["depth", "Laboratory"], [None, "w", "Su"], *VALUES]
    assert read(workbook(Data=rows)).names == NAMES


def test_options_overrule_what_is_detected(read):
    assert read("400,410,420\n" + BODY, header=1).names == ["400", "410", "420"]
    assert read(CLEAN.encode("utf-8-sig"), encoding="utf-8").names == NAMES
    assert read("n.m.,1,2\n" + BODY, header=0).shape == (4, 3)
    assert_array_equal(values(read("1,5\n2,5\n", separator="tab")), [[1.5], [2.5]])
    assert read("Глубина,y\n1,2\n".encode("cp1251"), encoding="cp1251").names[0] == "Глубина"


@pytest.mark.parametrize(
    ("cells", "expected", "note"),
    [
        (["0.03", "0,04", "0.05"], [0.03, 0.04, 0.05], '"0,04" in line 3'),
        (["1", "<0.1", "#DIV/0!", "2"], [1, NAN, NAN, 2], '"#DIV/0!" in line 4'),
        (["1", "inf", "1e999", "1_2", "2"], [1, NAN, NAN, NAN, 2], '"inf" in line 3'),
        (["1", "5%", "2"], [1, NAN, 2], '"5%" in line 3'),
        (["12.5%", "50 %"], [0.125, 0.5], "5% is 0.05"),
        (["12 kPa", "3 MPa", "14 kPa"], [12, NAN, 14], '"3 MPa" in line 3'),
        (["$1,200.50", "-$3"], [1200.5, -3], '"$"'),
        (["4", "-999", "5"], [4, NAN, 5], '"-999" in line 3'),
        (["-1200", "-999", "5"], [-1200, -999, 5], None),
        (["1", "--", "?", "n/a", "NaN", "", "#N/A", "2"], [1, *[NAN] * 6, 2], None),
        (["−1.5", "1 234.5", "1'234", "１．５", "1.5D+02"], [-1.5, 1234.5, 1234, 1.5, 150], None),
        (["1.234", "1.5e1", "2.000"], [1.234, 15, 2], None),
    ],
)
def test_cells_not_taken_at_face_value_are_named(read, cells, expected, note):
    column = read("x\ty\n" + "".join(f"{cell}\t7\n" for cell in cells)).column("x")
    assert_array_equal(column.values, expected)
    assert note in " ".join(column.notes) if note else not column.notes


@pytest.mark.parametrize(
    ("content", "cited"),
    [
        ("x\ty\n1,234\t1\n5,678\t2\n", '"1,234" in line 2'),
        ("x;y\n1.234;1\n5.678;2\n", '"1.234" in line 2'),
        ("x\ty\n1.1\t0.5\n1,234\t0.5\n1.3\t0.5\n", '"1,234" in line 3'),
        ("x\ty\n1.234\t0,5\n1.235\t1\n1.236\t2\n", '"1.234" in line 2'),
        (workbook(Data=[["x", "y"], ["1,234", 0.5], ["5,678", 1.5]]), '"1,234" in row 2'),
    ],
    ids=["commas", "semicolons", "one typo", "outvoted by a typo", "text in a sheet"],
)
def test_decimals_or_thousands_is_not_guessed(read, content, cited):
    assert cited in read(content).column("x").doubt
    settled = [read(content, decimal=mark).column("x") for mark in ("point", "comma")]
    assert not any(column.doubt for column in settled)
    assert {1.234, 1234} <= {value for column in settled for value in column.values}


def test_a_sheets_own_numbers_are_never_thousands(read):
    day = datetime.date(2024, 1, 5)
    table = read(workbook(Data=[["x", "y", "day"], [1.234, "0,5", day], [2.0, "1,5", day]]))
    assert_array_equal(values(table)[:, :2], [[1.234, 0.5], [2, 1.5]])
    assert list(table.rows())[1] == ["2", "1,5", "2024-01-05"]


def test_a_sheet_is_chosen_by_name(read):
    assert read(TWO_SHEETS, sheet="lab").shape == (1, 3)


def test_a_long_table_that_widens_keeps_every_row(read):
    table = read("x,y\n" + "".join(f"{i},{-i}{',' * (i // 1000)}\n" for i in range(1, 2500)))
    assert_array_equal(values(table), np.arange(1, 2500)[:, None] * [1, -1])


def test_a_long_table_keeps_its_lines_past_quoted_breaks_and_late_accents(read):
    rows = "".join(f"{i % 97},{i % 89}.5,note\n" for i in range(20_000))
    table = read(f'x,y,remark\n{rows}1,2,"two\nlines"\n\n3,?,é\n'.encode("cp1252"))
    assert table.place(np.isnan(table.column("y").values)) == "line 20005"
    assert table.column("remark").cells[-2:].tolist() == ["two\nlines", "é"]


def test_reading_does_not_import_pandas():
    code = "import sys, pymoo_gmdh.cli.tables; sys.exit('pandas' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
