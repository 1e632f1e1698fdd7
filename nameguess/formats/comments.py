"""Tell what people wrote about a column from what nameguess guessed for it.

The mark is part of the comment, so it survives a dump, a copy to another database and dbt's `persist_docs`.
"""

GUESS_MARK = " [guessed]"


def marked(label: str) -> str:
    """The comment for a label that nobody has reviewed."""
    return label + GUESS_MARK


def written_by_people(comment: str) -> bool:
    return bool(comment.strip()) and not comment.rstrip().endswith(GUESS_MARK)
