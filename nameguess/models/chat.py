"""Chat completions from OpenAI or any compatible server."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from nameguess.models.budget import Budget, estimate_tokens
from nameguess.models.server import Item, Result, Server, Unanswered

Messages = list[dict[str, str]]

DEFAULT_MODEL = "gpt-4o"
THINKING = (0, 4_000, 16_000)
"""Tokens on top of a reply's own, for a model that turns out to think before it answers."""

_RENAMED = {"max_tokens": "max_completion_tokens"}
_THOUGHTS = re.compile(r"\A.*</think>|<think>.*\Z", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    """Without the model's thinking."""
    complete: bool
    """False if the model refused or was cut off."""


class Chat:
    """It remembers what a server refuses, and how much room its model needs to think."""

    def __init__(self, model: str, url: str | None = None, budget: Budget | None = None, **connection: Any) -> None:
        """`connection` holds the options of `Server`: concurrency, retries, timeout and on_attempt."""
        self.model, self.budget = model, budget or Budget()
        self.server = Server(url, **connection)
        self._refused: set[str] = set()
        self._thinking = 0

    def ask(self, messages: Messages | str, **options: Any) -> Reply:
        """An option that the server refuses is left out. `max_tokens` is for the reply, and not for thinking."""
        turns = [{"role": "user", "content": messages}] if isinstance(messages, str) else messages
        while True:
            thinking = self._thinking
            with self.server.one_line_errors():
                reply, lost_in_thought = self._complete(turns, options, thinking)
            if not lost_in_thought:
                return reply
            if thinking == THINKING[-1] or "max_tokens" not in options:
                raise Unanswered(f"{self.model} spent all its tokens on thinking: let it think less, or use another")
            self._thinking = max(self._thinking, THINKING[THINKING.index(thinking) + 1])

    def _complete(self, turns: Any, options: dict[str, Any], thinking: int) -> tuple[Reply, bool]:
        """Also whether thinking left no room for the reply."""
        wanted = {name: value + thinking if name == "max_tokens" else value for name, value in options.items()}
        renamed = {_RENAMED.get(name, name) if name in self._refused else name: value for name, value in wanted.items()}
        given = {name: value for name, value in renamed.items() if name not in self._refused}
        size = sum(estimate_tokens(turn["content"]) for turn in turns)
        try:
            with self.budget.holding(size * 3 // 2 + wanted.get("max_tokens", 0)):
                response = self.server.client.chat.completions.create(model=self.model, messages=turns, **given)
                choice, usage = response.choices[0], response.usage
                whole = choice.message.content or ""
                sent, received = (getattr(usage, f"{part}_tokens", None) for part in ("prompt", "completion"))
                self.budget.spend(sent or size, received or estimate_tokens(whole))
        except Exception as error:
            if not (refused := _refused_option(error, given)):
                raise
            self._refused.add(refused)
            return self._complete(turns, options, thinking)
        text, is_cut = _THOUGHTS.sub("", whole).strip(), choice.finish_reason == "length"
        has_thought = (
            text != whole.strip()
            or any(getattr(choice.message, name, None) for name in ("reasoning", "reasoning_content"))
            or getattr(getattr(usage, "completion_tokens_details", None), "reasoning_tokens", None)
        )
        stopped = is_cut or choice.message.refusal or choice.finish_reason == "content_filter"
        return Reply(text, complete=bool(text) and not stopped), is_cut and bool(has_thought or not text)

    def ask_all(self, prompts: Iterable[Messages | str], **options: Any) -> Iterator[Reply]:
        return self.map(lambda prompt: self.ask(prompt, **options), prompts)

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        return self.server.map(function, items)


def _refused_option(error: Exception, given: Iterable[str]) -> str | None:
    """OpenAI names the option in `param`, and other servers only in their message."""
    if getattr(error, "status_code", None) not in (400, 422):
        return None
    said = str(getattr(error, "param", None) or error).replace("json_schema", "response_format")
    if re.search("context (length|size|window)|too large", str(error)):  # the prompt is at fault
        return None
    return min((name for name in given if name in said), key=said.index, default=None)
