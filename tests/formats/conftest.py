import pytest

from nameguess.schema.expansion import ExpandedTable, Expansion
from nameguess.schema.table import Table


@pytest.fixture(scope="session")
def labelled():
    """Give a table the labels that an engine might: `{name: label}` or `{name: (label, confidence[, source])}`."""

    def label(table, labels, namespace=()):
        if isinstance(table, str):
            table = Table.from_rows(table, list(labels), namespace=namespace)

        def expansion(position, name):
            given = labels.get(name, (name, 0.1))
            given = (given, 0.95) if isinstance(given, str) else given
            text, confidence, source = (*given, "lexicon")[:3]
            location = (*table.namespace, table.name, name)
            return Expansion(table.name, position, name, text, confidence, ("Other", "Else"), source, location)

        columns = tuple(expansion(*column) for column in enumerate(table.names))
        return ExpandedTable(table, expansion(-1, table.name), columns)

    return label
