import os
import resource
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from nameguess.cli.printing import print_rows

EXPLAIN = [sys.executable, "-c", "from nameguess.cli import main; main()", "explain", "cust_nm", "--engine", "lexicon"]


def test_rows_are_aligned_and_harmless(capsys):
    print_rows([{"full_name": "客户", "n": 1}, {"full_name": "a\x1b", "n": 20}])
    assert capsys.readouterr().out.splitlines() == ["full name   n", "客户        1", "a\\x1b      20"]


def test_a_terminal_without_unicode_gets_escapes():
    done = subprocess.run(EXPLAIN, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True)
    assert done.returncode == 0 and b"Customer Name" in done.stdout


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_is_one_line():
    with Path("/dev/full").open("wb") as full:
        done = subprocess.run(EXPLAIN, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (1, "Error: standard output cannot be written: No space left on device\n")


@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize("command", [EXPLAIN, [*EXPLAIN[:3], "--help"]])
def test_output_that_is_cut_short_fails_the_command(tmp_path, command, unbuffered):
    with (tmp_path / "out").open("wb") as file:
        done = subprocess.run(
            command,
            stdout=file,
            stderr=subprocess.PIPE,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10)),
            env=os.environ | {"PYTHONUNBUFFERED": unbuffered, "PYTHONDONTWRITEBYTECODE": "1"},
        )
    assert (done.returncode, done.stderr) == (1, b"Error: standard output cannot be written: File too large\n")


@pytest.mark.parametrize(
    ("line", "status", "said"),
    [
        ("--names cust_nm >&-", 1, "Error: standard output cannot be written"),
        ("<&-", 1, "Error: standard input"),
        ("--names cust_nm -f dbt 2>&-", 0, "version: 2"),
        ("--names cust_nm -f dbt 2</dev/null", 0, "version: 2"),
        ("--names cust_nm -o out.txt <&- >&- 2>&- && cat out.txt", 0, "Customer Name"),
    ],
)
def test_closed_streams_give_the_result_or_one_line(tmp_path, line, status, said):
    command = f"{shlex.join(EXPLAIN[:3])} expand {line}"
    done = subprocess.run(command, shell=True, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == status and said in done.stdout + done.stderr and done.stderr.count("\n") <= 1
