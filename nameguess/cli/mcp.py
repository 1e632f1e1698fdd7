"""`nameguess mcp`."""

from dataclasses import replace

import click

from nameguess.cli.options import ANSWERS, engine_options
from nameguess.cli.sources import Sources, source_options
from nameguess.expansion.engine import EngineOptions


@click.command()
@source_options
@engine_options
def command(sources: Sources, options: EngineOptions) -> None:
    """Serve labels and questions to an agent, over MCP on standard input and output.

    The agent's answers are saved in --answers, by default answers.csv. PATH is only read.
    """
    from nameguess.expansion.expand import open_session
    from nameguess.serving.agents import mcp_server

    if "-" in sources.paths:
        raise click.UsageError("give a PATH: standard input is for the agent")
    tables, entries = sources.read()
    session = open_session(tables, replace(options, answers=options.answers or ANSWERS), entries)
    mcp_server(session, options.send_values).run()
