"""`nameguess abbreviate`."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from nameguess.abbreviation import FORMATS, SEARCH_RATE, TRUSTED

_PATH = click.Path(path_type=Path, readable=False)


@click.command()
@click.argument("full_forms", nargs=-1, metavar="[FULL_FORM]...")
@click.option("--file", type=_PATH, metavar="FILE", help="A list with one full form a line, or - for standard input.")
@click.option(
    "--format",
    "-f",
    type=click.Choice(FORMATS, case_sensitive=False),
    default="table",
    show_default=True,
    help="synonyms is for Solr and Elasticsearch, and glossary for nameguess expand.",
)
@click.option("--output", "-o", type=_PATH, metavar="FILE", help="The file to write.")
@click.option(
    "--corpus", type=_PATH, multiple=True, metavar="PATH", help="Text files or folders to search for evidence."
)
@click.option("--search-url", metavar="URL", help="A SearXNG server to search instead. It is sent your full forms.")
@click.option("--search-rate", default=SEARCH_RATE, show_default=True, metavar="N", help="Web requests a second.")
@click.option(
    "--min-confidence",
    type=click.FloatRange(0, 1),
    default=TRUSTED,
    show_default=True,
    metavar="P",
    help="For synonyms and glossary: leave out abbreviations below this.",
)
@click.option("--model", type=_PATH, metavar="FOLDER", help="A model that the dictionary flow trained.")
@click.option("--encoding", metavar="NAME", help="The encoding of the list and the corpus.  [default: detected]")
def command(
    full_forms: Sequence[str],
    file: Path | None,
    format: str,
    output: Path | None,
    min_confidence: float,
    **options: Any,
) -> None:
    """Find the abbreviations of Chinese full forms.

    \b
    Examples:
      nameguess abbreviate 北京大学 阿拉伯国家联盟
      nameguess abbreviate --file names.txt --corpus news/ --format jsonl
    """
    from nameguess.abbreviation.exports import export
    from nameguess.abbreviation.lists import read_full_forms
    from nameguess.formats.writers.output import Output
    from nameguess.store.abbreviate import abbreviate

    if not full_forms and not file:
        if sys.stdin.isatty():
            raise click.UsageError("give a FULL_FORM, or --file")
        file = Path("-")
    target = Output(format, output, [path for path in (file, *options["corpus"]) if path])
    target.check()
    texts = [text.encode(errors="surrogateescape").decode(errors="replace") for text in full_forms]  # the C locale
    texts += read_full_forms(file, options["encoding"]) if file else []
    entries = abbreviate(texts, progress=True, **options)
    target.send((text := export(entries, format, min_confidence)).encode())
    if format in ("synonyms", "glossary"):
        written = text.count("\n") - (format == "glossary")
        listed = len({entry.full for entry in entries if entry.full})
        click.echo(f"Kept {written:,} of {listed:,} full forms; the rest are doubtful or ambiguous.", err=True)
