"""Ask without a key: prompts to paste into a chat window, and the replies that are pasted back."""

import json
from pathlib import Path
from typing import NamedTuple

from nameguess.errors import NameguessError
from nameguess.expansion.asking import exam
from nameguess.expansion.asking.agenda import agenda
from nameguess.expansion.asking.prompts import Asked, Prompt, Prompter
from nameguess.expansion.asking.replies import entries_of, numbered_lines, read_reply
from nameguess.expansion.asking.session import slot, tidy
from nameguess.files import replacing
from nameguess.formats.answers import AnswersFile
from nameguess.formats.glossary import Entry
from nameguess.formats.readers.text import UnreadableError, naming_errors, read_text

MANIFEST, FORMAT = "questions.json", 1
ITEMS, TOKENS = 250, 6000
"""The most that a part asks: a chat window takes it in one message, and answers in one."""


class Pasted(NamedTuple):
    entries: list[Entry]
    notes: list[str]
    """What became of each part."""
    refused: int
    """How many parts failed the exam."""


def prompts_for(prompter: Prompter, limit: int | None = None, start: int = 1) -> list[Prompt]:
    """Numbers run on from part to part. Short forms are asked once: a later round asks the names that they left."""
    prompts = []
    items = agenda(prompter.session, forms=not prompter.session.has_guesses())[:limit]
    for batch in prompter.batches(items, ITEMS, TOKENS):
        prompts.append(prompter.prompt(batch, start))
        start += len(prompts[-1].asked)
    return prompts


def write_prompts(prompter: Prompter, folder: Path, limit: int | None = None) -> list[tuple[Path, Prompt]]:
    """A folder that has parts gets further ones, so that a reply can never be taken for another part's."""
    parts = _read_manifest(folder) if (folder / MANIFEST).exists() else []
    prompts = prompts_for(prompter, limit, 1 + sum(len(asked) for _, asked in parts))
    files = [(folder / _part_name(number), prompt) for number, prompt in enumerate(prompts, len(parts) + 1)]
    parts += [(prompt.exam, prompt.asked) for prompt in prompts]
    texts = [(folder / MANIFEST, json.dumps({"format": FORMAT, "parts": parts})), *((f, p.text) for f, p in files)]
    if not prompts:
        return []
    with naming_errors(folder):
        folder.mkdir(parents=True, exist_ok=True)
        for path, text in texts:
            with replacing(path) as draft:
                draft.write_text(text, "utf-8")
    return files


def save_replies(folder: Path, text: str, model: str, file: AnswersFile) -> Pasted:
    """`text` holds the replies to any of the folder's parts, in any order."""
    lines, entries, notes, refused = numbered_lines(text), list[Entry](), [], 0
    for number, (test, asked) in enumerate(_read_manifest(folder), 1):
        if len(lines.keys() & asked.keys()) < min(4, len(asked) // 2):  # a stray number is no reply
            continue
        said, grade = read_reply(lines, asked, test)
        entries += (tidy(entry) for n, each in said.items() for entry in entries_of(asked[n], each, model))
        note = f"{len(said):,} of {sum(not each.is_exam for each in asked.values()):,} questions answered"
        if grade < exam.PASS:
            note = "not used, as its first lines, whose labels are known, are wrong or missing"
            refused += 1
        notes.append(f"{_part_name(number)}: {note}.")
    if not notes:
        raise NameguessError(f"no line answers a question in {folder}: each must start with its question's number")
    entries = [*{slot(entry): entry for entry in entries}.values()]
    if entries:
        slots = {*map(slot, entries)}
        file.change(entries, [old for old in file.entries() if slot(old) in slots])
    return Pasted(entries, notes, refused)


def _part_name(number: int) -> str:
    return f"part-{number:02}.txt"


def _read_manifest(folder: Path) -> list[tuple[str, dict[int, Asked]]]:
    path = folder / MANIFEST
    if not path.is_file():
        raise NameguessError(f"{folder} holds no prompts: make them with nameguess questions --format prompt --output")
    text = read_text(path, "utf-8")
    with naming_errors(path):
        try:
            record = json.loads(text)
            if record["format"] > FORMAT:
                raise UnreadableError("written by a newer nameguess; upgrade")
            return [(test, {int(n): Asked(*each) for n, each in asked.items()}) for test, asked in record["parts"]]
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise UnreadableError("it is damaged: make the prompts again, in another folder") from error
