"""Prefect's server on a socket that it is handed: `python -m infra.server DESCRIPTOR [embedded]`.

An embedded one serves one command, with no UI and no scheduler. Prefect's own temporary server stays behind when its
flow is killed. This one ends with its standard input, which the system closes however the command ends.
"""

import socket
import sys
import threading
from collections import deque
from collections.abc import MutableMapping
from contextvars import ContextVar
from typing import Any

import uvicorn
from prefect.server.api.server import create_app
from prefect.server.database.configurations import AioSqliteConfiguration
from prefect.server.database.dependencies import provide_database_interface, set_database_config

Message = MutableMapping[str, Any]

_repeating = ContextVar("repeating", default=False)


class _Sqlite(AioSqliteConfiguration):
    def begin_transaction(self, session: Any, with_for_update: bool = False) -> Any:
        return super().begin_transaction(session, with_for_update or _repeating.get())


class Patient:
    """Repeats a request that Prefect answers with 503, as its clients do but its UI does not.

    SQLite refuses a transaction that reads and then writes if another has written in between. The second time, the
    request waits for the right to write before it reads.
    """

    def __init__(self, app: Any) -> None:
        self._app = app

    async def __call__(self, scope: Message, receive: Any, send: Any) -> None:
        received, busy = deque[Message](), False

        async def recording() -> Message:
            received.append(message := await receive())
            return dict(message)

        async def replaying() -> Message:
            return received.popleft() if received else await receive()

        async def unless_busy(message: Message) -> None:
            nonlocal busy
            if not (busy := busy or message.get("status") == 503):
                await send(message)

        try:
            await self._app(dict(scope), recording if scope["type"] == "http" else receive, unless_busy)
        except Exception:  # having answered, the app raises the cause again
            if not busy:
                raise
        if busy:
            before = _repeating.set(True)
            try:
                await self._app(scope, replaying, send)
            finally:
                _repeating.reset(before)


def serve(listener: socket.socket, embedded: bool) -> None:
    if isinstance(default := provide_database_interface().database_config, AioSqliteConfiguration):
        set_database_config(_Sqlite(connection_url=default.connection_url))
    app = Patient(create_app(ephemeral=embedded, final=True))
    server = uvicorn.Server(uvicorn.Config(app, log_level="error", timeout_graceful_shutdown=3))

    def stop_with_command() -> None:
        sys.stdin.read()
        server.should_exit = True

    if embedded:
        threading.Thread(target=stop_with_command, daemon=True).start()
    server.run([listener])


if __name__ == "__main__":
    serve(socket.socket(fileno=int(sys.argv[1])), embedded=sys.argv[2:] == ["embedded"])
