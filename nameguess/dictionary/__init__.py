"""Abbreviate lists of full forms, with the searches that the store keeps, and export the result."""

SEARCH_RATE = 1.0
"""Requests a second."""
TRUSTED = 0.8
"""The least confidence for an entry of a synonyms file or a glossary."""
FORMATS = ("table", "jsonl", "csv", "synonyms", "glossary")
