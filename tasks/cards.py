"""A run's cards under Artifacts, with its summary first.

The UI lists cards by their ids, highest first, and the server draws those at random. So a card is drawn again until its
id lies in the right half, which takes two tries on average.
"""

import re
from collections.abc import Callable, Sequence
from typing import Any

from prefect import get_client
from prefect.artifacts import create_image_artifact, create_markdown_artifact, create_table_artifact
from prefect.client.schemas.filters import FlowRunFilter, FlowRunFilterId
from prefect.runtime import flow_run

from nameguess.formats.writers.listing import markdown_text
from nameguess.store.database import Row


def show_summary(verdict: str, *sections: str) -> None:
    """`verdict` is plain text, which the card itself shows. `sections` are Markdown."""
    lines = "\n\n".join(map(markdown_text, verdict.splitlines()))
    _show(create_markdown_artifact, "\n\n".join(sections) or lines, f"{flow_run.flow_name} summary", lines, first=True)


def show_table(title: str, rows: list[Row], description: str = "", *sections: str) -> None:
    _show(
        create_table_artifact, rows, title, "\n\n".join([markdown_text(description or title.capitalize()), *sections])
    )


def show_image(title: str, url: str, description: str) -> None:
    _show(create_image_artifact, url, title, markdown_text(description))


def remove(card: Any) -> None:
    with get_client(sync_client=True) as client:
        client.delete_artifact(card)


def clear() -> None:
    """Take away the cards of a run's earlier attempt."""
    with get_client(sync_client=True) as client:
        for card in client.read_artifacts(flow_run_filter=FlowRunFilter(id=FlowRunFilterId(any_=[flow_run.id]))):
            client.delete_artifact(card.id)


def markdown_table(rows: Sequence[Row]) -> str:
    if not rows:
        return ""
    cells = [[markdown_text("" if value is None else str(value)) for value in row.values()] for row in rows]
    lines = [[name.replace("_", " ") for name in rows[0]], ["---"] * len(rows[0]), *cells]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def markdown_code(text: str) -> str:
    return "\n".join(f"    {line}" for line in text.splitlines())


def key_of(title: str) -> str:
    return "-".join(re.findall("[a-z0-9]+", title.lower()))


def _show(create: Callable[..., Any], data: object, title: str, description: str, first: bool = False) -> None:
    for tries_left in reversed(range(20)):
        card = create(data, key_of(title), description)
        if (card.hex >= "8") == first or not tries_left:
            return
        remove(card)
