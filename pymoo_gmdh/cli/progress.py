"""What the user sees, and can do, while waiting."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from numba.core import event
from tqdm import tqdm

BAR = "{percentage:3.0f}% |{bar}| {elapsed} so far, {remaining} to go"


class Watch:
    """A monitor for `GMDHRegressor.fit` that draws a bar, and stops the fit after Ctrl-C."""

    def __init__(self) -> None:
        self.bar = tqdm(total=1.0, bar_format=BAR, leave=False, smoothing=0, disable=None)
        self.stopped = False

    def __call__(self, share: float) -> bool:
        with self.bar.get_lock():  # the outer folds report from several threads
            self.bar.update(max(min(share, 1.0) - self.bar.n, 0))
        return self.stopped

    def interrupt(self, *_: object) -> None:
        self.stopped = True
        signal.signal(signal.SIGINT, signal.default_int_handler)
        # Past Python's buffer, as the signal may have come in the middle of a write to it.
        os.write(2, b"\nStopping with the best front so far. Ctrl-C again to abort.\n")


@contextmanager
def watching() -> Iterator[Watch]:
    watch = Watch()
    previous = signal.signal(signal.SIGINT, watch.interrupt)
    try:
        _say("Searching. Ctrl-C keeps the best front so far.")
        with watch.bar, compile_notice():
            yield watch
    finally:
        signal.signal(signal.SIGINT, previous)


def compile_notice() -> AbstractContextManager:
    """Within this, say so once if a kernel is not in Numba's cache."""
    return event.install_listener("numba:compile", _CompileNotice())


class _CompileNotice(event.Listener):
    told = False

    def on_start(self, _: event.Event) -> None:
        if not self.told:
            self.told = True
            _say("Compiling for this machine. Later runs will skip this.")

    def on_end(self, _: event.Event) -> None:
        pass


def _say(note: str) -> None:
    tqdm.write(note, file=sys.stderr)  # above the bar, if there is one
