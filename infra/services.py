"""A Prefect server and a worker on loopback, which outlive the command that starts them."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import httpx
import psutil

from infra.settings import common_settings, home, local_settings
from nameguess.errors import NameguessError
from nameguess.store.database import Store

POOL = "nameguess"
PROJECT = Path(__file__).parent.parent
PREFECT = (sys.executable, "-m", "prefect", "--no-prompt")


def up(store: Store, port: int) -> int:
    """Start what is not running yet and deploy `prefect.yaml`. Returns the server's port."""
    with store.lock("services"):
        running = server_port(store)
        try:
            port = running or start_server(store, port)
            _run(store, port, "work-pool", "create", POOL, "--type", "process", "--overwrite")
            _run(store, port, "deploy", "--all")
            if not _process(store, "worker"):
                _start(store, port, "worker", "start", "--pool", POOL, "--limit", "2", "--install-policy", "never")
        except BaseException:
            if not running:
                _stop(store, "server")
            raise
    return port


def down(store: Store) -> bool:
    """Stop the worker with the flows that it runs, then the server. Returns whether any was running."""
    with store.lock("services"):
        stopped = [_stop(store, name) for name in ("worker", "server")]
    return any(stopped)


def start_server(store: Store, port: int) -> int:
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError as error:
        raise NameguessError(f"port {port} is not free: choose another, as in `make up PORT=4300`") from error
    with store.lock("migration"):
        server = _start(store, port, "server", "start", "--host", "127.0.0.1", "--port", str(port))
        deadline = time.monotonic() + 300
        while server.poll() is None and time.monotonic() < deadline:
            with suppress(httpx.TransportError):
                if httpx.get(f"http://127.0.0.1:{port}/api/health", trust_env=False).is_success:
                    return port
            time.sleep(0.3)
    raise NameguessError(f"the Prefect server did not start: see {home(store) / 'server.log'}")


def server_port(store: Store) -> int | None:
    return json.loads((home(store) / "server.json").read_text())["port"] if _process(store, "server") else None


def connect(store: Store) -> None:
    """Point this process at the server in PREFECT_API_URL, else at that of `make up`, else at an embedded one."""
    if os.environ.get("PREFECT_API_URL"):
        os.environ.update(common_settings() | {"PREFECT_HOME": str(home(store))} | dict(os.environ))
        return
    port = server_port(store)
    os.environ.update(local_settings(store, port))
    if not port:
        from prefect.server.api.server import SubprocessASGIServer

        with store.lock("migration"):  # two servers that create one database at once both fail
            SubprocessASGIServer().start()


def _start(store: Store, port: int, name: str, *arguments: str) -> subprocess.Popen[bytes]:
    environment = os.environ | local_settings(store, port)
    with (home(store) / f"{name}.log").open("ab") as log:
        process = subprocess.Popen(
            [*PREFECT, name, *arguments],
            cwd=PROJECT,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
    identity = {"pid": process.pid, "created": psutil.Process(process.pid).create_time(), "port": port}
    (home(store) / f"{name}.json").write_text(json.dumps(identity))
    return process


def _run(store: Store, port: int, *arguments: str) -> None:
    log = home(store) / "deploy.log"
    with log.open("wb") as output:
        environment = os.environ | local_settings(store, port)
        done = subprocess.run([*PREFECT, *arguments], cwd=PROJECT, env=environment, stdout=output, stderr=output)
    if done.returncode:
        raise NameguessError(f"`prefect {' '.join(arguments)}` failed: see {log}")


def _process(store: Store, name: str) -> psutil.Process | None:
    """The process that `_start` started, and never another that has since been given its id."""
    with suppress(FileNotFoundError, psutil.NoSuchProcess):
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
