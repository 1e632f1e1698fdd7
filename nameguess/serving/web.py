"""The review page's server. It listens on loopback, and answers only its own page, which has the token."""

import json
import secrets
import signal
import socket
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import Route

from nameguess.errors import NameguessError, first_line
from nameguess.serving.review import Review

HOST = "127.0.0.1"
PAGE = Path(__file__).with_name("page")
MAX_BODY = 1 << 20

_FILES = {"page.css": "text/css", "page.js": "text/javascript", "icon.svg": "image/svg+xml"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Server:
    def __init__(self, port: int = 0) -> None:
        """Takes the port at once, so that a busy one is known before the slow work."""
        try:
            self._socket = socket.create_server((HOST, port))
        except OSError as error:
            raise NameguessError(f"port {port} cannot be used ({first_line(error)}): leave out --port") from error
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._token = secrets.token_urlsafe(24)
        self.url = f"http://{HOST}:{self._socket.getsockname()[1]}/?token={self._token}"

    def serve(self, review: Review, about: Mapping[str, Any]) -> None:
        """Until it is interrupted. `about` is what the page says of the source and of the next step."""
        app = application(review, about, self._token)
        config = uvicorn.Config(app, log_level="critical", ws="none", lifespan="off", timeout_graceful_shutdown=1)
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt), closing(review):
            uvicorn.Server(config).run([self._socket])


def application(review: Review, about: Mapping[str, Any], token: str) -> Starlette:
    actions: dict[str, tuple[Callable[..., Any], dict[str, type]]] = {
        "about": (lambda: about, {}),
        "progress": (review.progress, {}),
        "questions": (review.questions, {"skip": list, "shown": str}),
        "answer": (review.answer, {"subject": str, "label": str, "table": str}),
        "undo": (review.undo, {"key": str}),
        "columns": (review.columns, {"query": str, "doubtful": bool, "table": int, "start": int}),
        "finish": (review.finish, {}),
        "download": (review.download, {"format": str, "dialect": str}),
    }

    def refusal(request: Request) -> Response | None:
        own = f"http://{request.headers['host']}"
        if request.headers.get("origin", own) != own:
            return _problem("only the review page may ask this", 403)
        if not secrets.compare_digest(request.query_params.get("token", "").encode(errors="replace"), token.encode()):
            return _problem("open the address that nameguess review printed last, with its token", 403)
        return None

    async def page(request: Request) -> Response:
        return refusal(request) or FileResponse(PAGE / "index.html", headers=_HEADERS, media_type="text/html")

    async def file(request: Request) -> Response:
        if (name := request.path_params["name"]) not in _FILES:
            return _problem("there is no such page", 404)
        return FileResponse(PAGE / name, headers=_HEADERS, media_type=_FILES[name])

    async def act(request: Request) -> Response:
        if refused := refusal(request):
            return refused
        if (name := request.path_params["name"]) not in actions:
            return _problem("there is no such page", 404)
        action, types = actions[name]
        try:
            result = await run_in_threadpool(action, **_arguments(await request.body(), types))
        except NameguessError as error:
            return _problem(str(error), 400)
        if isinstance(result, bytes):
            return Response(result, headers=_HEADERS, media_type="application/octet-stream")
        return Response(json.dumps(result), headers=_HEADERS, media_type="application/json")

    routes = [Route("/", page), Route("/{name}", file), Route("/api/{name}", act, methods=["POST"])]
    hosts = Middleware(TrustedHostMiddleware, allowed_hosts=[HOST, "localhost"])
    return Starlette(routes=routes, middleware=[hosts], max_body_size=MAX_BODY)


def _arguments(body: bytes, types: Mapping[str, type]) -> dict[str, Any]:
    with suppress(ValueError, RecursionError, AttributeError):
        given: dict[str, Any] = json.loads(body or "{}")
        json.dumps(given, ensure_ascii=False).encode()  # half a surrogate pair is no text
        items = (item for value in given.values() if isinstance(value, list) for item in value)
        if {name: type(value) for name, value in given.items()} == types and all(type(item) is str for item in items):
            return given
    raise NameguessError(f"this takes a JSON object with the fields {', '.join(types) or 'none'}")


def _problem(message: str, status: int) -> Response:
    return PlainTextResponse(message.encode(errors="replace"), status, _HEADERS)
