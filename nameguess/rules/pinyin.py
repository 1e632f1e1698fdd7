"""The PinYin rule: a Chinese character is written as any of its readings, whole or shortened."""

from functools import cache


@cache
def readings(character: str) -> tuple[str, ...]:
    """Every toneless reading, with ü as both v and u. Empty for what is not a Chinese character."""
    if character < "\u3007":
        return ()
    from pypinyin import Style, pinyin

    found = pinyin(character, style=Style.NORMAL, heteronym=True, errors="ignore")
    spellings = (spelling for each in found for reading in each for spelling in (reading, reading.replace("v", "u")))
    return tuple(dict.fromkeys(filter(None, spellings)))
