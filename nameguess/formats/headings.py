"""Which field of a team's own dictionary holds the names, which the labels, the descriptions and the tables."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from nameguess.errors import NameguessError
from nameguess.formats.readers.cells import Row, cell_at, filled, has_text
from nameguess.formats.readers.header import HEAD_ROWS
from nameguess.formats.readers.text import UnreadableError

ROLES = ("column", "label", "description", "table")
SAMPLE = 200
"""How many rows show what a field holds."""
ADVICE = "name them, as in --glossary-fields column=A,label=B"

Fields = str | Mapping[str, str] | None
Roles = dict[str, int]
"""The index of the field that has each role."""

_KINDS = {
    "table": r"(source|physical|db)?(table|tbl|tab|view|entity|dataset|file|object|model)(name|nm)?"
    r"|(数据|物理|所属|英文)?表(英文)?(名称?|代码|编码)?",
    "short form": r"(standard|approved)?(abbr(ev(iation)?)?|acronym|short(form)?)s?|(拼音|英文)?(缩写|简写|简称|简拼)",
    "column": r"(physical|technical|source|db|short)?(column|col|field|variable|var)(name|nm|code|id)?"
    r"|(physical|technical|short|db)name|code|mnemonic|(物理|英文)?(字段|列|属性)(英文)?(名称?|代码|编码|标识)?"
    r"|(英文|物理)名称?|代码",
    "label": r"(column|field|variable|attribute|business)?(label|alias|title|caption)"
    r"|(logical|business|display|full|long|friendly|readable|expanded)(column|field|attribute)?(name|form|term|word)"
    r"|words?|expansion|standsfor|(字段|列)?(中文|逻辑|显示|业务)(字段|列)?名?称?|全称|别名|标签",
    "name": r"name|term|(attribute|(data)?element|item)(name)?|名称|术语|数据项(名称?)?",
    "description": r"(column|field|variable|business|short|long|table)?(desc(r|ription)?|definition|meaning)"
    r"|explanation|(字段|列|业务|中文|表)?(说明|描述|含义|释义|定义|注释)",
    "remark": r"(column|field|table)?(comments?|notes?|remarks?)|备注",
}


class Layout(NamedTuple):
    start: int
    """The index of the first row under the headings."""
    headings: Row
    roles: Roles
    is_about_columns: bool = False
    """Whether the names are those of columns, and not short forms or tables."""


def parse_fields(given: Fields) -> dict[str, str]:
    """`column=Field Name,label=2` as a heading or a field's number for each role. An empty one means none."""
    if isinstance(given, str):
        given = dict(pair.partition("=")[::2] for pair in re.split(r",(?=\s*\w+\s*=)", given))
    fields = {role.strip().casefold(): heading.strip() for role, heading in (given or {}).items()}
    if unknown := fields.keys() - {*ROLES}:
        raise NameguessError(f"{min(unknown)!r} is none of {', '.join(ROLES)}: {ADVICE}")
    return fields


def find_layout(rows: Sequence[Row], fields: Mapping[str, str]) -> Layout | None:
    """By the user's `fields`, by the headings, or else by one field abbreviating another."""
    full = [n for n, row in enumerate(rows[:HEAD_ROWS]) if filled(row) > 1]
    for n in sorted(full, key=lambda n: (not is_own(rows[n]), -_known_headings(rows[n]))):
        given = _given(rows[n], fields)
        if given is not None and (layout := _by_headings(rows, n, given)):
            return layout
    if any(fields.values()) or not full:
        return None
    return _by_content(rows, max(full[:3], key=lambda n: filled(rows[n])))


def is_own(headings: Row) -> bool:
    """Whether a header is that of our own glossaries."""
    return {"column", "label"} <= {heading.strip().casefold() for heading in headings}


def kind_of(heading: str) -> str:
    letters = re.sub(r"[(（].*[)）]|[\W_]", "", heading[:80].casefold())
    return next((kind for kind, pattern in _KINDS.items() if re.fullmatch(pattern, letters)), "")


def _known_headings(row: Row) -> float:
    """A table's heading counts for less, as it also stands in titles."""
    return sum(0.5 if kind == "table" else 1 for kind in map(kind_of, row[:100]) if kind)


def _given(headings: Row, fields: Mapping[str, str]) -> Roles | None:
    """None if the row lacks a heading that the user named. A role that is to have no field gets -1."""
    places = {str(i + 1): i for i in range(len(headings))}
    places |= {heading.strip().casefold(): i for i, heading in enumerate(headings)} | {"": -1}
    known = all(heading.casefold() in places for heading in fields.values())
    return {role: places[heading.casefold()] for role, heading in fields.items()} if known else None


def _by_headings(rows: Sequence[Row], at: int, given: Roles) -> Layout | None:
    headings, body = rows[at], _body(rows, at + 1)
    roles, kinds = dict(given), [*map(kind_of, headings)]

    def free(*wanted: str) -> list[int]:
        return [i for i, kind in enumerate(kinds) if kind in wanted and i not in roles.values()]

    def choose(role: str, *ranks: list[int]) -> None:
        if role not in roles and (found := next(filter(None, ranks), None)):
            if len(found) > 1 and role != "description":
                rivals = " and ".join(repr(headings[i].strip()) for i in found)
                raise UnreadableError(f"{rivals} could each be the {role}: {ADVICE}")
            roles[role] = found[0]

    def used(found: list[int]) -> list[int]:
        return [i for i in found if any(cell_at(row, i) for row in body)]

    def coded(found: list[int]) -> list[int]:
        return [i for i in used(found) if _share(body, _is_code, i) > 0.7]

    for role in ROLES:
        choose(role, [i for i in free(role)[::-1] if is_own(headings) and headings[i].strip().casefold() == role][:1])
    names = free("short form", "column", "name")
    if len(names) + len(roles) + len(free("table", "label", "description", "remark")) < 2:
        return None
    columns, tables = free("column"), free("table")
    ranks = coded(columns), coded(free("short form")), coded(names), columns, names, tables
    choose("column", *(_shortest(found, body) for found in ranks))
    is_told = roles.keys() >= {"column"} and not given.keys().isdisjoint(["label", "description"])
    if not is_told:
        choose("label", used(free("label")), used(free("name")), [i for i in used(free("column")) if i not in ranks[0]])
        choose("description", used(free("description")), [] if "label" in roles else used(free("remark")))
        choose("label", [] if "description" in roles else free("label") or used(free("column")))
        choose("description", [] if "label" in roles else free("description"))  # yet to be filled in
    choose("table", _shortest(coded(free("table")), body), used(free("table"))[:1])
    if roles.get("column", -1) < 0 or max(roles.get("label", -1), roles.get("description", -1)) < 0:
        return None
    column, label = roles["column"], roles.get("label", -1)
    if label >= 0 and not (given or is_own(headings)) and _share(body, _abbreviates, label, column) > 0.7:
        raise UnreadableError(
            f"the cells under {headings[label]!r} abbreviate those under {headings[column]!r}: {ADVICE}"
        )
    is_about_columns = kinds[column] not in ("short form", "table") and "table" not in roles
    return Layout(at + 1, headings, {role: i for role, i in roles.items() if i >= 0}, is_about_columns)


def _by_content(rows: Sequence[Row], at: int) -> Layout | None:
    body, width = _body(rows, at + 1), range(min(len(rows[at]), 20))
    pairs = [(a, b) for a in width for b in width if len(body) > 1 and _share(body, _abbreviates, a, b) > 0.6]
    if not pairs:
        return None
    if len(pairs) > 1:
        raise UnreadableError(f"several of its fields abbreviate others: {ADVICE}")
    roles = dict(zip(ROLES, pairs[0], strict=False))
    short, full = (cell_at(rows[at], i) for i in pairs[0])
    if _abbreviates(short, full) or not re.fullmatch(r"[^\W\d][\w ]{3,}|[^\x00-\x7f]+", short):  # no heading
        return Layout(at, [f"field {i + 1}" for i in range(len(rows[at]))], roles)
    return Layout(at + 1, rows[at], roles)


def _body(rows: Sequence[Row], start: int) -> list[Row]:
    return [*filter(has_text, rows[start : start + SAMPLE])]


def _shortest(found: list[int], body: Sequence[Row]) -> list[int]:
    """Those fields that are not spelled-out forms of another."""
    return [i for i in found if not any(_share(body, _abbreviates, other, i) > 0.6 for other in found)]


def _share(body: Sequence[Row], test: Callable[..., object], *places: int) -> float:
    rows = [cells for row in body if all(cells := [cell_at(row, i) for i in places])]
    return sum(bool(test(*cells)) for cells in rows) / max(len(rows), 1)


def _is_code(cell: str) -> bool:
    return cell.isascii() and " " not in cell and not cell.isdigit()


def _abbreviates(short: str, full: str) -> bool:
    letters, longer = (re.findall(r"[^\W\d_]", text.casefold()) for text in (short, full))
    rest = iter(longer)
    return 1 < len(letters) < len(longer) and letters[0] == longer[0] and all(letter in rest for letter in letters)
