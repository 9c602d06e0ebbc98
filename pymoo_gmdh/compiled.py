"""How kernels are compiled: cached on disk, and free of the GIL so that threads can share work."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from numba import njit
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.runtime import rtsys


def kernel_files() -> list[Path]:
    """The source files that import this module, and this module."""
    paths = sorted(Path(__file__).parent.rglob("*.py"))
    return [path for path in paths if b".compiled import " in path.read_bytes()]


@cache
def _sources_digest() -> str:
    return sha256(b"".join(path.read_bytes() for path in kernel_files())).hexdigest()


class _Cache(FunctionCache):
    """Numba watches only a kernel's own file, though it compiles in what the kernel calls."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp(), _sources_digest()
        self._cache_file = IndexDataCacheFile(self.cache_path, self._impl.filename_base, stamp)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """Numba would first import all that it can compile, though cached code needs none of it."""
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


def _compiler(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    def decorate(function: Callable[..., Any]) -> Any:
        compiled = njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)(function)
        with suppress(RuntimeError):  # there is nowhere to write, so each process compiles
            compiled._cache = _Cache(function)
        return compiled

    return decorate


# Unless told, Numba would take the rules of whichever caller is compiled first.
kernel = _compiler(fastmath=False)

# May reorder sums and fuse multiply-adds, which lets loops vectorise. NaN and inf still propagate.
vector_kernel = _compiler(fastmath={"reassoc", "contract"})

# May fuse multiply-adds, but keeps the order of operations.
fused_kernel = _compiler(fastmath={"contract"})

# For helpers that only kernels call: each caller compiles them in, under its own rules.
inlined = njit(inline="always")
