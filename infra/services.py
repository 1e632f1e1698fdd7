"""A Prefect server on loopback, its worker and its watcher, which outlive the command that starts them."""

import json
import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import psutil
import urllib3

from infra.settings import POOL, common_settings, home, local_settings
from infra.watcher import Watcher
from nameguess.errors import NameguessError, first_line
from nameguess.files import replacing
from nameguess.store.database import Store

PROJECT = Path(__file__).parent.parent
PREFECT = (sys.executable, "-m", "prefect", "--no-prompt")
SERVER = (sys.executable, "-m", "infra.server")


def up(store: Store, port: int) -> int:
    """Start what is not running yet and deploy `prefect.yaml`. Returns the server's port."""
    with store.lock("services"):
        running = server_port(store)
        try:
            port = running or start_server(store, port)
            _run(store, port, "work-pool", "create", POOL, "--type", "process", "--overwrite")
            _run(store, port, "deploy", "--all")
            _run(store, port, "work-queue", "set-concurrency-limit", "gpu", "1", "--pool", POOL)
            if not _process(store, "worker"):
                Watcher(store, local_settings(store, port)).settle(patient=False)
                options = ["--pool", POOL, "--limit", "2", "--install-policy", "never"]
                _start(store, port, "worker", [*PREFECT, "worker", "start", *options])
            if not _process(store, "watcher"):
                _start(store, port, "watcher", [sys.executable, "-m", "infra.watcher"])
        except BaseException:
            if not running:
                _stop(store, "server")
            raise
    return port


def down(store: Store) -> bool:
    """Stop the worker, mark its flows as Crashed, and stop the server. Returns whether any was running."""
    with store.lock("services"):
        stopped = [_stop(store, name) for name in ("watcher", "worker")]
        if port := server_port(store):
            with suppress(NameguessError):  # a server that hangs must still be stopped; `up` then does this
                Watcher(store, local_settings(store, port)).settle(patient=False)
        stopped.append(_stop(store, "server"))
    return any(stopped)


def start_server(store: Store, port: int) -> int:
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise NameguessError(f"port {port} is not free: choose another, as in `make up PORT=4300`") from error
    with store.lock("migration"):
        with listener:
            server = _start(store, port, "server", [*SERVER, str(listener.fileno())], [listener.fileno()])
        _await_health(store, port, "server", server)
    return port


def server_port(store: Store) -> int | None:
    return json.loads((home(store) / "server.json").read_text())["port"] if _process(store, "server") else None


@contextmanager
def connected(store: Store) -> Iterator[None]:
    """Point this process at the server in PREFECT_API_URL, else at that of `make up`, else at an embedded one."""
    if os.environ.get("PREFECT_API_URL"):
        os.environ.update(common_settings() | {"PREFECT_HOME": str(home(store))} | dict(os.environ))
    elif port := server_port(store):
        os.environ.update(local_settings(store, port))
    else:
        os.environ.update(local_settings(store, _start_embedded(store)), PREFECT_UI_URL="")
    from prefect import get_client

    try:
        with get_client(sync_client=True) as client:
            client.hello()
        yield
    except httpx.HTTPError as error:
        url = os.environ["PREFECT_API_URL"]
        if not str(error.request.url).startswith(url):
            raise
        raise NameguessError(
            f"the Prefect server at {url} is gone or refuses us: {first_line(error)}; "
            "check PREFECT_API_URL and PREFECT_API_AUTH_STRING if they are set, and run again"
        ) from error


def _start_embedded(store: Store) -> int:
    with store.lock("migration"):  # two servers that create one database at once both fail
        with socket.create_server(("127.0.0.1", 0)) as listener:
            port: int = listener.getsockname()[1]
            lifeline, _ = os.pipe()  # the other end stays open for as long as this process lives
            command = [*SERVER, str(listener.fileno()), "embedded"]
            server = _spawn(store, port, "embedded", command, stdin=lifeline, pass_fds=[listener.fileno()])
        _await_health(store, port, "embedded", server)
    return port


def _await_health(store: Store, port: int, name: str, server: subprocess.Popen[bytes]) -> None:
    deadline = time.monotonic() + 900
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(urllib3.exceptions.HTTPError):
            if urllib3.request("GET", f"http://127.0.0.1:{port}/api/health", retries=False, timeout=5).status == 200:
                return
        time.sleep(0.2)
    raise NameguessError(f"the Prefect server did not start: see {home(store) / name}.log")


def _spawn(
    store: Store,
    port: int,
    name: str,
    command: list[str],
    stdin: int = subprocess.DEVNULL,
    pass_fds: Sequence[int] = (),
) -> subprocess.Popen[bytes]:
    """In a session of its own, which Ctrl-C in this terminal does not reach."""
    environment = os.environ | local_settings(store, port)
    with (home(store) / f"{name}.log").open("ab") as log:
        return subprocess.Popen(
            command,
            stdin=stdin,
            stdout=log,
            stderr=log,
            pass_fds=pass_fds,
            cwd=PROJECT,
            env=environment,
            start_new_session=True,
        )


def _start(
    store: Store, port: int, name: str, command: list[str], pass_fds: Sequence[int] = ()
) -> subprocess.Popen[bytes]:
    process = _spawn(store, port, name, command, pass_fds=pass_fds)
    identity = {"pid": process.pid, "created": psutil.Process(process.pid).create_time(), "port": port}
    with replacing(home(store) / f"{name}.json") as draft:
        draft.write_text(json.dumps(identity))
    return process


def _run(store: Store, port: int, *arguments: str) -> None:
    if _spawn(store, port, "deploy", [*PREFECT, *arguments]).wait():
        raise NameguessError(f"`prefect {' '.join(arguments)}` failed: see {home(store) / 'deploy.log'}")


def _process(store: Store, name: str) -> psutil.Process | None:
    """The process that `_start` started, and never another that has since been given its id."""
    with store.disk_errors(), suppress(FileNotFoundError, psutil.NoSuchProcess):
        identity = json.loads((home(store) / f"{name}.json").read_text())
        process = psutil.Process(identity["pid"])
        if abs(process.create_time() - identity["created"]) < 2 and process.status() != psutil.STATUS_ZOMBIE:
            return process
    return None


def _stop(store: Store, name: str) -> bool:
    if not (process := _process(store, name)):
        return False
    alive = [process, *process.children(recursive=True)]
    for stop in (psutil.Process.terminate, psutil.Process.kill):
        for member in alive:
            with suppress(psutil.NoSuchProcess):
                stop(member)
        _, alive = psutil.wait_procs(alive, timeout=10)
    (home(store) / f"{name}.json").unlink()
    return True
