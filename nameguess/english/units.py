"""A grammar of units of measure and of date formats, such as `ug/L`, `m2`, `(C)` and `yyyymmdd`."""

import re
from collections.abc import Iterator

from nameguess.rules.splitting import words

_PREFIXES = {"n": "nano", "u": "micro", "µ": "micro", "μ": "micro", "mc": "micro", "m": "milli", "c": "centi"}
_PREFIXES |= {"d": "deci", "k": "kilo"}
_METRIC = {"g": "gram", "l": "liter", "m": "meter", "mol": "mole", "eq": "equivalent"}
_UNITS = {prefix + unit: big + small for prefix, big in _PREFIXES.items() for unit, small in _METRIC.items()} | _METRIC
_UNITS |= {"s": "second", "sec": "second", "ms": "millisecond", "min": "minute", "h": "hour", "hr": "hour", "d": "day"}
_UNITS |= {"day": "day", "wk": "week", "yr": "year", "in": "inch", "ft": "foot", "yd": "yard", "mi": "mile"}
_UNITS |= {"ha": "hectare", "ac": "acre", "lb": "pound", "lbs": "pound", "oz": "ounce", "t": "tonne", "gal": "gallon"}
_UNITS |= {"w": "watt", "kw": "kilowatt", "j": "joule", "kj": "kilojoule", "kcal": "kilocalorie", "pa": "pascal"}
_UNITS |= {"kpa": "kilopascal", "hpa": "hectopascal", "iu": "international unit", "us": "microsiemens", "n": "newton"}
_SCALES = {"c": "celsius", "f": "fahrenheit", "k": "kelvin"}
_POWERS = {"2": "square ", "²": "square ", "3": "cubic ", "³": "cubic ", "": ""}
_PLURALS = {"foot": "feet", "inch": "inches", "microsiemens": "microsiemens"}

_UNIT = rf"({'|'.join(sorted(_UNITS, key=len, reverse=True))})\^?([23²³]?)"
_PER = r"(?:/|[ _]per[ _]|[_.])"
_MEASURE = re.compile(rf"(?<=[ _(\[.]){_UNIT}(?:{_PER}{_UNIT}){{0,2}}(?=[)\]]?$)", re.IGNORECASE)
_ONE = re.compile(_UNIT, re.IGNORECASE)
_TEMPERATURE = re.compile(r"(?:(?<=[(\[°º])|(?<![a-z])deg[ _.]?|(?<=temp[ _])|(?<=ture[ _]))([cfk])(?=[)\]]?$)", re.I)
DATE_FORMAT = re.compile("(?:ccyy|yyyy|yy|mm|dd|hh|mi|ss){2,}|yyyy")


def measures(name: str) -> Iterator[tuple[str, str]]:
    """The letters of a unit that ends the name, and the unit in words."""
    if found := _TEMPERATURE.search(name):
        yield "".join(words(found[0])), "degrees " * (len(found[0]) > 1) + _SCALES[found[1].lower()]
    elif found := _MEASURE.search(name):
        units = [_ONE.fullmatch(part) for part in re.split(_PER, found[0].lower())]
        (first, power), *rest = [(_UNITS[unit[1]], _POWERS[unit[2]]) for unit in units if unit]
        if rest or power or name[found.start() - 1] in "([":  # alone, `m` or `in` may be anything
            spelled = [power + _PLURALS.get(first, f"{first}s"), *(power + unit for unit, power in rest)]
            yield "".join(words(found[0])), " per ".join(spelled)
