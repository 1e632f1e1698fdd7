"""The dictionary flow's own tasks."""

from prefect import task
from prefect.cache_policies import NO_CACHE

from nameguess.jobs.fingerprints import Data
from nameguess.jobs.workspace import Workspace
from nameguess.store.database import Row
from nameguess.training.abbreviation import publishing
from nameguess.training.abbreviation.settings import DictionarySettings
from tasks.cards import markdown_table, show_summary, show_table


@task(task_run_name="report", cache_policy=NO_CACHE)
def report(tables: dict[str, list[Row]]) -> None:
    for title, rows in tables.items():
        show_table(f"abbreviations {title}", rows)


@task(task_run_name="export: {settings.name}", cache_policy=NO_CACHE)
def export(workspace: Workspace, settings: DictionarySettings, built: Data, measured: dict[str, list[Row]]) -> Row:
    summary = publishing.publish(workspace, settings, built.path)
    show_table("abbreviations dictionary", [summary])
    scores = measured.get("cross-validation") or measured.get("top-k", [])
    show_summary(f"Built the dictionary {settings.name}.", markdown_table([summary]), markdown_table(scores))
    return summary
