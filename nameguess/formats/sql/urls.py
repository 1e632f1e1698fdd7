"""Recognise a database URL, and keep its secrets out of sight."""

import re
from urllib.parse import unquote, unquote_plus

HIDDEN = "***"

_SCHEME = re.compile(r"[A-Za-z][\w+.:-]+://")
_PARAMETER = re.compile(
    r"(?i)([?&;][\w.-]*(?:pass|pwd|secret|token|key|credential|odbc_connect|conninfo|dsn)[\w.-]*=)([^&\n]*)"
)
# Up to the last @, or all of a "port" that is no number: there the host was forgotten.
_PASSWORD = re.compile(r"(:/+[^:/@\[\s]*(?:@[^:/@\s]*(?=:.*@))?:)(\S*(?=@)|.*?(?=@)|(?!\d+\b)[^/\s]+)")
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
    return text


def _secrets(url: str) -> set[str]:
    written = [secret for _, secret in _PARAMETER.findall(url) + _PASSWORD.findall(_PARAMETER.sub("", url))]
    decoded = [decode(secret) for secret in written for decode in (unquote, unquote_plus)]
    return {*written, *decoded, *_ODBC_PASSWORD.findall(";".join(decoded))} - {""}
