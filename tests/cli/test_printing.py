import os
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
