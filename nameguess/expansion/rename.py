"""Rename a data frame's columns to their labels."""

from dataclasses import replace
from typing import Any, TypeVar, cast

from nameguess.expansion.expand import expand
from nameguess.formats.readers.frames import read_frame, with_names
from nameguess.formats.renaming import Style, new_names
from nameguess.schema.expansion import SURE

Frame = TypeVar("Frame")


def rename(
    frame: Frame, *, table: str = "", style: Style = "label", min_confidence: float = SURE, **options: Any
) -> Frame:
    """A copy of a pandas, Polars or Arrow table with readable, unique column names.

    `style` is `label` (`Customer Name`) or `snake` (`customer_name`). Columns whose label is doubtful keep their
    names. `table` is the table's name, which serves as context. The other options are those of `expand`.
    """
    columns = replace(read_frame(frame, depth=1), name=table)
    return cast(Frame, with_names(frame, new_names(expand(columns, **options), style, min_confidence)))
