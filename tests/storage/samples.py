"""Records written straight to a backend."""

from dataclasses import replace

from tests.helpers import day
from wellkept._core.records import Audience, Author, Record, new_id
from wellkept._storage.entries import Analysis
from wellkept._storage.query import Query

ALICE = Audience("acme", "user", "alice")
BOB = Audience("acme", "user", "bob")
ANALYSIS = Analysis(b"\0terms\xff", b"\\traits")


def put(tables, audience=ALICE, **fields):
    defaults = {"kind": "fact", "author": Author(audience.tenant, audience.name)}
    defaults |= dict.fromkeys(("valid_from", "recorded_at", "updated_at"), day(1))
    record = Record(id=new_id(), audience=audience, **{**defaults, **fields})
    record = replace(record, serial=tables.audiences.advance(audience))
    tables.records.insert([record])
    if record.searchable:
        tables.entries.put(record, record.serial, ANALYSIS)
    return record


def add(backend, audience=ALICE, **fields):
    with backend.write(audience) as tables:
        return put(tables, audience, **fields)


def find(backend, *audiences, now=None, **filters):
    with backend.read() as tables:
        return tables.records.find(Query(audiences or [ALICE], filters, now))
