"""Turn labels into new names that cannot collide."""

import unicodedata
from collections import Counter
from collections.abc import Iterable


def snake_case(label: str) -> str:
    """`Customer's ZIP Code` as `customers_zip_code`. Letters, marks and digits of every script are kept."""
    text = label.lower().replace("'", "").replace("’", "").replace("%", " percent ").replace("#", " number ")
    return "_".join("".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in text).split())


def unique_names(wanted: Iterable[str], max_bytes: int | None = None, taken: Iterable[str] = ()) -> list[str]:
    """The wanted names, cut to `max_bytes` of UTF-8 and numbered so that none equals another in any letter case."""

    def fit(name: str, suffix: str = "") -> str:
        room = None if max_bytes is None else max_bytes - len(suffix)
        return name.encode()[:room].decode(errors="ignore") + suffix

    names = [fit(name) for name in wanted]
    used = {name.casefold() for name in taken}
    reserved = used | {name.casefold() for name in names}  # a numbered name never takes one that is wanted later
    repeats: Counter[str] = Counter()
    for i, name in enumerate(names):
        if (key := name.casefold()) in used:
            while names[i].casefold() in reserved:
                repeats[key] += 1
                names[i] = fit(name, f"_{repeats[key] + 1}")
            reserved.add(names[i].casefold())
        used.add(key)
    return names
