"""The catalog's tasks."""

from dataclasses import asdict

from prefect import get_run_logger, task
from prefect.cache_policies import NO_CACHE

from nameguess.catalog import scanning
from nameguess.catalog.reviewing import review_command
from nameguess.catalog.settings import CatalogSettings, Source
from nameguess.errors import NameguessError
from nameguess.jobs.workspace import Workspace
from nameguess.store.catalog import changed_in, needing_review
from nameguess.store.database import Row
from tasks.artifacts import ProgressBar
from tasks.cards import markdown_code, markdown_table, show_summary, show_table
from tasks.stages import is_transient

SHOWN_ROWS = 500


def scan(workspace: Workspace, settings: CatalogSettings, source: Source) -> scanning.Scan:
    """A task that ends as Failed if any of the source cannot be read, and still gives what it found."""
    scans = []

    @task(
        name="scan",
        task_run_name=f"scan: {source.name}".replace("{", "{{").replace("}", "}}"),
        cache_policy=NO_CACHE,
        retries=2,
        retry_condition_fn=is_transient,
    )
    def run_scan() -> None:
        with ProgressBar(f"scan: {source.name}") as progress:
            scans.append(found := scanning.scan(workspace, settings, source, progress))
        for problem in found.problems[1:]:
            get_run_logger().error("%s", problem)
        if found.problems:
            raise NameguessError(found.problems[0])

    try:
        run_scan()
    except NameguessError:
        if not scans:
            raise
    return scans[-1]


@task(task_run_name="report", cache_policy=NO_CACHE)
def report(workspace: Workspace, settings: CatalogSettings, scans: list[scanning.Scan]) -> list[Row]:
    store = workspace.store
    rows = [asdict(found) | {"problems": len(found.problems)} for found in scans]
    changed = changed_in(store, workspace.run, SHOWN_ROWS)
    doubtful = needing_review(store, [found.source for found in scans], SHOWN_ROWS)
    commands = [
        review_command(store, settings, source)
        for source in settings.sources
        if needing_review(store, [source.name], 1)
    ]
    next_step = ["To settle the doubtful names, run this. The next scan uses your answers."] if commands else []
    next_step += map(markdown_code, commands)

    show_table("catalog sources", rows, "Columns by source")
    show_table("catalog changes", changed, f"New and changed columns (at most {SHOWN_ROWS})")
    show_table(
        "catalog review", doubtful, f"Doubtful names, the most pressing first (at most {SHOWN_ROWS})", *next_step
    )
    totals = ", ".join(
        f"{sum(row[kind] for row in rows):,} {kind}" for kind in ("new", "changed", "unchanged", "missing")
    )
    failed = [f"Could not read all of {found.source}: {found.problems[0]}" for found in scans if found.problems]
    show_summary("\n".join([*failed, f"Columns: {totals}."]), markdown_table(rows), *next_step)
    return rows
