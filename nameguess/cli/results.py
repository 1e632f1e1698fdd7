"""`nameguess results`: the platform's runs, scores and published models."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from nameguess.cli.printing import print_json, print_lines, print_rows
from nameguess.errors import NameguessError

if TYPE_CHECKING:
    from nameguess.store.database import Store

_json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


@click.group(invoke_without_command=True)
@click.option("--runs", type=click.Path(path_type=Path), help="The working folder.  [default: $NAMEGUESS_RUNS or runs]")
@click.pass_context
def command(context: click.Context, runs: Path | None) -> None:
    """List and compare the pipeline's runs, restore a published model, and free disk space."""
    context.obj = runs
    if context.invoked_subcommand is None:
        context.invoke(list_)


@command.command("list")
@_json_option
def list_(as_json: bool) -> None:
    """List the runs, newest first. Times are in UTC."""
    from nameguess.store.runs import list_runs

    runs = list_runs(_store())
    if not as_json:
        runs = [{key: run[key] for key in run if key != "ended"} | {"id": run["id"][-8:]} for run in runs]
    _print(as_json, runs=runs)


@command.command()
@click.argument("run")
@_json_option
def show(run: str, as_json: bool) -> None:
    """Show the stages and scores of RUN, a name or an id."""
    from nameguess.store.runs import find_run, run_scores, run_stages

    store = _store()
    found = find_run(store, run)["id"]
    _print(as_json, stages=run_stages(store, found), scores=run_scores(store, found))


@command.command()
@click.argument("before")
@click.argument("after")
@_json_option
def compare(before: str, after: str, as_json: bool) -> None:
    """Show how the settings and scores of two runs differ."""
    from nameguess.store.runs import compare_scores, compare_settings, find_run

    store = _store()
    old, new = find_run(store, before), find_run(store, after)
    changes = list(compare_settings(old["settings"], new["settings"]))
    _print(as_json, changed_settings=changes, scores=compare_scores(store, old["id"], new["id"]))


@command.command()
@_json_option
def models(as_json: bool) -> None:
    """List the published models."""
    from nameguess.store.registry import Registry

    registry = Registry(_store())
    current = registry.current()
    rows = [
        {"version": version, "current": version == current}
        | {key: folder.record.get(key) for key in ("validation_em", "run")}
        | {"folder": str(folder.path)}
        for version, folder in registry.versions().items()
    ]
    _print(as_json, models=rows)


@command.command()
@click.argument("version")
def restore(version: str) -> None:
    """Make VERSION, such as v3 or shipped, the current model."""
    from nameguess.store.registry import Registry

    store = _store()
    with store.lock("promotion"):
        Registry(store).make_current(version)
    print_lines(f"The current model is {version}.")


@command.command()
@click.option("--days", type=click.IntRange(0, 36500), help="Keep only what the runs of the last so many days need.")
@click.option("--dry-run", is_flag=True, help="Only say what would be deleted.")
def prune(days: int | None, dry_run: bool) -> None:
    """Delete the stages' outputs that no run would use again. Scores and published models stay."""
    from nameguess.store.pruning import prune

    _print(False, unneeded_stages=prune(_store(), days, dry_run))


def _print(as_json: bool, **sections: Sequence[dict[str, Any]]) -> None:
    if as_json:
        print_json(sections)
        return
    for i, (name, rows) in enumerate(sections.items()):
        if i:
            print_lines("")
        if rows:
            print_rows(rows)
        else:
            print_lines(f"No {name.replace('_', ' ')}.")


def _store() -> "Store":
    from nameguess.store.database import Store, working_folder

    store = Store(click.get_current_context().obj or working_folder(), patience=10)
    if not store.path.exists():
        raise NameguessError(
            f"{store.folder} holds no runs: `make pipeline` makes one, and --runs names another folder"
        )
    return store
