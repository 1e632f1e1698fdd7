"""Open the engine in which a language model writes the labels. Only the chosen back end is imported."""

from typing import TYPE_CHECKING

from nameguess.decoding.decoder import Decoder
from nameguess.decoding.prior import LexiconPrior
from nameguess.english.lexicon import load_lexicon
from nameguess.files import ASSETS
from nameguess.models.folder import ModelFolder
from nameguess.ranking.weights import OF_LANGUAGE_MODEL, load_weights

if TYPE_CHECKING:
    from nameguess.decoding.few_shot import FewShot


def open_decoder(
    engine: str,
    model: str | None = None,
    decoder: str | None = None,
    url: str | None = None,
    send_values: bool = False,
    *,
    first_reply: bool = False,
) -> "Decoder | FewShot":
    """`engine` is local, vllm or few-shot. A server on another machine sees cell values only with `send_values`."""
    if engine == "few-shot":
        from nameguess.decoding.few_shot import FewShot
        from nameguess.models.chat import DEFAULT_MODEL, Chat

        chat = Chat(model or DEFAULT_MODEL, url)
        return FewShot(chat, send_values or chat.server.is_local, first_reply)
    if engine == "vllm":
        from nameguess.models.server import Server
        from nameguess.models.vllm import DEFAULT_URL, VllmModel

        server = Server(url or DEFAULT_URL, concurrency=VllmModel.batch_size, retries=2, timeout=300)
        values, calibration = send_values or server.is_local, load_weights(ASSETS / OF_LANGUAGE_MODEL)["confidence"]
        return Decoder(VllmModel(server, model), decoder or "autobeam", values, calibration=calibration)
    from nameguess.models.local import LocalModel

    folder, kind = ModelFolder.open(model), decoder or "autobeam"
    # With the paper's prompt, AutoBeam stays as the paper has it.
    helped = kind == "autobeam" and folder.prompts == ("scoring",)
    weights = load_weights(folder.part(OF_LANGUAGE_MODEL))
    prior = LexiconPrior(load_lexicon(folder.part("lexicon")).ngrams, weights["prior"]) if helped else None
    return Decoder(LocalModel(folder), kind, prior=prior, calibration=weights["confidence"])
