"""Which texts can be abbreviated."""

from nameguess.abbreviation.model.phrases import units
from nameguess.pinyin.script import has_chinese

LONGEST = 40


def problem_with(full: str) -> str:
    """Why a text can have no abbreviation, or nothing."""
    if not full:
        return "empty"
    if len(full) > LONGEST:
        return f"longer than {LONGEST} characters"
    if not has_chinese(full):
        return "not Chinese"
    return "too short to abbreviate" if len(units(full)) < 2 else ""
