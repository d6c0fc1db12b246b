"""Reading values from the database, the cache, and Redis where only it has them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from msgspec import UNSET, convert

from wellkept._core.frozen import freeze
from wellkept._core.plain import to_plain
from wellkept._core.records import Audience, Record
from wellkept._runtime.access import Access
from wellkept._storage.query import Query
from wellkept._stores.values.value import KINDS, VALUE, Value, to_value
from wellkept._volatile.copies import RedisValues, Version
from wellkept._volatile.link import RedisSlot, RedisUnavailable
from wellkept.errors import Conflict, StorageError

_ATTEMPTS = 20
_CACHED = "project:"  # how the version of a cached value starts


class ValueReader:
    def __init__(self, access: Access) -> None:
        self._access = access
        self._runtime = access.runtime
        link = access.runtime.service(RedisSlot).link
        self.copies = RedisValues(link) if link else None

    def find(self, key: str, visibility: object) -> Value | None:
        """The value in the narrowest audience that has one."""
        audiences = self._access.audiences(visibility)
        if self.copies and self._access.settings.project_value_cache:
            version = self.locate(key, audiences)
            if version is None:
                return None
            if version[1].startswith(_CACHED) and (value := self._from_cache(self.copies, version)):
                return value
        records = self._access.find(KINDS, visibility, key=key)
        for record in sorted(records, key=lambda record: audiences.index(record.audience)):
            if values := self.with_content([record]):
                self._cache(record, values[0])
                return values[0]
        return None

    def with_content(self, records: Sequence[Record]) -> list[Value]:
        """The records' values. A session value that Redis has lost is left out."""
        found = _stored_in_database(records)
        waiting = [record for record in records if record.id not in found]
        for _ in range(_ATTEMPTS):
            if not waiting:
                break
            if self.copies is None:
                raise StorageError(
                    "Another worker keeps this session value in Redis. "
                    "Set WELLKEPT_REDIS or redis= to read it."
                )
            contents = self.copies.get([(record.audience, record.state) for record in waiting])
            for record, content in zip(waiting, contents, strict=True):
                self._count(content is not None, "session")
                if content is not None:
                    found[record.id] = to_value(record, content["value"])
            # One that was replaced since its record was read is not lost: follow it.
            missed = {record.id: record.state for record in waiting if record.id not in found}
            again = self._access.find(None, ids=[*missed]) if missed else []
            newer = [record for record in again if record.state != missed[record.id]]
            found |= _stored_in_database(newer)
            waiting = [record for record in newer if record.id not in found]
        if waiting:
            raise Conflict("The value is being replaced faster than it can be read. Try again.")
        return [found[record.id] for record in records if record.id in found]

    def locate(self, key: str, audiences: Sequence[Audience]) -> Version | None:
        """Which version is current, without fetching its content."""
        now = self._runtime.now()
        with self._runtime.backend.read() as tables:
            for audience in audiences:
                query = Query([audience], {"kind": KINDS, "key": key}, now)
                if versions := tables.records.tally(query, "state"):
                    return audience, next(iter(versions))
        return None

    def _from_cache(self, copies: RedisValues, version: Version) -> Value | None:
        plain = None
        with suppress(RedisUnavailable):  # the link has logged it, and the database has the value
            (plain,) = copies.get([version])
        self._count(plain is not None, "project")
        return replace(convert(plain, Value), value=freeze(plain["value"])) if plain else None

    def _cache(self, record: Record, value: Value) -> None:
        ttl = self._access.settings.project_value_cache
        if not self.copies or not ttl or not record.state.startswith(_CACHED):
            return
        if record.expires_at:
            ttl = min(ttl, (record.expires_at - self._runtime.now()).total_seconds())
        version = (record.audience, record.state)
        with suppress(RedisUnavailable):
            self.copies.put(version, record.author, to_plain(value), ttl)
            # A delete or an erase that ran meanwhile found nothing to clear.
            if self.locate(value.key, [record.audience]) != version:
                self.copies.discard([version])

    def _count(self, hit: bool, lifetime: str) -> None:
        self._runtime.meter.record("cache_lookup", int(hit), lifetime=lifetime)


def _stored_in_database(records: Sequence[Record]) -> dict[str, Value]:
    contents = ((record, VALUE.read(record).value) for record in records)
    return {record.id: to_value(record, value) for record, value in contents if value is not UNSET}
