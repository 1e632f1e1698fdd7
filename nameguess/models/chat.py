"""Chat completions from OpenAI or any compatible server."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from nameguess.models.server import Item, Result, Server

Messages = list[dict[str, str]]


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    complete: bool
    """False if the model refused or was cut off."""


class Chat:
    def __init__(self, model: str, url: str | None = None, **connection: Any) -> None:
        """`connection` holds the options of `Server`: concurrency, retries, timeout and on_attempt."""
        self.model = model
        self.server = Server(url, **connection)

    def ask(self, messages: Messages | str, **options: Any) -> Reply:
        """An option that the server names as unsupported, as reasoning models do `temperature`, is left out."""
        turns: Any = [{"role": "user", "content": messages}] if isinstance(messages, str) else messages
        with self.server.one_line_errors():
            try:
                choice = self.server.client.chat.completions.create(
                    model=self.model, messages=turns, **options
                ).choices[0]
            except Exception as error:
                if (unsupported := getattr(error, "param", None)) not in options:
                    raise
                return self.ask(messages, **{name: value for name, value in options.items() if name != unsupported})
            text = (choice.message.content or "").strip()
            stopped = choice.message.refusal or choice.finish_reason in ("length", "content_filter")
            return Reply(text, complete=bool(text) and not stopped)

    def ask_all(self, prompts: Iterable[Messages | str], **options: Any) -> Iterator[Reply]:
        return self.map(lambda prompt: self.ask(prompt, **options), prompts)

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        return self.server.map(function, items)
