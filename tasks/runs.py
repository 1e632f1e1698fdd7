"""Tie a flow run to its record in the store."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from prefect.runtime import flow_run

from nameguess.errors import NameguessError
from nameguess.jobs.settings import Settings
from nameguess.jobs.workspace import Workspace
from nameguess.store.database import Store
from nameguess.store.runs import recording


@contextmanager
def recorded(profile: str, settings: Settings, force: Sequence[str] = ()) -> Iterator[Workspace]:
    for name in ("prefect.flow_runs", "prefect.task_runs"):
        logging.getLogger(name).addFilter(_without_traceback)
    store = Store()
    with recording(store, flow_run.id, flow_run.name, flow_run.flow_name, profile, settings.model_dump(mode="json")):
        yield Workspace(store, flow_run.id, force)


def _without_traceback(record: logging.LogRecord) -> bool:
    """A problem that the user can mend is logged as its one line."""
    if record.exc_info and isinstance(error := record.exc_info[1], NameguessError):
        record.msg, record.args, record.exc_info = str(error), (), None
    return True
