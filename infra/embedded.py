"""A Prefect server for one command: no UI and no scheduler.

Prefect's own temporary server stays behind when its flow is killed. This one ends with its standard input,
which the system closes however the command ends.
"""

import socket
import sys
import threading

import uvicorn
from prefect.server.api.server import create_app


def serve(listener: socket.socket) -> None:
    server = uvicorn.Server(uvicorn.Config(create_app(ephemeral=True, final=True), log_level="error"))

    def stop_with_command() -> None:
        sys.stdin.read()
        server.should_exit = True

    threading.Thread(target=stop_with_command, daemon=True).start()
    server.run([listener])


if __name__ == "__main__":
    serve(socket.socket(fileno=int(sys.argv[1])))
