"""Spreading work over this machine's threads or over a Dask cluster.

Both have `map(function, shared, items)`, which returns `[function(shared, item), ...]` in order.
"""

import os
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from numbers import Integral
from threading import Lock
from typing import Any, TypeVar
from uuid import uuid4

from .errors import InputError

T = TypeVar("T")


class _OneBlasThread:
    """Holds BLAS to one thread while any caller is inside.

    Our matrices are too small to gain from more, and sums must not depend on their number.
    """

    def __init__(self) -> None:
        self.lock, self.callers = Lock(), 0

    def __enter__(self) -> None:
        with self.lock:
            if self.callers == 0:
                self.limit = _controller().limit(limits=1, user_api="blas")
            self.callers += 1

    def __exit__(self, *_: object) -> None:
        with self.lock:
            self.callers -= 1
            if self.callers == 0:
                self.limit.restore_original_limits()


one_blas_thread = _OneBlasThread()


@cache
def _controller() -> Any:
    import scipy.linalg  # noqa: F401  (its BLAS must be loaded to be found)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


class Threads:
    """`n_jobs` threads, counted as scikit-learn does: None is one and -1 is every core."""

    def __init__(self, n_jobs: int | None = None) -> None:
        n_jobs = 1 if n_jobs is None else n_jobs
        if not isinstance(n_jobs, Integral) or n_jobs == 0:
            raise InputError(f"n_jobs must be a count of threads or -1 for all, not {n_jobs!r}")
        self.count: int = int(n_jobs if n_jobs > 0 else max((os.cpu_count() or 1) + 1 + n_jobs, 1))

    def map(self, function: Callable[..., T], shared: Any, items: Iterable[Any]) -> list[T]:
        if self.count == 1:
            return [function(shared, item) for item in items]
        with ThreadPoolExecutor(self.count) as pool:  # no thread outlives the call: safe to fork
            return list(pool.map(partial(function, shared), items))


class Cluster:
    """A Dask cluster, given as its scheduler's address or as a `distributed.Client`.

    Pass it as `cluster=` to a GMDH problem or the estimator, or as any pymoo problem's
    `elementwise_runner=`. Shared data goes to each worker once, also to one that joins later.
    Copies and pickles hold the address, and connect again when they are used.
    """

    def __init__(self, scheduler: Any) -> None:
        self._client = None if isinstance(scheduler, str) else scheduler
        self.address: str = scheduler if self._client is None else scheduler.scheduler.address
        self._owns_client = self._client is None
        self._shared: Any = None
        self._name = ""  # under which the workers hold `_shared`

    @property
    def client(self) -> Any:
        if self._client is None:
            try:
                from distributed import Client
            except ImportError:
                raise InputError('a cluster needs Dask: pip install "dask[distributed]"') from None
            self._client = Client(self.address, set_as_default=False, timeout=10)
        return self._client

    @property
    def count(self) -> int:
        """The number of threads on all workers."""
        return max(sum(self.client.nthreads().values()), 1)

    def map(
        self,
        function: Callable[..., T],
        shared: Any,
        items: Iterable[Any],
        monitor: Callable[[float], bool | None] | None = None,
    ) -> list[T]:
        """`monitor` is told the share done. If it returns True, nothing is returned."""
        if shared is not self._shared:
            self._share(shared)
        task = partial(_call_on_worker, function, self._name)
        futures = self.client.map(task, list(items), pure=False)
        while monitor and (done := sum(future.done() for future in futures)) < len(futures):
            if monitor(done / len(futures)):
                return []  # Dask cancels what nobody holds a future for
            time.sleep(0.1)
        return self.client.gather(futures)

    def __call__(self, evaluate: Any, X: Any) -> list[Any]:
        """Evaluate rows one by one, as pymoo's `elementwise_runner`."""
        calls = [(type(evaluate), evaluate.args, evaluate.kwargs, x) for x in X]
        return self.map(_evaluate_row, evaluate.problem, calls)

    def close(self) -> None:
        """Free the workers' copy of the data, and any connection that this object opened."""
        self._unshare()
        if self._owns_client and self._client is not None:
            self._client.close()
            self._client = None

    def __enter__(self) -> "Cluster":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return Cluster, (self.address,)

    def __deepcopy__(self, memo: dict[int, Any]) -> "Cluster":
        return self

    def _share(self, shared: Any) -> None:
        client = self.client
        from distributed import WorkerPlugin

        self._unshare()
        plugin = WorkerPlugin()  # unlike scattered data, it is never dropped and sent again
        plugin.shared = shared
        name = f"pymoo-gmdh-{uuid4().hex}"
        client.register_plugin(plugin, name=name)
        self._shared, self._name = shared, name

    def _unshare(self) -> None:
        if self._name:
            self.client.unregister_worker_plugin(self._name)
        self._shared, self._name = None, ""


def _call_on_worker(function: Callable[..., T], name: str, item: Any) -> T:
    from distributed import get_worker

    return function(get_worker().plugins[name].shared, item)


def _evaluate_row(problem: Any, call: tuple[Any, ...]) -> Any:
    evaluation, args, kwargs, x = call
    return evaluation(problem, args, kwargs)(x)
