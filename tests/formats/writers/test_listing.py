import json
from dataclasses import replace

from rich.cells import cell_len

from nameguess.formats.writers import render
from nameguess.schema.table import Column, Table


def test_jsonl_has_one_line_for_each_column_as_written(labelled):
    names = ["cust_nm", "two\nlines\u2028\x85", "客户"]
    lines = render([labelled("orders", dict.fromkeys(names, "Name"), ("hr",))], "jsonl").decode().splitlines()
    assert [json.loads(line)["column"] for line in lines] == names
    assert json.loads(lines[0]) == {
        **{"table": "orders", "position": 0, "column": "cust_nm", "label": "Name", "confidence": 0.95},
        **{"alternatives": ["Other", "Else"], "source": "lexicon", "location": ["hr", "orders", "cust_nm"]},
        **{"table_label": "", "type": "", "not_null": False, "primary_key": False, "unique": False},
        **{"references": "", "referenced_column": "", "description": ""},
    }


def test_the_table_lines_up_and_cannot_drive_the_terminal(labelled):
    labels = {"khmc": "客户名称", "\x1b[2Ja\nb": "Evil", "x": ("Almost", 0.899)}
    title, _, _, *rows = render([labelled("orders", labels, ("hr",))], "table").decode().splitlines()
    assert title == "hr.orders"
    assert rows[1].startswith(r"\x1b[2Ja\nb") and "0.89" in rows[2]
    assert len({cell_len(row[: row.index("Other")]) for row in rows}) == 1


def test_markdown_keeps_text_as_text_and_marks_doubt(labelled):
    columns = (Column("cust_id", type="int", references="cust"), Column("_a|b", comment="Set by <b>\nhand"))
    table = labelled(Table("ord", columns), {"ord": "Orders", "cust_id": "Customer ID", "_a|b": ("A*", 0.2)})
    assert render([table], "markdown").decode().splitlines()[4:] == [
        "## ord (Orders)",
        "",
        "| Column | Label | Type | References | Comment |",
        "| --- | --- | --- | --- | --- |",
        "| cust_id | Customer ID | int | cust |  |",
        r"| \_a\|b | A\* (?) |  |  | Set by \<b> hand |",
    ]
    assert "No columns" in render([replace(table, table=Table("ord", ()), columns=())], "markdown").decode()
