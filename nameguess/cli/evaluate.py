"""`nameguess evaluate`."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import click

from nameguess.cli.options import engine_options
from nameguess.cli.printing import print_json, print_lines, print_rows
from nameguess.errors import NameguessError
from nameguess.expansion.engine import EngineOptions

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command()
@click.argument("sets", nargs=-1, required=True, metavar="SET...", type=click.Path(path_type=Path))
@engine_options
@click.option("--glossary", multiple=True, metavar="FILE", help="Known labels, as for expand. May be repeated.")
@click.option("--half-known", is_flag=True, help="Give every other table's labels as a glossary, and score the rest.")
@click.option("--features", is_flag=True, help="Show how much EM each group of the ranking's features is worth.")
@click.option("--strict/--lenient", help='Whether "identifier" and "ID" differ, as they do in the NameGuess benchmark.')
@click.option("--plot", type=_FILE, help="Draw calibration and accuracy against coverage, as PNG, SVG or PDF.")
@click.option("--errors", type=_FILE, help="List the wrong labels in this CSV file, the surest first.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each set.")
def command(
    sets: Sequence[Path],
    options: EngineOptions,
    glossary: Sequence[str],
    half_known: bool,
    features: bool,
    strict: bool,
    plot: Path | None,
    errors: Path | None,
    as_json: bool,
) -> None:
    """Measure an engine on labelled sets.

    SET is JSON Lines with one table a line ("columns", "labels", and optionally "table" and "rows"), or one of the
    NameGuess benchmark's eval_*.json files.
    """
    from nameguess.evaluation import reports
    from nameguess.evaluation.evaluate import evaluate

    for output in filter(None, (plot, errors)):
        if output.exists() and any(path.exists() and output.samefile(path) for path in sets):
            raise NameguessError(f"{output}: it is an input; choose another file")
        if not output.parent.is_dir():
            raise NameguessError(f"{output}: its folder does not exist")
    if plot:
        reports.check_plot(plot)

    if features:
        from nameguess.evaluation.worth import feature_worth

        print_rows([feature_worth(path, options, half_known) for path in sets])
        return
    given = {"glossary": glossary, "half_known": half_known, "strict": strict, **asdict(options)}
    results = [evaluate(path, progress=True, **given) for path in sets]
    if as_json:
        for result in results:
            print_json(reports.as_record(result))
    else:
        print_rows([reports.score_row(result) for result in results])
        print_lines("", "EM of the surest answers, by coverage:")
        print_rows([reports.coverage_row(result) for result in results])
    if errors:
        reports.write_errors(results, errors)
    if plot:
        reports.write_plot(results, plot)
