"""How kernels are compiled: cached on disk, and free of the GIL so that threads can share work."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from numba import njit


def _compiler(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    def decorate(function: Callable[..., Any]) -> Any:
        compiled = njit(nogil=True, error_model="numpy", **options)(function)
        with suppress(RuntimeError):  # there is nowhere to write, so each process compiles
            compiled.enable_caching()
        return compiled

    return decorate


kernel = _compiler()

# May reorder sums and fuse multiply-adds, which lets loops vectorise. NaN and inf still propagate.
vector_kernel = _compiler(fastmath={"reassoc", "contract"})

# For helpers that only kernels call: each caller compiles them in, under its own rules.
inlined = njit(inline="always")
