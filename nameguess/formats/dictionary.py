"""A team's dictionary under its own headings, as rows under ours."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from nameguess.formats.headings import ADVICE, ROLES, Layout, find_layout, is_own, kind_of
from nameguess.formats.readers.cells import Row, cell_at, filled, has_text
from nameguess.formats.readers.text import UnreadableError, note

TERM_WORDS = 6
TERM_CHARACTERS = 14
SHARED = 3
"""A text beside this many different names remarks on them."""

Sheets = Mapping[str, Sequence[list[str]]]
"""The rows of each sheet, by its title."""
Record = tuple[int, dict[str, str]]
"""A row's number, and its cells by field."""

_SHOWN = {"column": "names", "label": "labels", "description": "descriptions", "table": "tables"}
_NO_TABLE = re.compile(
    r"(sheet|tabelle|feuil|工作表) ?\d*|.*(glossary|dictionary|terms|词典|字典)|columns|fields", re.I
)
_TITLE = re.compile(r"(?:table(?: name)?|表名称?)\s*[:：]\s*([\w.$#]+)", re.I)
_PROSE = re.compile(
    r"[.;:!?]\s|[;!?=。，；：！？\n]|^(an?|the|this|if|whether|when|see|indicates|contains)\s[a-z]", re.I
)
_SENTENCE = re.compile(r"[a-z]{4}\.$|^The [a-z]")
_REMARK = re.compile(
    r"(primary|foreign|unique) key\b.*|pk|fk|deprecated|obsolete|unused|not used|reserved|n/?a|tbd|todo|\W*"
    r"|(in|same as|used (by|for|in|to)|do not|always) .*|.*\b(is|are|was|were|has|that|which)\s.*[a-z]{2}\.?"
    r"|主键|外键|预留.*|保留.*|废弃|无",
)


def dictionary_rows(sheets: Sheets, fields: Mapping[str, str]) -> list[Record]:
    """The rows of every sheet that is a dictionary. Unless the headings are ours, the user is told how it was read."""
    layouts = {title: layout for title, rows in sheets.items() if (layout := find_layout(rows, fields))}
    if not layouts and fields and any(is_own(row) for rows in sheets.values() for row in rows[:1]):
        return dictionary_rows(sheets, {})  # the fields are another glossary's
    if not layouts:
        first = next((row for rows in sheets.values() for row in rows if filled(row) > 1), ())
        found = f" ({', '.join(cell.strip()[:30] for cell in first[:8])})" if first else ""
        if any(fields.values()):
            raise UnreadableError(f"its headings{found} lack a name and a label as --glossary-fields has them")
        raise UnreadableError(f"its header{found} must have the fields column and label: or else {ADVICE}")
    records: list[Record] = []
    readings: dict[str, None] = {}
    for title, layout in layouts.items():
        is_table = (
            layout.is_about_columns
            and len(layouts) > 1
            and "table" not in fields
            and not _NO_TABLE.fullmatch(title.strip())
        )
        records += (own := [*_records(sheets[title], layout, title.strip() * is_table)])
        if "label" not in layout.roles:
            _promote_terms([row for _, row in own])
        headings = {role: layout.headings[layout.roles[role]].strip() for role in ROLES if role in layout.roles}
        said = [f"{_SHOWN[role]} from {heading!r}" for role, heading in headings.items()]
        if "table" not in headings and any(row["table"] for _, row in own):
            readings[", ".join([*said, "tables from the titles"])] = None
        elif "label" not in headings or any(role != heading.casefold() for role, heading in headings.items()):
            readings[", ".join(said)] = None
    if readings:
        labels, descriptions = (sum(bool(row["column"] and row[role]) for _, row in records) for role in ROLES[1:3])
        passed = [repr(title) for title in sheets if title not in layouts]
        rest = f" Passed over the sheets {', '.join(passed[:5])}{' and more' * (len(passed) > 5)}." if passed else ""
        counts = f"Labels: {labels:,}. Descriptions: {descriptions:,}"
        note(f"read {'; '.join(readings)}. {counts}.{rest} To say otherwise, use --glossary-fields.")
    return records


def is_sentence(text: str) -> bool:
    """Whether a text is a description even where it stands as a label."""
    count = text.count(" ") + 1
    return count > 2 * TERM_WORDS or text.endswith("。") or (count > 4 and bool(_SENTENCE.search(text)))


def _records(rows: Sequence[Row], layout: Layout, table: str) -> Iterator[Record]:
    """A table that is named once, in a title or beside its first column, holds until the next one."""
    start, headings, roles, is_about_columns = layout
    ours = [heading.strip().casefold() for heading in headings] if is_own(headings) else []
    named = [name for row in rows[start:] if (name := cell_at(row, roles["table"]))] if "table" in roles else []
    runs_on = not ours and len(named) == len({*named})
    for number, cells in enumerate(rows, 1):
        if is_about_columns and (title := _table_in(cells, is_above_headings=number < start)):
            table = title
        elif number > start and has_text(cells) and cells != headings:
            if has_text(cells[len(headings) :]):
                raise UnreadableError(
                    f"row {number} has more cells than the header: put quotes around a text with a comma"
                )
            row = dict(zip(ours, cells, strict=False)) | dict.fromkeys(ROLES, "")
            row |= {role: cell_at(cells, i).replace("\xa0", " ").replace("\0", "").strip() for role, i in roles.items()}
            row["table"] = row["table"] or table
            table = row["table"] if runs_on else table
            if is_sentence(row["label"]) and row.get("by", "") == row.get("verdict", "") == "":
                row |= {"label": "", "description": row["description"] or row["label"]}
            elif row["description"].casefold() == row["label"].casefold():
                row["description"] = ""
            yield number, row


def _table_in(cells: Row, is_above_headings: bool) -> str:
    """The name in `Table: orders`. Above the headings, two cells may do without the colon."""
    texts = [*filter(None, map(str.strip, cells))]
    if is_above_headings:
        texts = next(([f"Table: {b}"] for a, b in pairwise(texts) if kind_of(a) == "table" and b.isascii()), texts[:2])
    title = _TITLE.match(" ".join(texts)) if len(texts) < 3 else None
    return title[1] if title else ""


def _promote_terms(rows: Sequence[dict[str, str]]) -> None:
    """Where a dictionary has only descriptions, those that are short terms are its labels."""
    uses = Counter(text for _, text in {(row["column"].casefold(), row["description"]) for row in rows})
    for row in rows:
        if uses[text := row["description"]] < SHARED and _is_term(term := text.removesuffix(".")):
            row |= {"label": term, "description": ""}


def _is_term(text: str) -> bool:
    is_short = len(text.split()) <= TERM_WORDS and len(re.findall(r"[\u3400-\u9fff]", text)) <= TERM_CHARACTERS
    return is_short and not (_PROSE.search(text) or _REMARK.fullmatch(text.casefold()))
