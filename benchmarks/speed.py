"""Seconds and peak memory of every interface, one axis at a time, then the speed targets.

Each case runs in a process of its own, on synthetic tables. Run it on an idle machine.
"""

import argparse
import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, wait
from contextlib import suppress

import psutil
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


def peak_megabytes(work):
    """Run `work` once, and watch the memory of its child processes or, if none, of this one."""
    me, own, children = psutil.Process(), [], [0]
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(work)
        while not own or wait([running], timeout=0.01).not_done:
            own.append(me.memory_info().rss)
            with suppress(psutil.NoSuchProcess):
                children.append(sum(child.memory_info().rss for child in me.children()))
    running.result()
    return (max(children) or max(own)) / 2**20


def measure(builder, options):
    """The least seconds of up to four runs, and the first one's peak memory."""
    work, start = builder(**options), time.perf_counter()
    megabytes = peak_megabytes(work)
    times = [time.perf_counter() - start]
    while len(times) < 4 and sum(times) < LONG:
        times.append(speed_targets.once(work))
    return min(times), megabytes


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
