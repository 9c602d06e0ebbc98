"""Seconds and peak memory of every interface, one axis at a time, then the speed targets.

Each case runs in a process of its own, on synthetic tables. Run it on an idle machine.
"""

import argparse
import multiprocessing
import resource
import time
from concurrent.futures import ProcessPoolExecutor

import speed_targets
import workloads as w


def along(builder, axis, values, **fixed):
    return [(builder, {**fixed, axis: value}) for value in values]


KINDS = "relative", "absolute", "distribution", "correlated", "latin", "resampled", "none"
CASES = [
    *along(w.evaluate, "kind", KINDS),
    *along(w.evaluate, "rows", [1000, 10_000, 100_000]),
    *along(w.evaluate, "rows", [1_000_000], kind="none"),
    *along(w.evaluate, "inputs", [4, 30, 200]),
    *along(w.evaluate, "tables", [1000, 10_000]),
    *along(w.evaluate, "tables", [2500], rows=10_000),
    *along(w.evaluate, "layers", [3, 5, 6]),
    *along(w.search, "rows", [80, 1000]),
    *along(w.search, "algorithm", ["GMDHEDA"], evaluations=4000),
    *along(w.score, "rows", [80, 10_000]),
    *along(w.fit, "rows", [80, 1000, 10_000, 100_000]),
    *along(w.fit, "inputs", [30, 200], rows=300),
    *along(w.fit, "rows", [1_000_000], inputs=20),
    *along(w.fit, "noise", [0.1]),
    *along(w.fit, "rows", [80, 10_000], intervals=True),
    *along(w.predict, "rows", [1, 1_000_000]),
    *along(w.predict, "rows", [1_000_000], method="predict_interval"),
    (w.grow, {"rows": 1000, "inputs": 8}),
    (w.grow, {"rows": 1000, "inputs": 200}),
    (w.grow, {"rows": 100_000, "inputs": 30}),
    *along(w.export, "format", ["text", "python", "c", "latex", "sympy", "excel"]),
    (w.report, {}),
    (w.report, {"rows": 100_000, "inputs": 30}),
    (w.command, {"name": "--help"}),
    *[
        c
        for n in ("demo", "fit", "predict", "export")
        for c in along(w.command, "cold", [False, True], name=n)
    ],
    *along(w.command, "name", ["fit", "predict"], rows=100_000),
]
LONG = 10  # seconds; work that takes longer is not repeated


def measure(builder, options):
    """The least seconds of up to four runs, and the peak megabytes of the process or its child."""
    work, times = builder(**options), []
    while len(times) < 4 and sum(times) < LONG:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    whose = resource.RUSAGE_CHILDREN if builder is w.command else resource.RUSAGE_SELF
    return min(times), resource.getrusage(whose).ru_maxrss / 1024


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", help="workloads to run, such as fit grow targets")
    parser.add_argument("--gmdh-python", help="a Python that has the gmdh package")
    args = parser.parse_args()
    w.fit(effort=0.1)()  # compile before timing
    for builder, options in CASES:
        if args.only is None or builder.__name__ in args.only:
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                seconds, megabytes = process.submit(measure, builder, options).result()
            label = " ".join([builder.__name__, *(f"{k}={v}" for k, v in options.items())])
            print(f"{label:50} {seconds:10.4f} s {megabytes:7.0f} MB", flush=True)
    if args.only is None or "targets" in args.only:
        speed_targets.main(args.gmdh_python)
