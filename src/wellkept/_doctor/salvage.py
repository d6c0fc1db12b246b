"""Copying what can still be read of a damaged database into a new file."""

import json
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wellkept._core.records import Audience
from wellkept._core.settings import Settings
from wellkept._doctor.consistency import make_consistent
from wellkept._doctor.database import require_lasting
from wellkept._doctor.index import audit, readable_record, repair_audience
from wellkept._recall.analysis import ANALYZER_VERSION
from wellkept._storage.connection import Row, audience_from
from wellkept._storage.contract import Tables
from wellkept._storage.damage import UNDECODABLE
from wellkept._storage.health import SalvagedData
from wellkept._storage.media import holds_media, media_digest, with_media
from wellkept._storage.opening import file_named, open_backend
from wellkept._storage.records import DATA_COLUMN
from wellkept._storage.sqlite.drafts import new_database
from wellkept._storage.sqlite.salvage import salvage_file
from wellkept._stores.base import find_by_id
from wellkept.errors import NotFound

_KEPT_NOTES = ("embedder", "redis_namespace")


@dataclass(frozen=True, slots=True, kw_only=True)
class Salvaged:
    records: int
    lost: int  # at least: the index that counts them may be damaged too
    left_out: dict[str, int]  # by kind; they belong to a record that is lost


def salvage(url: str | None, path: Path) -> Salvaged:
    """The damaged database is only read. The index is made anew, without vectors."""
    with _salvaged_data(url) as found, new_database(path) as target, target.write() as tables:
        seen, serials = _insert_records(tables, found)
        if not serials:
            raise NotFound("No record could be read there. Restore a backup.")
        left_out: Counter[str] = Counter()
        for audience in serials:
            repair_audience(tables, audit(tables, audience))
            left_out += make_consistent(tables, audience)
        for tenant, name, kind, key, payload in found.jobs:
            if (audience := audience_from(tenant, name)) in serials:
                with suppress(*UNDECODABLE):
                    tables.jobs.enqueue(audience, kind, key, dict(json.loads(payload)), time.time())
        for name in found.meta.keys() & _KEPT_NOTES:
            tables.set_meta(name, found.meta[name])
        tables.set_meta("analyzer", str(ANALYZER_VERSION))
    kept = sum(map(len, serials.values()))
    return Salvaged(
        records=kept - left_out.total(), lost=max(found.known, seen) - kept, left_out=dict(left_out)
    )


def _insert_records(tables: Tables, found: SalvagedData) -> tuple[int, dict[Audience, set[int]]]:
    """Returns the number of distinct rows, and the serials of those that were sound."""
    ids, serials = set(), dict[Audience, set[int]]()
    for row in _rows_with_media(found):
        record, is_repeat = readable_record(row), row[:3] in ids
        ids.add(row[:3])
        if record and is_repeat and (other := find_by_id(tables, record.audience, record.id)):
            # Damage can repeat a page, and later writes then reach only one of the two.
            if other.updated_at < record.updated_at:
                tables.records.update(other, record)
        elif record and record.serial not in serials.setdefault(record.audience, set()):
            serials[record.audience].add(record.serial)
            tables.records.insert([record])
    return len(ids), serials


def _rows_with_media(found: SalvagedData) -> Iterator[Row]:
    """Those that hold media come last, when all of it has been found."""
    waiting = []
    for row in found.records:
        if holds_media(row[DATA_COLUMN]):
            waiting.append(row)
        else:
            yield row
    media = {(tenant, name, media_digest(text)): text for tenant, name, text in found.media}
    for row in waiting:
        yield with_media(row, DATA_COLUMN, media.get)


@contextmanager
def _salvaged_data(url: str | None) -> Iterator[SalvagedData]:
    require_lasting(url)
    if path := file_named(url):
        yield salvage_file(path)
        return
    backend: Any = open_backend(url, Settings(), existing=True)
    with closing(backend):
        from wellkept._storage.postgres.health import PostgresHealth  # the driver is an extra

        yield PostgresHealth(backend).salvage()
