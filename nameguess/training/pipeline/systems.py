"""The systems that are scored: tuned decoders, the default engine and the few-shot baseline."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from nameguess.decoding.engines import open_decoder
from nameguess.decoding.few_shot import FewShot
from nameguess.errors import NameguessError
from nameguess.expansion.engine import Engine, EngineOptions
from nameguess.expansion.engines import open_engine
from nameguess.jobs.fingerprints import Data
from nameguess.jobs.workspace import Workspace
from nameguess.models.chat import Chat, Messages, Reply
from nameguess.models.folder import ModelFolder
from nameguess.models.server import Item, Result, Server
from nameguess.training.pipeline.profile import Baseline, Profile


@dataclass(frozen=True)
class System:
    name: str
    open: Callable[[], Engine]
    settings: dict[str, Any]
    inputs: dict[str, Data]
    batch: int | None = 32
    """How many tables are decoded between two saves; `None` for a whole set, which is then one schema."""
    options: dict[str, str] = field(default_factory=dict)
    """The settings that stand for the options which its errors name."""


def default_engine(workspace: Workspace, name: str, model: Data | None, engine: str = "lexicon") -> System:
    """Without a `model`, the shipped one, which also supplies any part that a model lacks."""
    options = EngineOptions(engine, str(model.path) if model else None)
    inputs = {"shipped": workspace.shipped(), **({"model": model} if model else {})}
    return System(name, partial(open_engine, options), {"engine": engine}, inputs, batch=None)


def compared_systems(
    workspace: Workspace, profile: Profile, adapters: dict[str, Data], model: Data
) -> Iterator[System]:
    evaluation = profile.evaluation
    for name, tuned in adapters.items():
        for decoder in evaluation.decoders:
            settings: dict[str, Any] = {
                "decoder": decoder,
                "url": evaluation.vllm_url,
                "send_values": evaluation.send_values,
            }
            inputs = {"model": tuned, "shipped": workspace.shipped("lookups")}
            opener, options = partial(_open_tuned, tuned, **settings), {"url": "evaluation.vllm_url", "model": "base"}
            yield System(f"{name} + {decoder}", opener, settings, inputs, options=options)
    yield default_engine(workspace, "default engine", model)
    yield default_engine(workspace, "local engine", model, "local")
    if evaluation.baseline:
        yield _few_shot(workspace, profile, evaluation.baseline)


def _open_tuned(tuned: Data, decoder: str, url: str | None, send_values: bool) -> Engine:
    if not url:
        return open_decoder("local", str(tuned.path), decoder)
    return open_decoder("vllm", serve_adapter(url, tuned), decoder, url, send_values)


def serve_adapter(url: str, tuned: Data) -> str:
    """Have vLLM load a newly tuned adapter, and return its name there."""
    server, name = Server(url), f"nameguess-{tuned.digest}"
    with server.one_line_errors():
        if name in [card.id for card in server.client.models.list().data]:
            return name
    try:
        with server.one_line_errors():
            body = {"lora_name": name, "lora_path": str(tuned.path / "adapter")}
            server.client.post("/load_lora_adapter", cast_to=str, body=body)
    except NameguessError as error:
        raise NameguessError(
            f"vLLM did not load the adapter ({error}): it needs --enable-lora, "
            f"VLLM_ALLOW_RUNTIME_LORA_UPDATING=1 and to see {tuned.path}"
        ) from error
    return name


def _few_shot(workspace: Workspace, profile: Profile, baseline: Baseline) -> System:
    send_values = profile.evaluation.send_values
    if baseline.url:
        remote = partial(open_decoder, "few-shot", baseline.model, None, baseline.url, send_values, first_reply=True)
        options = {name: f"evaluation.baseline.{name}" for name in Baseline.model_fields}
        return System("few-shot", remote, baseline.model_dump() | {"send_values": send_values}, {}, options=options)
    model = baseline.model or profile.lora.base
    inputs = workspace.model(model)
    return System("few-shot", lambda: FewShot(_LocalChat(model), first_reply=True), {"model": model}, inputs)


class _LocalChat(Chat):
    """A chat model in this process, which gives a baseline with no key and no server."""

    def __init__(self, model: str) -> None:
        self.model = model

    def ask(self, messages: Messages | str, **options: Any) -> Reply:
        from nameguess.models.loading import load_model, load_tokenizer

        model, tokenizer = load_model(ModelFolder.open(self.model)), load_tokenizer(self.model)
        if not tokenizer.chat_template:
            raise NameguessError(f"{self.model} is not a chat model: name one in evaluation.baseline.model")
        prompt = tokenizer.apply_chat_template(messages, add_generation_prompt=True, return_tensors="pt")
        output = model.generate(**prompt.to(model.device), do_sample=False, max_new_tokens=options["max_tokens"] // 2)
        return Reply(tokenizer.decode(output[0, prompt["input_ids"].shape[1] :], skip_special_tokens=True), True)

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        return map(function, items)
