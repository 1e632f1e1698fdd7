"""Run a flow from the command line. Its settings are checked before Prefect is even imported."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

import click

from nameguess.cli import Reporting
from nameguess.cli.printing import print_rows
from nameguess.errors import needs_extra

Command = Callable[..., None]

_force_option = click.option("--force", multiple=True, metavar="STAGE", help="Do this stage again, finished or not.")


def _profile_options(default: str) -> Callable[[Command], Command]:
    profile = click.option("--profile", default=default, show_default=True, help="A profile's name, or a TOML file.")
    settings = click.option("--set", "settings", multiple=True, metavar="KEY=VALUE", help="Change one setting.")
    return lambda command: profile(settings(command))


@click.group(cls=Reporting, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
def main() -> None:
    """Run a flow: on the server of `make up` if it is running, and else with an embedded one."""


@main.command()
@_profile_options("demo")
@_force_option
def pipeline(**parameters: Any) -> None:
    """Run every stage, from a corpus to a scored and published model."""
    scores, published = _run_training("pipeline", parameters)
    print_rows(scores)
    click.echo(f"\n{published.verdict}\nTry it: nameguess expand FILE --model {published.folder}")


@main.command()
@_profile_options("demo")
@_force_option
def prepare(**parameters: Any) -> None:
    """Run the stages that need no GPU: fetch, clean, lookup, translate and lexicon."""
    _run_training("prepare", parameters)


@main.command()
@_profile_options("demo")
@_force_option
def evaluate(**parameters: Any) -> None:
    """Score the current model and the shipped one."""
    print_rows(_run_training("evaluate", parameters))


@main.command()
@_profile_options("catalog")
def catalog(**parameters: Any) -> None:
    """Label the new and changed columns of the configured sources."""
    with needs_extra("pipeline"):
        from flows.settings import load_catalog

    load_catalog(**parameters)
    print_rows(_run("catalog", "catalog", parameters))


@main.command()
@_profile_options("dictionary")
@_force_option
def dictionary(**parameters: Any) -> None:
    """Train and measure an abbreviator, and build a dictionary of Chinese abbreviations."""
    with needs_extra("pipeline"):
        from flows.settings import load_dictionary

    load_dictionary(**parameters)
    for title, rows in _run("dictionary", "dictionary", parameters).items():
        click.echo(f"\n{title.capitalize()}")
        print_rows(rows)


def _run_training(name: str, parameters: dict[str, Any]) -> Any:
    with needs_extra("pipeline"):
        from flows.settings import load_profile

    load_profile(name, **parameters)
    return _run("training", name, parameters)


def _run(module: str, name: str, parameters: dict[str, Any]) -> Any:
    from infra.services import connected
    from nameguess.store.database import Store

    with connected(Store()):
        return getattr(import_module(f"flows.{module}"), name)(**parameters)


if __name__ == "__main__":
    main(prog_name="python -m flows")
