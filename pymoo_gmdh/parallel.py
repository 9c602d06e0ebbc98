"""Spreading work over this machine's threads or over a Dask cluster.

Both have `map(function, shared, items)`, which returns `[function(shared, item), ...]` in order.
"""

import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from importlib.util import find_spec
from numbers import Integral
from threading import Lock
from typing import Any

lazy from joblib import cpu_count  # which knows the limits set on this process
lazy from threadpoolctl import ThreadpoolController

from .errors import InputError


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

    return ThreadpoolController()


class Threads:
    """`n_jobs` threads, counted as scikit-learn does: None is one and -1 is every usable core."""

    def __init__(self, n_jobs: int | None = None) -> None:
        n_jobs = 1 if n_jobs is None else n_jobs
        if not isinstance(n_jobs, Integral) or n_jobs == 0:
            raise InputError(f"n_jobs must be a count of threads or -1 for all, not {n_jobs!r}")
        self.count: int = int(n_jobs)
        if self.count < 0:
            self.count = max(cpu_count() + 1 + self.count, 1)

    def map[T](self, function: Callable[..., T], shared: Any, items: Iterable[Any]) -> list[T]:
        if self.count == 1:
            return [function(shared, item) for item in items]
        with ThreadPoolExecutor(self.count) as pool:  # no thread outlives the call: safe to fork
            return list(pool.map(partial(function, shared), items))


class Cluster:
    """A Dask cluster, given as its scheduler's address or as a `distributed.Client`.

    Pass it as `cluster=` to a GMDH problem or the estimator, or as any pymoo problem's
    `elementwise_runner=`. Shared data goes to each worker once, also to one that joins later.
    It stays until `close`, or until the client is gone. The scheduler and the workers need this
    package, which is checked at once. Pickles hold the address, and connect when they are used.
    """

    _client: Any = None
    _lease: Any = None  # by which the workers hold `_shared`
    _shared: Any = None
    _owns_client = True

    def __init__(self, scheduler: Any) -> None:
        if isinstance(scheduler, str):
            self.address = scheduler
        else:
            self.address = scheduler.scheduler.address
            self._client, self._owns_client = scheduler, False
        client = self.client
        from .remote import check_installed

        try:
            check_installed(client)
        except InputError:
            self.close()
            raise

    @property
    def client(self) -> Any:
        if self._client is None:
            if not find_spec("distributed"):
                raise InputError('A cluster needs Dask: pip install "dask[distributed]"')
            from distributed import Client  # not `lazy`, which `help` would load even without Dask

            try:
                self._client = Client(self.address, set_as_default=False, timeout=10)
            except OSError as error:
                raise InputError(
                    f"No Dask scheduler answers at {self.address}: start one, or check the address."
                ) from error
        return self._client

    @property
    def count(self) -> int:
        """The number of threads on all workers."""
        return max(sum(self.client.nthreads().values()), 1)

    def map[T](
        self,
        function: Callable[..., T],
        shared: Any,
        items: Iterable[Any],
        monitor: Callable[[float], bool | None] | None = None,
    ) -> list[T]:
        """`monitor` is told the share done. If it returns True, nothing is returned."""
        from .remote import Lease

        if self._lease is None or shared is not self._shared:
            self._release()
            self._lease, self._shared = Lease(self.client, shared), shared
        task = partial(self._lease.call, function)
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
        self._release()
        if self._owns_client and self._client is not None:
            self._client.close()
            self._client = None

    def __enter__(self) -> Cluster:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __getstate__(self) -> dict[str, str]:
        return {"address": self.address}

    def __deepcopy__(self, memo: dict[int, Any]) -> Cluster:
        return self

    def _release(self) -> None:
        if self._lease is not None:
            self._lease.release(self.client)
        self._lease = self._shared = None


def _evaluate_row(problem: Any, call: tuple[Any, ...]) -> Any:
    evaluation, args, kwargs, x = call
    return evaluation(problem, args, kwargs)(x)
