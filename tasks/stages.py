"""The pipeline's tasks. The library keys each stage on content, so Prefect's own cache is off."""

from typing import Any

from prefect import Task, task
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.objects import State, TaskRun
from prefect.states import Completed

from nameguess.jobs.fingerprints import Data
from nameguess.jobs.workspace import Output, Stage, Workspace
from nameguess.store.database import Row
from nameguess.store.runs import run_scores
from nameguess.training.pipeline import publishing
from nameguess.training.pipeline.profile import Profile
from tasks.artifacts import SHOWN, ProgressBar, show_table


def may_pass(task: Task[..., Any], run: TaskRun, state: State[Any]) -> bool:
    """Retry a lost connection, but not a problem that waits for the user."""
    return isinstance(state.result(raise_on_failure=False), ConnectionError | TimeoutError)


def complete(workspace: Workspace, stage: Stage) -> Output:
    """Run the stage as a task that has its name. One that is reused ends as Cached."""
    outputs = []

    @task(
        name=stage.name,
        task_run_name=stage.title.replace("{", "{{").replace("}", "}}"),
        cache_policy=NO_CACHE,
        retries=2,
        retry_delay_seconds=[5, 30],
        retry_condition_fn=may_pass,
    )
    def run_stage() -> State[None]:
        progress = ProgressBar(stage.title)
        outputs.append(output := workspace.complete(stage, progress))
        progress.finish()
        if stage.name in SHOWN:
            SHOWN[stage.name](stage.title, output.report)
        return Completed(name="Cached" if output.reused else "Completed")

    run_stage()
    return outputs[-1]


@task(task_run_name="publish", cache_policy=NO_CACHE)
def publish(workspace: Workspace, profile: Profile, model: Data, validation: Data) -> publishing.Publication:
    published = publishing.publish(workspace, profile, model, validation, lambda stage: complete(workspace, stage))
    row = {"version": published.version, "folder": str(published.folder), "promoted": published.promoted}
    show_table("published model", [row], published.verdict)
    return published


@task(task_run_name="results", cache_policy=NO_CACHE)
def results(workspace: Workspace) -> list[Row]:
    rows = run_scores(workspace.store, workspace.run)
    show_table("results", rows, "Exact match, F1 and top-5 accuracy, in per cent")
    return rows
