"""Experience that several people add to.

Each person writes a record of their own, and those with one key are pooled when they are read.
So nobody's words lie in another's record, and an erase takes a person's outcomes with it.
"""

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from wellkept._core import labels
from wellkept._core.records import Record
from wellkept._recall.request import Ranked
from wellkept._runtime.access import Access, not_found, paging
from wellkept._runtime.writer import Writer
from wellkept._stores.outcomes import Outcome, Score, Tally, added, combined

_Item = TypeVar("_Item")

_MOST_POOLED = 200  # records of one key, the latest first
_MOST_HITS = 200


@dataclass(frozen=True, slots=True)
class Pool:
    record: Record  # the one that is shown: the reader's own if there is one, else the latest
    members: Sequence[Record]
    tally: Tally
    score: Score


def digest(*identity: Any) -> str:
    return hashlib.blake2b(
        json.dumps(identity, sort_keys=True).encode(), digest_size=16
    ).hexdigest()


def pooled(access: Access, kind: str, records: Iterable[Record]) -> list[Pool]:
    """Group records by key. Those of another kind add their outcomes, but are never shown."""
    groups: dict[str | None, list[Record]] = {}
    for record in sorted(records, key=lambda one: one.data["tally"]["last"], reverse=True):
        groups.setdefault(record.key, []).append(record)
    now, pools = access.runtime.now(), []
    for members in groups.values():
        if shown := [one for one in members if one.kind == kind]:
            latest = members[:_MOST_POOLED]
            tally = combined((Tally.read(one.data) for one in latest), access.settings)
            record = next(filter(access.wrote, shown), shown[0])
            pools.append(Pool(record, latest, tally, tally.score(now, access.settings)))
    return pools


def all_pools(access: Access, kind: str, *, parent: str | None = None) -> list[Pool]:
    with access.snapshot():
        records = access.find(kind, parent=parent) + access.find(_notes(kind), parent=parent)
    return pooled(access, kind, records)


def pool_of(access: Access, record: Record) -> Pool:
    """The pool that a record lies in, shown by that record."""
    kinds = [record.kind, _notes(record.kind)]
    latest: dict[str, Any] = {"order": "updated_at", "descending": True, "limit": _MOST_POOLED}
    found = [one for kind in kinds for one in access.find(kind, key=record.key, **latest)]
    members = {one.id: one for one in (record, *found)}
    (pool,) = pooled(access, record.kind, members.values())
    return Pool(record, pool.members, pool.tally, pool.score)


def pools_of_hits(access: Access, hits: Iterable[Ranked]) -> list[tuple[Ranked, Pool]]:
    """The best hit of each pool, in the hits' order."""
    best: dict[str | None, Ranked] = {}
    for hit in hits:
        best.setdefault(hit.record.key, hit)
    with access.snapshot():
        return [(hit, pool_of(access, hit.record)) for hit in best.values()]


def relevant(access: Access, kind: str, query: object) -> list[Ranked]:
    text = access.check.query(query)
    return access.search(text, kinds=frozenset({kind}), limit=_MOST_HITS, relevant_only=True)


def own_record(writer: Writer, kind: str, key: str | None) -> Record | None:
    author = None if writer.audience.visibility == "user" else writer.author
    return writer.first(kind, key=key, author=author)


def add_outcome(
    access: Access, record: Record, outcome: Outcome, *, may_share: bool = True
) -> None:
    """Count an outcome for everyone who reads the record, or else for this user alone."""
    visibility = record.audience.visibility
    if visibility not in access.grants.write or not may_share:
        visibility = "user"
    with access.write(visibility, also=[record.audience]) as writer:
        if writer.on(record.audience).first(record.kind, ids=[record.id]) is None:
            raise not_found(record.kind)
        new, kind = Tally.of(outcome, writer.now), _notes(record.kind)
        own = own_record(writer, record.kind, record.key) or own_record(writer, kind, record.key)
        if own:
            writer.update(own, data=added(own.data, new, access.settings))
        else:
            tie = (labels.derived_from(record.id),)
            writer.create(kind, key=record.key, parent=record.parent, data=new.stored(), labels=tie)


def page(items: Sequence[_Item], limit: object, offset: object) -> list[_Item]:
    wanted = paging(limit, offset)
    return list(items[wanted["offset"] :][: wanted["limit"]])


def require_source(access: Access, writer: Writer, source: str | None) -> None:
    """The transaction must hold the lock of the user's own audience."""
    if source and writer.on(access.own).first("message", ids=[source]) is None:
        raise not_found("message")


def source_labels(examples: Iterable[dict[str, Any]]) -> tuple[str, ...]:
    """A record goes when a message that it quotes is forgotten."""
    return tuple({labels.derived_from(one["source"]): 0 for one in examples if one["source"]})


def _notes(kind: str) -> str:
    """The kind that holds a person's outcomes of what someone else wrote."""
    return f"{kind}_outcome"
