"""The store of values."""

import builtins
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from datetime import timedelta
from typing import Any, Literal

from wellkept._core import checks, labels
from wellkept._core.advice import advice, grant
from wellkept._core.clock import to_micros
from wellkept._core.records import Audience, Record, Visibility
from wellkept._runtime.access import Access
from wellkept._runtime.writer import Fields, Writer
from wellkept._storage.query import Filters
from wellkept._stores.base import Store
from wellkept._stores.paging import newest_first, page
from wellkept._stores.values.reading import ValueReader
from wellkept._stores.values.value import (
    DURABLE_KIND,
    KINDS,
    LIFETIMES,
    SESSION_KIND,
    Lifetime,
    Value,
    ValuePayload,
    kind_of,
    new_version,
    to_value,
)
from wellkept.errors import InvalidInput, PermissionDenied

_PRUNED_AT_ONCE = 20

_Change = Callable[[Writer, Record], None]


class Values(Store):
    _store = "values"

    def __init__(self, access: Access) -> None:
        super().__init__(access)
        self._reader = ValueReader(access)

    def set(
        self,
        key: str,
        value: Any,
        *,
        lifetime: Lifetime = "longterm",
        visibility: Visibility | None = None,
        tags: Collection[str] = (),
        ttl: timedelta | float | None = None,
    ) -> Value:
        """Store any JSON under a key, in place of what that key held at that visibility."""
        access, check = self._access, self._check
        key, content = check.id(key, "key"), check.json(value, "value")
        lifetime = checks.choice(lifetime, "lifetime", LIFETIMES)
        names = tuple(check.ids(tags, "tags"))
        if visibility is None:
            visibility = "project" if lifetime == "project" else "user"
        audience = access.writable(visibility)
        if ttl is None and lifetime == "session":
            ttl = access.settings.session_value_ttl
        span = None if ttl is None else checks.duration(ttl, "ttl")
        version = new_version(lifetime)
        fields: Fields = {
            "key": key,
            "parent": lifetime,
            "state": version,
            "payload": ValuePayload(tags=names, value=content),
            "labels": (_lifetime_label(lifetime), *map(_tag_label, names)),
        }
        copies = self._reader.copies
        if copies and span and lifetime == "session":
            # First, so that no reader finds a record whose content is yet to come.
            copies.put((audience, version), access.author, {"value": content}, span.total_seconds())
            fields["payload"] = ValuePayload(tags=names)
        try:
            with access.write(visibility) as writer:
                if span:
                    expiry = writer.now + span
                    fields |= {"expires_at": expiry, "position": to_micros(expiry)}
                before = writer.find_even_expired(KINDS, key=key)
                record = self._put(writer, kind_of(lifetime), fields, before)
        except Exception:
            if copies and lifetime == "session":
                copies.discard([(audience, version)])
            raise
        self._discard(before)
        return to_value(record, content)

    def get(self, key: str, default: Any = None, *, visibility: Visibility | None = None) -> Any:
        """The value under a key, from the narrowest visibility that has one, or `default`."""
        found = self.entry(key, visibility=visibility)
        return default if found is None else found.value

    def entry(self, key: str, *, visibility: Visibility | None = None) -> Value | None:
        """Like `get`, with the value's lifetime, visibility, tags and times."""
        return self._reader.find(self._check.id(key, "key"), visibility)

    def list(
        self,
        *,
        lifetime: Literal[Lifetime, "any"] | None = None,
        tag: str | None = None,
        visibility: Visibility | None = None,
        limit: int | None = None,
        offset: int = 0,
    ) -> builtins.list[Value]:
        """The durable values, those of one lifetime or of `"any"`, the last written first."""
        choices = (*LIFETIMES, "any")
        wanted = None if lifetime is None else checks.choice(lifetime, "lifetime", choices)
        label = None if tag is None else _tag_label(self._check.id(tag, "tag"))

        def find(kind: str, most: int | None = None, skipped: int = 0) -> builtins.list[Record]:
            parent = None if wanted == "any" else wanted
            latest = newest_first("updated_at", most, skipped)
            return self._access.find(kind, visibility, parent=parent, label=label, **latest)

        if wanted not in ("session", "any"):
            return self._reader.with_content(find(DURABLE_KIND, limit, offset))
        # These are paged last, since Redis may have lost some.
        records = find(SESSION_KIND)
        if wanted == "any":
            reach = checks.optional_count(limit, "limit")
            records += find(DURABLE_KIND, reach and reach + checks.count(offset, "offset"))
            records.sort(key=lambda record: record.updated_at, reverse=True)
        return page(self._reader.with_content(records), limit, offset)

    def delete(self, key: str, *, visibility: Visibility | None = None) -> bool:
        """Delete the value that `get` would return, and say whether there was one."""
        access, key = self._access, self._check.id(key, "key")
        if visibility is None:
            if (found := self._reader.locate(key, access.readable)) is None:
                return False
            audience = found[0]
        else:
            audience = access.writable(visibility)
        with access.write(audience) as writer:
            records = writer.find(KINDS, key=key)
            for record in records:
                access.require_authorship(record)
                writer.delete(record)
        self._discard(records)
        return bool(records)

    def invalidate(self, tags: Collection[str], *, whole_tenant: bool = False) -> int:
        """Delete the values with any of these tags that this scope may change, and count them."""
        access = self._access
        wanted = [_tag_label(tag) for tag in self._check.ids(tags, "tags")]
        if not wanted:
            raise InvalidInput("tags must name at least one tag.")
        if checks.flag(whole_tenant, "whole_tenant"):
            return self._across_tenant(wanted, Writer.delete)
        mine = [
            audience
            for audience in access.readable
            if audience.visibility in access.grants.write
            and audience.tenant == access.author.tenant
        ]
        if not mine:
            raise PermissionDenied(
                advice(
                    "This scope may change no value. Check its Grants.",
                    http="This key may change no value. See GET /v1/key.",
                )
            )
        return self._change_labelled(mine[0], mine, wanted, Writer.delete)

    def bump_version(self) -> int:
        """Purge the tenant's session values and cache, and count them. Durable values stay."""

        def renew(writer: Writer, record: Record) -> None:
            if record.kind == SESSION_KIND:
                writer.delete(record)
            else:  # the value is as it was, so its time stays and no event is sent
                writer.tables.records.update(record, replace(record, state=new_version("project")))

        wanted = [_lifetime_label("session"), _lifetime_label("project")]
        return self._across_tenant(wanted, renew)

    def _put(self, writer: Writer, kind: str, fields: Fields, before: Sequence[Record]) -> Record:
        """Store a value in place of the records that had its key."""
        current = None
        for record in before:
            is_live = record.expires_at is None or record.expires_at > writer.now
            if is_live:
                self._access.require_authorship(record)
            if is_live and record.kind == kind and current is None:
                current = record
            else:
                writer.delete(record)
        if kind == SESSION_KIND:  # few are ever deleted by name, so each write clears some away
            expired: Filters = {"parent": "session", "order": "position"}
            expired |= {"max_position": to_micros(writer.now), "limit": _PRUNED_AT_ONCE}
            for record in writer.find_even_expired(kind, **expired):
                writer.tables.records.delete(record)
        if current is None:
            return writer.create(kind, **fields)
        # Nothing of the earlier value is left, so whoever wrote this one is its only author.
        author = self._access.author
        signature = () if writer.audience.visibility == "user" else (labels.written_by(author),)
        whole: Fields = {"expires_at": None, "position": 0, **fields}
        whole |= {"author": author, "labels": (*fields["labels"], *signature)}
        return writer.update(current, **whole)

    def _across_tenant(self, wanted: Sequence[str], change: _Change) -> int:
        access = self._access
        access.writable("tenant")
        if not access.grants.moderate:
            raise PermissionDenied(
                f"This reaches other users' values, so it needs {grant('moderate')}."
            )
        with access.runtime.backend.read() as tables:
            audiences = sorted(tables.records.audiences_with(access.author.tenant, wanted))
        return self._change_labelled("tenant", audiences, wanted, change)

    def _change_labelled(
        self, home: object, audiences: Sequence[Audience], wanted: Sequence[str], change: _Change
    ) -> int:
        """Change and count the values with any of these labels, as far as this scope may."""
        access, records = self._access, []
        with access.write(home, also=audiences) as writer:
            for audience in audiences:
                for record in writer.on(audience).find(KINDS, label=wanted):
                    if access.grants.moderate or access.wrote(record):
                        change(writer, record)
                        records.append(record)
        self._discard(records)
        return len(records)

    def _discard(self, records: builtins.list[Record]) -> None:
        if copies := self._reader.copies:
            in_redis = (record for record in records if record.parent != "longterm")
            copies.discard([(record.audience, record.state) for record in in_redis])


def _tag_label(tag: str) -> str:
    return f"value_tag:{tag}"


def _lifetime_label(lifetime: str) -> str:
    return f"value_lifetime:{lifetime}"
