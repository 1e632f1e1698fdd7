"""`nameguess review`."""

import os
import shlex
import sys
import threading
import webbrowser
from contextlib import suppress
from dataclasses import fields, replace
from pathlib import Path

import click

from nameguess.cli.options import ANSWERS, engine_options
from nameguess.cli.printing import print_lines, tell
from nameguess.cli.sources import Sources, source_options
from nameguess.errors import NameguessError
from nameguess.expansion.engine import EngineOptions
from nameguess.formats.sql.urls import is_url, redact

_FLAGS = {"schemas": "schema", "tables": "table"}


@click.command()
@source_options
@engine_options
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="The port on 127.0.0.1.  [default: a free one]")
@click.option("--no-browser", is_flag=True, help="Only print the page's address.")
def command(sources: Sources, options: EngineOptions, port: int, no_browser: bool) -> None:
    """Answer the open questions on a page in your browser.

    Answers are saved in --answers. Without it, they go to the last --glossary that is a column,label CSV file or is
    yet to be made, or else to answers.csv. PATH is only read.

    \b
    Examples:
      nameguess review postgresql://me@localhost/shop
      nameguess review warehouse.sql --glossary dictionary.xlsx --glossary terms.csv
    """
    from nameguess.formats.answers import AnswersFile
    from nameguess.formats.sql.dialects import DIALECTS
    from nameguess.serving.review import Review
    from nameguess.serving.web import Server

    answers = options.answers or next(filter(_takes_answers, reversed(sources.glossary)), ANSWERS)
    AnswersFile(answers)  # refused now, if it cannot take them
    options, server = replace(options, answers=answers), Server(port)
    sources.glossary = [file for file in sources.glossary if Path(file).resolve() != Path(answers).resolve()]
    tables, entries = sources.read()
    tables = [t for t in tables if not (t.name == Path(answers).stem and {"column", "label"} <= {*t.names})]
    review = Review(tables, options, entries)
    about = {
        "source": ", ".join(redact(path) if is_url(path) else Path(path).resolve().name for path in sources.paths),
        "file": answers,
        "folder": str(Path.cwd()),
        "dialects": [*DIALECTS],
    } | _next_step(sources, options)
    print_lines(server.url)
    sys.stdout.flush()
    tell(f"Open this address to review. Each answer is saved in {answers} at once. Ctrl+C stops the page.")
    if not no_browser and (sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"} & {*os.environ}):
        threading.Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
    server.serve(review, about)
    tell(f"To go on, run this command again. To {about['purpose']}: {about['command']}")


def _takes_answers(file: str) -> bool:
    from nameguess.formats.answers import AnswersFile

    with suppress(NameguessError):
        return Path(file).suffix.lower() in (".csv", ".tsv") and bool(AnswersFile(file))
    return False


def _next_step(sources: Sources, options: EngineOptions) -> dict[str, str]:
    """The command that takes the labels to where the schema lives. It holds no password."""
    from nameguess.formats.readers.folders import is_dbt_project
    from nameguess.formats.sql.connection import Address

    defaults = EngineOptions()
    given = {each.name: getattr(options, each.name) for each in fields(options) if each.name != "answers"}
    given = {name: value for name, value in given.items() if value != getattr(defaults, name)}
    shared = ("glossary", "glossary_fields", "encoding", "schemas", "tables", "no_sample")
    given = {name: getattr(sources, name) for name in shared} | {"answers": options.answers} | given
    flags = [
        word
        for name, values in given.items()
        for value in (values if isinstance(values, list | tuple) else [values])
        if value
        for word in [f"--{_FLAGS.get(name, name).replace('_', '-')}", *([] if value is True else [str(value)])]
    ]
    source, dialect = sources.paths[0] if len(sources.paths) == 1 else "-", ""
    with suppress(NameguessError):
        dialect = Address.of(source).dialect.name if is_url(source) or Path(source).is_file() else ""
    if not is_url(source) and is_dbt_project(Path(source)):
        purpose = "write the descriptions into the dbt project"
        words = ["expand", source, *flags, "--format", "dbt", "--output", source]
    elif dialect == "sqlite":
        purpose = "get readable views, as SQLite has no comments"
        words = ["expand", source, *flags, "--format", "views", "--output", "views.sql"]
    else:
        purpose = f"write the labels into {'the' if dialect else 'a'} database as comments"
        words = ["apply", source if dialect else "DATABASE", *flags, "--write"]
    return {"purpose": purpose, "command": shlex.join(["nameguess", *map(redact, words)])}
