"""Processes that take tasks off this one's hands, for work that is too much Python for threads.

A worker takes a while to import the package, and takes no task until it has. Whatever no worker
has done, for whatever reason, this process does itself, so a fault is raised here.
"""

import atexit
import gc
import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from importlib import import_module
from multiprocessing import get_context
from typing import Any

WAIT = 0.1  # seconds between looks at the monitor
IDLE = 0.02  # seconds without a task, after which a worker imports
COLLECT_AFTER = 1_000_000  # new objects, which is more than the imports make. Few are in cycles


def tune_process() -> None:
    """For a process of our own, before NumPy is imported."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads would spin
    gc.set_threshold(COLLECT_AFTER)
    atexit.register(gc.freeze)  # or the exit would search all objects for cycles, several times


class Workers:
    """`count` processes, which start at once.

    Tasks will need the `modules`, in this order. A process that is idle imports the next of them.
    """

    def __init__(self, count: int, *modules: str) -> None:
        self._modules = modules
        self._workers = [_Worker(modules) for _ in range(count)]

    def start(self, function: Callable[..., Any], shared: Any, items: Sequence[Any]) -> Tasks:
        """Begin to call `function(shared, item)` for each item."""
        tasks = Tasks(len(items), self._modules)
        for worker in self._workers:
            worker.feeder.submit(worker.work, tasks, [(function, shared, item) for item in items])
        return tasks

    def close(self) -> None:
        for worker in self._workers:
            worker.close()
        self._workers = []

    def __enter__(self) -> Workers:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Tasks:
    """By number: those that are `waiting`, and each one's result."""

    def __init__(self, count: int, modules: Sequence[str]) -> None:
        self.modules = modules
        self.waiting = deque(range(count))
        self.results: list[Future[Any]] = [Future() for _ in range(count)]

    def take(self) -> int | None:
        with suppress(IndexError):
            return self.waiting.popleft()
        return None

    def finish(self, do: Callable[..., Any], monitor: Callable[[float], Any]) -> list[Any]:
        """All the results, or none after a stop. `do(number, monitor)` does a task that is left.

        A monitor is told the share done, and returns True to stop.
        """

        def report(own: float) -> Any:
            return monitor((own + sum(r.done() for r in self.results)) / len(self.results))

        while not all(result.done() for result in self.results):
            if report(0.0):
                self.waiting.clear()
                return []
            if (number := self.take()) is not None:
                self.results[number].set_result(do(number, report))
            elif not _import_next(self.modules):
                wait(self.results, WAIT)
        return [result.result() for result in self.results]


class _Worker:
    def __init__(self, modules: Sequence[str]) -> None:
        context = get_context("spawn")
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(theirs, modules), daemon=True)
        self.process.start()
        theirs.close()
        self.feeder = ThreadPoolExecutor(1)
        self.ready = self.feeder.submit(self.pipe.recv)

    def work(self, tasks: Tasks, calls: Sequence[tuple[Any, ...]]) -> None:
        self.ready.result()
        while (number := tasks.take()) is not None:
            try:
                self.pipe.send(calls[number])
                tasks.results[number].set_result(self.pipe.recv())
            except Exception:
                tasks.waiting.append(number)
                return

    def close(self) -> None:
        self.process.kill()
        self.process.join()
        self.feeder.shutdown()
        self.pipe.close()


def _serve(pipe: Any, modules: Sequence[str]) -> None:
    """It ends at any fault, and when the other end of the pipe closes. Ctrl-C is not for it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    tune_process()
    with suppress(Exception):
        _import_next(modules)
        pipe.send(None)
        while True:
            if pipe.poll(IDLE) or not _import_next(modules):
                function, *arguments = pipe.recv()
                pipe.send(function(*arguments))


def _import_next(modules: Sequence[str]) -> bool:
    """Returns whether it imported one. A fault is left for the task that needs the module."""
    with suppress(Exception):
        return bool(import_module(next(name for name in modules if name not in sys.modules)))
    return False
