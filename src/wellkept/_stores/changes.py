"""What changed lately about a user: in their facts, and from one statement to a later one."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from wellkept._core.records import Record
from wellkept._runtime.access import Access
from wellkept._stores.facts.fact import FACT
from wellkept._stores.statements import UserStatements, source_of


@dataclass(frozen=True, slots=True, kw_only=True)
class Wording:
    """One side of a change: a fact, or one sentence of a message."""

    id: str  # of the fact or the message
    kind: Literal["fact", "message"]
    text: str
    at: datetime
    source: str | None  # the id of the message that it is from


@dataclass(frozen=True, slots=True, kw_only=True)
class Change:
    old: Wording
    new: Wording | None  # None if a fact ended with nothing in its place
    at: datetime
    probability: float  # 1 for a fact that was closed; less where the wording suggests it


def latest_changes(access: Access, count: int) -> list[Change]:
    """Where a fact was closed on the user's word, their sentences are not given again."""
    closed = [*_of_facts(access, count)]
    told = {(change.old.source, change.new.source) for change in closed if change.new}
    said = [
        change
        for change in _of_statements(access, 2 * count)
        if change.new and (change.old.source, change.new.source) not in told - {(None, None)}
    ]
    return sorted([*closed, *said], key=lambda change: change.at, reverse=True)[:count]


def _of_facts(access: Access, count: int) -> Iterator[Change]:
    if not access.runtime.enabled("facts"):
        return
    now = access.runtime.now()
    ended = access.find(
        "fact", "user", ended_by=now, order="updated_at", descending=True, limit=2 * count
    )
    ids = [id for fact in ended if (id := FACT.read(fact).replaced_by)]
    successors = {fact.id: fact for fact in access.find("fact", "user", ids=ids)}
    for fact in ended:
        later = successors.get(FACT.read(fact).replaced_by or "")
        if later is None or later.text != fact.text:
            old, new = _wording(fact, fact.text), _wording(later, later.text) if later else None
            yield Change(old=old, new=new, at=fact.valid_to or now, probability=1.0)


def _of_statements(access: Access, count: int) -> Iterator[Change]:
    with UserStatements(access).views() as views:
        links = [link for view in views for link in view.latest_changes(count)]
    ids = {sentence.record_id for old, new, _ in links for sentence in (old, new)}
    records = {record.id: record for record in access.find(None, "user", ids=[*ids])}
    seen = set()  # a sentence that followed the user out of a project is in both views
    for old, new, probability in links:
        earlier, later = source_of(old, records), source_of(new, records)
        if earlier and later and (old.checksum, new.checksum) not in seen:
            seen.add((old.checksum, new.checksum))
            yield Change(
                old=_wording(earlier, earlier.text[slice(*old.span)]),
                new=_wording(later, later.text[slice(*new.span)]),
                at=later.valid_from,
                probability=probability,
            )


def _wording(record: Record, text: str) -> Wording:
    is_fact = record.kind == "fact"
    return Wording(
        id=record.id,
        kind="fact" if is_fact else "message",
        text=text,
        at=record.valid_from,
        source=next(iter(FACT.read(record).sources), None) if is_fact else record.id,
    )
