"""The wall time of the default `fit` command, beside another release's. Run it on an idle machine.

The tables are synthetic. The two releases take turns, and each has run once before it is timed.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from itertools import product
from pathlib import Path

import pandas as pd
from common import show

import pymoo_gmdh
from pymoo_gmdh.problems import synthetic_clay

RUN = "from pymoo_gmdh.cli import main; main()"


def seconds(source, table, seed):
    options = ["fit", table, "--target", "Su", "--seed", str(seed), "--out", "out", "--overwrite"]
    place = {"cwd": table.parent, "env": os.environ | {"PYTHONPATH": str(source)}}
    start = time.perf_counter()
    subprocess.run([sys.executable, "-c", RUN, *options], check=True, capture_output=True, **place)
    return time.perf_counter() - start


def saved_clay(folder, n_rows, seed):
    synthetic_clay(n_rows, seed=seed).to_csv(table := folder / "clay.csv", index=False)
    return table


def measure(sources, folder):
    for source in sources.values():  # compile
        seconds(source, saved_clay(folder, 80, 0), 0)
    for n_rows, seed in product((80, 400, 10_000), range(1, 6)):
        table = saved_clay(folder, n_rows, seed)
        yield {"rows": n_rows} | {name: seconds(at, table, seed) for name, at in sources.items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path, help="a checkout of the other release")
    sources = {"ours": Path(pymoo_gmdh.__file__).parents[1], "other": parser.parse_args().other}
    with tempfile.TemporaryDirectory() as folder:
        runs = pd.DataFrame(measure(sources, Path(folder))).groupby("rows")
    show(runs.median().eval("ratio = ours / other").assign(slowest=runs["ours"].max()))
