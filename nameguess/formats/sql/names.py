"""Look up qualified names that may be written with more or fewer qualifiers."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import islice

Name = tuple[str, ...]


class Names:
    def __init__(self, names: Iterable[Name] = ()) -> None:
        self._ending_in: defaultdict[Name, set[Name]] = defaultdict(set)
        for name in names:
            self.add(name)

    def add(self, name: Name) -> None:
        for i in range(len(name)):
            self._ending_in[name[i:]].add(name)

    def remove(self, name: Name) -> None:
        for i in range(len(name)):
            self._ending_in[name[i:]].remove(name)

    def meant_by(self, name: Name) -> Name | None:
        """The only name that ends in `name`, or that `name` ends in."""
        longer = islice(self._ending_in.get(name, ()), 2)
        shorter = (name[i:] for i in range(1, len(name)) if name[i:] in self._ending_in.get(name[i:], ()))
        found = [*longer, *shorter]
        return found[0] if len(found) == 1 else None
