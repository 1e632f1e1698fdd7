"""The catalog's tasks."""

from dataclasses import asdict

from prefect import get_run_logger, task
from prefect.cache_policies import NO_CACHE

from nameguess.catalog import scanning
from nameguess.catalog.settings import CatalogSettings, Source
from nameguess.jobs.workspace import Workspace
from nameguess.store.catalog import changed_in, needing_review
from nameguess.store.database import Row
from tasks.artifacts import ProgressBar, show_table
from tasks.stages import may_pass

SHOWN_ROWS = 500


@task(task_run_name="scan: {source.name}", cache_policy=NO_CACHE, retries=2, retry_condition_fn=may_pass)
def scan(workspace: Workspace, settings: CatalogSettings, source: Source) -> scanning.Scan:
    progress = ProgressBar(f"scan: {source.name}")
    found = scanning.scan(workspace, settings, source, progress)
    progress.finish()
    for problem in found.problems:
        get_run_logger().error("%s", problem)
    return found


@task(task_run_name="report", cache_policy=NO_CACHE)
def report(workspace: Workspace, scans: list[scanning.Scan]) -> list[Row]:
    rows = [asdict(found) | {"problems": len(found.problems)} for found in scans]
    changed = changed_in(workspace.store, workspace.run, SHOWN_ROWS)
    doubtful = needing_review(workspace.store, [found.source for found in scans], SHOWN_ROWS)
    show_table("catalog sources", rows, "Columns by source")
    show_table("catalog changes", changed, f"New and changed columns (at most {SHOWN_ROWS})")
    show_table("catalog review", doubtful, f"Names that need review, the most pressing first (at most {SHOWN_ROWS})")
    return rows
