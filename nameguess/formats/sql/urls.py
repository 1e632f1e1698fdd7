"""Recognise a database URL, and keep its secrets out of sight."""

import os
import re
from urllib.parse import unquote, unquote_plus

HIDDEN = "***"

_SCHEME = re.compile(r"[A-Za-z][\w+.:-]+://")
_PARAMETER = re.compile(
    r"(?i)([?&;][\w.-]*(?:pass|pwd|secret|token|key|credential|odbc_connect|conninfo|dsn)[\w.-]*=)([^&\n]*)"
)
# Up to the last @, or all of a "port" that is no number: there the host was forgotten.
_PASSWORD = re.compile(r"(:/+[^:/@\[\s]*(?:@[^:/@\s]*(?=:.*@))?:)(\S*(?=@)|.*?(?=@)|(?!\d+\b)[^/\s]+)")
# Without a scheme: `user:PW@host/db`, and Oracle's `scott/PW@host`.
_LOGIN = re.compile(r"""(?<![^\s'"=])([\w.$#+%-]{2,}[:/])(?!//)("[^"]*"|\S+)(?=@\S)""")
_SPACED_LOGIN = re.compile(r"^([\w.$#+%-]{2,}:)(?![/\s])([^@]+)(?=@\S)")
_KEYWORD = re.compile(r"(?i)((?:^|\s)(?:password|pwd)\s*=\s*)('(?:[^'\\]|\\.)*'|\S+)")  # libpq's `host=db password=x`
_ODBC_PASSWORD = re.compile(r"(?i)(?:pwd|password)=\{?([^;}]*)")


def is_url(source: object) -> bool:
    return isinstance(source, str) and bool(_SCHEME.match(source))


def redact(text: str, url: str = "") -> str:
    """`text` without the secrets of any URL in it, nor those of `url` wherever it repeats them."""
    for secret in sorted(_secrets(url), key=len, reverse=True):
        text = re.sub(rf"(?<![^\W_]){re.escape(secret)}(?![^\W_])", HIDDEN, text)
    for pattern in (_PARAMETER, _PASSWORD, _KEYWORD):
        text = pattern.sub(rf"\1{HIDDEN}", text)
    return _LOGIN.sub(_without_password, _SPACED_LOGIN.sub(_without_password, text))


def _without_password(login: re.Match[str]) -> str:
    """`exports/cust@2024.csv` is a path, if there is such a folder."""
    is_path = login[1].endswith("/") and os.path.isdir(login[1])  # noqa: PTH112 (it never raises)
    return login[0] if is_path or login[2].endswith(HIDDEN) else login[1] + HIDDEN


def _secrets(url: str) -> set[str]:
    written = [secret for _, secret in _PARAMETER.findall(url) + _PASSWORD.findall(_PARAMETER.sub("", url))]
    decoded = [decode(secret) for secret in written for decode in (unquote, unquote_plus)]
    return {*written, *decoded, *_ODBC_PASSWORD.findall(";".join(decoded))} - {""}
