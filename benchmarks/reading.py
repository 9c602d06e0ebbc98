"""Reading a clean CSV file, as a ratio to pandas.read_csv, and refusing one past the limits.

python benchmarks/reading.py [--rows N]
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from common import show

from pymoo_gmdh.cli.tables import read_table
from pymoo_gmdh.cli.tables.numerals import numeral
from pymoo_gmdh.errors import InputError

COLUMNS, REPEATS = 20, 7
FORMS = {"full precision": "%.17g", "three decimals": "%.3f", "whole numbers": "%.0f"}
TOO_LARGE = {
    "60 million cells": lambda file: file.write((b"1," * 19 + b"1\n") * 3_000_000),
    "20,000 columns": lambda file: file.write((b"1," * 19_999 + b"1\n") * 1_000),
    "1.1 GB": lambda file: file.truncate(1_100_000_000),
}


def cpu_time(read, path):
    numeral.cache_clear()  # so that no read gains from the one before
    start = time.process_time()
    read(path)
    return time.process_time() - start


def clean_files(path, n_rows):
    values = np.random.default_rng(0).normal(50, 20, (n_rows, COLUMNS))
    names = ",".join(f"x{column}" for column in range(COLUMNS))
    for form, digits in FORMS.items():
        np.savetxt(path, values, digits, ",", header=names, comments="")
        read = np.column_stack([column.values for column in read_table(path).columns])
        np.testing.assert_allclose(read, pd.read_csv(path), rtol=1e-15)
        turns = [[cpu_time(read_table, path), cpu_time(pd.read_csv, path)] for _ in range(REPEATS)]
        ours, theirs = np.min(turns, axis=0)
        yield {"numbers": form, "ours, s": ours, "pandas, s": theirs, "ratio": ours / theirs}


def refusals(path):
    for size, write in TOO_LARGE.items():
        with path.open("wb") as file:
            write(file)
        start = time.process_time()
        try:
            read_table(path)
        except InputError as error:
            yield {
                "file": size,
                "refused in, s": time.process_time() - start,
                "as": str(error)[:52],
            }
        else:
            raise AssertionError(f"a file of {size} was read")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    rows = parser.parse_args().rows
    with tempfile.TemporaryDirectory() as folder:
        show(pd.DataFrame(clean_files(Path(folder, "table.csv"), rows)).set_index("numbers"))
        show(pd.DataFrame(refusals(Path(folder, "table.csv"))).set_index("file"))
