"""The Dask cluster: an existing one, or one on this machine for as long as there is work."""

import logging
import os
import signal
from collections.abc import Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from multiprocessing import resource_tracker
from typing import TYPE_CHECKING

from pydantic import Field, PositiveInt

from nameguess.errors import NameguessError
from nameguess.jobs.settings import Settings

if TYPE_CHECKING:
    from distributed import Client


class SchedulerLost(NameguessError, ConnectionError):
    """Worth a retry, since a scheduler may be restarting."""

    def __str__(self) -> str:
        return "lost the Dask scheduler: start it, and run again to go on"


class DaskSettings(Settings):
    scheduler: str | None = Field(
        default_factory=lambda: os.environ.get("NAMEGUESS_DASK_SCHEDULER") or None, pattern=r"^((tcp|tls)://)?\S+:\d+$"
    )
    """The address of an existing scheduler."""
    workers: PositiveInt | None = None
    """The local cluster's processes: by default, one per core."""
    shared_folder: str | None = None
    """A path or fsspec URL for downloads and shards, where the workers cannot reach the working folder."""


@contextmanager
def dask_client(settings: DaskSettings) -> Iterator["Client"]:
    from dask.system import CPU_COUNT
    from distributed import Client, KilledWorker
    from distributed.comm.core import CommClosedError

    if settings.scheduler:
        try:
            client = Client(settings.scheduler, set_as_default=False)
        except (OSError, ValueError) as error:
            raise NameguessError(
                f"no Dask scheduler answers at {settings.scheduler}: start it, or unset dask.scheduler"
            ) from error
    else:
        client = _start_local(settings.workers or CPU_COUNT)
    with client:
        try:
            yield client
        except KilledWorker as error:
            raise NameguessError(
                "Dask's workers keep dying, as they do when memory runs out: lower dask.workers, and run again"
            ) from error
        except (CommClosedError, CancelledError) as error:
            logging.getLogger("distributed.client").setLevel(logging.CRITICAL)  # closing logs a traceback
            raise SchedulerLost from error


def _start_local(workers: int) -> "Client":
    """Ctrl-C must stop neither the workers, which the flow closes, nor the start, which Dask cannot undo half way.

    So it is done by a thread that blocks the signal, as the threads and processes that it starts then do.
    """
    from distributed import Client

    resource_tracker.ensure_running()  # left to that thread, this would unblock the signal there
    with ThreadPoolExecutor(
        1, initializer=signal.pthread_sigmask, initargs=(signal.SIG_BLOCK, [signal.SIGINT])
    ) as pool:
        return pool.submit(
            Client,
            n_workers=workers,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            memory_limit=0,
            silence_logs=logging.CRITICAL,  # a task's error reaches the flow, which tells it once
            set_as_default=False,
        ).result()
