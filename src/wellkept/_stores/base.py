"""What all stores have in common."""

from typing import ClassVar

from wellkept._core.advice import advice
from wellkept._core.records import Audience, Record
from wellkept._runtime.access import Access, not_found
from wellkept._runtime.writer import Writer
from wellkept._storage.contract import Tables
from wellkept._storage.query import Query
from wellkept.errors import StoreDisabled


class Store:
    _store: ClassVar[str]  # its name in `Settings.disabled_stores`

    def __init__(self, access: Access) -> None:
        require_enabled(access, self._store)
        self._access = access
        self._check = access.check


def require_enabled(access: Access, store: str) -> None:
    if not access.runtime.enabled(store):
        remedy = advice(". Take it out of disabled_stores.", http=" on this server.", tool=".")
        raise StoreDisabled(f"The store '{store}' is switched off{remedy}")


def source_message(access: Access, writer: Writer, message_id: str) -> Record:
    """One of the user's messages. The transaction must hold the locks of `access.private`."""
    for audience in access.private:
        if message := writer.on(audience).first("message", ids=[message_id]):
            return message
    raise not_found("message")


def find_by_id(tables: Tables, audience: Audience, record_id: str) -> Record | None:
    """A record of any kind, even if it has expired."""
    return next(iter(tables.records.find(Query([audience], {"ids": [record_id]}))), None)
