"""Options that several commands share."""

from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from typing import Any

import click

from nameguess.expansion.engine import BUDGET, DECODERS, ENGINES, LANGUAGES, EngineOptions

ANSWERS = "answers.csv"
"""Where a command whose job is to save answers does so, unless it is told."""

fields_option = click.option(
    "--glossary-fields",
    metavar="ROLE=HEADING,...",
    help='How to read a glossary, as in "column=Field,label=Title,description=Notes,table=".  [default: recognised]',
)

_ENGINE_OPTIONS = [
    click.option(
        "--engine",
        type=click.Choice(ENGINES, case_sensitive=False),
        help="lexicon (the default) is instant, openai then asks a chat model about what is doubtful, local adds a "
        "small language model, and vllm and few-shot have a server write every label.",
    ),
    click.option("--model", metavar="NAME", help="A model folder, a Hugging Face model, or the server's model."),
    click.option(
        "--decoder",
        type=click.Choice(DECODERS, case_sensitive=False),
        help="Make the language model write the labels itself.",
    ),
    click.option(
        "--language",
        type=click.Choice(LANGUAGES, case_sensitive=False),
        default="auto",
        show_default=True,
        help="Read every name as English (en) or as PinYin (zh), or decide for each.",
    ),
    click.option("--context", default="", metavar="TEXT", help='What the schema is about, such as "consumer lending".'),
    click.option("--url", metavar="URL", help="The server's address, for openai, vllm and few-shot."),
    click.option("--send-values", is_flag=True, help="Let sample values go to a server on another machine."),
    click.option(
        "--budget",
        type=click.IntRange(0),
        default=BUDGET,
        show_default=True,
        metavar="TOKENS",
        help="The most that openai may spend.",
    ),
    click.option("--answers", metavar="FILE", help="A glossary that is read, and in which new answers are saved."),
]


def engine_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options that choose an engine. The command gets them as one argument, `options`."""

    @wraps(command)
    def gathering(*arguments: Any, **given: Any) -> None:
        options = EngineOptions(**{field.name: given.pop(field.name) for field in fields(EngineOptions)})
        command(*arguments, options=options, **given)

    for option in reversed(_ENGINE_OPTIONS):
        gathering = option(gathering)
    return gathering
