"""Delete the stages' outputs that no run would use again."""

import shutil
from datetime import timedelta
from pathlib import Path

from nameguess.errors import NameguessError
from nameguess.store.database import Row, Store
from nameguess.store.runs import list_runs, now

_NEEDED_RUNS = """
    SELECT id FROM runs WHERE started >= ?
    QUALIFY started >= coalesce(max(started) FILTER (status = 'completed') OVER (PARTITION BY flow, settings), started)
"""


def prune(store: Store, days: int | None = None, dry_run: bool = False) -> list[Row]:
    """Keep what the last completed run of each flow with each set of settings used, and what later attempts began.

    With `days`, older runs need nothing. Returns, for each kind of stage, how much is deleted.
    """
    with store.lock("pruning"):
        if busy := [run["name"] for run in list_runs(store) if run["status"] == "running"]:
            raise NameguessError(f"the run {busy[0]} may need any stage: prune when it has ended")
        since = now() - timedelta(days=36500 if days is None else days)
        runs = {row["id"] for row in store.query(_NEEDED_RUNS, since)}
        used = {row["stage"] for row in store.query(f"FROM run_stages WHERE run IN ({_NEEDED_RUNS})", since)}
        freed: dict[str, Row] = {}
        for folder in [*sorted(store.folder.glob("stages/*/*/")), *store.folder.glob("models/.*.part")]:
            if folder.name not in used and _begun_by(folder) not in runs:
                row = freed.setdefault(folder.parent.name, {"stage": folder.parent.name, "outputs": 0, "bytes": 0})
                row["outputs"] += 1
                row["bytes"] += sum(file.lstat().st_size for file in folder.rglob("*"))
                if not dry_run:
                    (folder / "stage.json").unlink(missing_ok=True)  # what is half deleted must not be reused
                    (folder / "started_by").unlink(missing_ok=True)
                    shutil.rmtree(folder)
    return list(freed.values())


def _begun_by(folder: Path) -> str | None:
    """For an unfinished stage, the run whose checkpoints it holds."""
    mark = folder / "started_by"
    return mark.read_text() if mark.exists() and not (folder / "stage.json").exists() else None
