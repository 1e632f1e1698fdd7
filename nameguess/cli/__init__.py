"""The `nameguess` command. Each subcommand parses, calls the library function of its name, and prints."""

import atexit
import gc
from importlib import import_module
from typing import Any

import click

from nameguess.cli.streams import guard_streams
from nameguess.errors import NameguessError
from nameguess.formats.sql.urls import redact

COMMANDS = [
    "expand",
    "explain",
    "review",
    "questions",
    "answer",
    "mcp",
    "apply",
    "undo",
    "evaluate",
    "results",
    "abbreviate",
]


class Reporting(click.Group):
    """Turns the user's problems into one line and exit status 1."""

    def main(self, *args: Any, **kwargs: Any) -> Any:
        guard_streams()
        return super().main(*args, **kwargs)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except NameguessError as error:
            raise click.ClickException(redact(str(error))) from error
        except click.UsageError as error:  # it repeats arguments, which may be URLs
            if (message := redact(error.format_message())) != error.format_message():
                raise click.UsageError(message, error.ctx) from None
            raise


class Commands(Reporting):
    """Imports a subcommand only when it is wanted."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"nameguess.cli.{cmd_name}").command if cmd_name in COMMANDS else None


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="nameguess")
def main() -> None:
    """Turn abbreviated column names into readable labels."""
    # The lexicon's caches are millions of objects that live to the end: walking them is a fifth of a command's time.
    gc.set_threshold(200_000, 50)
    atexit.register(gc.freeze)
