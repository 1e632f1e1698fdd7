"""`nameguess explain`."""

from collections.abc import Sequence
from dataclasses import asdict

import click

from nameguess.cli.options import engine_options, fields_option
from nameguess.cli.printing import print_lines, print_rows
from nameguess.expansion.engine import EngineOptions


@click.command()
@click.argument("name")
@click.option("--table", default="", metavar="NAME", help="The name of the column's table.")
@click.option("--beside", default="", metavar="A,B,C", help="The table's other columns.")
@click.option("--value", "values", multiple=True, metavar="TEXT", help="A sample value of the column.")
@click.option("--glossary", metavar="FILE", multiple=True, help="Your own labels: column,label rows or a review sheet.")
@fields_option
@engine_options
def command(
    name: str,
    table: str,
    beside: str,
    values: Sequence[str],
    glossary: Sequence[str],
    glossary_fields: str | None,
    options: EngineOptions,
) -> None:
    """Show which letters of a name became which words, the runners-up, and what tipped the decision.

    \b
    Example:
      nameguess explain CUST_ACCT_BAL --table accounts --value 1520.75
    """
    from nameguess.expansion.explain import explain

    others = [other.strip() for other in beside.split(",") if other.strip()]
    found = explain(
        name,
        table=table,
        beside=others,
        values=values,
        glossary=glossary,
        glossary_fields=glossary_fields,
        **asdict(options),
    )
    best = found.expansion
    print_lines(f"{name} → {best.label} (confidence {best.confidence:.2f}, from {best.source})", "")
    print_rows([step._asdict() for step in found.steps])
    if found.runners_up:
        print_lines("", "Runners-up:")
    for label, steps in found.runners_up.items():
        differences = (f"{s.letters or '(nothing)'} → {s.words or '(nothing)'}" for s in steps if s not in found.steps)
        print_lines(f"  {label}: {', '.join(differences)}".removesuffix(": "))
    if found.reasons:
        print_lines("", f"Against {found.rival}, in log-odds:")
        shown = [r for r in found.reasons if r.lead > 0][:5] + [r for r in found.reasons if r.lead < 0][:2]
        print_rows(
            [
                {
                    "lead": f"{r.lead:+.1f}",
                    "feature": r.feature,
                    "values": f"{r.value:.3g} : {r.rival_value:.3g}",
                    "meaning": r.sentence,
                }
                for r in shown
            ]
        )
