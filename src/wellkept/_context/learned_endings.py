"""Telling the model that a learned fact has ended since an earlier turn showed it."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime

from wellkept._context.candidates import (
    ENDED,
    OUTDATED,
    ContextCandidate,
    candidate_for,
)
from wellkept._core.records import Record
from wellkept._language import coverage
from wellkept._runtime.access import Access
from wellkept._stores.learned import (
    LearnedFrom,
    SourceClause,
    is_learned,
)


def ended_since(
    access: Access, learned: LearnedFrom, now: datetime, seen: Mapping[str, str]
) -> list[Record]:
    """The facts that ended after the model was shown them, or the words that they came from."""
    quoted = [
        fact
        for id, line in seen.items()
        for clause in learned.clauses(id)
        if OUTDATED not in line and _is_quoted(learned, id, clause, line)
        for fact in clause.ended
        if fact.kind == "fact"
    ]
    if seen and access.may_have("fact"):
        shown = access.find("fact", "user", ids=[*seen], ended_by=now)
        quoted += [fact for fact in shown if is_learned(fact)]
    return [*{fact.id: fact for fact in quoted}.values()]


def news_of(
    access: Access, now: datetime, ended: Record, seen: Mapping[str, str]
) -> list[ContextCandidate]:
    visibility, key = ended.audience.visibility, ended.key
    if key and (heir := access.first("fact", visibility, key=key, valid_at=now)):
        return [candidate_for(heir, "changes what was shown", 0, note="updated")]
    news = replace(candidate_for(ended, "ends what was shown", 0, note=ENDED), is_news=True)
    return [] if f"({ENDED})" in seen.get(ended.id, "") else [news]


def _is_quoted(learned: LearnedFrom, message_id: str, clause: SourceClause, line: str) -> bool:
    text = learned.messages[message_id].text
    return coverage.is_quoted_in(text[slice(*clause.span)], line)
