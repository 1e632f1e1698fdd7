"""Have a strong model write the tables of some fields, as `sources.py` reads them."""

import re
from collections.abc import Sequence
from pathlib import Path

from nameguess.errors import NameguessError
from nameguess.files import replacing
from nameguess.jobs.settings import Progress, digest
from nameguess.models.chat import Chat
from nameguess.pinyin.script import has_chinese
from nameguess.training.knowledge.sources import parse_source

TABLES_PER_REQUEST = 5

PROMPT = """Write {count} realistic database tables of this field or system: {title}
Name tables and columns as that system really does, most used tables first, and give each its label. Use only names \
that are abbreviated, run together or cryptic, about 25 a table. {style}
Reply with one table a line, in this form and with nothing else:
TABLE_NAME=table label: COLUMN=label|COLUMN=label|COLUMN=label
{written}"""
ENGLISH = "A label spells its name out word for word, in lower case but for acronyms: LST_PMT_DT=last payment date."
CHINESE = "Names are mostly PinYin initials, and labels are terse Chinese column comments: SFZH=身份证号."


def write_fields(
    titles: Sequence[str], tables: int, chat: Chat, target: Path, replies: Path, progress: Progress
) -> dict[str, int]:
    """One file for each title. Replies are kept in `replies`, so that a second run pays for none of them again."""
    replies.mkdir(parents=True, exist_ok=True)

    def write(title: str) -> int:
        lines: list[str] = []
        for start in range(0, tables, TABLES_PER_REQUEST):
            written = f"Leave out these tables: {', '.join(line.partition('=')[0] for line in lines)}" if lines else ""
            style, count = CHINESE if has_chinese(title) else ENGLISH, min(TABLES_PER_REQUEST, tables - start)
            lines += _ask(chat, PROMPT.format(count=count, title=title, style=style, written=written), replies)
        if not lines:
            raise NameguessError(f"knowledge.write: {chat.model} wrote no table of {title!r}: name a stronger model")
        text, key = "\n".join([f"# {' '.join(title.split())}", *lines, ""]), re.sub(r"\W+", "_", title.lower())[:60]
        (target / f"{key}.txt").write_text(text, "utf-8")
        return len(parse_source(key, text).pairs)

    pairs = 0
    for done, count in enumerate(chat.map(write, titles), 1):
        pairs += count
        progress(done, len(titles))
    return {"fields": len(titles), "pairs": pairs}


def _ask(chat: Chat, prompt: str, replies: Path) -> list[str]:
    """The reply's lines that are tables. One that was cut off loses its last line, and is not kept."""
    kept = replies / f"{digest(chat.model, prompt)}.txt"
    if kept.exists():
        return kept.read_text("utf-8").splitlines()
    reply = chat.ask(prompt, max_tokens=8000)
    lines = reply.text.splitlines()[: None if reply.complete else -1]
    lines = [line.strip(" `*-") for line in lines if re.search(r"=.*: .*=.*\|", line)]
    if reply.complete and lines:
        with replacing(kept) as draft:
            draft.write_text("\n".join(lines), "utf-8")
    return lines
