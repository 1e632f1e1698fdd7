"""Chinese text as people write it in headers and comments."""

import re
import unicodedata

HAN = "\u3007\u3400-\u9fff"
LONGEST_LABEL = 20

_CHINESE = re.compile(f"[{HAN}]")
_RUN = re.compile(f"[{HAN}]+|[a-z]+|[0-9]+")
_ASIDE = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|【[^【】]*】|<[^<>]*>|\{[^{}]*\}")
_CODE = r"(?:-?\d+|(?<![A-Za-z])[A-Za-z])"
_REMARK = re.compile(
    rf"""{_CODE}\ ?[-:=.、][^\d].*?{_CODE}\ ?[-:=.、]  # 状态0:停用 1:启用
    | \d+[{HAN}]+[ ,;/、]*\d+[{HAN}]                   # 性别1男2女
    | {_CODE}[:=](?=[{HAN}]{{1,3}}$)                   # 删除标志1:已删
    | [,;:。!?|=(\[【{{\n\t] | --
    | \ (?![A-Za-z]{{2,}}(?:$|[ ,;:]))(?!\d\d?$)(?<![A-Za-z]\ )  # a space, but not that of `用户 ID` or `IP 地址`
    """,
    re.VERBOSE,
)


def has_chinese(text: str) -> bool:
    return not text.isascii() and _CHINESE.search(text) is not None


def runs(text: str) -> list[str]:
    """Its runs of Chinese characters, of Latin letters (in lower case) and of digits."""
    return _RUN.findall(unicodedata.normalize("NFKC", text).lower())


def name_in_comment(comment: str) -> str:
    """`性别 0:女 1:男` gives `性别`. A comment that is a sentence, or only a list of codes, gives nothing."""
    text = _ASIDE.sub("", unicodedata.normalize("NFKC", comment)).strip(" \t\r\n*#")
    name = _REMARK.split(text, maxsplit=1)[0].strip(" -_./、")
    return name if has_chinese(name) and len(name) <= LONGEST_LABEL else ""
