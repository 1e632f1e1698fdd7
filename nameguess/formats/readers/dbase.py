"""dBase and FoxPro tables, which also hold the attributes of shapefiles."""

import codecs
import re
import struct
from contextlib import suppress
from itertools import accumulate, takewhile
from pathlib import Path

from nameguess.formats.readers.folders import sibling
from nameguess.formats.readers.header import dbase_type
from nameguess.formats.readers.text import UnreadableError, doubting, encoding_of
from nameguess.schema.table import SAMPLE_ROWS, Column, Table, cell_text

_CODE_PAGES = {0x01: 437, 0x02: 850, 0x03: 1252, 0x13: 932, 0x26: 866, 0x4D: 936, 0x4E: 949, 0x4F: 950, 0x64: 852}
_CODE_PAGES |= {0x65: 866, 0x78: 950, 0x79: 949, 0x7A: 936, 0x7B: 932, 0xC8: 1250, 0xC9: 1251, 0xCA: 1254, 0xCB: 1253}
"""By the header's language driver. GIS programs write 0x57, "ANSI", whatever the encoding is."""


def read_dbase(name: str, path: Path, encoding: str | None) -> list[Table]:
    if path.suffix.lower() == ".shp":
        if not (attributes := sibling(path, ".dbf")):
            raise UnreadableError(f"a shapefile keeps its columns in {name}.dbf, which is missing")
        path = attributes
    with path.open("rb") as file:
        version, count, size, width, driver = struct.unpack("<B3xIHH17xB2x", file.read(32).ljust(32, b"\0"))
        start, layout = (36, struct.Struct("<32scBB13x")) if version & 7 == 4 else (0, struct.Struct("<11sc4xBB14x"))
        rest = file.read(max(size - 32, 0))[start:]
        entries = layout.iter_unpack(rest[: len(rest) - len(rest) % layout.size])
        fields = list(takewhile(lambda field: field[0][0] != ord("\r"), entries))
        if not fields or rest[len(fields) * layout.size :][:1] != b"\r":
            raise UnreadableError("this is not a whole dBase file")
        records = [file.read(width) for _ in range(min(count, 5 * SAMPLE_ROWS))]
    records = [record for record in records if len(record) == width and record[:1] != b"*"][
        :SAMPLE_ROWS
    ]  # * is deleted
    names = [field[0].partition(b"\0")[0].strip() for field in fields]
    lengths = [length + 256 * decimals * (kind == b"C") for _, kind, length, decimals in fields]
    cells = [
        [record[at : at + length].strip(b" \0") if field[1] in b"CNFDL" else b"" for record in records]
        for field, at, length in zip(fields, accumulate(lengths, initial=1), lengths, strict=False)
    ]
    encoding, sure = encoding or _declared(path, driver), True
    if not encoding:
        encoding, sure = encoding_of(re.sub(rb"[\0-\x1f]", b"", b" ".join([*names, *map(b" ".join, cells)])))
    columns = (
        Column(
            own.decode(encoding, "replace"),
            tuple(cell_text(cell.decode(encoding, "replace")) for cell in values),
            dbase_type(kind.decode("latin-1"), length, decimals),
        )
        for own, values, length, (_, kind, _, decimals) in zip(names, cells, lengths, fields, strict=True)
        if kind != b"0"  # FoxPro's own flags
    )
    table = Table(name, tuple(columns))
    return doubting([table], "" if sure and "\ufffd" not in "".join(table.names) else encoding)


def _declared(path: Path, driver: int) -> str | None:
    if page := sibling(path, ".cpg"):
        with page.open(encoding="latin-1") as file, suppress(LookupError, ValueError):
            name = file.read(40).strip().removeprefix("ANSI ").removeprefix("OEM ")
            name = re.sub(r"^8859-?", "iso8859-", name).replace("65001", "utf-8")
            return codecs.lookup(f"cp{name}" if name.isdigit() else name).name
    return f"cp{_CODE_PAGES[driver]}" if driver in _CODE_PAGES else None
