"""Named steps that bring a database to the current format. A released step is never edited."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from wellkept._storage.connection import Connection
from wellkept.errors import IncompatibleDatabase

FORMAT_VERSION = 2

_SUBJECT = re.compile(r"(?P<verb>CREATE|ALTER|DROP) (?:UNIQUE )?(?:TABLE|INDEX) (?P<name>\w+)")


class Migration(NamedTuple):
    version: int  # the format that this step leads to
    name: str
    statements: Sequence[str]


def refuse_newer(version: int, where: str) -> None:
    if version > FORMAT_VERSION:
        raise IncompatibleDatabase(
            f"{where} has format {version}, from a newer release; this one reads up to "
            f"format {FORMAT_VERSION}. Upgrade wellkept to open it."
        )


def missing(connection: Connection, migrations: Sequence[Migration], where: str) -> list[Migration]:
    applied: dict[str, int] = dict(connection.rows("SELECT name, version FROM migrations"))
    refuse_newer(max(applied.values(), default=0), where)
    return [migration for migration in migrations if migration.name not in applied]


def migrate(connection: Connection, migrations: Sequence[Migration], where: str) -> None:
    """Apply the missing steps, inside the caller's exclusive transaction."""
    connection.run(
        "CREATE TABLE IF NOT EXISTS migrations (name TEXT PRIMARY KEY, version INTEGER NOT NULL)"
    )
    for version, name, statements in missing(connection, migrations, where):
        for statement in statements:
            connection.run(statement)
        connection.run("INSERT INTO migrations (name, version) VALUES (?, ?)", (name, version))


def definitions(migrations: Sequence[Migration]) -> dict[str, list[str]]:
    """The statements that make each table and index, in the order in which to run them."""
    found: dict[str, list[str]] = {}
    for migration in migrations:
        for statement in migration.statements:
            if subject := _SUBJECT.match(statement):
                if subject["verb"] == "DROP":
                    found.pop(subject["name"], None)
                else:
                    found.setdefault(subject["name"], []).append(statement)
    return found
