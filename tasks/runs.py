"""Tie a flow run to its record in the store."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from prefect import Flow, flow, get_client
from prefect.runtime import flow_run

from nameguess.errors import NameguessError
from nameguess.jobs.settings import Settings, without_secrets
from nameguess.jobs.workspace import Workspace
from nameguess.store.database import Store
from nameguess.store.runs import end_run, recording
from tasks import cards

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")


def platform_flow(function: Callable[Parameters, Result]) -> Flow[Parameters, Result]:
    """A flow that shows no secret and no needless traceback, and holds the lock by which the watcher knows it lives."""

    @wraps(function)
    def guarded(*arguments: Parameters.args, **options: Parameters.kwargs) -> Result:
        for name in ("prefect.flow_runs", "prefect.task_runs", "prefect.engine"):
            logging.getLogger(name).addFilter(_without_traceback)
        with Store().lock(f"flow-{flow_run.id}"):
            _hide_secrets(flow_run.parameters)
            if flow_run.run_count > 1:
                cards.clear()
            return function(*arguments, **options)

    return flow(on_cancellation=[_record_cancellation])(guarded)


@contextmanager
def recorded(profile: str, settings: Settings, force: Sequence[str] = ()) -> Iterator[Workspace]:
    store = Store()
    with recording(store, flow_run.id, flow_run.name, flow_run.flow_name, profile, settings.model_dump(mode="json")):
        yield Workspace(store, flow_run.id, force)


def _hide_secrets(parameters: dict[str, Any]) -> None:
    def mapped(change: Callable[[str], str]) -> dict[str, Any]:
        return {
            key: change(value) if isinstance(value, str) else [*map(change, value)] for key, value in parameters.items()
        }

    if (shown := mapped(without_secrets)) != mapped(str):
        with get_client(sync_client=True) as client:
            client.update_flow_run(flow_run.id, parameters=shown)


def _record_cancellation(flow: Any, flow_run: Any, state: Any) -> None:
    end_run(Store(), str(flow_run.id), "cancelled")


def _without_traceback(record: logging.LogRecord) -> bool:
    """A problem that the user can mend is logged as its one line."""
    if record.exc_info and isinstance(error := record.exc_info[1], NameguessError):
        record.msg, record.args, record.exc_info = str(error), (), None
    return True
