"""The pipeline's tasks. The library keys each stage on content, so Prefect's own cache is off."""

import shlex
from collections.abc import Sequence
from typing import Any

from prefect import Task, task
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.objects import State, TaskRun
from prefect.runtime import flow_run
from prefect.states import Completed

from nameguess.jobs.fingerprints import Data
from nameguess.jobs.workspace import Output, Stage, Workspace
from nameguess.store.database import Row
from nameguess.store.runs import run_scores, run_stages
from nameguess.training.pipeline import publishing
from nameguess.training.pipeline.profile import Profile
from tasks.artifacts import SHOWN, ProgressBar
from tasks.cards import markdown_code, markdown_table, show_summary, show_table

ENOUGH_COLUMNS = 400
"""With fewer, the 95% interval of an exact match near 50% is wider than five points either way."""


def is_transient(task: Task[..., Any], run: TaskRun, state: State[Any]) -> bool:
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
        retry_condition_fn=is_transient,
    )
    def run_stage() -> State[None]:
        with ProgressBar(stage.title) as progress:
            outputs.append(output := workspace.complete(stage, progress))
        if stage.name in SHOWN:
            SHOWN[stage.name](stage.title, output.report)
        return Completed(name="Cached" if output.reused else "Completed")

    run_stage()
    return outputs[-1]


@task(task_run_name="publish", cache_policy=NO_CACHE)
def publish(workspace: Workspace, profile: Profile, model: Data, validation: dict[str, Data]) -> publishing.Publication:
    return publishing.publish(workspace, profile, model, validation, lambda stage: complete(workspace, stage))


@task(task_run_name="results", cache_policy=NO_CACHE)
def results(
    workspace: Workspace, published: publishing.Publication | None = None, leads: Sequence[Row] = ()
) -> list[Row]:
    """The run's scores, and its summary."""
    rows, stages = run_scores(workspace.store, workspace.run), run_stages(workspace.store, workspace.run)
    reused = sum(stage["reused"] for stage in stages)
    verdict = [
        caution(rows),
        published.verdict if published else "",
        f"Stages built: {len(stages) - reused}. Reused: {reused}.",
    ]
    sections, about = [], "Exact match, F1 and top-5 accuracy, in per cent"
    if rows:
        show_table("results" if published else f"{flow_run.flow_name} results", rows, about)
        sections += [f"{about}:", markdown_table(rows)]
    if leads:
        sections += ["Gains in exact match, on the same columns:", markdown_table([*leads])]
    if published:
        sections += ["Try it:", markdown_code(f"nameguess expand FILE --model {shlex.quote(str(published.folder))}")]
    show_summary("\n".join(filter(None, verdict)), *sections)
    return rows


def caution(scores: list[Row]) -> str:
    small = sorted({row["test_set"] for row in scores if row["columns"] < ENOUGH_COLUMNS})
    if not small:
        return ""
    if all(row["test_set"] in small for row in scores):
        return f"These scores mean nothing: no test set has {ENOUGH_COLUMNS} columns."
    return f"Under {ENOUGH_COLUMNS} columns, too few to tell models apart: {', '.join(small)}."
