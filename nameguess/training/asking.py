"""Ask a chat model the same question about many items, within a budget, and never about one item twice."""

import json
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, NamedTuple

from pydantic import Field, NonNegativeInt, PositiveInt

from nameguess.errors import NameguessError
from nameguess.jobs.settings import Progress, Report, Settings, digest
from nameguess.jobs.storage import Location, exclusive, exists, files_under, join, read_json, write_json

FORMAT = 1


class AskSettings(Settings):
    url: str | None = Field(None, pattern=r"^https?://[^\s@?]+$")
    """Without it nothing is asked, whatever keys the environment holds."""
    model: str = Field("gpt-4o", min_length=1)
    max_requests: NonNegativeInt = 1000
    """Retries count too."""
    items_per_request: int = Field(20, ge=1, le=200)
    concurrency: PositiveInt = 8
    retries: NonNegativeInt = 3


class AskReport(Report):
    requests: int = 0
    reused: int = 0
    """Items that an earlier run had asked about."""
    unasked: int = 0
    """Items that the budget did not reach, or whose reply was cut off or no JSON. The next run asks about them."""
    unusable: int = 0
    """Items that the reply left out or garbled."""


class Question(NamedTuple):
    name: str
    """Stored replies are filed under it: a question that changes its meaning needs a new one."""
    instruction: str
    answer_type: type


class _BudgetSpent(NameguessError):
    pass


def ask_about(
    items: Iterable[str], question: Question, store: Location, settings: AskSettings, progress: Progress
) -> tuple[dict[str, Any], AskReport]:
    """The usable answers by item. The budget goes to the first items."""
    items = [*dict.fromkeys(items)]
    folder = join(store, f"{question.name}-{digest(settings.model)}")
    with exclusive(folder):
        before = _stored(folder)
        # The reach ignores what is stored, so a run that is killed and resumed ends as an unbroken one does.
        reach = items[: settings.max_requests * settings.items_per_request]
        requests = _ask([item for item in reach if item not in before], question, folder, settings, progress)
        after = _stored(folder)
    asked = [item for item in items if item in after]
    answers = {item: after[item] for item in asked if isinstance(after[item], question.answer_type)}
    reused = sum(item in before for item in items)
    report = AskReport(
        requests=requests, reused=reused, unasked=len(items) - len(asked), unusable=len(asked) - len(answers)
    )
    return answers, report


def _ask(items: list[str], question: Question, folder: str, settings: AskSettings, progress: Progress) -> int:
    """Store each reply as it arrives. Returns how many requests that took."""
    if not items:
        return 0
    from nameguess.models.chat import Chat

    requests = 0

    def spend() -> None:
        nonlocal requests
        if requests == settings.max_requests:
            raise _BudgetSpent("the request budget is spent")
        requests += 1

    def ask(batch: list[str]) -> None:
        messages = [
            {"role": "system", "content": question.instruction},
            {"role": "user", "content": json.dumps(batch, ensure_ascii=False)},
        ]
        with suppress(_BudgetSpent):
            reply = chat.ask(messages, temperature=0, response_format={"type": "json_object"})
            record = {"format": FORMAT, "items": batch, "reply": reply.text}
            if reply.complete:
                write_json(join(folder, f"{digest(batch)}.json"), record)
            elif len(batch) > 1:  # half as many items may fit
                ask(batch[: len(batch) // 2])
                ask(batch[len(batch) // 2 :])

    size = settings.items_per_request
    batches = [items[start : start + size] for start in range(0, len(items), size)]
    chat = Chat(
        settings.model, settings.url, concurrency=settings.concurrency, retries=settings.retries, on_attempt=spend
    )
    for done, _ in enumerate(chat.map(ask, batches), 1):
        progress(done, len(batches))
    if requests and not _stored(folder):
        raise NameguessError(
            f"all {requests} requests failed, or were cut off or no JSON: check the server, and run again"
        )
    return requests


def _stored(folder: str) -> dict[str, Any]:
    """The answer to each item that has been asked about: `None` if the reply had none."""
    answers = {}
    for file in files_under(folder) if exists(folder) else ():
        record = read_json(file.url)
        if record["format"] > FORMAT:
            raise NameguessError(f"{folder}: written by a newer nameguess; upgrade")
        if reply := _json_object(record["reply"]):  # one that is no JSON is asked again
            answers.update({item: reply.get(item) for item in record["items"]})
    return answers


def _json_object(text: str) -> dict[str, Any]:
    """Servers that ignore `response_format` put words or a code fence around it."""
    try:
        return dict(json.loads(text[text.find("{") : text.rfind("}") + 1]))
    except ValueError:
        return {}
