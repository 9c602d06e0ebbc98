"""A small synthetic table, as text and in workbooks."""

import io

import openpyxl

NAMES = ["depth", "w", "Su"]
VALUES = [[0.5, 19.25, 113], [1.5, -32.5, 71], [2.5, 28.75, 1250]]
BODY = "0.5,19.25,113\n1.5,-32.5,71\n2.5,28.75,1250\n"
CLEAN = "depth,w,Su\n" + BODY


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


TWO_SHEETS = workbook(Field=[NAMES, *VALUES], Lab=[NAMES, VALUES[0]])
