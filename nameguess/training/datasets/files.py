"""A data set's files: JSON Lines with one labelled table a line."""

import json
import tempfile
from collections.abc import Iterable
from pathlib import Path

from nameguess.errors import NameguessError
from nameguess.evaluation.labelled import LabelledTable, read_labelled
from nameguess.jobs.storage import Location, reading, writing


def write_dataset(target: Location, tables: Iterable[LabelledTable]) -> None:
    with writing(target) as file:
        for table in tables:
            file.write(json.dumps(table.to_record(), ensure_ascii=False).encode(errors="replace") + b"\n")


def read_dataset(location: Location) -> list[LabelledTable]:
    """`read_labelled` for any location."""
    with reading(location) as file, tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "set")
        copy.write_bytes(file.read())
        try:
            return read_labelled(copy)
        except NameguessError as error:
            raise NameguessError(str(error).replace(str(copy), str(location))) from error
