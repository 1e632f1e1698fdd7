"""Throwaway PostgreSQL, MariaDB and MySQL servers on loopback, for the benchmarks and the tests."""

import os
import pwd
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PASSWORD = "s3cret-Pa55"


@dataclass(frozen=True)
class Server:
    scheme: str
    port: int
    client: Sequence[str]
    dumper: Sequence[str]

    def url(self, database: str, user: str = "owner", password: str = PASSWORD) -> str:
        return f"{self.scheme}://{user}:{password}@127.0.0.1:{self.port}/{database}"

    def run(self, database: str, script: str) -> str:
        """Run a script with the database's own client."""
        return _run([*self.client, database], input=script.encode()).decode()

    def dump(self, database: str, *options: str) -> bytes:
        return _run([*self.dumper, *options, database])


def program(name: str) -> str:
    """Debian keeps the servers' programs off an ordinary user's PATH."""
    folders = [*sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True), os.environ["PATH"], "/usr/sbin"]
    if found := shutil.which(name, path=os.pathsep.join(map(str, folders))):
        return found
    raise FileNotFoundError(f"{name} is not installed")


@contextmanager
def postgres() -> Iterator[Server]:
    with _home() as (home, port, user):
        (home / "password").write_text(PASSWORD)
        (home / "password").chmod(0o644)
        setup = ["-U", "owner", "-A", "scram-sha-256", f"--pwfile={home}/password", "-E", "UTF8", "--no-locale", "-N"]
        _run([program("initdb"), "-D", f"{home}/data", *setup], **user)
        login = ["-h", "127.0.0.1", "-p", str(port), "-U", "owner"]
        client = [program("psql"), "-XqAt", "-v", "ON_ERROR_STOP=1", *login]
        server = Server("postgresql", port, client, [program("pg_dump"), *login])
        start = [program("postgres"), "-D", f"{home}/data", "-h", "127.0.0.1", "-p", str(port), "-k", "", "-F"]
        with _serving(start, user, signal.SIGQUIT, [*client, "-c", "SELECT 1", "postgres"]):
            yield server


@contextmanager
def mariadb() -> Iterator[Server]:
    with _home() as (home, port, user):
        data = [*_innodb(home), "--innodb-log-file-size=8M", "--innodb-file-per-table=0"]
        _run([program("mariadb-install-db"), *data, "--skip-test-db", "--skip-name-resolve"], **user)
        start = [program("mariadbd"), *data, "--debug-no-sync"]
        yield from _serve_innodb(start, program("mariadb"), program("mariadb-dump"), home, port, user)


@contextmanager
def mysql() -> Iterator[Server]:
    """Oracle's MySQL, from conda-forge. Debian's programs of the same names are MariaDB."""
    folder = Path(os.environ.get("MYSQL_PREFIX", Path(__file__).parents[1] / ".venv-mysql"), "bin").absolute()
    if not (folder / "mysqld").exists():
        raise FileNotFoundError(f"MySQL is not installed in {folder.parent}")
    with _home() as (home, port, _):
        start = [f"{folder}/mysqld", *_innodb(home), f"--user={pwd.getpwuid(os.geteuid()).pw_name}", "--skip-log-bin"]
        start += ["--innodb-redo-log-capacity=8M", "--innodb-doublewrite=0", "--innodb-flush-method=nosync"]
        os.chown(home, os.geteuid(), os.getegid())  # the folder of its programs may be closed to other users
        _run([*start, "--initialize-insecure"])
        start += ["--mysqlx=0", "--performance-schema=0"]
        yield from _serve_innodb(start, f"{folder}/mysql", f"{folder}/mysqldump", home, port, {})


def _innodb(home: Path) -> list[str]:
    return ["--no-defaults", f"--datadir={home}/data", f"--tmpdir={home}", "--innodb-flush-log-at-trx-commit=0"]


def _serve_innodb(
    start: list[str], client: str, dumper: str, home: Path, port: int, user: dict[str, Any]
) -> Iterator[Server]:
    owner = "owner@'127.0.0.1'"
    (home / "init.sql").write_text(
        f"CREATE USER {owner} IDENTIFIED BY '{PASSWORD}';\nGRANT ALL ON *.* TO {owner} WITH GRANT OPTION;\n"
    )
    (home / "init.sql").chmod(0o644)
    login = ["--no-defaults", "-h127.0.0.1", f"-P{port}", "-uowner", "--default-character-set=utf8mb4"]
    server = Server("mysql", port, [client, *login, "-N"], [dumper, *login])
    start = [*start, "--bind-address=127.0.0.1", f"--port={port}", f"--socket={home}/socket"]
    start += [f"--init-file={home}/init.sql", "--skip-name-resolve", "--character-set-server=utf8mb4"]
    with _serving(start, user, signal.SIGKILL, [*server.client, "-e", "SELECT 1"]):
        yield server


@contextmanager
def _home() -> Iterator[tuple[Path, int, dict[str, Any]]]:
    """A folder, a free port, and how to run a program as the folder's owner: neither server will run as root."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory(prefix="nameguess-server-") as home:
        user: dict[str, Any] = {"cwd": home}
        if os.geteuid() == 0:
            nobody = pwd.getpwnam("nobody")
            os.chown(home, nobody.pw_uid, nobody.pw_gid)
            user |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        yield Path(home), port, user


@contextmanager
def _serving(command: Sequence[str], user: dict[str, Any], stop: int, ping: Sequence[str]) -> Iterator[None]:
    with tempfile.TemporaryFile() as log, subprocess.Popen(command, stdout=log, stderr=log, **user) as process:
        try:
            deadline = time.monotonic() + 120
            while subprocess.run(ping, capture_output=True, env=_environment(), check=False).returncode:
                if process.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    raise RuntimeError(f"{command[0]} did not start:\n{log.read().decode()}")
                time.sleep(0.1)
            yield
        finally:
            process.send_signal(stop)


def _run(command: Sequence[str], **options: Any) -> bytes:
    done = subprocess.run(command, capture_output=True, env=_environment(), check=False, **options)
    if done.returncode:
        raise RuntimeError(f"{command[0]} failed:\n{done.stderr.decode(errors='replace')}")
    return bytes(done.stdout)


def _environment() -> dict[str, str]:
    return {**os.environ, "PGPASSWORD": PASSWORD, "MYSQL_PWD": PASSWORD}
