"""Prefect's settings. It reads them from the environment when it is imported."""

import os
import secrets
from pathlib import Path

from dotenv import dotenv_values

from nameguess.files import replacing
from nameguess.store.database import Store

POOL = "nameguess"


def home(store: Store) -> Path:
    return store.folder / "prefect"


def login_file(store: Store) -> Path:
    """Holds `admin:PASSWORD`, made on first use and readable only by its owner."""
    path = home(store) / "login"
    with store.lock("login"):
        if not path.exists():
            home(store).mkdir(mode=0o700, exist_ok=True)
            with replacing(path) as draft:
                draft.touch(mode=0o600)
                draft.write_text(f"admin:{secrets.token_urlsafe(24)}\n", "utf-8")
    return path


def common_settings() -> dict[str, str]:
    return {key: value or "" for key, value in dotenv_values(Path(__file__).with_name("prefect.env")).items()}


def local_settings(store: Store, port: int) -> dict[str, str]:
    """For the server on `port`, and for its clients."""
    login = login_file(store).read_text("utf-8").strip()
    origin = f"http://127.0.0.1:{port}"
    return common_settings() | {
        "NAMEGUESS_RUNS": str(store.folder),
        "PREFECT_HOME": str(home(store)),
        "PREFECT_API_AUTH_STRING": login,
        "PREFECT_SERVER_API_AUTH_STRING": login,
        "PREFECT_SERVER_API_HOST": "127.0.0.1",
        "PREFECT_SERVER_CORS_ALLOWED_ORIGINS": origin,
        "PREFECT_SERVER_UI_API_URL": "/api",
        "PREFECT_SERVER_UI_STATIC_DIRECTORY": str(home(store) / "ui"),
        "NO_PROXY": ",".join(filter(None, [os.environ.get("NO_PROXY", os.environ.get("no_proxy")), "127.0.0.1"])),
        "PREFECT_API_URL": f"{origin}/api",
    }
