"""`nameguess questions`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from nameguess.cli.options import engine_options
from nameguess.cli.printing import print_rows, tell
from nameguess.cli.sources import Sources, source_options
from nameguess.expansion.engine import EngineOptions

if TYPE_CHECKING:
    from nameguess.expansion.asking.questions import Question
    from nameguess.expansion.asking.session import Session

SHOWN = 40


@click.command()
@source_options
@engine_options
@click.option("--limit", type=click.IntRange(1), metavar="N", help=f"Only so many.  [default: all; {SHOWN} in a table]")
@click.option(
    "--format",
    "-f",
    type=click.Choice(["table", "jsonl", "prompt"], case_sensitive=False),
    default="table",
    show_default=True,
    help="prompt writes files to paste into a chat window.",
)
@click.option(
    "--output", "-o", metavar="PATH", help="The file for jsonl, or the folder for prompts.  [default: prompts]"
)
def command(sources: Sources, options: EngineOptions, limit: int | None, format: str, output: str | None) -> None:
    """List what is worth asking, the question that settles most columns first.

    \b
    Examples:
      nameguess questions warehouse.sql --limit 20
      nameguess questions warehouse.sql --format prompt
    """
    from nameguess.expansion.expand import open_session
    from nameguess.formats.writers.output import Output

    if output and format == "table":
        raise click.UsageError("--output works with --format jsonl or prompt")
    out = Output(
        "jsonl",
        Path(output) if output and output != "-" and format == "jsonl" else None,
        sources.files(options.answers),
    )
    out.check()
    tables, entries = sources.read()
    session = open_session(tables, options, entries, progress=True)
    if format == "prompt":
        return _write_prompts(session, options, Path(output or "prompts"), limit)
    questions = session.questions(limit or (SHOWN if format == "table" else None))
    if format == "jsonl":
        lines = (json.dumps(asdict(question), ensure_ascii=False) + "\n" for question in questions)
        out.send("".join(lines).encode(errors="replace"))
    elif questions:
        print_rows([*map(_row, questions)])
    more = " For more questions, raise --limit." if format == "table" and len(questions) == (limit or SHOWN) else ""
    tell(f"{session.sure:,} of {session.columns:,} columns are sure.{more}")


def _row(question: "Question") -> dict[str, object]:
    is_name = question.kind == "name"
    examples = (f"{e.table} {e.type}".strip() if is_name else e.column for e in question.examples[:3])
    row = {"subject": question.subject, "kind": question.kind, "columns": question.columns}
    return row | {"guesses": " | ".join(question.guesses[:3]), "found_in": ", ".join(examples)}


def _write_prompts(session: "Session", options: EngineOptions, folder: Path, limit: int | None) -> None:
    from nameguess.expansion.asking.paste import write_prompts
    from nameguess.expansion.asking.prompts import Prompter

    written = write_prompts(Prompter(session, options.context, options.send_values), folder, limit)
    if not written:
        return tell("Nothing is left to ask a model.")
    print_rows([{"prompt": str(path), "questions": len(prompt.asked)} for path, prompt in written])
    tell(f"Paste each into a chat, save the replies, and run: nameguess answer REPLY --prompts {folder} --by MODEL")
