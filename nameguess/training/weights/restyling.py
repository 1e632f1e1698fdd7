"""What users' Chinese schemas have and the labelled sets lack: a prefix on every name, and values."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random
from string import ascii_lowercase

from nameguess.evaluation.labelled import LabelledTable

VALUES = {"手机": "13912340000", "电话": "010-66001234", "身份证号": "11010519900307001X", "日期": "2024-03-01"}
VALUES |= {
    "时间": "2024-03-01 08:30:00",
    "金额": "1,200.50",
    "性别": "男",
    "状态": "已审核",
    "姓名": "张明",
    "年度": "2023",
}


def restyled(tables: Sequence[LabelledTable]) -> Iterator[LabelledTable]:
    """The labels stay as they are. Every second table gets a prefix."""
    random = Random(0)
    for number, labelled in enumerate(tables):
        letters = "".join(random.choices(ascii_lowercase, k=2))
        prefix = random.choice([f"{letters[0]}_", f"{letters}_", "f"]) * (number % 2)
        columns = []
        for column, label in zip(labelled.table.columns, labelled.labels, strict=True):
            values = [value for word, value in VALUES.items() if (label or "").endswith(word)]
            name = (prefix.upper() if column.name.isupper() else prefix.lower()) + column.name
            columns.append(replace(column, name=name, values=column.values or tuple(values)))
        yield replace(labelled, table=replace(labelled.table, columns=tuple(columns)))
