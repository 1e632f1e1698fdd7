"""Chinese abbreviation dictionaries: from 北京大学 to 北大 (Zhang et al., 2012)."""

from nameguess.files import ASSETS

SHIPPED = ASSETS / "abbreviation"
SEARCH_RATE = 1.0
"""Requests a second."""
TRUSTED = 0.8
"""The least confidence for an entry of a synonyms file or a glossary."""
FORMATS = ("table", "jsonl", "csv", "synonyms", "glossary")
