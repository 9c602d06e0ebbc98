"""What a `Cluster` runs on Dask's scheduler and workers. Only this module needs Dask."""

import asyncio
from collections.abc import Callable
from importlib.metadata import version
from typing import Any
from uuid import uuid4

from distributed import Client, SchedulerPlugin, WorkerPlugin, get_worker

from .errors import InputError


def check_installed(client: Client) -> None:
    """The scheduler unpickles each task too, so it needs this package as the workers do."""

    def installed() -> str | None:  # a nested function is sent whole, and needs no import there
        try:
            __import__("pymoo_gmdh")
            return version("pymoo-gmdh")
        except ImportError:
            return None

    found = {f"worker {address}": there for address, there in client.run(installed).items()}
    for process, there in {"scheduler": client.run_on_scheduler(installed), **found}.items():
        if there != installed():
            raise InputError(
                f"Dask's {process} {f'has version {there} of' if there else 'lacks'} pymoo-gmdh: "
                f"install version {installed()} for the scheduler and every worker."
            )


class Lease(SchedulerPlugin):
    """Data that every worker holds until it is released, or until its client is gone.

    A worker plugin, unlike scattered data, is never dropped and sent again.
    """

    def __init__(self, client: Client, shared: Any) -> None:
        self.name, self.owner = f"pymoo-gmdh-{uuid4().hex}", client.id
        holder = WorkerPlugin()
        holder.shared = shared
        client.register_plugin(self, name=self.name)
        client.register_plugin(holder, name=self.name)

    def release(self, client: Client) -> None:
        if client.status == "running":  # or else the scheduler has done it
            client.unregister_worker_plugin(self.name)
            client.unregister_scheduler_plugin(self.name)

    def remove_client(self, scheduler: Any, client: str) -> None:
        """The scheduler calls this when any client closes, exits or is killed."""
        if client == self.owner:
            scheduler.remove_plugin(self.name)
            if self.name in scheduler.worker_plugins:
                self.task = asyncio.create_task(scheduler.unregister_worker_plugin(None, self.name))

    def call(self, function: Callable[..., Any], item: Any) -> Any:
        return function(get_worker().plugins[self.name].shared, item)
