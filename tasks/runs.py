"""Tie a flow run to its record in the store."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from prefect.runtime import flow_run

from nameguess.store.database import Store
from nameguess.store.runs import recording
from nameguess.training.pipeline.workspace import Workspace
from nameguess.training.settings import Settings


@contextmanager
def recorded(profile: str, settings: Settings, force: Sequence[str] = ()) -> Iterator[Workspace]:
    store = Store()
    with recording(store, flow_run.id, flow_run.name, flow_run.flow_name, profile, settings.model_dump(mode="json")):
        yield Workspace(store, flow_run.id, force)
