"""HTTP servers on loopback for the clients to talk to."""

import json
import socket
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


@pytest.fixture(autouse=True)
def no_keys(monkeypatch):
    for name in "OPENAI_API_KEY", "OPENAI_BASE_URL", "NAMEGUESS_API_KEY":
        monkeypatch.delenv(name, raising=False)


@dataclass
class Response:
    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)


@contextmanager
def serving(respond):
    """`respond(request)` gives a Response, or None to stay silent. The server has `url` and the `requests` it got."""
    closing = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
            server.requests.append(self)
            if (response := respond(self)) is None:
                closing.wait()
                return
            data = response.body if isinstance(response.body, bytes) else json.dumps(response.body).encode()
            self.send_response(response.status)
            for name, value in {"Content-Type": "application/json", **response.headers}.items():
                self.send_header(name, value)
            with suppress(ConnectionError):
                self.end_headers()
                self.wfile.write(data)

        def do_GET(self):
            self.do_POST()

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket.listen(128)
        server.url, server.requests = f"http://127.0.0.1:{server.server_port}", []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            closing.set()
            server.shutdown()


@contextmanager
def dead_url():
    """The address of a port that we hold and on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


def scripted(*responses):
    """Gives `responses` in turn, and then the last one for ever."""
    queue = list(responses)
    return serving(lambda request: queue.pop(0) if len(queue) > 1 else queue[0])


def reply(text, finish_reason="stop", refusal=None):
    message = {"role": "assistant", "content": text, "refusal": refusal}
    return Response({"choices": [{"index": 0, "message": message, "finish_reason": finish_reason}]})


def failure(status, message="no", param=None):
    error = {"message": message, "type": "Error", "param": param, "code": status}
    return Response({"error": error}, status, {"Retry-After-Ms": "1"})


def vllm_protocol(base, adapter=None, max_logprobs=50):
    """A real model behind /v1/models and /v1/completions, as vLLM 0.36's source defines them.

    Each prompt goes through the plain model whole, so this is also a reference for the tree cache.
    """
    import torch
    from peft import PeftModel
    from transformers import AutoModelForCausalLM

    def load():
        return AutoModelForCausalLM.from_pretrained(base, dtype=torch.float32)

    models = {"base": load()}
    cards = [{"id": "base", "root": str(base), "parent": None, "max_model_len": 2048}]
    if adapter:
        models["tuned"] = PeftModel.from_pretrained(load(), adapter).eval()
        cards.append({"id": "tuned", "root": str(adapter), "parent": "base", "max_model_len": None})
    lock = threading.Lock()

    def respond(request):
        if request.path == "/v1/models":
            return Response({"object": "list", "data": cards})
        body = request.body
        if request.path != "/v1/completions" or body["model"] not in models:
            return failure(404)
        if (top := body["logprobs"]) > max_logprobs:
            return failure(
                400, f"Requested sample logprobs of {top}, which is greater than max allowed: {max_logprobs}"
            )
        if max(map(len, body["prompt"])) + body["max_tokens"] > cards[0]["max_model_len"]:
            return failure(400, "too long")
        assert body["return_tokens_as_token_ids"] and body["max_tokens"] == 1 and body["temperature"] == 0
        with lock, torch.inference_mode():
            model = models[body["model"]]
            logits = torch.cat([model(torch.tensor([each]), logits_to_keep=1).logits[0] for each in body["prompt"]])
        scores, tokens = (part.tolist() for part in logits.log_softmax(-1).topk(top))
        tops = [{f"token_id:{t}": s for t, s in zip(*row, strict=True)} for row in zip(tokens, scores, strict=True)]
        return Response({"choices": [{"index": i, "logprobs": {"top_logprobs": [top]}} for i, top in enumerate(tops)]})

    return serving(respond)
