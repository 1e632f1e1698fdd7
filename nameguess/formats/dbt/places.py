"""Where in a dbt project a table belongs, whether it was read from the project, a database or a file."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from nameguess.formats.dbt.project import BUILT, Declaration, Key, Project
from nameguess.schema.table import Table


def places(tables: Sequence[Table], project: Project) -> Iterator[Declaration | Key]:
    """For each table, its entry in the YAML files, or the namespace and name that a new entry should have."""
    declared = defaultdict(list)
    for entry in project.declarations():
        for name in {entry.name.casefold(), entry.physical_name.casefold()}:
            declared[name].append(entry)
    defined = {name.casefold(): (namespace, name) for namespace, name in project.defining_files}
    uses = Counter(table.name.casefold() for table in tables)
    for table in tables:
        name, namespace = table.name.casefold(), _namespace(table)
        found: list[Declaration | Key] = [
            *(e for e in declared[name] if (e.namespace, e.name) == (namespace, table.name)),
            *(
                e
                for e in declared[name]
                if namespace[-1].casefold() in (e.namespace[-1].casefold(), e.schema.casefold())
            ),
        ]
        from_dbt = namespace == table.namespace[-len(namespace) :]
        if not from_dbt and uses[name] == 1 and len(declared[name]) <= 1:  # the name alone is enough
            has_schema = table.dialect and table.namespace
            found += [entry for entry in declared[name] if not (entry.schema and has_schema)]
            found += [defined[name]] if name in defined else []
        yield found[0] if found else (namespace, table.name or "columns")


def _namespace(table: Table) -> tuple[str, ...]:
    """A table that did not come from dbt is a source, named after its schema or folder."""
    if table.namespace and table.namespace[-1] in BUILT and table.namespace[-2:-1] != ("sources",):
        return table.namespace[-1:]
    return ("sources", table.namespace[-1] if table.namespace else "main")
