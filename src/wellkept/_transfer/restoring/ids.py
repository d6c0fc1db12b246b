"""Ids are kept, unless a record elsewhere in the database has them.

Forgetting follows ids from one audience into others. So a record that took another's id could be
used to delete what derives from that other.
"""

import hashlib
import re
import string
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace

from wellkept._core.batches import batches
from wellkept._core.plain import map_texts
from wellkept._core.records import ID_LENGTH, Audience, Record
from wellkept._storage.contract import Tables
from wellkept._storage.query import Filters, Query

_ID = re.compile(f"(?<![a-z])[a-z]{{{ID_LENGTH}}}(?![a-z])")
_HOLDING_IDS = ("id", "key", "parent", "data")
_ASKED_AT_ONCE = 1000


def new_ids(tables: Tables, audiences: Mapping[str, Audience]) -> dict[str, str]:
    """For the ids that are taken. They follow from the old, so a second import finds the first."""
    chosen: dict[str, str] = {}
    tried, attempt = {old: old for old in audiences}, 0
    while tried:
        attempt += 1
        others = {old: _derived(old, audiences[old], attempt) for old in tried}
        places = _places(tables, {*tried.values(), *others.values()})
        moving = {
            old
            for old, current in tried.items()
            if audiences[old] not in places.get(current, ())
            and (current in places or audiences[old] in places.get(others[old], ()))
        }
        chosen |= {old: new for old, new in tried.items() if old not in moving and old != new}
        tried = {old: others[old] for old in moving}
    return chosen


def renamed(record: Record, ids: Mapping[str, str]) -> Record:
    """Stores put ids into keys, labels, data and the blocks in messages, so all are searched."""

    def within(text: str) -> str:
        return _ID.sub(lambda found: ids.get(found[0], found[0]), text)

    if not ids:
        return record
    changed = {name: map_texts(getattr(record, name), within) for name in _HOLDING_IDS}
    # A signature is a person's name, whatever it looks like.
    found = tuple(label if label.startswith("by:") else within(label) for label in record.labels)
    return replace(record, labels=found, **changed)


def _derived(old: str, audience: Audience, attempt: int) -> str:
    seed = ascii((old, *audience.parts, attempt)).encode()
    digest = hashlib.blake2b(seed, digest_size=ID_LENGTH).digest()
    return "".join(string.ascii_lowercase[byte % 26] for byte in digest)


def _places(tables: Tables, ids: Collection[str]) -> dict[str, list[Audience]]:
    listed, places = list(ids), defaultdict(list)
    parts: list[Filters] = [{"ids": some} for some in batches(listed, _ASKED_AT_ONCE)]
    for audience in tables.audiences.list():
        # It is cheaper to list a small audience than to look each id up in it.
        is_small = tables.audiences.heads([audience])[audience].seq < len(listed)
        for filters in [Filters()] if is_small else parts:
            for found in tables.records.tally(Query([audience], filters), "id"):
                if found in ids:
                    places[found].append(audience)
    return places
