"""One neuron against NIST's certified least-squares fits (Statistical Reference Datasets)."""

import argparse
import re
from pathlib import Path

import numpy as np

from pymoo_gmdh import GMDHNetwork

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds Norris.dat and Pontius.dat")
    folder = parser.parse_args().folder
    for name, neuron in [("Norris", "linear"), ("Pontius", "quadratic")]:
        text = (folder / f"{name}.dat").read_text()
        certified = np.array(re.findall(r"^\s+B\d\s+(\S+)", text, re.MULTILINE), float)
        y, x = np.loadtxt(text.splitlines()[60:], unpack=True)
        model = GMDHNetwork.fit("aa", x[:, None], y, neuron=neuron, bounded=False)
        knots = np.linspace(0, x.max(), len(certified))
        ours = np.polynomial.polynomial.polyfit(
            knots, model.predict(knots[:, None]), len(knots) - 1
        )
        print(f"{name}: coefficients differ by {np.abs(ours / certified - 1).max():.1e} at most")
