"""Find the columns of a database that labels are about."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from nameguess.formats.sql.names import Names
from nameguess.formats.sql.plan import Location
from nameguess.schema.expansion import Expansion
from nameguess.schema.table import Column, Table


def match_labels(
    labels: Sequence[Expansion], tables: Sequence[Table]
) -> Iterator[tuple[Table, Column | None, Expansion]]:
    """Each table (with no column) and each column that has a label, in the database's order.

    A sheet made from DDL or from files may have more or fewer qualifiers, and another letter case. Such a label is
    used only if it fits one column, and no other label does.
    """
    places = {
        (*table.place, *(column.path or [column.name] if column else [""])): (table, column)
        for table in tables
        for column in (None, *table.columns)
    }
    exact = {_place(label): label for label in labels}
    namesakes, loose = defaultdict(list), defaultdict(list)
    if unplaced := exact.keys() - places.keys():
        for place in places:
            namesakes[_lower(place)].append(place)
    names = Names(namesakes)
    for place in unplaced:
        fitting = namesakes.get(names.meant_by(_lower(place)) or (), [])
        if len(fitting) == 1:
            loose[fitting[0]].append(exact[place])
    for place, (table, column) in places.items():
        if place in exact:
            yield table, column, exact[place]
        elif len(loose[place]) == 1:
            yield table, column, loose[place][0]


def _place(label: Expansion) -> Location:
    return (*label.location, "") if label.position < 0 else label.location


def _lower(location: Location) -> Location:
    return tuple(map(str.lower, location))
