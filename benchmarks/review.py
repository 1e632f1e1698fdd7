"""Time the review page in Chromium: until it is usable, and from a key to what the answer settled.

    python -m benchmarks.review [COLUMNS ...]

The names are readable headers shortened at random, so that hardly one repeats and most are doubtful.
"""

import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from playwright.sync_api import Page, sync_playwright

from benchmarks.expand import COMMAND, made_up

ANSWERS = 30
ANSWER = """() => new Promise((resolve) => {
  const start = performance.now(), times = [];
  const painted = () => requestAnimationFrame(() => times.push(performance.now() - start) == 2 && resolve(times));
  const once = (...what) => new MutationObserver((_, self) => (self.disconnect(), painted())).observe(...what);
  document.getElementById("label").dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true }));
  once(document.getElementById("effect"), { childList: true });
  once(document.body, { attributeFilter: ["aria-busy"] });
})"""
"""Presses Enter. Gives the milliseconds until the effect is shown, and until the next question is."""


def answer(page: Page) -> str:
    times = [page.evaluate(ANSWER) for _ in range(ANSWERS)]
    return " | ".join(f"{median(each):.0f} / {max(each):.0f}" for each in zip(*times, strict=True))


def measure(page: Page, columns: int, folder: Path) -> None:
    tables = (", ".join(f'"{name}" text' for name in table.names) for table in made_up(columns, 20))
    (folder / "schema.sql").write_text("".join(f"CREATE TABLE t{i} ({t});\n" for i, t in enumerate(tables)), "utf-8")
    start, command = time.perf_counter(), [COMMAND, "review", "schema.sql", "--no-browser"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            page.goto(server.stdout.readline().strip())
            page.wait_for_selector("#asked code")
            usable, meanwhile = time.perf_counter() - start, "|"
            if page.is_visible("#working"):
                meanwhile = answer(page)
            page.wait_for_selector("#working", state="hidden")
            labelled = time.perf_counter() - start
            print(f"| {columns:,} | {usable:.1f} | {labelled:.1f} | {meanwhile} | {answer(page)} |", end=" ")
            start = time.perf_counter()
            page.click("nav >> text=Columns")
            page.wait_for_selector(".row")
            opened = time.perf_counter()
            page.fill(".row input", "Corrected")
            page.keyboard.press("Enter")
            page.wait_for_selector("body[aria-busy=false] #saved:visible")
            print(f"{1000 * (opened - start):.0f} | {1000 * (time.perf_counter() - opened):.0f} |", flush=True)
        finally:
            server.send_signal(signal.SIGINT)


def main() -> None:
    print("Answers (median / worst) come while the rest is being labelled, and after. Times are in ms unless marked.")
    print("| Columns | Usable, s | Labelled, s | Effect | Next question | Effect | Next question | List | Edit |")
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=shutil.which("chromium")) as browser,
    ):
        for columns in [*map(int, sys.argv[1:])] or [1000, 100_000]:
            with tempfile.TemporaryDirectory() as folder, browser.new_page() as page:
                page.set_default_timeout(1_800_000)
                measure(page, columns, Path(folder))


if __name__ == "__main__":
    main()
