"""Write labels into a database as comments, and take them out again."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from nameguess.errors import ErrorHandler, NameguessError, fail
from nameguess.formats.readers.options import ReadOptions
from nameguess.formats.sql.connection import Address
from nameguess.formats.sql.database import connect, read_database
from nameguess.formats.sql.journal import Run, recorded_runs
from nameguess.formats.sql.plan import Change, Location, Plan, Skip, can_hold, places
from nameguess.formats.sql.writing import Outcome, Writer


def carry_out(plan: Plan, address: Address, folder: Path, on_error: ErrorHandler) -> Outcome:
    """The whole plan is on record before the first change, so that even a run that is killed can be undone."""
    run = Run.new(folder)
    with connect(address, write=True) as connection:
        run.save(plan.changes, address)
        writer = Writer(connection)
        try:
            writer.write(plan.changes)
        except Exception as error:
            advice = "run again when it is back, or take out what was written with nameguess undo"
            raise address.error("cannot write the comments", error, advice) from None
        finally:
            if len(writer.written) < len(plan.changes):
                written = {change.location for change in (*writer.written, *writer.unsure)}
                run.save([change for change in plan.changes if change.location in written], address)
    files = (run.script, run.record) if writer.written else ()
    return _outcome(writer, plan.skipped, [], on_error, *files)


def undo(
    database: str | Path,
    *,
    write: bool = False,
    all_runs: bool = False,
    undo_dir: str | Path = "nameguess-undo",
    on_error: ErrorHandler = fail,
) -> Outcome:
    """Plan to put back the comments that the last `apply` changed, where they are still its own. Only `write` does."""
    address = Address.of(database)
    runs = list(recorded_runs(Path(undo_dir), address).items())[: None if all_runs else 1]
    if not runs:
        advice = "give the address and the --undo-dir that apply had"
        raise NameguessError(f"{undo_dir} holds no record of a run on {address.name} that is left to undo: {advice}")
    locations = {entry.location for _, entries in runs for entry in entries}
    reading = ReadOptions(schemas=sorted({location[0] for location in locations}), sample=False)
    now = places(read_database(database, reading, lambda error: None))
    problems = list[NameguessError]()
    if missing := {".".join(location[:2]) for location in locations if location[:2] not in now}:
        read_database(database, replace(reading, tables=sorted(missing)), problems.append)  # dropped, or unreadable?

    comments = {location: Change(*now[location], "").before for location in locations & now.keys()}
    edited = set[Location]()
    for _, entries in runs:
        for location, before, after in entries:
            if comments.get(location) == after:
                comments[location] = before
            elif comments.get(location) != before:
                edited.add(location)
    planned = Outcome(record=runs[0][0].record)
    for location in filter(comments.__contains__, now):
        change = Change(*now[location], comments[location])
        if change.comment != change.before and can_hold(change.table, change.column, address.dialect):
            planned.changes.append(change)
        elif change.comment != change.before or location in edited:
            planned.left.append((change, Skip.CHANGED if location in edited else Skip.UNSUPPORTED))
    if gone := len(locations - now.keys()):
        planned.skipped[Skip.UNMATCHED] = gone
    if not write:
        for problem in problems:
            on_error(problem)
        return planned
    with connect(address, write=True) as connection:
        writer = Writer(connection)
        writer.problems += problems
        writer.write(planned.changes)
    if not writer.problems:
        for run, _ in runs:
            run.retire()
    return _outcome(writer, planned.skipped, planned.left, on_error, None, planned.record)


def _outcome(
    writer: Writer,
    skipped: Counter[Skip],
    left: Sequence[tuple[Change, Skip]],
    on_error: ErrorHandler,
    script: Path | None = None,
    record: Path | None = None,
) -> Outcome:
    for problem in writer.problems:
        on_error(problem)
    return Outcome(writer.written, skipped, [*left, *writer.left], script, record)
