"""The vLLM back end. Each step asks for one token after each beam; the server's prefix cache holds all the rest."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from nameguess.errors import NameguessError
from nameguess.models.folder import ModelFolder
from nameguess.models.interface import Choices, Query, sequence
from nameguess.models.loading import load_tokenizer
from nameguess.models.server import Server, Unanswered

DEFAULT_URL = "http://127.0.0.1:8000"


class VllmModel:
    batch_size = 64

    def __init__(self, server: Server, model: str | None = None) -> None:
        """`model` is a name that the server lists, or the folder that it serves. The default is its first adapter."""
        self._server = server
        with server.one_line_errors():
            cards: dict[str, Any] = {card.id: card.to_dict() for card in server.client.models.list().data}
        card = _choose(cards, model)
        base = cards.get(card.get("parent"), card)
        if not base.get("root") or not base.get("max_model_len"):
            raise NameguessError(f"the server at {server.url} is not vLLM: try --engine openai")
        self.name: str = card["id"]
        self.prompts = () if card is base else _prompts(card)
        self.context: int = base["max_model_len"] - 1
        try:
            self.tokenizer = load_tokenizer(base["root"])
        except NameguessError as error:
            raise NameguessError(
                f"cannot load the tokenizer of the server's model {base['root']} on this machine: "
                "serve the model under its Hugging Face name, or copy its tokenizer files to that path"
            ) from error

    def next_tokens(self, queries: Sequence[Query], top: int) -> list[list[Choices]]:
        return list(self._server.map(lambda query: self._ask(query, top), queries))

    def _ask(self, query: Query, top: int) -> list[Choices]:
        try:
            with self._server.one_line_errors():
                # Read as plain JSON: building the client's typed objects would cost more than the search.
                reply: Any = self._server.client.post(
                    "/completions",
                    cast_to=object,
                    body={
                        "model": self.name,
                        "prompt": [sequence(query.tree, node) for node in query.nodes],
                        "max_tokens": 1,
                        "temperature": 0,
                        "logprobs": top,
                        "return_tokens_as_token_ids": True,
                    },
                )
                found = {choice["index"]: choice["logprobs"]["top_logprobs"][0] for choice in reply["choices"]}
                return [_choices(found[i])[:top] for i in range(len(query.nodes))]
        except Unanswered as error:
            if "logprobs" in str(error):
                raise NameguessError(f"{error}: start vLLM with --max-logprobs {top}") from None
            raise


def _choose(cards: dict[str, Any], model: str | None) -> Any:
    fitting = sorted(cards.values(), key=lambda card: not card.get("parent"))
    if model is not None:
        folder = ModelFolder.open(model)
        root = Path(folder.adapter or folder.base)
        fitting = [cards[model]] if model in cards else [c for c in fitting if Path(c.get("root") or "") == root]
    if not fitting:
        raise NameguessError(f"the server does not serve {model or 'a model'}: it lists {', '.join(cards) or 'none'}")
    return fitting[0]


def _prompts(adapter: Any) -> tuple[str, ...]:
    """The adapter's name may say what it was tuned on, and so may its model folder, if that is on this machine."""
    if adapter["id"].endswith("-scoring"):
        return ("scoring",)
    return ModelFolder.open(Path(adapter.get("root") or "").parent).prompts or ("table",)


def _choices(logprobs: dict[str, float]) -> Choices:
    choices = ((int(token.removeprefix("token_id:")), float(score)) for token, score in logprobs.items())
    return sorted(choices, key=lambda choice: -choice[1])
