"""The manual agrees with the product, and its quick examples run."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import click
import pytest

from nameguess.cli import COMMANDS, main

PROJECT = Path(__file__).parents[1]
PAGES = [*PROJECT.glob("*.md"), *PROJECT.glob("docs/*.md")]
MANUAL = "".join(page.read_text("utf-8") for page in PAGES)
RUNNABLE = ["README.md", "README.zh.md", "docs/usage.md", "docs/accuracy.md", "docs/outputs.md"]
"""Pages whose examples need no server and no files of the user's."""


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text("utf-8"))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_the_readme_lists_every_page():
    readme = (PROJECT / "README.md").read_text("utf-8")
    assert [page.name for page in PROJECT.glob("docs/*.md") if f"(docs/{page.name})" not in readme] == []


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_and_option_is_in_the_manual(name):
    command = main.get_command(click.Context(main), name)
    assert command.help and f"nameguess {name}" in MANUAL
    options = [option for option in command.params if isinstance(option, click.Option)]
    assert [
        option.name for option in options if not any(flag in MANUAL for flag in option.opts if flag[1] == "-")
    ] == []


@pytest.mark.parametrize("page", RUNNABLE)
def test_examples_run(page, tmp_path):
    shutil.copytree(PROJECT / "examples", tmp_path / "examples")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    blocks = re.findall(r"(?ms)^```(sh|console|python)\n(.*?)^```", (PROJECT / page).read_text("utf-8"))
    runs = [([sys.executable, "-c", code], "") for kind, code in blocks if kind == "python"]
    for kind, code in blocks:
        if kind == "sh":
            runs += [(["sh", "-c", line], "") for line in code.splitlines() if line.startswith("nameguess ")]
        elif kind == "console":
            runs += [(["sh", "-c", line], shown) for line, shown in re.findall(r"(?m)^\$ (.*)\n((?:[^$].*\n)*)", code)]
    assert runs
    for command, shown in runs:
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        for row in shown.splitlines()[2:]:  # a name and its label; confidence varies a little with the processor
            assert re.search(" +".join(map(re.escape, re.split("  +", row)[:2])), done.stdout), row
