"""Past a limit, a file is refused with its cause. Just below it, it is read."""

import io
import json
import subprocess
import sys
import zipfile

import pytest
import xlsxwriter

from nameguess.errors import NameguessError
from nameguess.formats.glossary import MAX_LINES
from nameguess.formats.readers import read_tables
from nameguess.formats.readers.limits import MAX_COLUMNS, MAX_DEPTH, MAX_NAME
from nameguess.formats.readers.text import WHOLE_BYTES

CAPPED = """
import resource, sys
from nameguess import NameguessError
from nameguess.formats.glossary import read_glossary
from nameguess.formats.readers import read_tables

resource.setrlimit(resource.RLIMIT_DATA, (600 << 20, 600 << 20))
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
for path in sys.argv[1:]:
    try:
        print(len((read_glossary if "terms" in path else read_tables)(path)), "read")
    except NameguessError as error:
        print(error)
"""


def workbook(*chunks):
    """A sheet with a header, and these pieces of XML under it."""
    with xlsxwriter.Workbook(plain := io.BytesIO()) as book:
        book.add_worksheet().write_row(0, 0, ["column", "label"])
    with (
        zipfile.ZipFile(plain) as old,
        zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as new,
    ):
        for name in old.namelist():
            head, end, tail = old.read(name).partition(b"</sheetData>")
            with new.open(name, "w") as part:
                part.writelines([head, *(chunks if end else ()), end, tail])
    return file.getvalue()


def test_hostile_sizes_are_settled_under_a_cap_on_memory_and_time(tmp_path):
    merges = "".join(f"a{i}: &a{i} {{<<: [*a{i - 1}, *a{i - 1}]}}\n" for i in range(1, 60))
    bomb = workbook(b"<row><c><v>", *[b"1" * (1 << 20)] * 257, b"</v></c></row>")
    cases = {
        "name.csv": ("a" * (MAX_NAME + 1), "10,001 characters, and the limit is 10,000"),
        "wide.csv": ("a," * 1_900_000, "over 100,000 columns"),
        "signs.csv": ("t\n" + f"{'@' * 130_000} ,b,c\n" * 9, "1 read"),
        "wide.jsonl": (json.dumps(dict.fromkeys(range(MAX_COLUMNS + 1))), "over 100,000 columns"),
        "name.jsonl": (json.dumps({"k" * 10**6: dict.fromkeys(range(5000))}), "the limit is 10,000"),
        "deep.jsonl": ('{"a":' * 10**5 + "1" + "}" * 10**5, "nested too deeply"),
        "deep.sql": (f"CREATE TABLE t (a {'ARRAY<' * 5000}INT64{'>' * 5000})", "deeper than the limit of 200"),
        "wide.sql": (f"CREATE TABLE t ({'a int, ' * 300_000})", "the limit is 2,000,000"),
        "huge.sql": ("CREATE TABLE t (a int);", "dump the schema without its data"),
        "deep.yml": ("models:\n" + "- " * 10**4, "nested too deeply"),
        "merges.yml": (f"a0: &a0 {{x: 1}}\n{merges}models:\n- name: t\n  <<: *a59\n", "1 read"),
        "bomb.xlsx": (bomb, "over 256 MB would have to be unpacked"),
        "row.xlsx": (workbook(b"<row>", b"<c/>" * 10**7, b"</row>"), "XML tags"),
        "far.xlsx": (workbook(b'<row r="99999999999"/>'), "it has a row 99999999999"),
        "strings.xlsx": (workbook(b'<row><c t="s"><v>99999999</v></c></row>'), "different texts"),
        "formatted.xlsx": (workbook(b'<row><c r="XFD2" s="0"/></row>' * 10**6), "1 read"),
        "terms.xlsx": (bomb, "over 256 MB would have to be unpacked"),
        "terms-far.xlsx": (workbook(b'<row><c r="XFD2"><v>1</v></c></row>' * 2000), "spans over"),
        "terms.csv": ("column,label\n" + "a,b\n" * MAX_LINES, "over 2,000,000 lines"),
        "terms-name.csv": (f"column,label\na,{'b' * 20_000}\n", "the limit is 10,000"),
    }
    for name, (content, _) in cases.items():
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    with (tmp_path / "huge.sql").open("r+b") as file:
        file.truncate(WHOLE_BYTES + 1)
    done = subprocess.run([sys.executable, "-c", CAPPED, *cases], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    lines = dict(zip(cases, done.stdout.splitlines(), strict=True))
    assert {name: line for name, line in lines.items() if cases[name][1] not in line} == {}


def test_names_from_python_have_the_same_limits():
    assert len(read_tables(["a" * MAX_NAME])[0].names[0]) == MAX_NAME
    with pytest.raises(NameguessError, match="the limit is 10,000"):
        read_tables(["a" * (MAX_NAME + 1)])


@pytest.mark.parametrize(
    ("name", "text"),
    [("t.jsonl", '{"a":' * 40 + "1" + "}" * 40), ("t.sql", f"CREATE TABLE t (a {'STRUCT<a ' * 40}INT64{'>' * 40})")],
    ids=["json", "ddl"],
)
def test_fields_that_nest_too_deeply_stay_one_column(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert read_tables(tmp_path / name)[0].columns[-1].path == ("a",) * MAX_DEPTH
