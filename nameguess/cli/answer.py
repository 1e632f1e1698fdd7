"""`nameguess answer`."""

import sys
from collections.abc import Sequence
from pathlib import Path

import click

from nameguess.cli.options import ANSWERS
from nameguess.cli.printing import tell


@click.command()
@click.argument("replies", nargs=-1, metavar="[REPLY]...")
@click.option("--by", metavar="MODEL", required=True, help="The model that wrote the replies.")
@click.option("--prompts", metavar="FOLDER", default="prompts", show_default=True, help="Where the prompts are.")
@click.option("--answers", metavar="FILE", default=ANSWERS, show_default=True, help="The glossary to save them in.")
def command(replies: Sequence[str], by: str, prompts: str, answers: str) -> None:
    """Save a chat model's replies to the prompts of `nameguess questions --format prompt`.

    REPLY is a text file with one reply or several, as you copied them. Without one, paste into standard input.
    """
    from nameguess.expansion.asking.paste import save_replies
    from nameguess.formats.answers import AnswersFile
    from nameguess.formats.readers.text import decode, naming_errors, read_text

    def text_of(reply: str) -> str:
        if reply != "-":
            return read_text(Path(reply))
        if sys.stdin.isatty():
            tell("Paste the reply, and end with Ctrl-D.")
        with naming_errors("standard input"):
            return decode(sys.stdin.buffer.read())

    file = AnswersFile(answers)
    pasted = save_replies(Path(prompts), "\n".join(map(text_of, replies or ["-"])), by, file)
    tell(*pasted.notes, f"Saved {len(pasted.entries):,} answers. To use them, give other commands --glossary {answers}")
    if pasted.refused:
        sys.exit(1)
