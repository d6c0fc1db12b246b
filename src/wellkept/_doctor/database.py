"""The database itself: its pages, its tables, and whether it can be written."""

import json
from collections.abc import Callable, Iterator
from itertools import chain

from wellkept._core.checks import require
from wellkept._doctor.findings import RESTORE, Finding, fault
from wellkept._storage.audit import AuditTable
from wellkept._storage.contract import Backend
from wellkept._storage.damage import UNDECODABLE
from wellkept._storage.health import Health
from wellkept._storage.migrations import FORMAT_VERSION, definitions
from wellkept.errors import StorageError

CHECK = "database"

_LOST_WITH = {
    "jobs": "The jobs that were queued are lost.",
    "meta": "The embedder's name is lost: give it at the next open, which embeds all again.",
}
# How to read each note in `meta` that is not free text, and a value that is safe in its place.
_NOTES: dict[str, tuple[Callable[[str], object], str]] = {
    "embedder_dimensions": (int, "0"),
    "recent_erasures": (lambda text: [*map(float, dict(json.loads(text)).values())], "{}"),
}


def require_lasting(*urls: str | None) -> None:
    require(":memory:" not in urls, "':memory:' ends with this command. Name a file or a URL.")


def check_pages(backend: Backend, health: Health) -> Iterator[Finding]:
    if faults := health.corruption():
        yield Finding(CHECK, "problem", f"It is damaged: {faults[0].rstrip('.')}.", RESTORE)
    elif "records" not in health.present():
        yield Finding(CHECK, "problem", "The table of records is gone.", "Restore a backup.")
    else:
        size = f"{backend.size_bytes() / 1e6:,.1f} MB"
        yield Finding(CHECK, "ok", f"{health.describe()}: format {FORMAT_VERSION}, {size}.")
        for message, advice, is_certain in health.warnings():
            yield Finding(CHECK, "warning" if is_certain else "ok", message, advice)


def check_writing(backend: Backend) -> Iterator[Finding]:
    try:
        with backend.write() as tables:
            AuditTable(tables.connection).try_writing()
    except StorageError as error:
        yield Finding(CHECK, "problem", "It cannot be written.", str(error))


def check_tables(backend: Backend, health: Health, *, repair: bool) -> Iterator[Finding]:
    present = health.present()
    missing = {
        name: sql for name, sql in definitions(health.migrations).items() if name not in present
    }
    if not missing:
        return
    if repair:
        with backend.write() as tables:
            for statement in chain.from_iterable(missing.values()):
                tables.connection.run(statement)
            tables.audiences.renew_epochs()  # processes may hold rows that went with a table
    losses = " ".join(_LOST_WITH[name] for name in missing if name in _LOST_WITH)
    message = f"Tables or indexes are missing: {', '.join(missing)}."
    yield fault(CHECK, message, repaired=repair, advice=losses or None)


def check_notes(backend: Backend, *, repair: bool) -> Iterator[Finding]:
    for name, (read, blank) in _NOTES.items():
        with backend.read() as tables:
            value = tables.get_meta(name) or blank
        try:
            read(value)
        except UNDECODABLE:
            if repair:
                with backend.write() as tables:
                    tables.set_meta(name, blank)
            yield fault(CHECK, f"Its note '{name}' cannot be read.", repaired=repair)
