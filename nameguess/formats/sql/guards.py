"""Statements for scripts, which act only if a condition holds when they are run, and otherwise say what they skip."""

from collections.abc import Sequence
from typing import NamedTuple

from nameguess.formats.sql.dialects import Dialect


class Step(NamedTuple):
    condition: str
    statement: str
    otherwise: str
    """What to say if the condition does not hold."""


def guarded(steps: Sequence[Step], dialect: Dialect, name: str, lock: str = "") -> list[str]:
    """The statements for the steps on one table or view. Where a dialect has blocks, `lock` is held through them."""
    if dialect.name == "postgres":
        return [_plpgsql(steps, dialect, name, lock)]
    return [statement for step in steps for statement in _guarded(step, dialect)]


def schema_of(name: Sequence[str], dialect: Dialect) -> str:
    """The schema of a table's name, as a value for a condition."""
    current = {"mysql": "database()", "oracle": "sys_context('userenv', 'current_schema')"}
    return dialect.literal(name[-2]) if len(name) > 1 else current.get(dialect.name, "current_schema()")


def catalog_view(view: str, name: Sequence[str], dialect: Dialect) -> str:
    """A view of the catalog that lists the table of that name: its database's, or on BigQuery its data set's."""
    return ".".join([*map(dialect.quote, name[: -1 if dialect.name == "bigquery" else -2]), view])


def _plpgsql(steps: Sequence[Step], dialect: Dialect, name: str, lock: str) -> str:
    """One transaction, so that locks never pile up. A table that is busy, gone or not ours stops nothing else."""
    lines = ["SET LOCAL lock_timeout = '1s'", *filter(None, [lock])]
    lines += [
        f"IF {step.condition}\n  THEN {step.statement};\n"
        f"  ELSE RAISE WARNING '%', {dialect.literal(step.otherwise)}; END IF"
        for step in steps
    ]
    body = (
        "BEGIN\n" + "".join(f"  {line};\n" for line in lines) + "EXCEPTION WHEN lock_not_available OR deadlock_detected"
        " OR invalid_schema_name OR syntax_error_or_access_rule_violation\n"
        f"  THEN RAISE WARNING 'Skipped %: %', {dialect.literal(name)}, SQLERRM;\nEND"
    )
    tag = "$$"
    while tag in body:
        tag = f"${'x' * (len(tag) - 1)}$"
    return f"DO {tag} {body} {tag}"


def _guarded(step: Step, dialect: Dialect) -> list[str]:
    condition, statement, otherwise = step.condition, step.statement, dialect.literal(step.otherwise)
    match dialect.name:
        case "mysql":
            chosen = f"IF({condition},\n  {dialect.literal(statement)},\n  {dialect.literal(f'SELECT {otherwise}')})"
            return [f"SET @statement = {chosen}", "PREPARE chosen FROM @statement", "EXECUTE chosen"]
        case "tsql":  # CREATE VIEW must be a batch of its own
            statement = statement if statement.startswith("EXEC") else f"EXEC ({dialect.literal(statement)})"
            return [f"IF {condition}\n  {statement}\nELSE PRINT {otherwise}"]
        case "oracle":
            return [
                f"DECLARE n number;\nBEGIN\n  SELECT count(*) INTO n FROM dual WHERE {condition};\n"
                f"  IF n = 1 THEN EXECUTE IMMEDIATE {dialect.literal(statement)};\n"
                f"  ELSE dbms_output.put_line({otherwise}); END IF;\nEND"
            ]
        case "snowflake":
            block = f"BEGIN\n  IF ({condition})\n  THEN {statement};\n  ELSE RETURN {otherwise}; END IF;\nEND;"
            return [f"EXECUTE IMMEDIATE {dialect.literal(block) if '$$' in block else f'$$ {block} $$'}"]
        case "bigquery":
            return [f"IF {condition}\nTHEN {statement};\nELSE SELECT {otherwise}; END IF"]
        # The rest have no IF. There an error says what is skipped, and takes the step's transaction with it.
        case "duckdb":
            return [
                "BEGIN",
                f"SET VARIABLE guard = (SELECT error({otherwise}) WHERE NOT {condition})",
                statement,
                "COMMIT",
            ]
        case "redshift":
            check = f"SELECT CAST(CASE WHEN {condition} THEN '1' ELSE {otherwise} END AS integer)"
            return ["BEGIN", check, statement, "COMMIT"]
        case _:  # SQLite's client goes on after an error, so the transaction must end there, after the statement
            guard = f"CREATE TEMP TABLE guard (n CONSTRAINT {dialect.quote(step.otherwise)} CHECK (n >= 0))"
            check, verdict = f"INSERT INTO temp.guard SELECT {condition}", "UPDATE OR ROLLBACK temp.guard SET n = n - 1"
            return ["BEGIN", guard, check, statement, verdict, "DROP TABLE temp.guard", "COMMIT"]
